"""Whether a few seconds of samples are steady, and what they then say."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median, pstdev
from typing import NamedTuple, TypeVar

from towerkeeper.detect.events import Vector
from towerkeeper_hw.samples import GRAVITY_G, ImuSample, LoadSample

LEVEL_S = 3.0
"""Long enough for 30 readings of the slowest board, and for a hand's sway to show."""
POSE_S = 1.5

_PARTS = 4
_FEWEST_READINGS = 24
_MAD_TO_SIGMA = 1.4826
_SPIKE_SIGMAS = 4.0
# Noise is the same from one reading to the next as over seconds. A movement is larger over seconds.
_SWAY_RATIO = 2.0
# Six times the noisiest real unit's noise, and in more samples than a bus error spoils.
_JOLT_G, _JOLT_SAMPLES = 0.042, 3

_T = TypeVar("_T")


class Level(NamedTuple):
    """All in counts."""

    mean: float
    noise: float
    """Of one reading."""
    error: float
    """Of the mean."""


def steady_level(window: Sequence[LoadSample]) -> Level | None:
    """None while the plate moves. Spikes are left out."""
    counts = [sample.counts for sample in window]
    if len(counts) < _FEWEST_READINGS:
        return None
    middle = median(counts)
    # A converter cannot be quieter than its last bit.
    spread = max(_MAD_TO_SIGMA * median(abs(value - middle) for value in counts), 0.5)
    jitter = max(_MAD_TO_SIGMA * median(abs(b - a) for a, b in pairwise(counts)) / math.sqrt(2), 0.5)
    clean = [value for value in counts if abs(value - middle) <= _SPIKE_SIGMAS * spread]
    # Medians of parts see through spikes, but not through a step or a ramp.
    parts = [median(part) for part in _parts(counts)]
    allowed = jitter * (1 + 6 * math.sqrt(_PARTS / len(counts)))
    if spread > _SWAY_RATIO * jitter or max(parts) - min(parts) > allowed or len(clean) < 0.85 * len(counts):
        return None
    noise = max(pstdev(clean), 0.5)
    return Level(fmean(clean), noise, noise / math.sqrt(len(clean)))


def steady_gravity(window: Sequence[ImuSample], within_degrees: float) -> Vector | None:
    """The mean acceleration, or None while the tower moves."""
    if len(window) < _FEWEST_READINGS:
        return None
    whole = _gravity(window)
    # Twice as many parts as a level has, since a tower swings once or twice a second.
    parts = [_gravity(part) for part in _parts(window, 2 * _PARTS)]
    still = all(degrees_between(whole, part) <= within_degrees for part in parts)
    return whole if still and GRAVITY_G[0] < math.hypot(*whole) < GRAVITY_G[1] else None


def is_shaken(window: Sequence[ImuSample]) -> bool:
    """A quick tremor looks like noise to the scale. The IMU, if there is one, knows better."""
    rest = _gravity(window) if window else (0.0, 0.0, 0.0)
    return sum(math.dist(sample[1:4], rest) > _JOLT_G for sample in window) >= _JOLT_SAMPLES


def degrees_between(a: Vector, b: Vector) -> float:
    """From the chord between two readings of gravity, in which an accelerometer's offset cancels."""
    return math.degrees(2 * math.asin(min(math.dist(a, b) / 2, 1.0)))


def _gravity(window: Sequence[ImuSample]) -> Vector:
    return fmean(s.ax_g for s in window), fmean(s.ay_g for s in window), fmean(s.az_g for s in window)


def _parts(values: Sequence[_T], count: int = _PARTS) -> list[Sequence[_T]]:
    return [values[len(values) * n // count : len(values) * (n + 1) // count] for n in range(count)]
