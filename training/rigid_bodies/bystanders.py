"""What other people do to the table, as forces on it for each millisecond of a recording."""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
STEPS_PER_S = 1000
LONGEST_S = 600


class Bystanders:
    """`newtons` has a row for each step: the force upwards, and the force sideways."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.newtons = np.zeros((LONGEST_S * STEPS_PER_S, 2))

    def walk_about(self) -> None:
        rng = self._rng
        for start_s in rng.uniform(3, LONGEST_S - 10, 25):
            for step in range(rng.integers(3, 9)):
                self._add(start_s + 0.55 * step, np.full(20, rng.uniform(0.05, 0.5)), sideways=0.0)

    def crowd_round(self) -> None:
        at_s, mean_gap_s = 3.0, self._scattered(1.5, 6)
        while (at_s := at_s + self._rng.exponential(mean_gap_s)) < LONGEST_S:
            self.disturb(at_s)

    def disturb(self, at_s: float) -> None:
        kinds = (self._set_glass_down, self._knock, self._lean, self._buzz)
        kinds[self._rng.choice(len(kinds), p=(0.45, 0.25, 0.2, 0.1))](at_s)

    def _set_glass_down(self, at_s: float) -> None:
        """One edge lands first, and the other follows."""
        newton_seconds = self._scattered(0.1, 0.6) * self._scattered(0.02, 0.4)
        for delay_s, share in ((0.0, 1.0), (self._rng.uniform(0.02, 0.12), self._rng.uniform(0, 0.6))):
            steps = self._rng.integers(2, 10)
            self._add(at_s + delay_s, np.full(steps, share * newton_seconds * STEPS_PER_S / steps), 0.1)

    def _knock(self, at_s: float) -> None:
        rng, newtons = self._rng, self._scattered(1, 25)
        for rap in range(rng.integers(1, 4)):
            pulse = newtons * np.hanning(rng.integers(8, 30))
            self._add(at_s + rap * rng.uniform(0.15, 0.25), pulse, rng.uniform(-1, 1))

    def _lean(self, at_s: float) -> None:
        rng = self._rng
        rise, stay, fall = rng.integers((30, 300, 100), (300, 4000, 500))
        weight = np.r_[np.hanning(2 * rise)[:rise], np.ones(stay), np.hanning(2 * fall)[fall:]]
        self._add(at_s, self._scattered(5, 60) * weight, rng.uniform(-0.3, 0.3))

    def _buzz(self, at_s: float) -> None:
        rng = self._rng
        times = np.arange(rng.integers(200, 1000)) / STEPS_PER_S
        burst = self._scattered(0.3, 8) * np.sin(math.tau * rng.uniform(110, 240) * times)
        for ring in range(rng.integers(1, 5)):
            self._add(at_s + ring * 1.6 * times[-1], burst * np.minimum(times / 0.04, 1), sideways=0.7)

    def _add(self, at_s: float, downwards: Array, sideways: float) -> None:
        span = self.newtons[round(at_s * STEPS_PER_S) :][: len(downwards)]
        span += np.outer(downwards[: len(span)], (-1, sideways))

    def _scattered(self, least: float, most: float) -> float:
        return math.exp(self._rng.uniform(math.log(least), math.log(most)))
