"""Finds a table's ringing in a run of readings, even where each single reading is lost in the noise."""

import cmath
import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from towerkeeper.detect.signal.window import smooth

PITCHES_HZ = range(15, 37, 2)
"""Tables ring at about 20 Hz. A hand's tremor is slower, and a scale at 80 samples/s hears nothing faster."""

DECAY_S = 0.13
"""A table's ringing dies away about this fast."""

CYCLE_S = 0.05
"""A mean this long holds the weight, the hand and the tower's swing, and none of the ringing."""

SPIKES = 3
"""So many readings may be wild. Ringing has more peaks than that."""


class Ring(NamedTuple):
    at: float
    sigmas: float
    """How far it stands above the noise. Noise alone reaches 4 somewhere in a third of a second, rarely 5."""
    size: float
    """Its first peak, in the readings' unit."""
    fresh: bool
    """It began out of a calm, and is not what is left of an earlier blow."""


def rings(times: Sequence[float], values: Sequence[float], noise: float) -> list[Ring]:
    """For each reading, the best match to a dying sine that begins there."""
    if len(times) < 3 * SPIKES:
        return []
    period_s = median(after - before for before, after in pairwise(times))
    if not 0 < period_s < 0.5 / PITCHES_HZ[2]:
        return []
    reach = max(round(CYCLE_S / 2 / period_s), 1)
    times, quick = _evenly(times[reach:-reach], _quick_part(values, reach), period_s)
    decay, calm = math.exp(-period_s / DECAY_S), 2 * reach
    found = []
    for start, match in enumerate(_matches(quick, decay, period_s, calm + 1)[:-calm]):
        readings = (1 - decay ** (2 * (len(quick) - start))) / (1 - decay**2)
        size, before = 2 * match / readings, quick[max(start - calm, 0) : start]
        # Against the mean square of what came just before, less what noise can explain.
        fresh = len(before) == calm and size**2 > 10 * (math.hypot(*before) ** 2 / calm - 2.5 * noise**2)
        found.append(Ring(times[start], match / math.sqrt(readings / 2) / noise, size, fresh))
    return found


def _quick_part(values: Sequence[float], reach: int) -> list[float]:
    slow = smooth(values, 2 * reach + 1)
    quick = [value - mean for value, mean in zip(values[reach:], slow, strict=False)]
    most = sorted(map(abs, quick))[-SPIKES - 1] if len(quick) > SPIKES else 0.0
    return [max(-most, min(most, value)) for value in quick]


def _evenly(times: Sequence[float], values: list[float], period_s: float) -> tuple[list[float], list[float]]:
    """Fills gaps with silence, so that the sine keeps its phase across them."""
    even_times: list[float] = []
    even: list[float] = []
    for time_s, value in zip(times, values, strict=True):
        while even_times and time_s - even_times[-1] > 1.6 * period_s:
            even_times.append(even_times[-1] + period_s)
            even.append(0.0)
        even_times.append(time_s)
        even.append(value)
    return even_times, even


def _matches(values: list[float], decay: float, period_s: float, width: int) -> list[float]:
    """A resonator that is run backwards in time peaks where a ringing of its pitch began."""

    def resonate(hz: float) -> list[float]:
        turn = math.tau * hz * period_s
        # Taking a running mean away lifts some pitches, and their noise with them.
        gain = max(1 - math.sin(width * turn / 2) / (width * math.sin(turn / 2)), 1.0)
        pole = cmath.rect(decay, turn)
        sums = accumulate(map(complex, reversed(values)), lambda total, new: total * pole + new)
        return [abs(total) / gain for total in sums]

    heard = [resonate(hz) for hz in PITCHES_HZ if hz * period_s < 0.5]
    return [max(matches) for matches in zip(*heard, strict=True)][::-1]
