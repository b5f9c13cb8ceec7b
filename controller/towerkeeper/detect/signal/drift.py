"""Takes out of the readings what a scale does by itself: drift, and slow waves."""

import math
from collections import deque
from itertools import pairwise
from statistics import linear_regression, median

from towerkeeper.detect.signal.window import spread

BLOCK_S, BLOCK_READINGS = 0.2, 3
"""The weight is followed in medians of this much, which no spike moves."""

GLIDE_BLOCKS = 6
"""No hand moves as smoothly as drift for this long."""

FASTEST_GRAMS_PER_S = 1.5
"""Owners report 0.2 g a second, and waves that reach 1. The slowest pour is faster than this."""

BEND_GRAMS_PER_S2 = 2.0
"""How quickly the worst of those waves changes its pace."""

SLOWEST_GRAMS_PER_S = 0.04
"""The level follows anything slower by itself."""

FINGER_GRAMS_PER_S, WAVES_S = 0.3, 20.0
"""A faster rise may be a finger. It is a wave only if the weight has sunk as fast within this time."""

HIDING_PIECES = 0.05
"""Noise may excuse no more roughness than this, or a finger could pass for drift."""

GUESS_S = 1.0
"""Under a hand, a wave is taken to go on for this long, and steady drift for ever."""

STEADY_BLOCKS = 40
"""More than a wave, which so cancels."""

STEADY_SPREADS = 2.5
"""A steady pace is so many times its own changes. The pace of half a wave comes to 2.3 times."""


class Drift:
    def __init__(self, piece_grams: float) -> None:
        self._most_error_grams = HIDING_PIECES * piece_grams
        self.grams = 0.0
        """All that has been taken out so far."""
        self.grams_per_s = 0.0
        """Its steady pace."""
        self.gliding_since = math.inf
        """Since when the weight has moved as only drift does, if a block has just ended that says so."""
        self.left_at = -math.inf
        """When the last hand had gone."""
        self._wave_grams_per_s = 0.0
        self._heard_at = self._sank_at = self._leant_at = -math.inf
        self._block: list[tuple[float, float]] = []
        self._medians: deque[tuple[float, float]] = deque(maxlen=GLIDE_BLOCKS)
        self._paces: deque[float] = deque(maxlen=STEADY_BLOCKS)

    def remove(self, time_s: float, grams: float, noise_grams: float, touched_at: float) -> float:
        """The reading without the drift. From `touched_at` on, a hand may be what moves the weight."""
        step_s, self._heard_at = min(max(time_s - self._heard_at, 0.0), GUESS_S), time_s
        self.grams += (self.grams_per_s + self._wave_grams_per_s) * step_s
        self._wave_grams_per_s *= 1 - step_s / GUESS_S
        self.gliding_since = math.inf
        self._block.append((time_s, grams))
        if len(self._block) >= BLOCK_READINGS and time_s - self._block[0][0] >= BLOCK_S:
            self._close_block(noise_grams, touched_at)
        return grams - self.grams

    def lean(self) -> None:
        """The tower has leant further, so a weight that glides now may be a finger or a wire."""
        self._leant_at = self._heard_at

    def _close_block(self, noise_grams: float, touched_at: float) -> None:
        times, readings = zip(*self._block, strict=True)
        self._block.clear()
        self._medians.append((median(times), median(readings)))
        if len(self._medians) < GLIDE_BLOCKS or self._medians[0][0] > touched_at:
            return
        # Neighbouring readings share their noise, and a median keeps more of it than a mean.
        error_grams = noise_grams * min(math.sqrt(3 / len(readings)), 1.0)
        if spread(sorted(readings)[1:-1]) > 2 * noise_grams + FASTEST_GRAMS_PER_S * BLOCK_S / 3:
            self._medians.clear()
        elif self._is_smooth(min(error_grams, self._most_error_grams)):
            self._follow(error_grams, at_rest=touched_at == math.inf and self._medians[0][0] > self.left_at)

    def _is_smooth(self, error_grams: float) -> bool:
        block_s = (self._medians[-1][0] - self._medians[0][0]) / (GLIDE_BLOCKS - 1)
        steps = [after - before for (_, before), (_, after) in pairwise(self._medians)]
        bends = [after - before for before, after in pairwise(steps)]
        # A slow scale's blocks are long, but a step in them is no more like drift for that.
        return (
            max(map(abs, steps)) < FASTEST_GRAMS_PER_S * min(block_s, 2 * BLOCK_S) + 2 * error_grams
            and max(map(abs, bends)) < BEND_GRAMS_PER_S2 * BLOCK_S**2 + 6 * error_grams
        )

    def _follow(self, error_grams: float, at_rest: bool) -> None:
        times, medians = zip(*self._medians, strict=True)
        pace = linear_regression(times, medians).slope
        error = error_grams / (spread(times) * math.sqrt(GLIDE_BLOCKS - 1))
        # Light fingers that come one after another would add up to a steady pace.
        if at_rest:
            self._paces.append(pace)
        steady = median(self._paces or [0.0])
        sure = len(self._paces) > GLIDE_BLOCKS and abs(steady) > max(
            SLOWEST_GRAMS_PER_S, STEADY_SPREADS * spread(self._paces)
        )
        self.grams_per_s = steady if sure else 0.0
        wave = pace - self.grams_per_s
        if abs(wave) < SLOWEST_GRAMS_PER_S + 4 * error or self._leant_at >= times[0]:
            return
        if wave < -FINGER_GRAMS_PER_S:
            self._sank_at = times[-1]
        lately = linear_regression(times[-3:], medians[-3:]).slope - self.grams_per_s
        if max(wave, lately) < FINGER_GRAMS_PER_S or times[-1] - self._sank_at < WAVES_S:
            self._wave_grams_per_s, self.gliding_since = wave, times[0]
