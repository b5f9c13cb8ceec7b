"""What was measured during one move, by plain arithmetic: its grams, its time, and reasons for players."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from towerkeeper.detect.events import Settings, Vector
from towerkeeper.detect.windows import STEP_S, Array

# A change is a piece if it is nearer to one piece than to none, though few weigh less than the second.
CHANGE_PIECES, WHOLE_PIECES = 0.5, 0.8
# A hand adds this much weight for this long. A knock is over sooner.
PRESS_PIECES, PRESS_STEPS = 0.2, 3
# For steadiness, a tap that is this short counts as a press too.
TAP_STEPS = 2
# A weight that goes within this many steps has gone at once.
SUDDEN_STEPS = 2
# A piece brings more than this share of its weight within this many steps, and a pour does not.
POUR_STEPS, POUR_SHARE = 15, 0.7
# From this share of the tip angle, a pawn may creep to the edge.
SLOPING = 0.6
# A move that took longer is dated this long before it was told.
LATEST_S = 3.0
# A jolt this many times the IMU's noise has shaken the table.
SHAKEN = 3.0
# Hands press in proportion to a light piece's weight, and above this weight to its square root.
HEAVY_GRAMS = 60.0
# A press of this many such weights halves the steadiness. Each tenfold jolt counts as this share more.
HALVING_PRESS, JOLT_SHARE = 1.5, 0.25


class Step(NamedTuple):
    """What the sensors and the network say at the end of one step."""

    time_s: float
    known_at: float
    tilt_degrees: float
    lean: Vector
    feeling: bool
    jolt: float
    """As a multiple of the IMU's noise."""
    weighing: bool
    grams: float
    weighings: list[float]
    noise_grams: float
    trusts: list[float]
    """For each weighing, the probability that it is the true load."""
    none: float
    placed: float
    removed: float
    fell: float

    @property
    def shaken(self) -> bool:
        return self.jolt > SHAKEN


class Move:
    """The steps since the last rest. `level` is the weight then, and `grams` the change since."""

    def __init__(self, settings: Settings, steps: Sequence[Step], level: float, grams: float) -> None:
        piece, self._steps, self.grams = settings.piece_grams, steps, grams
        weights, smooth = (np.array([(step.grams, step.weighings[0]) for step in steps]) - level).T
        self.changed = abs(grams) >= CHANGE_PIECES * piece
        self.whole = abs(grams) >= WHOLE_PIECES * piece
        self.lost = self.changed and grams < 0
        self.stirred = bool(np.abs(weights).max() > CHANGE_PIECES * piece)
        self.pressed = bool((weights > PRESS_PIECES * piece).sum() >= PRESS_STEPS)
        self.came_back = smooth.min() < -CHANGE_PIECES * piece < grams
        fastest = max(smooth[POUR_STEPS:] - smooth[:-POUR_STEPS], default=grams)
        self.gradual = settings.tower.pours and bool(fastest < POUR_SHARE * grams)
        self.tilt_degrees = round(max(step.tilt_degrees for step in steps), 1) * settings.tower.rocks
        self._leaning = self.tilt_degrees > SLOPING * settings.tip_degrees
        self.peak_grams = _peak(weights, PRESS_STEPS)
        self._press_grams = _peak(weights, TAP_STEPS) - grams
        self._several = settings.tower.rocks and grams < -1.5 * piece
        # It happened when half of the change had come or gone, or else when a fall began to look likely.
        shares = weights / grams if self.changed else np.array([step.fell for step in steps]) / steps[-1].fell
        began, half = (np.flatnonzero(shares < share).max(initial=0) for share in (0.2, 0.5))
        self.at = max(steps[half].time_s - STEP_S / 2, steps[-1].time_s - LATEST_S)
        self._going_steps = (shares[began:] > 0.8).argmax()

    @property
    def steadiness(self) -> int:
        """Of a placement. The jolt only scales the press, since it may be someone else's."""
        press = max(self._press_grams, 0.0) / felt_grams(self.grams)
        jolt = max(1.0, *(step.jolt / SHAKEN for step in self._steps))
        return round(100 / (1 + press / HALVING_PRESS * (1 + JOLT_SHARE * math.log10(jolt))))

    def why_placed(self) -> str:
        return "The weight rose bit by bit, and held." if self.gradual else "The weight rose and held."

    def why_removed(self) -> str:
        return _sentence(self._signs_of_a_lift() or ["the weight went, and not as it does in a fall"])

    def why_fell(self, sure: bool) -> str:
        if self.came_back:
            return "A piece seemed to fall, but the weight came back: it may lie on the plate."
        signs = self._signs_of_a_fall() or ["weight left the tower" if self.lost else "it felt like a fall"]
        doubts = self._signs_of_a_lift() if self.lost else ["no weight was lost"]
        return _sentence(signs) if sure or not doubts else _sentence(signs[:1], f", but {doubts[0]}")

    def _signs_of_a_fall(self) -> list[str]:
        signs = {
            "the tower was leaning": self._leaning,
            "several pieces went together": self._several,
            "the weight went at once": self.lost and self._going_steps <= SUDDEN_STEPS,
            "something jolted the tower": any(step.shaken for step in self._steps),
        }
        return [sign for sign, seen in signs.items() if seen]

    def _signs_of_a_lift(self) -> list[str]:
        signs = {
            "a hand pressed first": self.pressed,
            f"the weight took {self._going_steps * STEP_S:.1f} s to go": self._going_steps > 2 * SUDDEN_STEPS,
            "nothing jolted the tower": all(step.feeling and not step.shaken for step in self._steps),
        }
        return [sign for sign, seen in signs.items() if seen]


def felt_grams(grams: float) -> float:
    """The weight that a hand's force goes by, so that a pawn and a pint can be compared."""
    return min(grams, math.sqrt(HEAVY_GRAMS * grams))


def _peak(weights: Array, steps: int) -> float:
    """The highest mean of so many steps in a row."""
    return float(np.convolve(weights, np.ones(steps)).max()) / steps


def _sentence(reasons: list[str], ending: str = "") -> str:
    words = ", and ".join(reasons[:2])
    return f"{words[0].upper()}{words[1:]}{ending}."
