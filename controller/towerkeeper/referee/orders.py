"""What a phone or a program can ask of the referee."""

from dataclasses import dataclass

from towerkeeper.rules import Move


@dataclass(frozen=True)
class Play:
    move: Move
    after: int | None = None
    """The number of moves that the sender saw. If the game has gone on since, the order is refused."""
    then: tuple[Move, ...] = ()
    """More moves of the same call."""


@dataclass(frozen=True)
class TakeBack:
    """Undo the last call, with all of its moves."""

    after: int | None = None


@dataclass(frozen=True)
class Reassign:
    """The last turn was this player's, and not theirs to whom it was put down."""

    player: str
    after: int | None = None


@dataclass(frozen=True)
class Answer:
    question: int
    choice: int


@dataclass(frozen=True)
class Pause:
    after: int | None = None


@dataclass(frozen=True)
class Resume:
    after: int | None = None


@dataclass(frozen=True)
class Matches:
    """The table is right as it stands, whatever the scale says."""

    after: int | None = None


@dataclass(frozen=True)
class Calibrate:
    """Weights are going on and off the plate. Meanwhile no game goes on, and none starts."""

    under_way: bool


Order = Play | TakeBack | Reassign | Answer | Pause | Resume | Matches | Calibrate
