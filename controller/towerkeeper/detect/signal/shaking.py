"""Weighs through a table that shakes.

A folding table rings at the pitch of a hand's tremor, so the scale alone cannot tell the two apart. But
the IMU feels the table and not the hand. It is too noisy to be subtracted reading by reading, so it
vouches for the ringing, and the ringing is then cancelled against itself.
"""

import math
from collections.abc import Sequence

from towerkeeper.detect.signal.shocks import Shocks
from towerkeeper.detect.signal.window import mean, smooth, spread

LONGEST_CYCLE_S = 0.22
"""The softest table that stands up rings this slowly."""

FELT_SIGMAS = 4.2
"""A resting hand gives noise many tries. It matches this well about once in a thousand such hands."""

LAGS = (0.5, 1.5, 2.5)
"""A converter reports the table so many of its periods late, depending on its filter."""


def unring(readings: Sequence[float], period_s: float) -> list[float]:
    """Without the strongest ringing, which half a cycle later is its own opposite."""

    def cancelled(half: int) -> list[float]:
        thirds = zip(readings, readings[half:], readings[2 * half :], strict=False)
        return [(first + 2 * middle + last) / 4 for first, middle, last in thirds]

    longest = min(round(LONGEST_CYCLE_S / 2 / period_s), len(readings) // 5)
    halves = {max(round(longest * step / 9), 1) for step in range(1, 10)}
    return min((smooth(cancelled(half), half) for half in sorted(halves)), key=spread)


def grams_per_g(times: Sequence[float], readings: Sequence[float], shocks: Shocks) -> float:
    """The load that the table would have to shake for these readings. Infinite if it is not felt to."""
    period_s, middle = (times[-1] - times[0]) / (len(times) - 1), mean(readings)
    swings = [grams - middle for grams in readings]
    size = math.hypot(*swings)
    felt_at, heaves = shocks.heaves(times[0] - 3 * period_s, times[-1])
    if not size or len(heaves) < len(readings) / 2:
        return math.inf
    rest_g = mean(heaves)

    def match_g(lag: float) -> float:
        ticks = (round((time_s - times[0]) / period_s + lag) for time_s in felt_at)
        pairs = zip(ticks, heaves, strict=True)
        return sum(swings[tick] * (g - rest_g) for tick, g in pairs if 0 <= tick < len(swings))

    each = len(heaves) / len(readings)
    best = max(map(match_g, LAGS))
    # After a heavy blow, the IMU's noise as it was last measured is mostly that blow.
    noise_g = min(shocks.noise_g, spread(heaves))
    return each * size**2 / best if best > FELT_SIGMAS * noise_g * size * math.sqrt(each) else math.inf
