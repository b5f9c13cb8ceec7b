"""How much a sensor scatters when nothing happens. Thresholds are measured against this."""

import cmath
import math
from collections import deque
from collections.abc import Sequence
from statistics import median

from towerkeeper.detect.signal.window import mean, smooth, spread

UNRING_S = 0.04
"""Two running means this long take out a table's ringing, and leave in a hand's tremor."""

HUM_MARGIN = 1.5
"""The slow part of the noise is measured from few readings, so it may be this much more than it seems."""

TREMOR_HZ = range(6, 13)
"""A hand that tries to keep still shakes at one of these."""


def tremor(readings: Sequence[float], period_s: float) -> float:
    """The scatter that is slow enough to be a hand's."""
    return spread(slow_part(readings, period_s))


def slow_part(readings: Sequence[float], period_s: float) -> list[float]:
    """It is shorter by as many readings at each end."""
    width = max(round(UNRING_S / period_s), 1) if period_s else 1
    return smooth(smooth(readings, width), width)


def tremor_sigmas(readings: Sequence[float], period_s: float, tremor_grams: float) -> float:
    """How far the strongest steady tremor stands above noise whose `tremor` is as given."""
    middle = mean(readings)
    turns = (cmath.rect(1, math.tau * hz * period_s) for hz in TREMOR_HZ)
    strongest = max(abs(sum((x - middle) * turn**n for n, x in enumerate(readings))) for turn in turns)
    return strongest / math.sqrt(len(readings) / 2) / _as_hiss(tremor_grams, period_s)


def _as_hiss(tremor_grams: float, period_s: float) -> float:
    """Two running means of some width leave two thirds of one such mean's share of white noise."""
    return tremor_grams * math.sqrt(1.5 * max(round(UNRING_S / period_s), 1)) if period_s else tremor_grams


class Floor:
    """A noise level: the median of the last few measured, so that a passing bump leaves it alone."""

    def __init__(self, memory: int) -> None:
        self._recent: deque[float] = deque(maxlen=memory)

    def add(self, level: float) -> float:
        self._recent.append(level)
        return median(self._recent)

    def clear(self) -> None:
        self._recent.clear()


class Noise:
    """A scale's noise: all of it, and the part that could hide a hand."""

    def __init__(self) -> None:
        self.grams = self.tremor_grams = 0.0
        self.lasting_grams = 0.0
        """The hiss that would blur a mean as much. A hum scatters each reading, and cancels in a few."""
        self._all, self._tremor = Floor(memory=15), Floor(memory=15)

    def add(self, readings: Sequence[float], period_s: float) -> None:
        self.grams = self._all.add(spread(readings))
        self.tremor_grams = self._tremor.add(tremor(readings, period_s))
        self.lasting_grams = min(self.grams, HUM_MARGIN * _as_hiss(self.tremor_grams, period_s))

    def reset(self, readings: Sequence[float], period_s: float) -> None:
        self._all.clear()
        self._tremor.clear()
        self.add(readings, period_s)
