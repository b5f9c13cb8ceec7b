"""The weight on the plate at rest, against which each move is weighed, and when a new weight holds."""

import math
from collections import deque

from towerkeeper.detect.events import Vector
from towerkeeper.detect.moves import WHOLE_PIECES, Step
from towerkeeper.detect.vectors import ZERO, LeastSquares, dot, minus
from towerkeeper_hw.drift import Drift

# A weight that is this far from the level is not at rest.
STIR_PIECES = 0.3
# A trusted weighing is off by about this much, beyond the scale's noise.
ERROR_PIECES = 0.06
# The last steps of a rest may hold the start of the next move, so the level follows this many behind.
HELD_BACK = 4
# For this long after a change, a cell creeps and a drink sloshes by up to this share of it.
CREEP_SHARE, CREEP_S = 0.02, 10.0
# The IMU's wire adds about this many grams for each radian of lean. A smaller swing shows none of them.
USUAL_DRAG, LEAST_SWING = 5.0, 0.01
# The pieces of a tower that rocks are alike, to within this share.
ALIKE_PIECES = 0.2
# Each step that a weight holds adds minus the log of its doubt: this takes 3 steps at 99% and 10 at 70%.
EVIDENCE = 11.0
# It holds while it stays within this share of a piece, plus this share of the change.
HELD_PIECES, HELD_SHARE = 0.2, 0.004
# A scale that has just begun or come back is listened to for this long.
FIRST_S = 0.6
# Whatever the network says, a weight counts if for so many steps it stays within this share of its change,
# as no hand does. After so long with no rest, it need only stay within `STIR_PIECES`.
STEADY_STEPS, STEADY_SHARE, PATIENCE_S = 40, 0.025, 6.0
TREMOR_STEPS = 8


class Level:
    """Untared grams. Drift and drag move the level and the zero alike, so only told changes are load."""

    def __init__(self, piece_grams: float, zero: float | None, level: float | None) -> None:
        self._piece, self._given_zero = piece_grams, zero
        self._drift = Drift(level or 0.0)
        self._swings, self._drag = LeastSquares(USUAL_DRAG), ZERO
        self.measured_drag: Vector | None = None
        self._held: deque[tuple[Step, float]] = deque()
        self._swung_from: tuple[Step, float] | None = None
        self._creep_grams = self._creeps_until = 0.0
        self._lean = ZERO
        """At the last rest."""
        self.known = level is not None
        self.load_grams = 0.0 if zero is None or level is None else level - zero

    def at(self, step: Step) -> float:
        return self._drift.predict(step.time_s) + dot(self._drag, step.lean)

    def to_remember(self, step: Step | None) -> float:
        """The level for a later detector, which will know only the drag that a drill has measured."""
        return self.at(step) - dot(self.measured_drag or ZERO, step.lean) if step else self._drift.grams

    def assume_drag(self, drag: Vector) -> None:
        self._swings, self._drag, self.measured_drag = LeastSquares(USUAL_DRAG, drag), drag, drag

    def forget_drift(self) -> None:
        """Its rate is too rough to be carried through a silence of the scale."""
        self._drift.grams_per_s = 0.0

    def is_creep(self, time_s: float, grams: float) -> bool:
        return abs(grams) < self._creep_grams and time_s < self._creeps_until

    def rest(self, step: Step, grams: float) -> None:
        """The plate is at rest, and nothing has come or gone."""
        if self._held and step.time_s - self._held[-1][0].time_s > 0.1:
            self._held.clear()
            self._swung_from = None
        self._held.append((step, grams))
        if len(self._held) > HELD_BACK:
            step, grams = self._held.popleft()
            self._lean = step.lean
            error_grams = ERROR_PIECES * self._piece + step.noise_grams
            if step.lean is not ZERO:
                self._learn_drag(step, grams, error_grams)
            update = self._drift.restart if step.time_s - self._drift.time_s > 0.5 else self._drift.follow
            update(step.time_s, grams - dot(self._drag, step.lean), error_grams)

    def move_to(self, step: Step, grams: float, told_grams: float) -> None:
        if told_grams:
            self._creep_grams = min(CREEP_SHARE * abs(told_grams), WHOLE_PIECES * self._piece)
            self._creeps_until = step.time_s + CREEP_S
        if not self.known and self._given_zero is not None:
            told_grams = grams - self._given_zero
        self.known, self._swung_from, self._lean = True, None, step.lean
        self.load_grams += told_grams
        self._held.clear()
        error_grams = 3 * (ERROR_PIECES * self._piece + step.noise_grams)
        self._drift.restart(step.time_s, grams - dot(self._drag, step.lean), error_grams)

    def find_hidden_piece(self, step: Step, missing_grams: float) -> None:
        """A piece surely came, but only part of it was weighed. An uncertain drag may be why."""
        turned = minus(step.lean, self._lean)
        self._fit_drag(turned, dot(self._drag, turned) - missing_grams, ALIKE_PIECES * self._piece)

    def _fit_drag(self, turned: Vector, grams: float, error_grams: float) -> None:
        self._swings.add(turned, grams, error_grams)
        before, self._drag = self._drag, self._swings.solve()
        self._drift.grams += dot(minus(before, self._drag), self._lean)

    def _learn_drag(self, step: Step, grams: float, error_grams: float) -> None:
        """While a tower swings untouched, whatever the weight does in step with it is the wire's doing."""
        first, first_grams = self._swung_from = self._swung_from or (step, grams)
        if swung := math.dist(step.lean, first.lean) > LEAST_SWING:
            self._fit_drag(minus(step.lean, first.lean), grams - first_grams, error_grams)
        if swung or step.time_s - first.time_s > 0.5:
            self._swung_from = step, grams


