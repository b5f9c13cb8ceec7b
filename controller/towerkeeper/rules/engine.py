"""Plays moves by a game's rules, with the seeded die and undo."""

import hashlib
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec.structs import FieldInfo, replace

from towerkeeper.errors import plainly
from towerkeeper.rules.house import House
from towerkeeper.rules.moves import (
    Amend,
    Face,
    Join,
    Leave,
    Move,
    Next,
    Placed,
    Removed,
    Roll,
    Start,
    Tare,
    Undo,
)
from towerkeeper.rules.state import Options, Refused, S, check_players


@dataclass(frozen=True, kw_only=True)
class Rules(Generic[S]):
    name: str
    title: str
    players: range
    options: type[Options]
    begin: Callable[[tuple[str, ...], str, Any], S]
    """The first state, from the players, the one who begins, and the options."""
    table: Mapping[tuple[str, type[Move]], Callable[[S, Any], S]]
    """What each move does in each phase. A handler may raise `Refused`, and a move not listed is refused."""
    faces: Callable[[S], Sequence[Face]] = lambda _: range(1, 7)
    random_first: bool = False
    house: House[S] | None = None
    """With it the game takes `next`, `leave`, `join` and `amend`."""

    @cached_property
    def vocabulary(self) -> frozenset[type[Move]]:
        return frozenset(kind for _, kind in self.table).union(self.house.moves if self.house else ())

    def read_options(self, options: Mapping[str, Any]) -> Options:
        try:
            return msgspec.convert(options, self.options)
        except msgspec.ValidationError as error:
            known = ", ".join(map(_with_choices, msgspec.structs.fields(self.options))) or "none"
            problem = plainly(error)
            raise Refused(f"Bad options for {self.title}: {problem}. Its options are {known}.") from error

    def apply(self, state: S, move: Move) -> S:
        if handler := self.table.get((state.phase, type(move))):
            return handler(state, move)
        if state.over:
            raise Refused("The game is over. Undo, or start a new one.")
        if isinstance(move, Tare):
            return state
        if self.house and isinstance(move, (Next, Leave, Join, Amend)):
            return self.house.apply(state, move, self.players)
        legal = " or ".join(f'"{kind.word()}"' for phase, kind in self.table if phase == state.phase)
        raise Refused(f'It is not the time for "{move.word()}". The game is waiting for {legal}.')


@dataclass(frozen=True, slots=True, eq=False)
class Match(Generic[S]):
    """One game at one moment. It never changes: playing a move returns another."""

    rules: Rules[S] = field(repr=False)
    opening: Start
    """The `start`, with its seed and first player filled in."""
    state: S
    rolls: int = 0
    before: "Match[S] | None" = field(default=None, repr=False)
    """Where an undo leads."""

    @classmethod
    def start(cls, rules: Rules[S], move: Start) -> "Match[S]":
        """Without a seed in the move, the die is seeded from the system's entropy."""
        _check_seats(rules, move)
        options = rules.read_options(move.options)
        seed = secrets.randbits(48) if move.seed is None else move.seed
        first = move.first or (_draw(move.players, seed, "first") if rules.random_first else move.players[0])
        return cls(rules, replace(move, seed=seed, first=first), rules.begin(move.players, first, options))

    def resolve(self, move: Move) -> Move:
        """The move as the journal keeps it: a roll of the electronic die gets its face."""
        if isinstance(move, Roll) and move.face is None:
            return replace(move, face=_draw(self.rules.faces(self.state), self.opening.seed, self.rolls))
        return move

    def play(self, *moves: Move) -> "Match[S]":
        """Raises `Refused` if a move is not legal. A new game comes from `Match.start`."""
        return reduce(Match._play, moves, self)

    def _play(self, move: Move) -> "Match[S]":
        if isinstance(move, Undo):
            if self.before is None:
                raise Refused("There is nothing to undo.")
            return self.before
        move = self.resolve(move)
        state = self.rules.apply(self.state, move)
        if isinstance(move, Roll):
            return Match(self.rules, self.opening, state.but(face=move.face), self.rolls + 1, self)
        return Match(self.rules, self.opening, state, self.rolls, self)


def one(piece: str, move: Placed | Removed) -> None:
    """Refuses anything but a single `piece`."""
    if move.piece not in (None, piece) or move.count != 1:
        raise Refused(f"This takes one {piece}, not {move.count} of {move.piece or piece!r}.")


def _with_choices(option: FieldInfo) -> str:
    choices = get_args(option.type) if get_origin(option.type) is Literal else ()
    return f"{option.name} ({' or '.join(map(str, choices))})" if choices else option.name


def _check_seats(rules: Rules[S], move: Start) -> None:
    if len(move.players) not in rules.players:
        fewest, most = rules.players[0], rules.players[-1]
        raise Refused(f"{rules.title} takes {fewest} to {most} players, not {len(move.players)}.")
    check_players(move.players)
    if move.first not in (None, *move.players):
        raise Refused(f"{move.first!r} cannot go first: nobody here has that name.")


T = TypeVar("T")


def _draw(choices: Sequence[T], seed: int | None, occasion: object) -> T:
    """A hash and not a stream, so that undoing a roll cannot buy another face."""
    digest = hashlib.blake2b(f"{seed}:{occasion}".encode(), digest_size=16).digest()
    return choices[int.from_bytes(digest) % len(choices)]
