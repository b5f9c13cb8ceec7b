"""Internal: takes a person through a drill, and labels its samples. It has no I/O and no clock."""

import cmath
import math
from collections import deque
from collections.abc import Sequence
from statistics import median, pstdev
from typing import NamedTuple, Protocol

from towerkeeper.detect import Detector, Event, Memory, Profile, Settings
from towerkeeper.drill.steps import DrillStep, bouts, opening, piece_of, step
from towerkeeper.drill.wire import Wire
from towerkeeper.games import Game
from towerkeeper.learning.fitting import Lesson
from towerkeeper.recordings.truth import Truth
from towerkeeper.referee.judge import counted
from towerkeeper_hw.samples import LoadSample, Sample

QUIET_S = 1.0
"""A step is over once nothing has changed for this long."""

READING_S = 3.5
"""To read a step and do it. Until then a footstep must not pass for a bump."""

PATIENCE_S = 10.0

LONGEST_S = 600.0
"""All the samples are held in memory, at 3 MB a minute."""

ONE_PIECE = (0.4, 1.7)
"""Shares of a piece's weight. Wide, since that weight and the wire's drag are among what is to be learnt."""

TURN_DEGREES = 2.0
"""A tower that has come to rest this far from where it was has gained or lost a piece, as a rule."""

NOISY = 0.5
"""Of a piece. With more noise a scale hides steps by itself, and the wire would get the blame."""

MOST_REPEATS = 4
"""Of bouts that went wrong. After that the drill makes do with fewer calls."""

_NOISE = "The scale has {:.1f} g of noise, and may miss steps. Look for a motor, a fan or a mains lead."
_SIGNS = {"place": 1, "lift": -1, "knock": -1}


class Done(NamedTuple):
    step: DrillStep
    bout: int
    start: float
    end: float
    changes: Sequence[Event]
    grams: float
    turn_degrees: complex


class Sitting(NamedTuple):
    """All that is needed to learn from a drill."""

    game: str
    lesson: Lesson
    bouts: Sequence[int]
    """Of each truth."""
    told: Sequence[Event]
    """By the profile in force."""


