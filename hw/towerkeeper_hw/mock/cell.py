"""A load cell and the converter that reads it, whichever that is."""

import math
from collections import deque
from collections.abc import Container
from random import Random

from towerkeeper_hw.samples import FULL_SCALE

_SLOW_HZ = 11.0
# A world's load is already as smooth as 80 conversions a second make it. Slower ones average it.
_POINT_SAMPLE_S = 0.02
_SPIKE_SHARE = 0.025
_PAIRED_SHARE = 0.2
# With a wire off, the amplifier's input floats over much of its range.
_FLOATING_COUNTS = 2**21
_DRIFT_GRAMS_PER_S = 0.2


class MockCell:
    def __init__(self, rate_hz: float, rng: Random, faults: Container[str], now: float) -> None:
        self._rng, self._faults = rng, faults
        self.counts_per_gram = rng.choice((-1, 1)) * rng.uniform(950, 1500)
        self._zero = rng.choice((-1, 1)) * rng.uniform(30_000, 300_000)
        self._noise_at_80_hz = rng.uniform(60, 105)
        self._clock_error = rng.uniform(0.98, 1.02)
        self.rate_hz = rate_hz
        self.next_at = now + rng.random() * self.period_s
        self._finished: deque[tuple[float, int]] = deque(maxlen=256)
        self._counts = round(self._zero)
        self._felt_grams, self._felt = 0.0, 0
        self._pair = False
        self._frozen = rng.random() < 0.5

    @property
    def period_s(self) -> float:
        return 1 / _SLOW_HZ if "scale-slow" in self._faults else self._clock_error / self.rate_hz

    def take(self) -> list[tuple[float, int]]:
        """The conversions finished since the last take, as (time, counts)."""
        return [self._finished.popleft() for _ in range(len(self._finished))]

    def feel(self, grams: float) -> None:
        """The load between two conversions."""
        self._felt_grams += grams
        self._felt += 1

    def skip_to(self, time_s: float) -> None:
        """Leaves out conversions that nobody will read."""
        skipped_s = max((time_s - self.next_at) // self.period_s, 0) * self.period_s
        self.next_at += skipped_s
        self._drift(skipped_s)

    def convert(self, grams: float) -> None:
        at, period_s = self.next_at, self.period_s
        self.next_at += period_s
        self._drift(period_s)
        if period_s > _POINT_SAMPLE_S:
            grams = (self._felt_grams + grams) / (self._felt + 1)
        self._felt_grams, self._felt = 0.0, 0
        noise = self._noise_at_80_hz / math.sqrt(80 * period_s)
        true_counts = round(self._rng.gauss(self._zero + grams * self.counts_per_gram, noise))
        counts = self._corrupt(true_counts) if self._faults else true_counts
        if counts is not None:
            self._counts = min(max(counts, -FULL_SCALE - 1), FULL_SCALE)
            self._finished.append((at, self._counts))

    def _drift(self, seconds: float) -> None:
        """A repair stops it where it is."""
        if "scale-drifting" in self._faults:
            self._zero += _DRIFT_GRAMS_PER_S * abs(self.counts_per_gram) * seconds

    def _corrupt(self, counts: int) -> int | None:
        faults, rng = self._faults, self._rng
        if "scale-missing" in faults:
            return None
        if "scale-stuck" in faults:
            return self._counts if self._frozen else None
        if "scale-overload" in faults:
            return FULL_SCALE if self.counts_per_gram > 0 else -FULL_SCALE - 1
        if "scale-noisy" in faults:
            return round(rng.gauss(counts, _FLOATING_COUNTS))
        if "scale-spikes" in faults and (self._pair or rng.random() < _SPIKE_SHARE):
            self._pair = not self._pair and rng.random() < _PAIRED_SHARE
            # A run of 11 or 12 one bits weighs about as much as a pawn.
            ones = [counts | 2**bits - 1 for bits in (11, 12, rng.randint(13, 20))]
            return rng.choice([0, -1, FULL_SCALE, counts >> 1, *ones])
        return counts
