"""What the referee weighs, and the three things that it can make of it."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeGuard

from towerkeeper.rules import Move


class Weighing(NamedTuple):
    """A line of the ledger: a call that stands, and that changed the weight."""

    move: Move
    """Its last."""
    state: Any
    """After it."""
    grams: float | None
    """None unless the scale had it on its own."""


class Change(NamedTuple):
    """How the table differs from the game."""

    grams: float
    fell: bool = False
    sure: bool = True
    touched: bool = False
    after_fall: bool = False
    """A fall was just called or asked about, so players may be picking pieces off the plate."""
    on_the_heels: bool = False
    """It came so soon after the last call that the next player cannot have been at the tower."""
    weighings: tuple[Weighing, ...] = ()
    """What the pieces in this game have weighed so far, oldest first."""
    gradual: bool = False
    """It came bit by bit, as a drink that is poured does."""
    peak_grams: float = 0.0
    """The most weight that was added on the way, by a hand or by a piece that did not stay."""

    def plain(self) -> "Change":
        """The same weight, had it surely come or gone by hand."""
        return Change(self.grams, weighings=self.weighings)


class Call(NamedTuple):
    """Moves that stand or fall together. With none, the last piece now weighs this much more."""

    moves: tuple[Move, ...] = ()
    leftover_grams: float = 0.0
    """The part of the change that these moves do not explain."""
    tidy: str | None = None
    """What players should do about the leftover."""


class Mismatch(NamedTuple):
    """No legal move explains the table. The referee says so, and waits."""

    text: str


class Choice(NamedTuple):
    label: str
    verdict: "Verdict"


class Ask(NamedTuple):
    """If it is `paired`, Roll takes the first choice and Undo the second. Else Undo steps through them."""

    text: str
    choices: tuple[Choice, ...]
    settled_by_tidying: bool = False
    """Picking a piece off the plate answers it too."""
    odds: tuple[float, ...] = ()
    """How likely each choice is. If one is far likelier than the rest, the referee takes it unasked."""
    settled_by_next_piece: bool = False
    """It waits a few seconds. If a piece goes on that fits the first choice, that is taken unasked."""
    doubt: bool = True
    """It is asked because the sensors are unsure. False for what no sensor sees, such as who rolled."""

    @property
    def paired(self) -> bool:
        """It has two choices, and at most a third called "Neither", for which Roll is held."""
        return len(self.choices) > 1 and [label for label, _ in self.choices[2:]] in ([], ["Neither"])

    def otherwise(self, verdict: "Verdict") -> "Ask":
        """The same question, whose last answer leads to `verdict`."""
        return self._replace(choices=(*self.choices[:-1], self.choices[-1]._replace(verdict=verdict)))


class Count(NamedTuple):
    """One field of a game's `amend`, for a page to offer."""

    field: str
    label: str
    value: int | Sequence[int] | Mapping[str, int]
    role: Literal["count", "rest", "total"] = "count"
    """The `rest` is whatever the counts leave of the `total`."""


# None keeps the change in mind, and says nothing.
Verdict = Call | Ask | Mismatch | None


def is_move(verdict: Verdict) -> TypeGuard[Call]:
    return isinstance(verdict, Call) and bool(verdict.moves)


def call(*moves: Move) -> Call:
    return Call(moves)


def offer(label: str, *moves: Move) -> Choice:
    return Choice(label, Call(moves))


def yes_or_no(text: str, yes: Verdict, no: Verdict, doubt: bool = True) -> Ask:
    return Ask(text, (Choice("Yes", yes), Choice("No", no)), doubt=doubt)
