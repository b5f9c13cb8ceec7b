"""The keys that open the table to a phone: one line each in the state folder."""

import re
import secrets
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from towerkeeper.store.folder import replacing

KEY_BYTES = 16
# A file that was cut short must not become a key that is easy to guess.
WELL_FORMED = re.compile(rb"[\w-]{22,128}")


class Rank(StrEnum):
    """Each is the name of its key's file."""

    OWNER = "key"
    GUEST = "guest-key"


def read_key(folder: Path, rank: Rank = Rank.OWNER) -> str | None:
    """None if there is none that this user can read."""
    try:
        return _read(folder / rank)
    except OSError:
        return None


def ensure_key(folder: Path, rank: Rank = Rank.OWNER) -> str:
    """Makes one if it is missing or damaged. Raises OSError."""
    with suppress(FileNotFoundError):
        if key := _read(folder / rank):
            return key
    return _write(folder, rank)


def replace_key(folder: Path, rank: Rank = Rank.OWNER) -> str:
    """Whoever had the owner's key may have let guests in, so theirs goes with it. Raises OSError."""
    (folder / Rank.GUEST).unlink(missing_ok=True)
    return _write(folder, rank)


def _write(folder: Path, rank: Rank) -> str:
    key = secrets.token_urlsafe(KEY_BYTES)
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / rank, 0o600, like=folder) as file:
        file.write(f"{key}\n".encode())
    return key


def _read(path: Path) -> str | None:
    line = path.read_bytes().strip()
    return line.decode() if WELL_FORMED.fullmatch(line) else None