class Settling:
    """Decides when the weight holds after a move: soon where the network is sure, and later where not."""

    def __init__(self, piece_grams: float) -> None:
        self._piece = piece_grams
        self._recent: deque[Step] = deque(maxlen=STEADY_STEPS)
        self._began_at = self._rested_at = self.held_from = math.inf
        self._held_grams = self._evidence = 0.0

    def restart(self) -> None:
        """The scale is silent."""
        self._began_at = self._rested_at = self.held_from = math.inf

    def reset(self, rest: Step | None) -> None:
        self.held_from, self._rested_at = math.inf, rest.time_s if rest else self._rested_at

    def weigh(self, step: Step, level: float) -> tuple[float, float]:
        """The shortest weighing if it is plainly right, or else the most trusted, with its probability."""
        if self._began_at == math.inf:
            self._began_at = self._rested_at = step.time_s
        self._recent.append(step)
        if (trust := max(step.trusts)) < 0.8 and len(self._recent) == STEADY_STEPS:
            slack = STEADY_SHARE * abs(step.weighings[-1] - level)
            if step.time_s - self._rested_at > PATIENCE_S:
                slack += STIR_PIECES * self._piece + 3 * step.noise_grams
            if _spread([each.weighings[0] for each in self._recent]) < slack:
                return step.weighings[-1], 0.8
        return step.weighings[0 if step.trusts[0] > 0.97 else step.trusts.index(trust)], trust

    def holds(self, step: Step, grams: float, trust: float, change_grams: float | None) -> bool:
        """`change_grams` is None for the first weight, which will be the zero."""
        change = abs(change_grams or 0.0)
        slack = HELD_PIECES * self._piece + HELD_SHARE * change
        moved = self.held_from == math.inf or abs(grams - self._held_grams) > slack
        if trust < 0.4 or moved or (change_grams and step.none > 0.5 and self._trembles(step)):
            self.held_from, self._held_grams, self._evidence = step.time_s, grams, 0.0
        self._evidence -= math.log(1.001 - trust)
        # A hand that stops half way bears part of a piece. With no IMU, its tremor can pass for the table's.
        doubtful = change_grams is None or STIR_PIECES < change / self._piece < WHOLE_PIECES
        needed = EVIDENCE * (1 + 2 * doubtful + (not step.feeling))
        return self._evidence > needed and step.time_s - self._began_at > FIRST_S

    def _trembles(self, step: Step) -> bool:
        """The weighings smooth a resting hand's tremor away. Only an IMU can prove that it is no table's."""
        steps = list(self._recent)[-TREMOR_STEPS:]
        if any(each.shaken for each in steps) or not (
            step.feeling or step.time_s - self._rested_at < PATIENCE_S
        ):
            return False
        return _spread([each.grams for each in steps]) > ERROR_PIECES * self._piece + 4 * step.noise_grams


def _spread(values: list[float]) -> float:
    return max(values) - min(values)
