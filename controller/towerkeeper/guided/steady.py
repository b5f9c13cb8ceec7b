"""Whether a few seconds of samples are steady, and what they then say."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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


class Level(NamedTuple):
    """All in counts."""

    mean: float
    noise: float
    """Of one reading."""
    error: float
    """Of the mean."""


def steady_level(window: Sequence[LoadSample]) -> Level | None:
    """None while the plate moves, and until the window is `LEVEL_S` long. Spikes are left out."""
    if len(window) < _FEWEST_READINGS or window[-1].time_s - window[0].time_s < LEVEL_S:
        return None
    counts = np.array(window)[:, 1]
    deviations = abs(counts - np.median(counts))
    # A converter cannot be quieter than its last bit.
    spread = max(_MAD_TO_SIGMA * np.median(deviations), 0.5)
    jitter = max(_MAD_TO_SIGMA * np.median(abs(np.diff(counts))) / math.sqrt(2), 0.5)
    clean = counts[deviations <= _SPIKE_SIGMAS * spread]
    # Medians of parts see through spikes, but not through a step or a ramp.
    ramp = np.ptp([np.median(part) for part in np.array_split(counts, _PARTS)])
    allowed = jitter * (1 + 6 * math.sqrt(_PARTS / len(counts)))
    if spread > _SWAY_RATIO * jitter or ramp > allowed or len(clean) < 0.85 * len(counts):
        return None
    noise = max(float(clean.std()), 0.5)
    return Level(float(clean.mean()), noise, noise / math.sqrt(len(clean)))


def steady_gravity(window: Sequence[ImuSample], within_degrees: float) -> Sequence[float] | None:
    """The mean acceleration of the last `POSE_S`, or None while the tower moves."""
    recent = np.array([sample[1:4] for sample in window if sample.time_s > window[-1].time_s - POSE_S])
    if not _FEWEST_READINGS <= len(recent) < len(window):
        return None
    whole = recent.mean(axis=0).tolist()
    # Twice as many parts as a level has, since a tower swings once or twice a second.
    parts = (part.mean(axis=0) for part in np.array_split(recent, 2 * _PARTS))
    still = all(degrees_between(whole, part) <= within_degrees for part in parts)
    return whole if still and GRAVITY_G[0] < math.hypot(*whole) < GRAVITY_G[1] else None


def is_shaken(window: Sequence[ImuSample]) -> bool:
    """A quick tremor looks like noise to the scale. The IMU, if there is one, knows better."""
    pulls = np.array([sample[1:4] for sample in window] or [(0, 0, 0)])
    return bool(sum(np.linalg.norm(pulls - pulls.mean(axis=0), axis=1) > _JOLT_G) >= _JOLT_SAMPLES)


def degrees_between(a: Sequence[float], b: Sequence[float]) -> float:
    """From the chord between two readings of gravity, in which an accelerometer's offset cancels."""
    return math.degrees(2 * math.asin(min(math.dist(a, b) / 2, 1.0)))
