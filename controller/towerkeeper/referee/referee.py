"""Keeps the game and the table in step, whatever the game. docs/architecture.md has a worked example."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from towerkeeper.detect import Event, Reading
from towerkeeper.referee.backlog import MOST_HELD, Backlog
from towerkeeper.referee.corrections import Correction, How
from towerkeeper.referee.doubts import Doubt, Ruling
from towerkeeper.referee.scoresheet import OWN_SOURCES, Made, Scoresheet
from towerkeeper.referee.verdicts import Ask, Call, Mismatch, Verdict, is_move
from towerkeeper.rules import Amend, Fell, Match, Move, Refused, Settled, State, Tare, Undo

# Nobody rolls a die and gets a piece onto the tower in less.
NEXT_PLAYER_S = 1.0


class Case(Struct):
    """What stands open between the game and the table. It outlives a restart."""

    matter: Doubt | Ruling = Ruling()
    backlog: Backlog = field(default_factory=Backlog)
    paused: bool = False
    unchecked: bool = False
    """Calls were made while the scale was out, so the residual says nothing until it is back."""


class Referee:
    """Referees one game. At rest the residual is negligible, or there is a `question` or a `mismatch`."""

    def __init__(self, sheet: Scoresheet, case: Case, now: float) -> None:
        self.sheet, self.judge, self.ledger, self.case = sheet, sheet.judge, sheet.ledger, case
        self.weighing = True
        """The scale works, and is calibrated."""
        self.holding = False
        """Players are choosing a call by hand, so events wait."""
        self.called_at = now
        self._corrections: list[Correction] = []
        self._evidence: deque[Event] = deque(maxlen=MOST_HELD)
        """The events that the residual is made of."""
        self._verdict: Verdict = None
        if isinstance(case.matter, Doubt):
            self._leave_open(case.matter, self._verdict_on(sheet.match, case.matter))

    @property
    def state(self) -> State:
        state: State = self.sheet.match.state
        return state

    @property
    def question(self) -> Ask | None:
        return self._verdict if isinstance(self._verdict, Ask) else None

    @property
    def mismatch(self) -> str | None:
        if isinstance(matter := self.case.matter, Doubt):
            return self._verdict.text if isinstance(self._verdict, Mismatch) else None
        if self.state.over or matter.waiting or self.case.unchecked or self.sheet.square:
            return None
        return matter.text or self.judge.differs(self.state, self.sheet.change())

    @property
    def has_something_to_keep(self) -> bool:
        """Whether a tare would change anything."""
        change = self.sheet.change(self.case.backlog.grams)
        known = not (self.state.over or self.case.unchecked or self.judge.negligible(change.grams))
        return bool(self.question or self.mismatch or (known and self.judge.differs(self.state, change)))

    @property
    def watching(self) -> bool:
        return not self.case.paused and not self.state.over

    @property
    def awaits_settling(self) -> bool:
        return (self.state.phase, Settled) in self.judge.rules.table

    def hand_over(self) -> tuple[list[Made], list[Correction]]:
        """What is new since the last time."""
        news = self.sheet.unsaved, self._corrections
        self.sheet.unsaved, self._corrections = [], []
        return news

    def see(self, event: Event, now: float) -> None:
        self.case.backlog.add(event, self.watching)
        self.go_on(now)

    def go_on(self, now: float) -> None:
        """Judges the events that wait, in order, as far as an open question lets it."""
        waiting = self.case.backlog.events
        with _judges_fault():
            while waiting and self.watching and not self.holding:
                if self._is_no_news(waiting[0]):
                    waiting.pop(0)
                elif not self.question:
                    self._weigh([waiting.pop(0)], now)
                elif self._withdraws_question(waiting):
                    self._weigh([waiting.pop(0) for _ in range(len(waiting))], now)
                else:
                    return

    def wait(self, reading: Reading, settle_s: float, now: float) -> None:
        """Does what falls due as time passes with no event."""
        case, matter = self.case, self.case.matter
        case.unchecked |= not self.weighing and isinstance(matter, Ruling) and matter.waiting
        if not self.weighing or reading.grams is None:
            return
        if not self.ledger.zeroed:
            self._find_zero()
        if not self.watching or self.holding or self.question or case.backlog.tumble or not reading.still_s:
            return
        if case.unchecked:
            case.unchecked = False
            if self.ledger.rough or not self.sheet.square:
                self._judge(Doubt(sure=False, unseen=True), now)
            else:
                self.ledger.square()
                self._rule(Ruling())
        elif min(reading.still_s, now - self.called_at) < settle_s:
            return
        elif isinstance(matter, Ruling) and matter.waiting:
            self._rule(replace(matter, waiting=False))
        elif self.awaits_settling and not self.mismatch and self.sheet.last.kind != "undo":
            self._make([Settled()], "referee", now)

    def play(self, moves: Sequence[Move], source: str, now: float) -> None:
        """Players' moves, as one call. Raises `Refused`, and then nothing has changed."""
        after = self.sheet.after(moves)
        with _judges_fault():
            if isinstance(moves[0], Undo):
                self._undo(moves, source, now)
            elif self.judge.speaks_of_table(moves):
                self._call_by_hand(moves, source, now)
            elif is_move(early := self._explained_by(after)):
                self._book(early._replace(moves=(*moves, *early.moves)), source, now)
            else:
                self._make(moves, source, now)
                self._think_again(now, wary=self.case.paused)
        self.go_on(now)

    def answer(self, choice: int, source: str, now: float) -> None:
        doubt, question = self.case.matter, self.question
        if not isinstance(doubt, Doubt) or not question or choice not in range(len(question.choices)):
            raise Refused("There is no such answer.")
        verdict = question.choices[choice].verdict
        if not isinstance(verdict, Ask):
            self._report("answer", verdict.moves if isinstance(verdict, Call) else ())
        with _judges_fault():
            if isinstance(verdict, Call):
                self._book(verdict, source, now)
            else:
                self._leave_open(replace(doubt, answers=(*doubt.answers, choice)), verdict)
        self.go_on(now)

    def lose_zero(self) -> None:
        """The scale is about to be zeroed in mid-game, under whatever stands on it."""
        self.ledger.zeroed, self.case.unchecked, self.case.backlog = False, True, Backlog()
        self._rule(Ruling())

    def rescale(self, ratio: float) -> None:
        self.ledger.rescale(ratio)
        self.case.backlog = Backlog(
            [replace(each, grams=each.grams * ratio) for each in self.case.backlog.events]
        )

    def _find_zero(self) -> None:
        self.ledger.zeroed = True
        if self.case.unchecked:
            self.case.unchecked = False
            self.ledger.take_as_found()
            self._rule(Ruling())
            self.judge.lose_track(self.state)

    def _is_no_news(self, event: Event) -> bool:
        """The referee looked away, and found the table as it had left it."""
        unchanged = event.unseen and event.event != "fell" and self.judge.negligible(event.grams)
        return unchanged and not self.ledger.rough

    def _withdraws_question(self, events: list[Event]) -> bool:
        """The table has been put right, the fall has gone on, or players have answered by tidying."""
        doubt, last = self.case.matter, events[-1]
        assert isinstance(doubt, Doubt)
        assert self.question
        # After a sure fall the same weight again is the next piece, and both must be counted.
        undone = not (doubt.fell and doubt.sure) or last.unseen
        residual = self.ledger.residual + self.case.backlog.grams
        if undone and not self.sheet.square and self.judge.negligible(residual):
            return True
        if not doubt.fell:
            return self.ledger.rough  # It asks about the table as a whole.
        if len(events) > 1:
            return False
        if last.event == "fell" and last.sure and doubt.sure and self._evidence:
            return last.at - self._evidence[-1].known_at < NEXT_PLAYER_S
        return self.question.settled_by_tidying and last.event == "removed"

    def _weigh(self, events: list[Event], now: float) -> None:
        event, matter, before, mixed = (
            events[-1],
            self.case.matter,
            self.ledger.residual,
            not self.sheet.square,
        )
        awaited = not self.ledger.within_slack
        self._take_in(events)
        unseen = event.unseen or self.case.unchecked
        self.case.unchecked &= not self.weighing
        # Where the table differed from what players had ruled: how much of that is left, as a share.
        ruled = isinstance(matter, Ruling) and mixed
        left = self.ledger.residual / before if ruled else 0.0
        called = isinstance(matter, Ruling) and matter.fall and (mixed or event.at < self.called_at)
        fell = event.event == "fell" and not (called and (self.sheet.square or self.ledger.residual > 0))
        if not (fell or unseen) and awaited and self.ledger.weighs_one_piece:
            self._book(Call(), "sensor", now)
        elif (
            not (fell or unseen or self.sheet.square or self.ledger.within_slack)
            and left > 0
            and (left < 1 or event.event == "fell")
        ):
            assert isinstance(matter, Ruling)
            self._rule(replace(matter, text=None))  # They are putting it right.
        else:
            asked = isinstance(matter, Doubt) and matter.fell and self.question is not None
            tidying = asked and (event.event == "fell" or not (mixed and self.sheet.square))
            standing = self.sheet.standing
            doubt = Doubt(
                fell=fell or tidying,
                sure=event.sure and not unseen,
                touched=event.touched or tidying,
                after_fall=tidying or (standing is self.sheet.last and standing.kind == "fell"),
                on_the_heels=event.at - self.called_at < NEXT_PLAYER_S,
                unseen=unseen,
                mixed=mixed,
                wary=left > 1,
            )
            self._judge(doubt, now)

    def _take_in(self, events: Sequence[Event]) -> None:
        self.ledger.grams += sum(event.grams for event in events)
        self._evidence.extend(events)

    def _explained_by(self, after: Match[Any]) -> Verdict:
        """A piece that went on too early is called together with the move that allows it."""
        doubt = self.case.matter
        if not isinstance(doubt, Doubt) or doubt.answers or self.question or self.case.paused:
            return None
        return None if after.state.over else self._verdict_on(after, replace(doubt, fell=False))

    def _think_again(self, now: float, wary: bool) -> None:
        """The game has moved on, so the residual may mean something else."""
        doubt, asked = self.case.matter, self.question is not None
        if self.state.over:
            self._rule(Ruling())
        elif isinstance(doubt, Doubt) and (asked or not doubt.answers):
            self._judge(
                replace(doubt, fell=doubt.fell and asked, wary=doubt.wary or wary or asked, answers=()), now
            )

    def _call_by_hand(self, moves: Sequence[Move], source: str, now: float) -> None:
        before, told, backlog = self.state, bool(self.question or self.mismatch), self.case.backlog
        spare = self.sheet.change(backlog.grams)
        self._make(moves, source, now)
        if Tare() in moves:
            self._take_in([backlog.events.pop(0) for _ in range(len(backlog.events))])
            self.ledger.enter(self.sheet.depth, self.ledger.residual)
            self.judge.lose_track(self.state)
        else:
            self.sheet.promise(before, moves, spare if self.weighing else spare._replace(grams=0.0))
        fall = any(isinstance(move, Fell) for move in moves)
        how: How = "tare" if Tare() in moves else "amend" if isinstance(moves[-1], Amend) else "call"
        fall_in_doubt = self._take_up() and how == "call" and not fall
        # Where the scale is out, or calls nothing in this game, a call by hand is no complaint.
        if self.weighing and (self.sheet.last_own or self._evidence):
            self._report(how, moves)
        self._stand_by(Ruling(waiting=not told, fall=fall), fall_in_doubt, now)

    def _undo(self, moves: Sequence[Move], source: str, now: float) -> None:
        undone = self.sheet.standing
        assert undone
        self._make(moves, source, now)
        if undone.events or undone.source in OWN_SOURCES:
            self._corrections.append(Correction("undo", undone.events, undone.moves, self.sheet.last_own))
        self._evidence.extendleft(reversed(undone.events))
        if undone.events or self.judge.speaks_of_table(undone.moves):
            self._stand_by(Ruling(), self._take_up(), now)
        else:
            self._think_again(now, wary=True)

    def _take_up(self) -> bool:
        """Takes in waiting events until the calls fit. True if they, or the question, told of a fall."""
        doubt, waiting = self.case.matter, self.case.backlog.events
        fell = isinstance(doubt, Doubt) and doubt.fell and self.question is not None
        while waiting and not (self.sheet.square or self.ledger.within_slack):
            fell |= waiting[0].event == "fell"
            self._take_in([waiting.pop(0)])
        return fell

    def _stand_by(self, ruling: Ruling, fall_in_doubt: bool, now: float) -> None:
        self.case.unchecked |= not self.weighing
        just_called = (
            self.sheet.standing is self.sheet.last and self.ledger.lines[-1].depth == self.sheet.depth
        )
        if not self.case.unchecked and (self.sheet.square or (just_called and self.ledger.weighs_one_piece)):
            self.ledger.square()
            ruling = replace(ruling, waiting=False)
        if fall_in_doubt and not self.state.over:
            self._judge(Doubt(fell=True, sure=False, mixed=True), now)
        elif self.ledger.within_slack and self.watching and not self.case.unchecked:
            self._judge(Doubt(mixed=True, wary=True), now)
        else:
            self._rule(ruling)

    def _verdict_on(self, match: Match[Any], doubt: Doubt) -> Verdict:
        return doubt.verdict(self.judge, match, self.sheet.change(), self.ledger)

    def _judge(self, doubt: Doubt, now: float) -> None:
        verdict = self._verdict_on(self.sheet.match, doubt)
        if isinstance(verdict, Call):
            self._book(verdict, "sensor", now)
        else:
            self._leave_open(doubt, verdict)

    def _leave_open(self, doubt: Doubt, verdict: Verdict) -> None:
        if isinstance(verdict, Call) or (isinstance(verdict, Mismatch) and doubt.answers):
            self._rule(Ruling(verdict.text if isinstance(verdict, Mismatch) else None))
        else:
            self.case.matter = doubt
            self._verdict = self._verdict if verdict == self._verdict else verdict

    def _book(self, verdict: Call, source: str, now: float) -> None:
        """Makes a call that accounts for the residual, less what it leaves over."""
        grams = self.ledger.residual - verdict.leftover_grams
        if verdict.moves:
            self._make(verdict.moves, source, now, grams, tuple(self._evidence))
        else:
            self.judge.note(self.state, (), grams)
        self.sheet.enter(verdict.moves, verdict.leftover_grams)
        self.case.unchecked |= not self.weighing
        self._evidence.clear()
        self._rule(Ruling(verdict.tidy))

    def _rule(self, ruling: Ruling) -> None:
        self.case.matter, self._verdict = ruling, None
        if self.sheet.square:
            self._evidence.clear()

    def _make(
        self,
        moves: Sequence[Move],
        source: str,
        now: float,
        grams: float | None = None,
        events: tuple[Event, ...] = (),
    ) -> None:
        self.sheet.make(moves, source, events)
        self.judge.note(self.state, moves, grams)
        self.called_at = now

    def _report(self, how: How, moves: Sequence[Move]) -> None:
        self._corrections.append(Correction(how, tuple(self._evidence), tuple(moves), self.sheet.last_own))


@contextmanager
def _judges_fault() -> Iterator[None]:
    """The players' own move has been found legal, so a refusal in here must not look like theirs."""
    try:
        yield
    except Refused as refusal:
        raise RuntimeError(f"The judge made an illegal call: {refusal}") from refusal
