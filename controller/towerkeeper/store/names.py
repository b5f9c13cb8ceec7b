"""Internal: the names file. It lists merged and hidden names, and forgotten ones until they are erased."""

import os
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from unicodedata import normalize

from msgspec import Struct

from towerkeeper.files import convert, pretty_json, read_json, reading
from towerkeeper.store.folder import save_bytes

FORMAT = 1
FILE_NAME = "names.json"


class Merge(Struct, frozen=True, tag_field="change", tag=str.lower):
    """It holds for future games too, since a phone that has the misspelling will offer it again."""

    name: str
    into: str


class Hide(Struct, frozen=True, tag_field="change", tag="forget"):
    """What version 0.2.0 did to forget a name. History leaves it out, and the journal keeps it."""

    name: str
    last_game: int = sys.maxsize
    """Whoever plays under the name after that game is someone else."""


class Forget(Hide, frozen=True, tag="erase"):
    """Hides a name until it has been erased, which the owner has confirmed."""


Change = Merge | Hide | Forget


class Names(Struct, frozen=True, forbid_unknown_fields=True):
    format: int = FORMAT
    changes: tuple[Change, ...] = ()
    """Oldest first. Each applies to the names as the earlier ones left them."""

    def shown(self, name: str, game_id: int = 0) -> str | None:
        """None if it is hidden or forgotten. Two Unicode forms of a name are one person."""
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
    def undoable(self) -> Change | None:
        return next((last for last in self.changes[-1:] if not isinstance(last, Forget)), None)

    def without_hides(self) -> "Names":
        """Erasure goes by these changes, since hiding a name must neither cause it nor prevent it."""
        return Names(changes=tuple(each for each in self.changes if type(each) is not Hide))

    @property
    def to_erase(self) -> list[Change]:
        """The changes that hold a forgotten name, or a name that was merged into one."""
        return [
            each
            for at, each in enumerate(self.changes)
            if Names(changes=self.changes[at:]).without_hides().shown(each.name) is None
        ]

    def forgotten_in(self, text: str) -> bool:
        """In any case, and even within a word: "annas Bier" names Anna, and Chinese has no spaces."""
        text = normalize("NFC", text).casefold()
        return any(normalize("NFC", each.name).strip().casefold() in text for each in self.to_erase)

    def seat_labels(self, players: Sequence[str], game_id: int) -> dict[str, str]:
        """What each forgotten player of a game is called: "Player 2" in seat 2, unless that is taken."""
        labels: dict[str, str] = {}
        for seat, name in enumerate(players, start=1):
            if self.shown(name, game_id) is None:
                options = (f"Player {number}" for number in count(seat))
                labels[name] = next(each for each in options if each not in (*players, *labels.values()))
        return labels


def load_names(folder: Path) -> Names:
    with reading(path := folder / FILE_NAME, "Delete it, and merge the names again."):
        return convert(read_json(path, FORMAT), Names, strict=False) if os.path.lexists(path) else Names()


def save_names(folder: Path, *changes: Change) -> None:
    save_bytes(folder / FILE_NAME, pretty_json(Names(changes=changes)))
