"""The last seconds of the scale's readings, with the spikes taken out."""

import math
from bisect import bisect_left
from collections import deque
from statistics import median

KEEP_S = 8.0
"""Longer than the longest window that anything looks through."""

FAST_PERIOD_S = 0.028
"""A converter slower than this averages away a table's ringing, and the shape of a drop."""

SPIKE_PIECES = 0.4
"""A smaller spike can fake no piece, and taking it out would flatten the tremor that shows a hand."""

WILD_PIECES = 8.0
"""No ringing this large leaves most of the readings calm."""

SPIKY_S = 60.0
"""After a spike, more are expected for this long."""


class Tape:
    """Readings in grams. The newest few are unchecked: a spike only shows once its neighbours are in."""

    def __init__(self, piece_grams: float) -> None:
        self.times: list[float] = []
        self.grams: list[float] = []
        self.period_s = 0.0
        self.fast = False
        self.unchecked = 2
        self._raw: deque[float] = deque(maxlen=9)
        self._piece_grams = piece_grams
        self._spike_grams = SPIKE_PIECES * piece_grams
        self._spike_at = -math.inf
        self._steps = 0

    def add(self, time_s: float, grams: float, noise_grams: float) -> None:
        times, values = self.times, self.grams
        if times:
            self._time_step(time_s - times[-1])
            if time_s - times[0] > 2 * KEEP_S:
                old = min(self.index(time_s - KEEP_S), max(len(times) - 32, 0))
                del times[:old], values[:old]
        times.append(time_s)
        values.append(grams)
        self._raw.append(grams)
        reach = self.unchecked
        if len(values) > 2 * reach and abs(values[-reach - 1] - values[-reach - 2]) > self._spike_grams:
            self._check(reach, noise_grams)

    def clear(self) -> None:
        self.times.clear()
        self.grams.clear()

    def index(self, time_s: float) -> int:
        return bisect_left(self.times, time_s)

    def count(self, seconds: float, at_least: int) -> int:
        """How many readings span `seconds`."""
        return max(at_least, round(seconds / self.period_s) + 1) if self.period_s else at_least

    @property
    def spiky(self) -> bool:
        return self.times[-1] - self._spike_at < SPIKY_S

    def _time_step(self, step_s: float) -> None:
        if self._steps < 32:
            self._steps += 1
        # A gap must not pass for a change of rate.
        longest_s = 3 * self.period_s + 0.02 if self._steps > 1 else step_s
        self.period_s += (min(step_s, longest_s) - self.period_s) / self._steps
        self.fast = self.period_s < FAST_PERIOD_S
        self.unchecked = 4 if self.fast else 2

    def _check(self, reach: int, noise_grams: float) -> None:
        """Hampel's test: a spike stands far from its neighbours, measured by how far they stand apart."""
        around = list(self._raw)[-2 * reach - 1 :]
        middle = median(around)
        off, offs = abs(around[reach] - middle), sorted(abs(grams - middle) for grams in around)
        if off <= max(self._spike_grams, 4 * noise_grams, 6 * offs[reach]):
            return
        calm = offs[reach] < max(2 * noise_grams, self._spike_grams / 8)
        # At three readings to a cycle of ringing, two agree and the third looks like a spike. But so do
        # the ones a cycle before and after it, and spikes seldom come in threes.
        if off < 2.5 * offs[-3] and not (calm and off > WILD_PIECES * self._piece_grams):
            return
        if calm:
            self._spike_at = self.times[-1]
        del self.times[-reach - 1], self.grams[-reach - 1]
