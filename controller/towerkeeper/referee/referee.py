"""Keeps the game and the table in step, whatever the game."""

from collections import deque
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from msgspec.structs import replace

from towerkeeper.detect.events import Event
from towerkeeper.referee.judge import Judge
from towerkeeper.referee.scoresheet import OWN_SOURCES, Made, Scoresheet
from towerkeeper.referee.verdicts import Ask, Call, Change, Mismatch, Verdict, yes_or_no
from towerkeeper.rules import Fell, Move, Placed, Refused, Removed, Settled, Start, State, Undo

# Events that wait behind an open question. Past this many, nobody is playing.
MOST_HELD = 64
# Calls by hand that are remembered, to be checked when the scale comes back. Few games have more.
MOST_UNWEIGHED = 500
# Nobody rolls a die and gets a piece onto the tower in less.
NEXT_PLAYER_S = 1.0

_CALL_IT = "Call by hand what the game has missed."


class Referee:
    """Referees one game. `surplus_grams` is the weight on the plate that the game does not account for."""

    def __init__(self, judges: Mapping[str, Judge[Any]], start: Start, source: str, now: float) -> None:
        self.sheet = Scoresheet(judges, start, source)
        self.judge = self.sheet.judge
        self.judge.notes = {}
        self.calls: list[Made] = [self.sheet.last]
        """Those that the journal has yet to be given."""
        self.called_at = now
        self.judged_at = -inf
        """When the table, and no player, last had the word."""
        self.forestalled_at = -inf
        """When the table last did what a press was being asked to do."""
        self.corrected = False
        """Players have overruled the sensors, since the last `hand_over`."""
        self.missed = False
        """Likewise, they have had to call a piece by hand, in a game that the scale has been calling."""
        self.paused = False
        self.question: Ask | None = None
        self.mismatch: str | None = None
        self.surplus_grams = 0.0
        self._tumble: Event | None = None
        self._held: deque[Event] = deque(maxlen=MOST_HELD)
        self._vouched_at = self._fell_at = -inf
        self._beliefs: deque[tuple[float, float | None]] = deque(maxlen=MOST_UNWEIGHED)
        """When players had their say, and what the plate was believed to hold until then."""
        self._asked_of_fall = self._asked_by_hand = self._untidy = False

    @property
    def state(self) -> State:
        state: State = self.sheet.match.state
        return state

    @property
    def falling(self) -> bool:
        """A fall has begun, and its weight is not yet known."""
        return self._tumble is not None

    @property
    def watching(self) -> bool:
        return not self.paused and not self.state.over

    @property
    def unjudged_grams(self) -> float:
        return self.surplus_grams + sum(event.grams for event in self._held)

    @property
    def doubts_a_fall(self) -> bool:
        """It is asking about a fall that left the weight as it was, so a restart could not find it again."""
        return (
            self._asked_of_fall and self.question is not None and self.judge.negligible(self.unjudged_grams)
        )

    @property
    def awaits_settling(self) -> bool:
        return (self.state.phase, Settled) in self.judge.rules.table

    def hand_over(self, weighing: bool) -> tuple[list[Made], bool]:
        """The calls since the last time, and whether players have disputed the sensors meanwhile."""
        # With the scale out every piece is called by hand, and that is no complaint.
        calls, disputed = self.calls, self.corrected or (self.missed and weighing)
        self.calls, self.corrected, self.missed = [], False, False
        return calls, disputed

    def resume(self, judges_notes: dict[str, float], paused: bool, doubts_a_fall: bool, now: float) -> None:
        """Takes up again what a restart interrupted."""
        self.judge.notes, self.paused = judges_notes, paused
        if doubts_a_fall:
            self._weigh(Event(event="fell", at=now, known_at=now, sure=False), now)

    def see(self, event: Event, now: float) -> None:
        if event.event not in ("placed", "removed", "fell"):
            return
        if event.event == "fell":
            event = _joined(self._tumble, event)
            self._tumble = None if event.final else event
        if not event.final or not self.watching:
            return
        if event.at >= self._vouched_at:
            self._take_up(event, now)
        elif event.unseen:
            self._check_calls_by_hand(event, now)

    def wait(self, still_s: float, settle_s: float, now: float) -> bool:
        """Calls `settled` once the tower has stood long enough, unless that call was just taken back."""
        calm = not (self.paused or self.question or self.mismatch or self.falling)
        due = calm and min(still_s, now - self.called_at) >= settle_s
        if due := due and self.awaits_settling and self.sheet.last.kind != "undo":
            self._make([Settled()], "referee", now)
            self.judged_at = now
        return due

    def play(self, moves: Sequence[Move], source: str, now: float) -> None:
        """A call by hand. It overrides whatever is being asked."""
        overruled, believed = self.sheet.standing, self._believed_grams
        self._make(moves, source, now)
        self._beliefs.append((now, believed))
        self.judge.note(self.state, moves, None)
        if isinstance(moves[0], Undo) and overruled and overruled.source in OWN_SOURCES:
            self.corrected = True
        if self.judged_at > -inf and any(isinstance(move, (Placed, Removed, Fell)) for move in moves):
            self.missed = True
        if self.state.over or any(isinstance(move, self.judge.table_moves) for move in moves):
            self.take_table(now)
            return
        asked, self.question = self.question, None
        if not self.paused and (asked or not self._untidy):
            try:
                self._weigh_again(asked is not None, now)
            except Refused as refusal:  # The players' own move was legal, and has been made.
                raise RuntimeError(f"The judge made an illegal call: {refusal}") from refusal

    def pressed(self, verdict: Verdict, now: float) -> None:
        """Carries out what a press means."""
        if isinstance(verdict, Call):
            self.play(verdict.moves, "button", now)
        elif isinstance(verdict, Ask):
            self.question, self._asked_by_hand = verdict, True
        else:
            raise Refused("That press means nothing now.")

    def answer(self, choice: int, source: str, now: float) -> None:
        if self.question is None or choice not in range(len(self.question.choices)):
            raise Refused("There is no such answer.")
        verdict = self.question.choices[choice].verdict
        if self._asked_by_hand:
            self.question, self._asked_by_hand = None, False
            if isinstance(verdict, Call) and verdict.moves:
                self.play(verdict.moves, source, now)
        else:
            self._beliefs.append((now, self._believed_grams))
            self._carry_out(verdict, source, now)
        self._weigh_held(now)

    def overrule(self, now: float) -> None:
        """Players say that the table is right, whatever the scale made of it."""
        self._beliefs.append((now, self._believed_grams))
        self.judge.note(self.state, (), self.unjudged_grams)
        self.corrected |= self.mismatch is not None
        self.take_table(now)

    def take_table(self, now: float) -> None:
        """The table is right as it stands, with whatever has happened on it up to now."""
        self.question = self.mismatch = self._tumble = None
        self.surplus_grams = 0.0
        self._held.clear()
        self._asked_of_fall = self._asked_by_hand = self._untidy = False
        self._vouched_at = self.called_at = now
        self.judge.lose_track(self.state)

    @property
    def _believed_grams(self) -> float | None:
        load = self.judge.load_grams(self.state)
        return None if load is None else load + self.unjudged_grams

    def _check_calls_by_hand(self, unseen: Event, now: float) -> None:
        """The scale is back. Whatever part of its change the calls made meanwhile do not explain is news."""
        before = next((grams for at, grams in self._beliefs if at > unseen.at), None)
        if before is None or (after := self._believed_grams) is None:
            self.question = self.question or _still_matches(unseen.grams, Mismatch(_CALL_IT))
            self.judged_at = now
        elif not self.judge.negligible(grams := unseen.grams - (after - before)):
            self._take_up(replace(unseen, event="placed" if grams > 0 else "removed", grams=grams), now)

    def _take_up(self, event: Event, now: float) -> None:
        if self.question and not self._withdraws_question(event):
            self._held.append(event)
        else:
            self._weigh(event, now)

    def _weigh_again(self, asked: bool, now: float) -> None:
        """The game has moved on by hand, so the weight that it did not explain may mean something else."""
        fell = asked and self._asked_of_fall
        if fell or not self.judge.negligible(self.surplus_grams):
            self._carry_out(self._verdict(Change(self.surplus_grams, fell, sure=not asked)), "sensor", now)
        self._asked_of_fall, self._asked_by_hand = fell and self.question is not None, False
        self._weigh_held(now)

    def _weigh_held(self, now: float) -> None:
        while self._held and not self.question and self.watching:
            self._weigh(self._held.popleft(), now)

    def _withdraws_question(self, event: Event) -> bool:
        """The fall has gone on, or players have answered with their hands, by tidying or putting back."""
        if self._held or not self.question or self._asked_by_hand:
            return False
        if event.event == "fell":
            return self._asked_of_fall and event.sure and event.at - self._fell_at < NEXT_PLAYER_S
        if self._asked_of_fall:
            return self.question.settled_by_tidying and event.event == "removed"
        return self.judge.negligible(self.surplus_grams + event.grams)

    def _weigh(self, event: Event, now: float) -> None:
        standing = self.sheet.standing
        tidying = self._asked_of_fall and self.question is not None
        just_fell = standing is self.sheet.last and standing.kind == "fell"
        self.surplus_grams += event.grams
        fell = event.event == "fell" or tidying
        change = Change(self.surplus_grams, fell, event.sure, event.touched or tidying, tidying or just_fell)
        change = change._replace(on_the_heels=event.at - self.called_at < NEXT_PLAYER_S)
        verdict = self._catch_up(change) if event.unseen else self._or_fall(change)
        if self.question or self.mismatch or (verdict and verdict == self.judge.press(self.state, True)):
            self.forestalled_at = now
        self._carry_out(verdict, "sensor", now)
        self._asked_of_fall = fell and self.question is not None
        self._fell_at = event.known_at if event.event == "fell" and event.sure else -inf
        self.judged_at = now

    def _verdict(self, change: Change) -> Verdict:
        verdict = self.judge.weigh(self.state, change)
        if change.sure or not isinstance(verdict, Call) or not verdict.moves:
            return verdict
        otherwise = self.judge.weigh(self.state, Change(change.grams)) if change.fell else Call()
        return yes_or_no(f"Is this right? {self.sheet.foretell(verdict.moves)}", verdict, otherwise)

    def _or_fall(self, change: Change) -> Verdict:
        """Weight that went, nobody knows how, may have fallen. That is asked if nothing likelier is true."""
        verdict = self._verdict(change)
        if change.sure or change.fell or change.grams >= 0:
            return verdict
        if not isinstance(fall := self._verdict(change._replace(fell=True)), Ask) or fall == verdict:
            return verdict
        if isinstance(verdict, Ask) and not _is_move(denied := verdict.choices[-1].verdict):
            return verdict.otherwise(fall.otherwise(denied))
        return fall if isinstance(verdict, Mismatch) else verdict

    def _catch_up(self, change: Change) -> Verdict:
        """The weight changed while nobody watched. That is always a question, never a call."""
        verdict = self._or_fall(change._replace(sure=False))
        return _still_matches(change.grams, verdict) if isinstance(verdict, Mismatch) else verdict

    def _carry_out(self, verdict: Verdict, source: str, now: float) -> None:
        self.question = verdict if isinstance(verdict, Ask) else None
        self.mismatch = verdict.text if isinstance(verdict, Mismatch) else None
        self._untidy = isinstance(verdict, Call) and verdict.tidy is not None
        if not isinstance(verdict, Call):
            return
        if verdict.moves:
            self._make(verdict.moves, source, now)
        weighed = self.surplus_grams - verdict.leftover_grams
        self.judge.note(self.state, verdict.moves, None if source != "sensor" and not weighed else weighed)
        self.surplus_grams, self.mismatch = verdict.leftover_grams, verdict.tidy

    def _make(self, moves: Sequence[Move], source: str, now: float) -> None:
        self.calls.append(self.sheet.make(moves, source))
        self.called_at = now


def _still_matches(grams: float, otherwise: Mismatch) -> Ask:
    text = f"The weight changed by {grams:+.0f} g while the scale was off."
    return yes_or_no(f"{text} Does the game still match the table?", Call(), otherwise)


def _is_move(verdict: Verdict) -> bool:
    return isinstance(verdict, Call) and bool(verdict.moves)


def _joined(earlier: Event | None, line: Event) -> Event:
    """A fall so far, from its lines."""
    if earlier is None:
        return line
    return replace(
        line,
        at=earlier.at,
        grams=earlier.grams + line.grams,
        sure=earlier.sure and line.sure,
        touched=earlier.touched or line.touched,
    )
