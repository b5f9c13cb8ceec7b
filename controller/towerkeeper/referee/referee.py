"""Keeps the game and the table in step, whatever the game. `TRANSITIONS`, at the end, is the summary."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from towerkeeper.detect import Event, Reading
from towerkeeper.games import Ask, Call, Change, Mismatch, Verdict
from towerkeeper.games.verdicts import is_move
from towerkeeper.referee.call_log import CallLog, Handover, How, LoggedCall
from towerkeeper.referee.call_or_ask import can_wait, expected, implied_answer, verdict_on
from towerkeeper.referee.event_queue import MOST_QUEUED, EventQueue
from towerkeeper.referee.ledger import Ledger
from towerkeeper.referee.states import (
    Asking,
    Deferring,
    Input,
    Mismatched,
    Observation,
    Origin,
    Overruled,
    Status,
    Waiting,
    Watching,
)
from towerkeeper.rules import Amend, Fell, Match, Move, Refused, Settled, State, Tare, Undo

# Nobody rolls a die and gets a piece onto the tower in less.
NEXT_PLAYER_S = 1.0
# After this long, a piece that was lifted by mistake is back, and a piece that follows another is on.
DEFER_S = 6.0


class Referee:
    """Referees one game. At rest the residual is negligible, or there is a `question` or a `mismatch`."""

    def __init__(self, call_log: CallLog, now: float, saved: Observation | Status | None = None) -> None:
        self.call_log, self.judge, self.ledger = call_log, call_log.judge, call_log.ledger
        self.queue = EventQueue()
        self.paused = False
        self.choosing = False
        """Players are choosing a call by hand, so events wait."""
        self.weighing = True
        """The scale works, and is calibrated."""
        self._now = self._called_at = now
        self._evidence: deque[Event] = deque(maxlen=MOST_QUEUED)
        """The events that the residual is made of."""
        self.status: Status = saved if isinstance(saved, Waiting | Overruled) else Watching()
        if isinstance(saved, Observation):
            self.status = self._leave_open(saved, self._verdict(saved))

    @property
    def state(self) -> State:
        state: State = self.call_log.match.state
        return state

    @property
    def looking(self) -> bool:
        return not self.paused and not self.state.over

    @property
    def question(self) -> Ask | None:
        return self.status.ask if type(self.status) is Asking else None

    @property
    def mismatch(self) -> str | None:
        if not isinstance(status := self.status, Overruled):
            return status.text if isinstance(status, Mismatched) else None
        if self.state.over or self.ledger.stale or self._agrees(status.advice):
            return None
        return status.advice or self.judge.differs(self.state, self.call_log.change())

    @property
    def awaits_settling(self) -> bool:
        return (self.state.phase, Settled) in self.judge.rules.table

    @property
    def needs_tare(self) -> bool:
        """Whether a tare would change anything."""
        change = self.call_log.change(self.queue.grams)
        known = not (self.state.over or self.ledger.stale or self.judge.negligible(change.grams))
        return bool(self.question or self.mismatch or (known and self.judge.differs(self.state, change)))

    def ends_game(self, verdict: Verdict) -> bool:
        with suppress(Refused):
            return is_move(verdict) and self.call_log.match.play(*verdict.moves).state.over
        return False

    def see(self, event: Event, now: float) -> None:
        self.queue.add(event, self.looking)
        self.catch_up(now)

    def stop_deferring(self, now: float) -> None:
        """Players are going on with the game, so they must be asked now."""
        self._step(Input.DEADLINE, now)

    def catch_up(self, now: float) -> None:
        """Judges the queued events in order, as far as an open question allows."""
        if isinstance(self.status, Deferring) and now >= self.status.until:
            self.stop_deferring(now)
        while self.queue and self.looking and not self.choosing:
            first, queued = self.queue[0], len(self.queue)
            as_left = first.unseen and first.event != "fell" and self.judge.negligible(first.grams)
            if as_left and not self.ledger.estimated:
                self.queue.pop(0)
            else:
                self._step(Input.CHANGE, now)
            if len(self.queue) == queued:
                return

    def wait(self, reading: Reading, settle_s: float, now: float) -> None:
        """Does what falls due as time passes with no event."""
        ledger = self.ledger
        ledger.stale |= (isinstance(self.status, Waiting) or ledger.estimated) and not self.weighing
        if not self.weighing or reading.grams is None:
            return
        ledger.take_zero()
        if not self.looking or self.choosing or self.queue.falling or not reading.still_s:
            return
        if ledger.stale:
            self._step(Input.SCALE_BACK, now)
        elif min(reading.still_s, now - self._called_at) >= settle_s:
            self._step(Input.STILL, now)

    def play(self, moves: Sequence[Move], source: str, now: float, handover: Handover | None = None) -> None:
        """Players' moves, as one call. Raises `Refused`, and then nothing has changed."""
        self.call_log.match.play(*moves)
        if isinstance(moves[0], Undo):
            self._step(Input.UNDO, now, moves, source)
        elif handover or not self.judge.speaks_of_table(moves):
            self._step(Input.MOVE, now, moves, source, handover)
        else:
            kind = (
                Input.TARE if Tare() in moves else Input.AMEND if isinstance(moves[-1], Amend) else Input.CALL
            )
            self._step(kind, now, moves, source)
        self.catch_up(now)

    def answer(self, choice: int, source: str, now: float) -> None:
        if not self.question or choice not in range(len(self.question.choices)):
            raise Refused("There is no such answer.")
        self._step(Input.ANSWER, now, choice, source)
        self.catch_up(now)

    def lose_zero(self) -> None:
        """The scale is about to be zeroed in mid-game, under whatever stands on it."""
        self.ledger.zeroed, self.ledger.stale, self.queue = False, True, EventQueue()
        self.status = self._hold_table()

    def rescale(self, ratio: float) -> None:
        self.ledger.rescale(ratio)
        self.queue = EventQueue(replace(event, grams=event.grams * ratio) for event in self.queue)

    def _step(self, kind: Input, now: float, *arguments: Any) -> None:
        self._now = now
        try:
            if action := TRANSITIONS.get((type(self.status), kind)) or IN_ANY_STATE.get(kind):
                self.status = action(self, self.status, *arguments)
        except Refused as refusal:  # The players' own move was legal, so this must not look like their fault.
            raise RuntimeError(f"The judge made an illegal call: {refusal}") from refusal

    # The actions of the table. Each returns the next state, and its docstring is its cell in the manual.

    def _judge_change(self, _: Status) -> Status:
        """Judge the residual"""
        event, awaited = self.queue[0], not self.ledger.within_slack
        status = self._judge(seen := self._observe(1), awaited)
        alone = seen.origin is Origin.SINGLE and not self.queue
        if isinstance(status, Asking) and alone and can_wait(status.ask, self.call_log, event):
            return Deferring(status.observation, status.ask, self._now + DEFER_S)
        return status

    def _settle_or_ask(self, status: Deferring) -> Status:
        """Let it settle the question, or ask"""
        if answer := implied_answer(status.ask, self.call_log, self.queue[0]):
            return self._judge_change(self._book(answer, "sensor"))
        return self._queue_or_withdraw(self._ask(status))

    def _ask(self, status: Deferring) -> Asking:
        """Ask"""
        return Asking(status.observation, status.ask)

    def _follow_correction(self, status: Waiting | Overruled) -> Status:
        """Judge it, unless it nears zero"""
        ledger, log, event = self.ledger, self.call_log, self.queue[0]
        before, differed, awaited = ledger.residual, not log.balanced, not ledger.within_slack
        seen = self._observe(1)
        if status.fall_called and (differed or event.at < self._called_at):
            unweighed = not event.grams and (event.unseen or not self.weighing)
            if unweighed or log.balanced or ledger.residual > 0:  # It is the fall that players called.
                seen = seen.but(Origin.DISPUTED if ledger.estimated else Origin.SINGLE, fell=False)
        share_left = ledger.residual / before if differed else 0.0
        nearer = share_left > 0 and (share_left < 1 or event.event == "fell")
        if nearer and seen.by_hand and not (log.balanced or ledger.within_slack):
            return status if isinstance(status, Waiting) else replace(status, advice=None)
        return self._judge(seen.but(Origin.DISPUTED) if share_left > 1 else seen, awaited)

    def _queue_or_withdraw(self, status: Asking) -> Status:
        """Queue it, unless it settles the question"""
        if not self._settles(status):
            return status
        differed, stale, awaited = not self.call_log.balanced, self.ledger.stale, not self.ledger.within_slack
        last, seen = self.queue[-1], self._observe(len(self.queue))
        if awaited and seen.by_hand and self.ledger.weighs_one_piece:
            return self._judge(seen, awaited)
        put_right = differed and self.call_log.balanced and last.event != "fell" and not stale
        if status.observation.change.fell and not put_right:  # The fall went on, or is being tidied up.
            seen = seen.but(fell=True, touched=True, after_fall=True)
        return self._judge(seen)

    def _stop_waiting(self, status: Waiting) -> Status:
        """Hold the table to the call"""
        return self._hold_table(fall_called=status.fall_called)

    def _call_settled(self, status: Status) -> Status:
        """Call `settled`, if it is due"""
        if self.awaits_settling and not self.mismatch and self.call_log.last.kind != "undo":
            self._make([Settled()], "referee")
        return status

    def _play_move(
        self, status: Status, moves: Sequence[Move], source: str, handover: Handover | None
    ) -> Status:
        """Play it"""
        self._make(moves, source, handover=handover)
        return self._reconsider(status, disputed=self.paused)

    def _play_with_early_piece(
        self, status: Status, moves: Sequence[Move], source: str, handover: Handover | None
    ) -> Status:
        """Play it, with a piece that came early"""
        seen, after = status.observation, self.call_log.match.play(*moves)
        if seen and not (seen.answers or self.paused or handover or after.state.over):
            early = self._verdict(seen.but(fell=False), after)
            if is_move(early):
                return self._book(early._replace(moves=(*moves, *early.moves)), source)
        return self._play_move(status, moves, source, handover)

    def _take_answer(self, status: Asking, choice: int, source: str) -> Status:
        """Do what it says"""
        verdict, seen = status.ask.choices[choice].verdict, status.observation
        if not isinstance(verdict, Ask):
            self.call_log.correct(
                "answer", self._evidence, verdict.moves if isinstance(verdict, Call) else ()
            )
        if isinstance(verdict, Call):
            self.ledger.vouched |= not verdict.moves and (self.ledger.estimated or not self.call_log.balanced)
            return self._book(verdict, source)
        return self._leave_open(replace(seen, answers=(*seen.answers, choice)), verdict)

    def _take_call(self, _: Status, moves: Sequence[Move], source: str) -> Status:
        """Hold the table to it"""
        told, fall_called = self.question or self.mismatch, any(isinstance(move, Fell) for move in moves)
        before = self._promise(moves, source)
        fall_in_doubt = self._take_until_fit() and not fall_called
        if self.judge.press(before, weighing=True) != Call(tuple(moves)):  # Else Roll is meant for it.
            self._complain("call", moves)
        status = self._check_correction(fall_in_doubt, fall_called)
        may_come = fall_called if isinstance(status, Watching) else isinstance(status, Overruled) and not told
        return Waiting(fall_called) if may_come else status

    def _take_count(self, _: Status, moves: Sequence[Move], source: str) -> Status:
        """Check the count"""
        log, ledger, told = self.call_log, self.ledger, self.question or self.mismatch
        self._take_events(len(self.queue))
        ledger.stale = not self.weighing or (ledger.stale and not ledger.zeroed)
        self._promise(moves, source)
        self._complain("amend", moves)
        log.void_tares()
        if ledger.stale or not (log.balanced or ledger.within_slack or ledger.vouched):
            status = self._hold_table()
            return status if told or isinstance(status, Watching) else Waiting()
        ledger.vouched |= not (log.balanced or ledger.weighs_one_piece)
        ledger.settle()
        return self._judge(Observation(Change(0.0), Origin.SINGLE))  # A fallen tower may now be whole.

    def _take_tare(self, _: Status, moves: Sequence[Move], source: str) -> Status:
        """Set the residual aside"""
        self._take_events(len(self.queue))
        self._make(moves, source)
        self.ledger.vouched |= self.ledger.estimated
        self.ledger.enter(self.call_log.depth, self.ledger.residual)
        self._complain("tare", moves)
        return self._check_correction()

    def _take_back(self, status: Status, moves: Sequence[Move], source: str) -> Status:
        """Take it back"""
        undone = self._make(moves, source)
        assert undone
        if undone.events or undone.own:
            self.call_log.correct("undo", undone.events, undone.moves)
        self._evidence.extendleft(reversed(undone.events))
        if undone.events or self.judge.speaks_of_table(undone.moves):
            return self._check_correction(self._take_until_fit())
        return self._reconsider(status, disputed=True)

    def _check_after_outage(self, _: Status) -> Status:
        """Ask about any difference"""
        self.ledger.stale = False
        self.call_log.void_tares()
        if self._asks_of_a_fall or self.ledger.estimated or not self.call_log.balanced:
            return self._judge(Observation(Change(0.0, self._asks_of_a_fall, sure=False), Origin.UNSEEN))
        return self._check_correction()

    # What the actions share.

    def _take_events(self, count: int) -> list[Event]:
        """Moves events from the queue into the residual."""
        events = [self.queue.pop(0) for _ in range(count)]
        self.ledger.grams += sum(event.grams for event in events)
        self._evidence.extend(events)
        return events

    def _take_until_fit(self) -> bool:
        """Takes queued events until the calls fit. True if they, or the question, told of a fall."""
        fell, slack = self._asks_of_a_fall, self.ledger.lines[-1].slack
        # What came unseen has no order, and a drink must not get the weight of something that went again.
        while self.queue and (
            any(event.unseen or event.grams * slack < 0 for event in self.queue)
            or not (self.call_log.balanced or self.ledger.within_slack)
        ):
            fell |= self._take_events(1)[0].event == "fell"
        return fell

    def _observe(self, count: int) -> Observation:
        """Takes queued events, and describes the residual that they leave."""
        log, ledger = self.call_log, self.ledger
        differed, was_heavy = not log.balanced, ledger.residual > 0
        event = self._take_events(count)[-1]
        unseen = event.unseen or ledger.stale
        ledger.stale = (event.unseen and not event.grams) or (
            not self.weighing and (ledger.stale or not event.grams)
        )
        log.void_tares()
        # If just what was extra has gone, it may as well have been lifted.
        fell = event.event == "fell" and (event.sure or not (differed and was_heavy and log.balanced))
        change = Change(
            0.0,
            fell=fell,
            sure=event.sure and not unseen,
            touched=event.touched,
            after_fall=log.standing is log.last and log.last.kind == "fell",
            on_the_heels=event.at - self._called_at < NEXT_PLAYER_S,
            gradual=event.gradual,
            peak_grams=event.peak_grams,
        )
        # The confidence is about this event alone, so it says nothing of a loss that is the sum of several.
        gained = event.event == "placed" and ledger.residual > 0
        if not (unseen or ledger.stale) and (gained or not differed):
            change = change._replace(grams=ledger.residual, weighings=log.change().weighings)
            change = expected(self.judge, log.match, change, event.confidence)._replace(weighings=())
        if unseen or (ledger.estimated and not change.fell):
            return Observation(change, Origin.UNSEEN if unseen else Origin.DISPUTED)
        return Observation(change, Origin.SUM if differed else Origin.SINGLE)

    def _settles(self, asking: Asking) -> bool:
        """Whether the queue puts the table right, continues the fall, or answers by tidying."""
        asked, last = asking.observation.change, self.queue[-1]
        if self.ledger.stale:
            return True  # It was asked with no weight to go by.
        put_right = not self.call_log.balanced and self.judge.negligible(
            self.ledger.residual + self.queue.grams
        )
        # After a sure fall the same weight again is the next piece, and both must be counted.
        if put_right and (last.unseen or not (asked.fell and asked.sure)):
            return True
        if not asked.fell:
            return self.ledger.estimated  # It asks about the table as a whole.
        if len(self.queue) > 1:
            return False
        if last.event == "fell" and last.sure and asked.sure and self._evidence:
            return last.at - self._evidence[-1].known_at < NEXT_PLAYER_S
        return asking.ask.settled_by_tidying and last.event == "removed"

    @property
    def _asks_of_a_fall(self) -> bool:
        return isinstance(self.status, Asking) and self.status.observation.change.fell

    def _verdict(self, seen: Observation, match: Match[Any] | None = None) -> Verdict:
        stale, residual = self.ledger.stale, self.call_log.change()  # If stale, only the IMU has told of it.
        seen = seen.but(grams=0.0 if stale else residual.grams, weighings=residual.weighings)
        return verdict_on(seen, self.judge, match or self.call_log.match, Ledger() if stale else self.ledger)

    def _judge(self, seen: Observation, awaited: bool = False) -> Status:
        """If a drink of unknown weight was `awaited`, this may be it."""
        if awaited and seen.by_hand and self.ledger.weighs_one_piece:
            return self._book(Call(), "sensor")
        verdict = self._verdict(seen)
        return self._book(verdict, "sensor") if isinstance(verdict, Call) else self._leave_open(seen, verdict)

    def _leave_open(self, seen: Observation, verdict: Verdict) -> Status:
        match verdict:
            case Ask():  # An equal question stays the same one, and so keeps its id.
                return Asking(seen, self.question if self.question and verdict == self.question else verdict)
            case Mismatch():  # One that players chose as their answer is their ruling.
                return self._hold_table(verdict.text) if seen.answers else Mismatched(seen, verdict.text)
            case Call():
                return self._hold_table()
        return Watching(seen)

    def _reconsider(self, status: Status, disputed: bool) -> Status:
        """The game has moved on, so the residual may mean something else."""
        seen, asked = status.observation, isinstance(status, Asking)
        if self.state.over:
            return self._hold_table()
        if not seen or (seen.answers and not asked):
            return status
        origin = Origin.DISPUTED if disputed or asked else Origin.SINGLE
        return self._judge(replace(seen, answers=()).but(origin, fell=self._asks_of_a_fall))

    def _book(self, verdict: Call, source: str) -> Status:
        """Makes a call that accounts for the residual, less what it leaves over."""
        log, ledger, before = self.call_log, self.ledger, self.state
        if verdict.moves:
            self._make(verdict.moves, source, events=tuple(self._evidence))
        if not ledger.stale:
            log.enter(verdict.moves, verdict.leftover_grams)
        elif verdict.moves:
            log.promise(before, verdict.moves, log.change(-ledger.residual))
        # Events that are still queued were weighed before the scale went out.
        ledger.stale |= not (self.weighing or self.queue)
        self._evidence.clear()
        return self._hold_table(verdict.tidy)

    def _make(self, moves: Sequence[Move], source: str, **more: Any) -> LoggedCall | None:
        self._called_at = self._now
        return self.call_log.make(moves, source, **more)

    def _promise(self, moves: Sequence[Move], source: str) -> State:
        """Makes a call that the scale has yet to bear out. Returns the state before it."""
        known, before = self.weighing and not self.ledger.estimated, self.state
        spare = self.call_log.change(self.queue.grams if known else -self.ledger.residual)
        self._make(moves, source)
        self.call_log.promise(before, moves, spare)
        return before

    def _complain(self, how: How, moves: Sequence[Move]) -> None:
        """A call by hand says that the sensors erred, unless they are out or call nothing in this game."""
        if self.weighing and (self.call_log.last_own or self._evidence):
            self.call_log.correct(how, self._evidence, moves)

    def _check_correction(self, fall_in_doubt: bool = False, fall_called: bool = False) -> Status:
        """Holds the table to what players have just said."""
        log, ledger = self.call_log, self.ledger
        ledger.stale |= not self.weighing
        just_called = log.standing is log.last and ledger.lines[-1].depth == log.depth
        if not ledger.stale and (log.balanced or (just_called and ledger.weighs_one_piece)):
            ledger.settle()
        if fall_in_doubt and not self.state.over:
            return self._judge(Observation(Change(0.0, fell=True, sure=False), Origin.SUM))
        if ledger.within_slack and not (self.state.over or ledger.stale):
            return self._judge(Observation(Change(0.0), Origin.DISPUTED))
        return self._hold_table(fall_called=fall_called)

    def _hold_table(self, advice: str | None = None, fall_called: bool = False) -> Status:
        if self.call_log.balanced:
            self._evidence.clear()
        return Watching() if self._agrees(advice) else Overruled(advice, fall_called)

    def _agrees(self, advice: str | None) -> bool:
        """Players' word that the table is wrong counts for more than an estimate that happens to fit."""
        return self.call_log.balanced and not (advice and self.ledger.estimated)


