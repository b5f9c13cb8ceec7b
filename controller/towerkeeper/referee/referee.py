"""Keeps the game and the table in step, whatever the game. docs/architecture.md has a worked example."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from towerkeeper.detect import Event, Reading
from towerkeeper.referee.backlog import Backlog
from towerkeeper.referee.clerk import Clerk, OpenCase
from towerkeeper.referee.corrections import How
from towerkeeper.referee.doubts import Doubt, Ruling
from towerkeeper.referee.lookout import look
from towerkeeper.referee.reassign import reassigning
from towerkeeper.referee.scoresheet import OWN_SOURCES
from towerkeeper.referee.verdicts import Ask, Call, Verdict, is_move
from towerkeeper.rules import Amend, Fell, Match, Move, Refused, Settled, Tare, Undo

__all__ = ["OpenCase", "Referee"]


class Referee(Clerk):
    """Referees one game. At rest the residual is negligible, or there is a `question` or a `mismatch`."""

    holding = False
    """Players are choosing a call by hand, so events wait."""

    @property
    def watching(self) -> bool:
        return not self.case.paused and not self.state.over

    @property
    def awaits_settling(self) -> bool:
        return (self.state.phase, Settled) in self.judge.rules.table

    @property
    def has_something_to_keep(self) -> bool:
        """Whether a tare would change anything."""
        change = self.sheet.change(self.case.backlog.grams)
        known = not (self.state.over or self.case.unchecked or self.judge.negligible(change.grams))
        return bool(self.question or self.mismatch or (known and self.judge.differs(self.state, change)))

    def see(self, event: Event, now: float) -> None:
        self.case.backlog.add(event, self.watching)
        self.go_on(now)

    def go_on(self, now: float) -> None:
        if self.watching and not self.holding:
            with _judges_fault():
                look(self, now)

    def wait(self, reading: Reading, settle_s: float, now: float) -> None:
        """Does what falls due as time passes with no event."""
        case, ledger = self.case, self.ledger
        waiting = case.matter if isinstance(case.matter, Ruling) and case.matter.waiting else None
        case.unchecked |= bool(waiting or ledger.rough) and not self.weighing
        if not self.weighing or reading.grams is None:
            return
        if case.unchecked and not ledger.zeroed:
            ledger.take_as_found()
            self.judge.lose_track(self.state)
            case.unchecked = False
        ledger.zeroed = True
        if not self.watching or self.holding or case.backlog.tumble or not reading.still_s:
            return
        if case.unchecked:
            case.unchecked = False
            if self.asks_of_a_fall or ledger.rough or not self.sheet.square:
                self.hear(Doubt(fell=self.asks_of_a_fall, sure=False, unseen=True), now)
            else:
                self._stand_by(Ruling(), now)
        elif not self.question and min(reading.still_s, now - self.called_at) >= settle_s:
            if waiting:
                self.rule(replace(waiting, waiting=False))
            elif self.awaits_settling and not self.mismatch and self.sheet.last.kind != "undo":
                self.make([Settled()], "referee", now)

    def play(self, moves: Sequence[Move], source: str, now: float) -> None:
        """Players' moves, as one call. Raises `Refused`, and then nothing has changed."""
        after = self.sheet.after(moves)
        with _judges_fault():
            if isinstance(moves[0], Undo):
                self._undo(moves, source, now)
            elif self.judge.speaks_of_table(moves):
                self._call_by_hand(moves, source, now)
            elif is_move(early := self._explained_by(after)):
                self.book(early._replace(moves=(*moves, *early.moves)), source, now)
            else:
                self.make(moves, source, now)
                self._think_again(now, wary=self.case.paused)
        self.go_on(now)

    def reassign(self, player: str, source: str, now: float) -> None:
        """No sensor sees whose hand it was, so this disputes nothing, and settles nothing about the table."""
        moves, handover = reassigning(self.sheet, player)
        self.make(moves, source, now, handover)
        with _judges_fault():
            self._think_again(now, wary=self.case.paused)

    def answer(self, choice: int, source: str, now: float) -> None:
        doubt, question = self.case.matter, self.question
        if not isinstance(doubt, Doubt) or not question or choice not in range(len(question.choices)):
            raise Refused("There is no such answer.")
        verdict = question.choices[choice].verdict
        if not isinstance(verdict, Ask):
            self.report("answer", verdict.moves if isinstance(verdict, Call) else ())
        with _judges_fault():
            if isinstance(verdict, Call):
                self.book(verdict, source, now)
            else:
                self.leave_open(replace(doubt, answers=(*doubt.answers, choice)), verdict)
        self.go_on(now)

    def lose_zero(self) -> None:
        """The scale is about to be zeroed in mid-game, under whatever stands on it."""
        self.ledger.zeroed, self.case.unchecked, self.case.backlog = False, True, Backlog()
        self.rule(Ruling())

    def rescale(self, ratio: float) -> None:
        self.ledger.rescale(ratio)
        events = [replace(each, grams=each.grams * ratio) for each in self.case.backlog.events]
        self.case.backlog = Backlog(events)

    def _explained_by(self, after: Match[Any]) -> Verdict:
        """A piece that went on too early is called together with the move that allows it."""
        doubt = self.case.matter
        if not isinstance(doubt, Doubt) or doubt.answers or self.question or self.case.paused:
            return None
        return None if after.state.over else self.verdict_on(replace(doubt, fell=False), after)

    def _think_again(self, now: float, wary: bool) -> None:
        """The game has moved on, so the residual may mean something else."""
        doubt, asked = self.case.matter, self.question is not None
        if self.state.over:
            self.rule(Ruling())
        elif isinstance(doubt, Doubt) and (asked or not doubt.answers):
            wary = wary or asked or doubt.wary
            self.hear(replace(doubt, fell=self.asks_of_a_fall, wary=wary, answers=()), now)

    def _call_by_hand(self, moves: Sequence[Move], source: str, now: float) -> None:
        before, told, backlog = self.state, bool(self.question or self.mismatch), self.case.backlog
        known = self.weighing and not self.ledger.rough
        spare = self.sheet.change(backlog.grams if known else -self.ledger.residual)
        how: How = "tare" if Tare() in moves else "amend" if isinstance(moves[-1], Amend) else "call"
        self.make(moves, source, now)
        if how == "tare":
            self.take_in(len(backlog.events))
            self.ledger.enter(self.sheet.depth, self.ledger.residual)
            self.judge.lose_track(self.state)
        else:
            self.sheet.promise(before, moves, spare)
        fall = any(isinstance(move, Fell) for move in moves)
        fall_in_doubt = self._take_up() and how == "call" and not fall
        # Where the scale is out, or calls nothing in this game, a call by hand is no complaint.
        # Nor is one that the judge leaves to a press of Roll.
        expected = self.judge.press(before, weighing=True) == Call(tuple(moves))
        if self.weighing and (self.sheet.last_own or self.evidence) and not expected:
            self.report(how, moves)
        self._stand_by(Ruling(waiting=not told, fall=fall), now, fall_in_doubt)

    def _undo(self, moves: Sequence[Move], source: str, now: float) -> None:
        undone = self.sheet.standing
        assert undone
        self.make(moves, source, now)
        if undone.events or undone.source in OWN_SOURCES:
            self.report("undo", undone.moves, undone.events)
        self.evidence.extendleft(reversed(undone.events))
        if undone.events or self.judge.speaks_of_table(undone.moves):
            self._stand_by(Ruling(), now, self._take_up())
        else:
            self._think_again(now, wary=True)

    def _take_up(self) -> bool:
        """Takes in waiting events until the calls fit. True if they, or the question, told of a fall."""
        fell, waiting, slack = self.asks_of_a_fall, self.case.backlog.events, self.ledger.lines[-1].slack
        # What came unseen has no order, and a drink must not get the weight of something that went again.
        while waiting and (
            any(event.unseen or event.grams * slack < 0 for event in waiting)
            or not (self.sheet.square or self.ledger.within_slack)
        ):
            fell |= self.take_in(1)[0].event == "fell"
        return fell

    def _stand_by(self, ruling: Ruling, now: float, fall_in_doubt: bool = False) -> None:
        """Holds the table to players' word."""
        sheet, ledger = self.sheet, self.ledger
        self.case.unchecked |= not self.weighing
        just_called = sheet.standing is sheet.last and ledger.lines[-1].depth == sheet.depth
        if not self.case.unchecked and (sheet.square or (just_called and ledger.weighs_one_piece)):
            ledger.square()
            ruling = replace(ruling, waiting=False)
        if fall_in_doubt and not self.state.over:
            self.hear(Doubt(fell=True, sure=False, mixed=True), now)
        elif ledger.within_slack and not (self.state.over or self.case.unchecked):
            self.hear(Doubt(mixed=True, wary=True), now)
        else:
            self.rule(ruling)


@contextmanager
def _judges_fault() -> Iterator[None]:
    """The players' own move has been found legal, so a refusal in here must not look like theirs."""
    try:
        yield
    except Refused as refusal:
        raise RuntimeError(f"The judge made an illegal call: {refusal}") from refusal
