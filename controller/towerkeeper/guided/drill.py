"""The drill: follows a person's placements, lifts and knocks by their weight, and labels the samples."""

import cmath
import math
from collections import deque
from collections.abc import Sequence
from statistics import median, pstdev
from typing import Any, NamedTuple

import msgspec

from towerkeeper.detect import Detector, Event, Memory
from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.games.judge import counted
from towerkeeper.guided.drill_steps import drill_step, drilled_piece, opening, rounds
from towerkeeper.guided.procedure import Procedure, SensorName, Step
from towerkeeper.learning.fitting import ridge
from towerkeeper.recordings.setup import Setup
from towerkeeper.recordings.truth import Truth
from towerkeeper.rules import Refused
from towerkeeper.service.recorder import LabelledRecording
from towerkeeper.service.tuning import Tuning
from towerkeeper_hw.config import ImuPlace
from towerkeeper_hw.samples import LoadSample, Sample

QUIET_S = 1.0
"""A step is over once nothing has changed for this long."""

PATIENCE_S = 10.0

LONGEST_FAULT_S = 30.0
"""Time enough to push a plug back in."""

LONGEST_S = 600.0

ONE_PIECE = (0.4, 1.7)
"""Shares of a piece's weight. The range is wide, since that weight and the wire's drag are not yet known."""

TURN_DEGREES = 2.0
"""A tower that has come to rest this far from where it was has gained or lost a piece, as a rule."""

NOISY_PIECES = 0.5
"""With more noise a scale hides steps by itself, and the wire would get the blame."""

MOST_REPEATS = 4
"""Rounds that go wrong are asked for again, up to this many in a drill."""

_NOISE = "The scale has {:.1f} g of noise, and may miss steps. Look for a motor, a fan or a mains lead."
_PIECES_ADDED = {"place": 1, "lift": -1, "knock": -1}
_OPENING = -1


class Done(NamedTuple):
    step: Step
    round: int
    start: float
    end: float
    changes: Sequence[Event]
    grams: float
    turn_degrees: complex


class _Wire:
    """A running guess at what the IMU's wire adds to a step. It may hide a pawn's weight, or double it."""

    # In pieces: a stiff wire's drag for each degree east and north, and how far off a piece's weight may be.
    PRIORS = (0.1, 0.1, 0.25)
    # One step says little, since it may not have been done as asked.
    ERROR = 0.4

    def __init__(self, piece_grams: float) -> None:
        self._piece_grams, self._drag = piece_grams, 0j
        self._rows: list[tuple[float, float, float]] = []
        self._excess: list[float] = []

    def add(self, turn_degrees: complex, pieces: int, grams: float) -> None:
        self._rows.append((turn_degrees.real, turn_degrees.imag, pieces))
        self._excess.append(grams / self._piece_grams - pieces)
        self._drag = complex(*ridge(self._rows, self._excess, self.ERROR, self.PRIORS)[0][:2])

    def grams(self, turn_degrees: complex) -> float:
        return (self._drag.conjugate() * turn_degrees).real * self._piece_grams


