"""What an HX711 and an MPU6050 would report. Noise, drift and glitches follow public recordings."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal
from scipy.spatial.transform import Rotation

from training.rigid_bodies.bystanders import STEPS_PER_S, Array
from training.rigid_bodies.rig import GRAVITY
from training.rigid_bodies.worlds import World

CREEP_STEPS = 60 * STEPS_PER_S


def read_scale(rng: Generator, world: World, grams: Array, heavy: bool) -> tuple[Array, float]:
    """Rows of time and counts, and the counts per gram. A `heavy` tower needs a coarser cell."""
    uniform, rate_hz = rng.uniform, world.scale_hz * rng.uniform(0.97, 1.16)
    width = round(STEPS_PER_S / rate_hz)
    grams = grams - grams[0]
    for _ in range(3):
        grams = signal.lfilter(np.ones(width) / width, 1, grams)
    grams += uniform(-4e-4, 4e-4) * signal.lfilter([1 / CREEP_STEPS], [1, 1 / CREEP_STEPS - 1], grams)
    times, read = _sample(grams, rate_hz)
    noise = (uniform(0.15, 0.5) if heavy else uniform(0.05, 0.16)) * (0.55 if rate_hz < 20 else 1)
    read += noise * signal.lfilter([0.87], [1, -0.49], rng.normal(size=len(times)))
    read += np.cumsum(rng.normal(0, (0.05 if heavy else 0.015) / rate_hz**0.5, len(times)))
    read += times * uniform(-0.3, 0.3) / 60
    counts_per_gram = (uniform(350, 450) if heavy else uniform(900, 2000)) * rng.choice([1, -1])
    counts = np.round(read * counts_per_gram + uniform(-6e5, 6e5)).astype(np.int64)
    if world.bad_wiring:
        _corrupt(rng, counts)
    rows = np.column_stack([times + uniform(0, 0.001, len(times)), counts])
    return _with_gaps(rng, rows) if world.bad_wiring else rows, counts_per_gram


def read_imu(rng: Generator, world: World, motion: Array) -> Array:
    """Rows of time, g (3) and degrees a second (3), from a chip that is mounted any way round."""
    uniform, mount = rng.uniform, Rotation.random(random_state=rng)
    motion = np.hstack([mount.apply(motion[:, :3]) / GRAVITY, np.degrees(mount.apply(motion[:, 3:]))])
    times, read = _sample(_low_passed(motion), 200 * uniform(0.99, 1.01))
    offset_g = uniform(-0.05, 0.05, 3) * (5 if world.cheap_parts else 1)
    read = read * uniform(0.98, 1.02, 6) + np.r_[offset_g, uniform(-5, 5, 3)]
    noise = np.r_[np.array([0.0032, 0.0032, 0.005]) * uniform(0.9, 1.3), [uniform(0.06, 0.15)] * 3]
    read += noise * rng.normal(size=read.shape)
    read[:, 3:] += np.outer(times, uniform(-0.001, 0.001, 3))
    full_scale = np.repeat([4, 500], 3)
    rows = np.column_stack([times, np.clip(read, -full_scale, full_scale)])
    return _with_gaps(rng, rows) if world.bad_wiring else rows


def ideal_readings(grams: Array, motion: Array) -> Array:
    """Rows of grams, g (3) and degrees a second (3), 200 a second, as the chips filter them."""
    conversion = np.ones(STEPS_PER_S // 80) / (STEPS_PER_S // 80)
    for _ in range(3):
        grams = signal.lfilter(conversion, 1, grams - grams[0]) + grams[0]
    motion = _low_passed(np.hstack([motion[:, :3] / GRAVITY, np.degrees(motion[:, 3:])]))
    return np.column_stack([grams, motion])[:: STEPS_PER_S // 200]


def _low_passed(motion: Array) -> Array:
    return signal.lfilter(*signal.butter(2, 94, fs=STEPS_PER_S), motion - motion[0], axis=0) + motion[0]


def _sample(steps: Array, rate_hz: float) -> tuple[Array, Array]:
    times = np.arange(0.05, len(steps) / STEPS_PER_S - 0.01, 1 / rate_hz, dtype=np.float64)
    return times, steps[(times * STEPS_PER_S).astype(int)]


def _corrupt(rng: Generator, counts: NDArray[np.int64]) -> None:
    """One reading in a hundred is spoilt, and now and then the next one too."""
    for first in np.flatnonzero(rng.random(len(counts)) < 0.01).tolist():
        for i in range(first, min(len(counts), first + 1 + (rng.random() < 0.05))):
            ones = (1 << rng.integers(12, 22)) - 1
            counts[i] = rng.choice([counts[i] | ones, counts[i] >> 1, -1, 0x7FFFFF], p=[0.6, 0.1, 0.25, 0.05])


def _with_gaps(rng: Generator, rows: Array) -> Array:
    for start in rng.uniform(3, rows[-1, 0], int(rows[-1, 0] / 30)):
        rows = rows[(rows[:, 0] < start) | (rows[:, 0] > start + rng.uniform(0.05, 0.25))]
    return rows