IN_ANY_STATE: dict[Input, Callable[..., Status]] = {
    Input.CALL: Referee._take_call,
    Input.AMEND: Referee._take_count,
    Input.TARE: Referee._take_tare,
    Input.UNDO: Referee._take_back,
    Input.SCALE_BACK: Referee._check_after_outage,
}

# An input in neither table changes nothing. While the referee is not `looking`, the sensors' inputs wait.
TRANSITIONS: dict[tuple[type[Status], Input], Callable[..., Status]] = {
    (Watching, Input.CHANGE): Referee._judge_change,
    (Watching, Input.STILL): Referee._call_settled,
    (Watching, Input.MOVE): Referee._play_with_early_piece,
    (Waiting, Input.CHANGE): Referee._follow_correction,
    (Waiting, Input.STILL): Referee._stop_waiting,
    (Waiting, Input.MOVE): Referee._play_move,
    (Deferring, Input.CHANGE): Referee._settle_or_ask,
    (Deferring, Input.DEADLINE): Referee._ask,
    (Asking, Input.CHANGE): Referee._queue_or_withdraw,
    (Asking, Input.MOVE): Referee._play_move,
    (Asking, Input.ANSWER): Referee._take_answer,
    (Mismatched, Input.CHANGE): Referee._judge_change,
    (Mismatched, Input.MOVE): Referee._play_with_early_piece,
    (Overruled, Input.CHANGE): Referee._follow_correction,
    (Overruled, Input.STILL): Referee._call_settled,
    (Overruled, Input.MOVE): Referee._play_move,
}
