"""What a restart needs of the referee, beside the journal's moves."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, field

from towerkeeper.referee.clerk import OpenCase
from towerkeeper.referee.judge import Judge
from towerkeeper.referee.ledger import Ledger
from towerkeeper.referee.referee import Referee
from towerkeeper.referee.scoresheet import Scoresheet
from towerkeeper.rules import Move, Refused, Start

Calls = Iterable[tuple[Sequence[Move], str]]
"""Each with its source."""


class Opened(NamedTuple):
    """How the game was asked for, which the journal's `start` no longer shows."""

    first: str | None = None
    after: int | None = None


class Snapshot(Struct):
    moves: int = 0
    """How many the game had. If the journal has since lost some, the ledger is of no use."""
    ledger: Ledger = field(default_factory=Ledger)
    case: OpenCase = field(default_factory=OpenCase)
    question: int = 0
    """The open one's id."""
    opened: Opened = Opened()

    def reopen(
        self, judges: Mapping[str, Judge[Any]], calls: Calls, notes: dict[str, float], now: float
    ) -> Referee:
        """Plays a journalled game again, from its start. `notes` are its judge's."""
        (opening, source), *later = calls
        if not isinstance(opening[0], Start):
            raise Refused("The saved game has no start.")
        sheet = Scoresheet(judges, opening[0], source)
        for moves, source in later:
            sheet.make(moves, source)
        sheet.unsaved.clear()
        sheet.judge.notes = notes
        if sheet.moves == self.moves:
            sheet.ledger = self.ledger
        else:
            sheet.weigh_on_paper()
        return Referee(sheet, self.case, now)
