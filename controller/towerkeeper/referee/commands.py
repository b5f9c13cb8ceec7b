"""What a phone or a program can ask of the referee."""

from msgspec import Struct

from towerkeeper.rules import Move


class Play(Struct, frozen=True):
    move: Move
    after: int | None = None
    """The number of moves that the sender saw. If the game has gone on since, the command is refused."""
    then: tuple[Move, ...] = ()
    """More moves of the same call."""


class TakeBack(Struct, frozen=True):
    """Undo the last call, with all of its moves."""

    after: int | None = None
    earlier: bool = False
    """Undo the call before the racers' rolls instead, and keep those."""


class Reassign(Struct, frozen=True):
    """The last turn was this player's, and not theirs to whom it was put down."""

    player: str
    after: int | None = None


class Answer(Struct, frozen=True):
    question: int
    choice: int


class Pause(Struct, frozen=True):
    after: int | None = None


class Resume(Struct, frozen=True):
    after: int | None = None


class Matches(Struct, frozen=True):
    """The table is right as it stands, whatever the scale says."""

    after: int | None = None


class Calibrate(Struct, frozen=True):
    """Weights are going on and off the plate. Meanwhile no game goes on, and none starts."""

    under_way: bool


Command = Play | TakeBack | Reassign | Answer | Pause | Resume | Matches | Calibrate