class Drill:
    """It goes by the weight, less the wire's drag. Lift or fall is the person's word."""

    def __init__(self, game: Game, settings: Settings, profile: Profile, piece_grams: float) -> None:
        """`profile` is the one in force, and `piece_grams` what the drill's piece is thought to weigh."""
        self.game, self.settings, self.profile = game, settings, profile
        self._piece, self._piece_grams = piece_of(game), piece_grams
        self._detector = Detector(settings, Memory(), profile)
        self._wire = Wire(piece_grams)
        self._heeds_lean = False
        self._leant_degrees: complex | None = None
        self._lay_grams = 0.0
        """Both as they were when this step was asked for."""
        self._samples: list[Sample] = []
        self._todo = deque(opening(game))
        self._bouts = deque(enumerate(bouts(game)))
        self._bout = -1
        self._repeats = 0
        self._told: list[Event] = []
        self._changes: list[Event] = []
        """Since this step was asked for."""
        self._bout_grams = self._since = 0.0
        self._bout_turn_degrees = 0j
        self._said = -1, ""
        self.done: list[Done] = []
        self.number = 0
        """Rises with each step that is asked for."""
        self.remark = ""
        """What was amiss with the last step."""

    @property
    def step(self) -> DrillStep | None:
        """None once it is over."""
        return self._todo[0] if self._todo else None

    def news(self) -> str:
        """What there is to say that has not been said yet."""
        (number, remark), self._said = self._said, (self.number, self.remark)
        if number == self.number:
            return self.remark * (remark != self.remark)
        return (
            f"{self.remark} {self._todo[0].instruction if self._todo else 'That was the last step.'}".strip()
        )

    @property
    def left(self) -> int:
        steps = (*self._todo, *(each for _, bout in self._bouts for each in bout))
        return sum(each.action not in ("still", "clear") for each in steps)

    def feed(self, samples: Sequence[Sample]) -> None:
        """Takes both sensors' samples in time order."""
        if not (samples and self._todo):
            return
        if not self._samples:
            self._since = samples[0].time_s
        self._samples += samples
        self._changes += (e for e in self._detector.feed(samples) if e.event in ("placed", "removed", "fell"))
        if samples[-1].time_s - self._samples[0].time_s > LONGEST_S:
            self._todo.clear()
            self._bouts.clear()
        else:
            self._look(self._todo[0], samples[-1].time_s)

    def skip(self) -> None:
        """Gives up the bout, or takes the person's word that the tower is clear."""
        if not self._todo or self._todo[0].action == "still":
            return
        if self._bout < 0 or self._todo[0].action in ("clear", "bump", "touch"):
            self._next()
        else:
            self._abandon("")

    def strike(self) -> None:
        """The last step was not done as asked, so nothing is learnt from it."""
        if self.done:
            self.done.pop()
            self.remark = "That step is left out."

    def sitting(self) -> Sitting:
        placed = (done for done in self.done if done.step.action == "place" and done.bout >= 0)
        weighed = [done.grams - self._wire.grams(done.turn_degrees) for done in placed]
        each = median(weighed or [self._piece_grams])
        truths = [_truth(done, each) for done in self.done]
        lesson, told = Lesson(self.settings, self._samples, truths), self._told + self._changes
        return Sitting(self.game.rules.name, lesson, [done.bout for done in self.done], told)

    def _look(self, asked: DrillStep, now: float) -> None:
        reading, waited_s = self._detector.reading, now - self._since
        last = self._changes[-1] if self._changes else None
        if reading.grams is None or not reading.still_s or (last and now - last.known_at < QUIET_S):
            if waited_s > 2 * PATIENCE_S:
                self.remark = "The scale does not come to rest. Keep off the table, or see to the scale."
        elif asked.action == "still":
            if waited_s > 2 * QUIET_S:
                noisy = (noise_grams := self._noise_grams(now)) > NOISY * self._piece_grams
                self._heeds_lean = self.game.tower.rocks and not noisy
                self._next(_NOISE.format(noise_grams) * noisy)
        elif asked.action == "clear":
            drag_grams = self._wire.grams(self._bout_turn_degrees + self._turn_degrees)
            if abs(self._bout_grams + self._grams - drag_grams) < self._piece_grams / 2:
                self._next(self.remark * (not self._changes))
        else:
            self._look_at_rest(asked, now, reading.still_s)

    def _look_at_rest(self, asked: DrillStep, now: float, still_s: float) -> None:
        waited_s, turn = now - self._since, self._turn_degrees
        leant = abs(turn) > TURN_DEGREES and still_s > QUIET_S
        # The wire is only a guess so far, so it may excuse a weight, but not condemn one.
        wanted_grams = _pieces(asked) * self._piece_grams
        grams = min(
            self._grams,
            self._grams - self._wire.grams(turn) * (leant or bool(self._changes)),
            key=lambda grams: abs(grams - wanted_grams),
        )
        if abs(grams) > ONE_PIECE[0] * self._piece_grams:
            self._weigh(asked, now, grams)
        elif asked.action in ("bump", "touch"):
            if QUIET_S < still_s < waited_s and waited_s > READING_S:
                self._accept(asked, now)
            elif waited_s > PATIENCE_S:
                self._next("No bump or touch stood out, so that step is left out.")
        elif asked.action == "knock" and any(e.event == "fell" for e in self._changes):
            self._abandon(f"The weight stayed, so the {self._piece} may lie on the plate.")
        elif waited_s > PATIENCE_S and leant:
            self._wire.add(turn, _pieces(asked), self._grams)
            self._abandon("The tower leans anew, but its weight stayed. The IMU's wire may be dragging.")
        elif waited_s > PATIENCE_S:
            self.remark = "The weight has not changed yet."

    @property
    def _grams(self) -> float:
        """Of this step. Where only the lean has told of it, the scale may have moved by less than a piece."""
        told = sum(event.grams for event in self._changes)
        if abs(told) >= (least := self._piece_grams / 2) or abs(self._turn_degrees) < TURN_DEGREES:
            return told
        return min(max(self._level_grams - self._lay_grams, -least), least)

    def _noise_grams(self, now: float) -> float:
        lately = (one for one in self._samples if isinstance(one, LoadSample) and one.time_s > now - QUIET_S)
        return pstdev([one.counts / self.settings.counts_per_gram for one in lately] or [0.0])

    @property
    def _level_grams(self) -> float:
        return (self._detector.memory.level_counts or 0.0) / self.settings.counts_per_gram

    @property
    def _lean_degrees(self) -> complex | None:
        reading = self._detector.reading
        if reading.tilt_degrees is None or not self._heeds_lean:
            return None
        return cmath.rect(reading.tilt_degrees, math.radians(reading.lean_degrees))

    @property
    def _turn_degrees(self) -> complex:
        """By how much the lean has changed in this step."""
        before, after = self._leant_degrees, self._lean_degrees
        return 0j if before is None or after is None else after - before

    def _weigh(self, asked: DrillStep, now: float, grams: float) -> None:
        if self._bout >= 0 and grams * _pieces(asked) > 0:
            self._wire.add(self._turn_degrees, _pieces(asked), self._grams)
        pieces = _SIGNS.get(asked.action, 0) * grams / self._piece_grams
        fits = asked.count - 1 + ONE_PIECE[0] < pieces < asked.count * ONE_PIECE[1]
        if self._bout < 0 and pieces < 0:
            self._ask("Something came off the plate.")
        elif any(event.unseen for event in self._changes) and self._bout >= 0:
            self._abandon("The scale was silent for part of that step.")
        elif fits and asked.action == "knock" and not self._changes:
            self._next("No fall stood out, so that step is left out.")
        elif self._bout < 0 or (pieces > 0 and fits):
            self._accept(asked, now)
        else:
            wanted = counted(asked.count, asked.piece) if asked.count else "nothing"
            way = "come off" if _SIGNS.get(asked.action, -1) < 0 else "go on"
            self._abandon(f"The weight changed by {self._grams:+.1f} g, where {wanted} should {way}.")

    def _accept(self, asked: DrillStep, now: float) -> None:
        self.done.append(
            Done(asked, self._bout, self._since, now, self._changes, self._grams, self._turn_degrees)
        )
        told = {event.event for event in self._changes if event.sure and event.final}
        fell = "fell" in told
        # The label stands, since these are just the calls that a rig needs to learn from.
        odd = (asked.action == "knock" and told == {"removed"}) or (asked.action != "knock" and fell)
        self._next(f"That looked like a {'fall' if fell else 'lift'}. If it was one, leave it out." * odd)

    def _abandon(self, remark: str) -> None:
        if remark and self._repeats < MOST_REPEATS:
            self._repeats += 1
            self._bouts.append((self._bout, bouts(self.game)[self._bout]))
        self._todo = deque([step("clear", self._piece)])
        self._ask(remark and f"{remark} That step is left out.")

    def _next(self, remark: str = "") -> None:
        self._todo.popleft()
        self._ask(remark)
        if not self._todo and self._bouts:
            self._bout, steps = self._bouts.popleft()
            self._todo, self._bout_grams, self._bout_turn_degrees = deque(steps), 0.0, 0j

    def _ask(self, remark: str) -> None:
        self._bout_grams += self._grams
        self._bout_turn_degrees += self._turn_degrees
        self._leant_degrees, self._lay_grams = self._lean_degrees, self._level_grams
        self._told += self._changes
        self._changes, self.remark = [], remark
        self._since = self._samples[-1].time_s
        self.number += 1


class Pupil(Protocol):
    """Whoever does a drill at a virtual table. It raises UserError for what that table cannot do."""

    def do(self, step: DrillStep) -> None: ...

    def follow(self, drill: Drill) -> None:
        """Does each step as it is asked for, if this is called all the while."""

    def leave(self) -> None: ...


def _pieces(asked: DrillStep) -> int:
    """How many it adds to the tower."""
    return _SIGNS.get(asked.action, 0) * asked.count


def _truth(done: Done, piece_grams: float) -> Truth:
    """The grams are the pieces' own, so that what the wire adds to them shows."""
    action = done.step.action
    grams = done.grams if done.bout < 0 else _pieces(done.step) * piece_grams
    fell_at = min(done.changes, key=lambda event: event.grams).at if action == "knock" else None
    return Truth(start=done.start, end=done.end, action=action, net_grams=round(grams, 3), fell_at=fell_at)
