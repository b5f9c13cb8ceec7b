"""Internal: the names file, which lists the merged names, and forgotten ones until they have been erased."""

import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from unicodedata import normalize

from msgspec import Struct

from towerkeeper.store.json_file import load_json, save_json

FORMAT = 1
FILE_NAME = "names.json"


class Merge(Struct, frozen=True, tag_field="change", tag=str.lower):
    """It holds for future games too, since a phone that has the misspelling will offer it again."""

    name: str
    into: str


class Forget(Struct, frozen=True, tag_field="change", tag=str.lower):
    """Hides a name until it has been erased. Version 0.2.0 only ever hid names, so its entries are these."""

    name: str
    last_game: int = sys.maxsize
    """Whoever plays under the name after that game is someone else."""


class Names(Struct, frozen=True):
    format: int = FORMAT
    changes: tuple[Merge | Forget, ...] = ()
    """Oldest first. Each applies to the names as the earlier ones left them."""

    def shown(self, name: str, game_id: int = 0) -> str | None:
        """None if it is forgotten. Two Unicode forms of a name are one person."""
        name = normalize("NFC", name)
        for change in self.changes:
            if normalize("NFC", change.name) != name:
                continue
            if isinstance(change, Merge):
                name = normalize("NFC", change.into)
            elif game_id <= change.last_game:
                return None
        return name

    @property
    def to_erase(self) -> list[Merge | Forget]:
        """The forgotten names, and the merges that lead to one."""
        changes = enumerate(self.changes)
        return [each for at, each in changes if Names(changes=self.changes[at:]).shown(each.name) is None]

    def seat_labels(self, players: Sequence[str], game_id: int) -> dict[str, str]:
        """What each forgotten player of a game is called: "Player 2" in seat 2, unless that is taken."""
        labels: dict[str, str] = {}
        for seat, name in enumerate(players, start=1):
            if self.shown(name, game_id) is None:
                options = (f"Player {number}" for number in count(seat))
                labels[name] = next(each for each in options if each not in (*players, *labels.values()))
        return labels


def load_names(folder: Path) -> Names:
    return load_json(folder / FILE_NAME, Names, FORMAT, "Delete it, and merge the names again.") or Names()


def save_names(folder: Path, *changes: Merge | Forget) -> None:
    save_json(folder / FILE_NAME, Names(changes=changes))
