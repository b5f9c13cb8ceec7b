"""Internal: reads and writes the small JSON files of the state folder."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec

from towerkeeper.errors import UserError
from towerkeeper.recordings.setup import check_format, convert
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


def save_json(path: Path, value: object) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, 0o644) as file:
            file.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    except OSError as error:
        raise UserError(f"Cannot save {path}: {error.strerror}. The old one stays.") from error
