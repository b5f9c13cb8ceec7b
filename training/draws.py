"""Random numbers in the shapes that augmentation and the formulas need."""

import math
from functools import cache

import numpy as np

from towerkeeper.detect.windows import Array


@cache
def _normal_pool() -> Array:
    return np.random.default_rng(0).standard_normal(2**22)


class Draws:
    def __init__(self, *seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def between(self, least: float, most: float) -> float:
        return least + (most - least) * self.rng.random()

    def size(self, least: float, most: float) -> float:
        """As likely to lie between 1 and 2 as between 10 and 20."""
        return least * math.pow(most / least, self.rng.random())

    def sign(self) -> int:
        return 1 if self.chance(0.5) else -1

    def direction(self) -> Array:
        vector = self.rng.standard_normal(3)
        return vector / np.linalg.norm(vector)

    def noise(self, *shape: int) -> Array:
        """A slice of normal noise that was drawn once, since drawing it is a large part of the cost."""
        pool, count = _normal_pool(), math.prod(shape)
        start = self.rng.integers(len(pool) - count)
        return pool[start : start + count].reshape(shape)

    def wander(self, times: Array, hz: float) -> Array:
        """Noise of size 1 that changes about this often."""
        knots = np.arange(times[0], times[-1] + 2 / hz, 1 / hz)
        return np.interp(times, knots, self.noise(len(knots)))
