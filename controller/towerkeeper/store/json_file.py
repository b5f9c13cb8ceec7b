"""Internal: reads and writes the small JSON files of the state folder."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from towerkeeper.errors import UserError, os_error_as
from towerkeeper.recordings.setup import NewerFormat, check_format, convert
from towerkeeper.store.folder import replacing
from towerkeeper.text import read_json

S = TypeVar("S", bound=msgspec.Struct)


def load_json(path: Path, kind: type[S], known_format: int, remedy: str) -> S | None:
    """None if there is no such file. Raises UserError, which is `NewerFormat` for a later version's file."""
    if not os.path.lexists(path):
        return None
    try:
        check_format(path, fields := read_json(path), known_format)
        return convert(fields, kind)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UserError(f"{path} is damaged: {error}. {remedy}") from error


def unless_damaged(load: Callable[[Path], S | None], path: Path) -> S | None:
    """None for a file that cannot be read, which may be replaced. A later version's still raises."""
    try:
        return load(path)
    except NewerFormat:
        raise
    except UserError:
        return None


def save_json(path: Path, value: object) -> None:
    save_bytes(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def save_bytes(path: Path, content: bytes) -> None:
    """Leaves the old file or the new one, whenever the power goes. Raises UserError."""
    with os_error_as(f"Cannot save {path}", "The old one stays."):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, 0o644) as file:
            file.write(content)
