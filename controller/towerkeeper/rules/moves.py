"""The moves that games share. A game adds its own by subclassing `Move`."""

from collections.abc import Iterable
from itertools import chain
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from towerkeeper.errors import plainly

LONGEST_NAME = 64

_Count = Annotated[int, Meta(ge=1)]
Name = Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
Face = int | str


class Malformed(ValueError):
    """This is no move of any game."""


class Move(Struct, frozen=True, tag_field="move", tag=str.lower, forbid_unknown_fields=True):
    """On the wire, a JSON object whose `move` is the class's name in lower case."""

    @classmethod
    def word(cls) -> str:
        return str(cls.__struct_config__.tag)

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in msgspec.to_builtins(self).items() if value is not None}


class Start(Move, frozen=True):
    game: str
    players: tuple[Name, ...]
    first: Name | None = None
    seed: int | None = None
    options: dict[str, Any] = field(default_factory=dict)


class Undo(Move, frozen=True):
    pass


class Roll(Move, frozen=True):
    face: Face | None = None
    """None asks the electronic die."""
    player: Name | None = None


class Placed(Move, frozen=True):
    piece: str | None = None
    count: _Count = 1
    drink: Name | None = None


class Removed(Move, frozen=True):
    piece: str | None = None
    count: _Count = 1


class Fell(Move, frozen=True):
    piece: str | None = None
    count: _Count = 1


class Settled(Move, frozen=True):
    pass


class Tare(Move, frozen=True):
    """The table is right as it stands, whatever it weighs. Every game takes it, and no state changes."""


class Next(Move, frozen=True):
    pass


class Leave(Move, frozen=True):
    player: Name


class Join(Move, frozen=True):
    player: Name


class Amend(Move, frozen=True):
    """A game adds its counts in a subclass, with `tag="amend"`."""

    turn: Name | None = None


def parse_move(fields: object, own: Iterable[type[Move]] = (), *others: Iterable[type[Move]]) -> Move:
    """Turns decoded JSON into a move of the game's `own`, or else the first of the others' that it fits."""
    if not isinstance(fields, dict) or not isinstance(word := fields.get("move"), str):
        raise Malformed('A move is a JSON object such as {"move": "roll"}.')
    near: tuple[type[Move], ...] = (Start, Undo, *own, Tare)
    far = tuple(chain(*others))
    kinds = [kind for kind in near if kind.word() == word][:1] or [
        kind for kind in far if kind.word() == word
    ]
    errors = []
    for kind in kinds:
        try:
            return msgspec.convert(fields, kind)
        except (msgspec.ValidationError, UnicodeError) as error:
            errors.append(error)
    if errors:
        raise Malformed(f"Bad `{word}` move: {plainly(errors[0])}.") from errors[0]
    known = ", ".join(sorted({kind.word() for kind in near + far}))
    raise Malformed(f"There is no move {word[:LONGEST_NAME]!r}. The moves are {known}.")