class Drill(Procedure):
    """Whether a piece was lifted or knocked off is taken from the step, and not from the sensors."""

    kind = "drill"

    def __init__(self, game: Game, tuning: Tuning) -> None:
        self.game, self.settings, profile = game, tuning.settings(game), tuning.profile(game)
        self.piece_grams = tuning.grams(game)[drilled_piece(game)]
        setup = Setup.of(game.rules.name, self.settings, Memory())
        self.recording = LabelledRecording(f"{game.rules.name}-drill", setup, profile, tuning, self._truths)
        self.done: list[Done] = []
        self._detector = Detector(self.settings, Memory(), profile)
        self._wire = _Wire(self.piece_grams)
        self._uses_lean = self._can_strike = False
        self._todo, self._rounds = deque(opening(game)), deque(enumerate(rounds(game)))
        self._round, self._repeats, self._number = _OPENING, 0, 0
        self._round_grams, self._round_turn_degrees = 0.0, 0j
        self._last_second: deque[LoadSample] = deque()
        self._began_at = self._worked_at = math.inf
        self._now = 0.0
        # These four describe the table since this step was asked for.
        self._asked_at = self._level_before = 0.0
        self._lean_before: complex | None = None
        self._changes: list[Event] = []

    @property
    def number(self) -> int:
        return self._number

    @property
    def step(self) -> Step | None:
        return self._todo[0] if self._todo else None

    @property
    def imu_place(self) -> ImuPlace:
        return "tower" if self.game.tower.rocks else "plate"

    def as_json(self) -> dict[str, Any]:
        steps = (*self._todo, *(step for _, steps in self._rounds for step in steps))
        left, step = sum(step.kind in _PIECES_ADDED for step in steps), self.step
        action = step and {"action": step.kind, "count": int(step.kind in _PIECES_ADDED)}
        shown = step and msgspec.structs.asdict(step) | (action or {})
        return {"game": self.game.rules.name, "step": shown, "done": len(self.done), "left": left}

    def feed(self, samples: Sequence[Sample]) -> None:
        self._changes += (e for e in self._detector.feed(samples) if e.event in ("placed", "removed", "fell"))
        self.recording.buffer.add(samples)
        self._last_second += (sample for sample in samples if isinstance(sample, LoadSample))
        while self._last_second and self._last_second[0].time_s < samples[-1].time_s - QUIET_S:
            self._last_second.popleft()

    def advance(self, now: float, faults: dict[SensorName, str]) -> None:
        """Raises UserError once a sensor has been out for too long."""
        if self._began_at > now:
            self._began_at = self._asked_at = self._worked_at = now
        self._now = now
        if faults:
            if now - self._worked_at > LONGEST_FAULT_S:
                raise UserError(f"{' '.join(faults.values())} The drill has stopped, and changed nothing.")
            return
        missed, self._worked_at = now - self._worked_at > QUIET_S, now
        if now - self._began_at > LONGEST_S:
            self._todo.clear()
        elif missed and self._round != _OPENING and self._todo[0].kind != "clear":
            self._abandon("A sensor was out.")
        else:
            self._look(self._todo[0])

    def skip(self) -> None:
        """Gives up the round, or takes the person's word that the tower is clear."""
        if self._todo[0].kind == "still":
            return
        if self._round == _OPENING or self._todo[0].kind == "clear":
            self._next()
        else:
            self._abandon("")

    def strike(self) -> None:
        """Leaves out the step that was just done. A second tap finds none to leave out."""
        if not self._can_strike:
            raise Refused("There is no step to leave out until the next one is done.")
        self.done.pop()
        self._can_strike, self.remark = False, "That step is left out."

    def _truths(self) -> list[Truth]:
        """The grams are the pieces' own, so that what the wire adds to them shows."""
        steps = list(self.done)
        placed = (done for done in steps if done.step.kind == "place" and done.round != _OPENING)
        each = median([d.grams - self._wire.grams(d.turn_degrees) for d in placed] or [self.piece_grams])
        return [
            Truth(
                start=round(done.start, 3),
                end=round(done.end, 3),
                action=done.step.kind,
                net_grams=round(done.grams if done.round == _OPENING else _pieces(done.step) * each, 3),
                fell_at=min(done.changes, key=lambda e: e.grams).at if done.step.kind == "knock" else None,
            )
            for done in steps
        ]

    def _look(self, step: Step) -> None:
        reading, waited_s = self._detector.reading, self._now - self._asked_at
        settling = self._changes and self._now - self._changes[-1].known_at < QUIET_S
        if reading.grams is None or not reading.still_s or settling:
            if waited_s > 2 * PATIENCE_S:
                self.remark = "The scale does not come to rest. Keep off the table, or see to the scale."
        elif step.kind == "still":
            if waited_s > 2 * QUIET_S:
                noisy = (noise_grams := pstdev(self._raw_grams)) > NOISY_PIECES * self.piece_grams
                self._uses_lean = self.game.tower.rocks and not noisy
                self._next(_NOISE.format(noise_grams) * noisy)
        elif step.kind == "clear":
            drag_grams = self._wire.grams(self._round_turn_degrees + self._turn_degrees)
            if abs(self._round_grams + self._grams - drag_grams) < self.piece_grams / 2:
                self._next(self.remark * (not self._changes))
        else:
            self._look_at_rest(step, waited_s, reading.still_s)

    def _look_at_rest(self, step: Step, waited_s: float, still_s: float) -> None:
        turn = self._turn_degrees
        leant = abs(turn) > TURN_DEGREES and still_s > QUIET_S
        # The drag is only a guess so far, so it may excuse a weight, but not count against one.
        grams = min(
            self._grams,
            self._grams - self._wire.grams(turn) * (leant or bool(self._changes)),
            key=lambda grams: abs(grams - _pieces(step) * self.piece_grams),
        )
        if abs(grams) > ONE_PIECE[0] * self.piece_grams:
            self._weigh(step, grams)
        elif step.kind == "knock" and any(e.event == "fell" for e in self._changes):
            self._abandon(f"The weight stayed, so the {step.piece} may lie on the plate.")
        elif waited_s > PATIENCE_S and leant:
            self._wire.add(turn, _pieces(step), self._grams)
            self._abandon("The tower leans anew, but its weight stayed. The IMU's wire may be dragging.")
        elif waited_s > PATIENCE_S:
            self.remark = "The weight has not changed yet."

    @property
    def _raw_grams(self) -> list[float]:
        return [sample.counts / self.settings.counts_per_gram for sample in self._last_second] or [0.0]

    @property
    def _grams(self) -> float:
        """This step's change. If only the lean shows it, the scale may have moved by less than a piece."""
        told = sum(event.grams for event in self._changes)
        if abs(told) >= (least := self.piece_grams / 2) or abs(self._turn_degrees) < TURN_DEGREES:
            return told
        return min(max(median(self._raw_grams) - self._level_before, -least), least)

    @property
    def _lean_degrees(self) -> complex | None:
        reading = self._detector.reading
        if reading.tilt_degrees is None or not self._uses_lean:
            return None
        return cmath.rect(reading.tilt_degrees, math.radians(reading.lean_degrees))

    @property
    def _turn_degrees(self) -> complex:
        """By how much the lean has changed in this step."""
        before, after = self._lean_before, self._lean_degrees
        return 0j if before is None or after is None else after - before

    def _weigh(self, step: Step, grams: float) -> None:
        pieces = _pieces(step) * grams / self.piece_grams
        if self._round == _OPENING:
            self._accept(step) if pieces > 0 else self._ask("Something came off the plate.")
            return
        if pieces > 0:
            self._wire.add(self._turn_degrees, _pieces(step), self._grams)
        if any(event.unseen for event in self._changes):
            self._abandon("The scale was silent for part of that step.")
        elif not ONE_PIECE[0] < pieces < ONE_PIECE[1]:
            wanted = f"{counted(1, step.piece)} should {'go on' if step.kind == 'place' else 'come off'}"
            self._abandon(f"The weight changed by {self._grams:+.1f} g, where {wanted}.")
        elif step.kind == "knock" and not self._changes:
            self._next("No fall stood out, so that step is left out.")
        else:
            self._accept(step)

    def _accept(self, step: Step) -> None:
        changes, turn = self._changes, self._turn_degrees
        self.done.append(Done(step, self._round, self._asked_at, self._now, changes, self._grams, turn))
        told = {event.event for event in changes if event.sure and event.final}
        odd = told == {"removed"} if step.kind == "knock" else "fell" in told
        seemed = "fall" if "fell" in told else "lift"
        self._next(f"That looked like a {seemed}. If it was one, leave it out." * odd)
        self._can_strike = True

    def _abandon(self, remark: str) -> None:
        if remark and self._repeats < MOST_REPEATS:
            self._repeats += 1
            self._rounds.append((self._round, rounds(self.game)[self._round]))
        self._todo = deque([drill_step(self.game, "clear")])
        self._ask(remark and f"{remark} That step is left out.")

    def _next(self, remark: str = "") -> None:
        self._todo.popleft()
        self._ask(remark)
        if not self._todo and self._rounds:
            self._round, steps = self._rounds.popleft()
            self._todo, self._round_grams, self._round_turn_degrees = deque(steps), 0.0, 0j

    def _ask(self, remark: str) -> None:
        self._round_grams += self._grams
        self._round_turn_degrees += self._turn_degrees
        self._lean_before, self._level_before = self._lean_degrees, median(self._raw_grams)
        self._changes, self.remark, self._asked_at = [], remark, self._now
        self._number, self._can_strike = self._number + 1, False


def _pieces(step: Step) -> int:
    return _PIECES_ADDED.get(step.kind, 0)
