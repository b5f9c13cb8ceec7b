"""Writes down what the referee decides: a call with its grams, a question left open, or players' ruling."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from towerkeeper.detect import Event
from towerkeeper.referee.backlog import MOST_HELD, Backlog
from towerkeeper.referee.corrections import Correction, How
from towerkeeper.referee.doubts import Doubt, Ruling
from towerkeeper.referee.ledger import Ledger
from towerkeeper.referee.scoresheet import Handover, Made, Scoresheet
from towerkeeper.referee.verdicts import Ask, Call, Mismatch, Verdict
from towerkeeper.rules import Match, Move, State


class OpenCase(Struct):
    """What stands open between the game and the table. It outlives a restart."""

    matter: Doubt | Ruling = Ruling()
    backlog: Backlog = field(default_factory=Backlog)
    paused: bool = False
    unchecked: bool = False
    """Calls were made or a fall was felt with the scale out, so the residual says nothing for now."""


class Clerk:
    """All of a referee's state, and the few ways in which it changes."""

    def __init__(self, sheet: Scoresheet, case: OpenCase, now: float) -> None:
        self.sheet, self.judge, self.ledger, self.case = sheet, sheet.judge, sheet.ledger, case
        self.weighing = True
        """The scale works, and is calibrated."""
        self.called_at = now
        self.evidence: deque[Event] = deque(maxlen=MOST_HELD)
        """The events that the residual is made of."""
        self.corrections: list[Correction] = []
        self._verdict: Verdict = None
        if isinstance(case.matter, Doubt):
            self.leave_open(case.matter, self.verdict_on(case.matter, sheet.match))

    @property
    def state(self) -> State:
        state: State = self.sheet.match.state
        return state

    @property
    def question(self) -> Ask | None:
        return self._verdict if isinstance(self._verdict, Ask) else None

    @property
    def mismatch(self) -> str | None:
        sheet, matter = self.sheet, self.case.matter
        if isinstance(matter, Doubt):
            return self._verdict.text if isinstance(self._verdict, Mismatch) else None
        # Players' word that it does not match counts for more than a guess at a drink that happens to fit.
        square = sheet.square and not (matter.text and self.ledger.rough)
        if self.state.over or matter.waiting or self.case.unchecked or square:
            return None
        return matter.text or self.judge.differs(self.state, sheet.change())

    @property
    def asks_of_a_fall(self) -> bool:
        return isinstance(self.case.matter, Doubt) and self.case.matter.fell and self.question is not None

    def take_in(self, count: int) -> list[Event]:
        """Adds that many of the events that wait to the residual."""
        events = [self.case.backlog.events.pop(0) for _ in range(count)]
        self.ledger.grams += sum(event.grams for event in events)
        self.evidence.extend(events)
        return events

    def verdict_on(self, doubt: Doubt, match: Match[Any]) -> Verdict:
        if self.case.unchecked:  # Only the IMU can have told of it.
            return doubt.verdict(self.judge, match, self.sheet.change(-self.ledger.residual), Ledger())
        return doubt.verdict(self.judge, match, self.sheet.change(), self.ledger)

    def hear(self, doubt: Doubt, now: float) -> None:
        if isinstance(verdict := self.verdict_on(doubt, self.sheet.match), Call):
            self.book(verdict, "sensor", now)
        else:
            self.leave_open(doubt, verdict)

    def leave_open(self, doubt: Doubt, verdict: Verdict) -> None:
        """An equal question stays the same one. A mismatch that players chose is their ruling."""
        if isinstance(verdict, Call) or (isinstance(verdict, Mismatch) and doubt.answers):
            self.rule(Ruling(verdict.text if isinstance(verdict, Mismatch) else None))
        else:
            self.case.matter = doubt
            self._verdict = self._verdict if verdict == self._verdict else verdict

    def book(self, verdict: Call, source: str, now: float) -> None:
        """Makes a call that accounts for the residual, less what it leaves over."""
        sheet, before = self.sheet, self.state
        if verdict.moves:
            sheet.make(verdict.moves, source, tuple(self.evidence))
            self.called_at = now
        self.judge.note(self.state, verdict.moves, sheet.ledger.residual - verdict.leftover_grams)
        if not self.case.unchecked:
            sheet.enter(verdict.moves, verdict.leftover_grams)
        elif verdict.moves:
            sheet.promise(before, verdict.moves, sheet.change(-self.ledger.residual))
        # Events that still wait were weighed before the scale went out.
        self.case.unchecked |= not (self.weighing or self.case.backlog.events)
        self.evidence.clear()
        self.rule(Ruling(verdict.tidy))

    def make(self, moves: Sequence[Move], source: str, now: float, handover: Handover | None = None) -> None:
        """Makes a call that the scale had no part in."""
        self.sheet.make(moves, source, handover=handover)
        self.judge.note(self.state, moves, None)
        self.called_at = now

    def rule(self, ruling: Ruling) -> None:
        self.case.matter, self._verdict = ruling, None
        if self.sheet.square:
            self.evidence.clear()

    def report(self, how: How, moves: Sequence[Move], events: Sequence[Event] | None = None) -> None:
        about = tuple(self.evidence if events is None else events)
        self.corrections.append(Correction(how, about, tuple(moves), self.sheet.last_own))

    def hand_over(self) -> tuple[list[Made], list[Correction]]:
        """What is new since the last time."""
        news = self.sheet.unsaved, self.corrections
        self.sheet.unsaved, self.corrections = [], []
        return news
