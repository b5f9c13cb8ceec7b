"""The owner's key and the guests' key. Each is a file of one line in the state folder."""

import re
import secrets
from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path

from towerkeeper.errors import os_error_as
from towerkeeper.store.folder import replacing

KEY_BYTES = 16
# A file that was cut short must not become a key that is easy to guess.
WELL_FORMED = re.compile(rb"[\w-]{22,128}")


class Role(StrEnum):
    """Each value is the name of its key's file."""

    OWNER = "key"
    GUEST = "guest-key"


def read_key(folder: Path, role: Role = Role.OWNER) -> str | None:
    """None if there is none that this user can read."""
    try:
        return _read(folder / role)
    except OSError:
        return None


def ensure_key(folder: Path, role: Role = Role.OWNER) -> str:
    """Makes one if it is missing or damaged. Raises UserError."""
    with _keeping(folder):
        return ((folder / role).exists() and _read(folder / role)) or _write(folder, role)


def replace_key(folder: Path, role: Role = Role.OWNER) -> str:
    """Whoever had the owner's key may have let guests in, so theirs goes with it. Raises UserError."""
    with _keeping(folder):
        (folder / Role.GUEST).unlink(missing_ok=True)
        return _write(folder, role)


def _keeping(folder: Path) -> AbstractContextManager[None]:
    return os_error_as(f"Cannot keep the key in {folder}", "Try again with sudo, or check --state.")


def _write(folder: Path, role: Role) -> str:
    key = secrets.token_urlsafe(KEY_BYTES)
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / role, 0o600, like=folder) as file:
        file.write(f"{key}\n".encode())
    return key


def _read(path: Path) -> str | None:
    line = path.read_bytes().strip()
    return line.decode() if WELL_FORMED.fullmatch(line) else None
