"""Chips that give recorded readings at their recorded times, and add no noise, bias or mounting."""

from collections.abc import Callable, Container, Sequence
from random import Random

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.mock.cell import MockCell
from towerkeeper_hw.mock.mpu6050 import MockMpu6050
from towerkeeper_hw.samples import FULL_SCALE
from towerkeeper_hw.world import Sensed

Readings = Callable[[float], tuple[Sequence[float], float]]
"""Gives the reading at a time, and when the next one comes."""

# Far from 0 and from full scale, which are the marks of a corrupt reading.
_ZERO = FULL_SCALE // 2


class RecordedCell(MockCell):
    def __init__(
        self,
        readings: Readings,
        counts_per_gram: float,
        rate_hz: float,
        rng: Random,
        faults: Container[str],
        now: float,
    ) -> None:
        super().__init__(rate_hz, rng, faults, now)
        self._readings, self.counts_per_gram = readings, counts_per_gram
        self._zero = self._noise_at_80_hz = 0.0
        self._given = 0

    def feel(self, grams: float) -> None:
        """The recorded converter has done its own averaging."""

    def convert(self, grams: float) -> None:
        (grams,), next_at = self._readings(self.next_at)
        # Even counts never end in a run of one bits. A logger that rounds repeats itself, and is not stuck.
        counts = 2 * round(min(max(_ZERO + grams * self.counts_per_gram, 2), FULL_SCALE - 5) / 2)
        self._given = counts + 2 * (counts == self._given)
        super().convert(self._given / self.counts_per_gram)
        if "scale-slow" not in self._faults:
            self.next_at = next_at


class RecordedMpu6050(MockMpu6050):
    def __init__(self, readings: Readings, clock: Clock, rng: Random, faults: set[str]) -> None:
        super().__init__(clock, rng, faults)
        self._readings = readings
        self._mounting = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
        self._gain, self._bias = [1.0] * 6, [0.0] * 6
        self._noise_g = self._noise_dps = 0.0

    def convert(self, sensed: Sensed) -> None:
        axes, next_at = self._readings(self.next_at)
        super().convert(Sensed(sensed.grams, *axes))
        self.next_at = next_at
