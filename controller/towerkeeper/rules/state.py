"""What every game's state has in common: seats, the turn and the result."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from towerkeeper.rules.moves import Face


class Refused(Exception):
    """The move is not legal now. Nothing has changed."""


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A game's options. `__post_init__` may raise ValueError to refuse a combination."""


class State(Struct, frozen=True, kw_only=True):
    game: str
    players: tuple[str, ...]
    phase: str
    turn: str
    over: bool = False
    winners: tuple[str, ...] = ()
    losers: tuple[str, ...] = ()
    face: Face | None = None
    """What the die showed last."""
    absent: tuple[str, ...] = ()
    """Those of `players` who have left. They keep their seats, and neither win nor lose."""

    height_unit: ClassVar[str] = "pieces"

    @property
    def height(self) -> int:
        """How tall the tower stands now, for the records in `history`."""
        return 0

    @property
    def turn_known(self) -> bool:
        """False where players keep their own turns, so that `turn` is only a guess."""
        return True

    @property
    def present(self) -> tuple[str, ...]:
        return tuple(player for player in self.players if player not in self.absent)

    @property
    def next_player(self) -> str:
        """Clockwise from `turn`, past the seats of those who have left."""
        seat = self.seat(self.turn)
        return next(player for player in self.players[seat:] + self.players if player not in self.absent)

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def next_turn(self, phase: str) -> Self:
        return self.but(phase=phase, turn=self.next_player)

    def seat(self, player: str) -> int:
        """Counts from 1."""
        return self.players.index(player) + 1

    def won_by(self, winners: Collection[str]) -> Self:
        """The end: everyone else at the table loses."""
        return self.but(
            phase="over",
            over=True,
            winners=tuple(player for player in self.present if player in winners),
            losers=tuple(player for player in self.present if player not in winners),
        )

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields


S = TypeVar("S", bound=State)


def check_name(name: str) -> None:
    """Refuses a name, of a player or anything else, that could not be shown on one line."""
    if not name.strip() or any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name):
        raise Refused(f"{name!r} is no name: it is blank, or holds a control character.")


def check_players(players: Sequence[str]) -> None:
    as_read = [unicodedata.normalize("NFC", " ".join(name.split())) for name in players]
    for name, reading in zip(players, as_read, strict=True):
        check_name(name)
        if as_read.count(reading) > 1:
            raise Refused(f"Two players are called {name!r}.")
