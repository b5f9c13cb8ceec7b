"""Internal: names that the owner has merged or forgotten. History applies them. No stored move changes."""

import os
from collections import Counter
from pathlib import Path

import msgspec
from msgspec import Struct

from towerkeeper.errors import UserError, plainly
from towerkeeper.recordings.setup import check_format
from towerkeeper.store.folder import replacing
from towerkeeper.text import read_json

FORMAT = 1
FILE_NAME = "names.json"


class Merge(Struct, frozen=True, tag_field="change", tag=str.lower):
    """For games to come too, since a phone that has the slip will offer it again."""

    name: str
    into: str


class Forget(Struct, frozen=True, tag_field="change", tag=str.lower):
    """Whoever plays under the name later starts afresh."""

    name: str
    last_game: int
    played: int
    won: int


class Names(Struct, frozen=True):
    format: int = FORMAT
    changes: tuple[Merge | Forget, ...] = ()
    """Oldest first. Each sees the names as the earlier ones left them."""

    def shown(self, name: str, game_id: int) -> str | None:
        """None if it is forgotten."""
        for change in self.changes:
            if change.name == name and isinstance(change, Merge):
                name = change.into
            elif change.name == name and isinstance(change, Forget) and game_id <= change.last_game:
                return None
        return name

    def recount(self, played: Counter[str], won: Counter[str]) -> None:
        for change in self.changes:
            if isinstance(change, Forget):
                played[change.name] -= change.played
                won[change.name] -= change.won
            else:
                played[change.into] += played.pop(change.name, 0)
                won[change.into] += won.pop(change.name, 0)


def load_names(folder: Path) -> Names:
    if not os.path.lexists(path := folder / FILE_NAME):
        return Names()
    try:
        check_format(path, fields := read_json(path), FORMAT)
        return msgspec.convert(fields, Names)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise UserError(
            f"{path} is damaged: {plainly(error)}. Delete it, and every name is shown as it was typed."
        ) from error


def save_names(folder: Path, *changes: Merge | Forget) -> None:
    try:
        with replacing(folder / FILE_NAME, 0o644) as file:
            file.write(msgspec.json.format(msgspec.json.encode(Names(changes=changes))) + b"\n")
    except OSError as error:
        raise UserError(f"Cannot save the names in {folder}: {error.strerror}.") from error
