"""The states that the referee can be in, and its inputs. `TRANSITIONS` in referee.py joins them."""

from enum import Enum, IntEnum
from typing import Any, ClassVar

from msgspec import Struct

from towerkeeper.games import Ask, Change


class Origin(IntEnum):
    """How a residual came about, from the most trusted to the least."""

    SINGLE = 0
    """One change, which the scale saw."""
    SUM = 1
    """Several changes."""
    DISPUTED = 2
    """Players have denied part of it, so even a sure call is asked about."""
    UNSEEN = 3
    """The referee was not looking, and knows only the net change."""


class Observation(Struct, frozen=True, tag=True):
    """A residual that players have not ruled on. A restart derives its question or mismatch again."""

    change: Change
    """What the sensors said of it. The ledger has its grams."""
    origin: Origin
    answers: tuple[int, ...] = ()
    """Those given so far, where one question leads to another."""

    @property
    def by_hand(self) -> bool:
        """The scale saw it, and nothing fell."""
        return not self.change.fell and self.origin is not Origin.UNSEEN

    def but(self, at_best: Origin = Origin.SINGLE, **changes: Any) -> "Observation":
        return Observation(self.change._replace(**changes), max(self.origin, at_best), self.answers)


class Watching(Struct, frozen=True):
    """There is nothing to tell players."""

    observation: Observation | None = None
    """A residual that the judge keeps in mind, such as a tower that is half rebuilt."""


class Asking(Struct, frozen=True):
    observation: Observation
    ask: Ask


class Deferring(Asking, frozen=True):
    """The next change may settle the question, so players do not see it yet."""

    until: float


class Mismatched(Struct, frozen=True):
    """No legal move explains the residual. A later change or a roll may yet make one of it."""

    observation: Observation
    text: str


class Waiting(Struct, frozen=True, tag=True):
    """Players have just called something by hand, and the scale may have yet to tell of it."""

    fall_called: bool = False
    observation: ClassVar[None] = None


class Overruled(Struct, frozen=True, tag=True):
    """Players have said what the game is, and the table differs. They are told, and nothing is called."""

    advice: str | None = None
    """What to tell them, where the judge's `differs` will not do."""
    fall_called: bool = False
    observation: ClassVar[None] = None


Status = Watching | Waiting | Asking | Mismatched | Overruled


class Input(Enum):
    CHANGE = "The weight changes"
    STILL = "The table has stood still"
    DEADLINE = "Six seconds pass, or players press"
    MOVE = "A roll, a pass or a change of seats"
    ANSWER = "An answer"
    CALL = "A call by hand"
    AMEND = "An amend"
    TARE = "A tare"
    UNDO = "An undo"
    SCALE_BACK = "The scale is back"
