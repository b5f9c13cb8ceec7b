"""Takes out of the samples what no table could have caused: spikes, hum and a faulty IMU's frames."""

import math
from collections import deque

import numpy as np

from towerkeeper.detect.windows import Array, Window

# A spike is further from the median than this share of a piece, plus this many usual steps.
SPIKE_PIECES, SPIKE_STEPS = 0.5, 4.0
# Hum never stops, so it is looked for in the quietest of this many blocks of readings.
HUM_READINGS, HUM_BLOCKS = 32, 12
# A slower tone may be a hand's tremor, which must stay in.
LOWEST_HUM_HZ = 13.0
# A notch for a tone that turns more slowly from one reading to the next would amplify the noise.
MOST_COSINE = 0.6
# A notch leaves less than this share of a tone's energy. Of white noise it leaves all.
PURE_TONE = 0.35
# Just under the IMU's smallest full scale, in g and degrees a second. No standing tower gets this far.
RAILS = np.array([1.95] * 3 + [245.0] * 3)

_UNFILTERED = np.array([0.0, 0.0, 1.0])


class Despiker:
    """Replaces lone and paired outliers. A true step comes through two readings late, and ringing at once."""

    def __init__(self, piece_grams: float) -> None:
        self._least_grams = SPIKE_PIECES * piece_grams
        self._readings, self._steps = Window(5), Window(11, fill=1e9)

    def filter(self, grams: Array) -> Array:
        latest = self._readings.slide(grams)
        median = np.sort(latest)[:, 2]
        usual_step = np.sort(self._steps.slide(np.abs(grams - latest[:, -2])))[:, 5]
        return np.where(np.abs(grams - median) > self._least_grams + SPIKE_STEPS * usual_step, median, grams)


class HumFilter:
    """A notch of three taps that tunes itself to a steady tone: mains in the cell's wires, or a motor."""

    def __init__(self) -> None:
        self._readings = Window(3, 2)
        self._block = np.empty((0, 3))
        self._tones: deque[tuple[float, float]] = deque(maxlen=HUM_BLOCKS)
        self._taps = _UNFILTERED

    def filter(self, rows: Array) -> Array:
        """Rows are a time and two weights. It listens to the last, and returns both weights, filtered."""
        windows, filtered = self._readings.slide(rows[:, 1:]), np.empty((len(rows), 2))
        start = 0
        while start < len(rows):
            end = start + HUM_READINGS - len(self._block)
            filtered[start:end] = windows[start:end] @ self._taps
            self._block, start = np.concatenate([self._block, rows[start:end]]), end
            if len(self._block) == HUM_READINGS:
                self._tune()
        return filtered

    def _tune(self) -> None:
        block, self._block = self._block, self._block[:0]
        self._tones.append(_tone(block[1:, 2] - block[:-1, 2], (block[-1, 0] - block[0, 0]) / len(block)))
        _, cosine = min(self._tones)
        self._taps = _UNFILTERED if cosine == 1 else np.array([1, -2 * cosine, 1]) / (2 - 2 * cosine)


def _tone(steps: Array, period_s: float) -> tuple[float, float]:
    """The energy of the steps between readings, and the cosine of a tone's turn in each, or 1 if none is."""
    middle, neighbours = steps[1:-1], steps[:-2] + steps[2:]
    if not (energy := float(middle @ middle)):
        return 0.0, 1.0
    # In a sine, each value's two neighbours add up to the same multiple of it.
    cosine = float(middle @ neighbours) / (2 * energy)
    pure = float(neighbours @ neighbours) / energy - 4 * cosine**2 < PURE_TONE
    slowest = min(MOST_COSINE, math.cos(min(math.tau * LOWEST_HUM_HZ * period_s, math.pi)))
    return energy, cosine if pure and -1 < cosine < slowest else 1.0


class FrameFilter:
    """Drops the frames of an IMU that has reset and reads zeros, is at full scale, or has frozen."""

    def __init__(self) -> None:
        self._frames = Window(2, 6, fill=math.nan)
        self._changes = 0

    def filter(self, rows: Array) -> Array:
        frames = rows[:, 1:]
        # With noise on six axes, only a frozen chip repeats a frame. Made-up data may never change at all.
        changed = (frames != self._frames.slide(frames)[..., 0]).any(axis=1)
        changes = self._changes + changed.cumsum()
        self._changes += int(changed.sum())
        sound = frames[:, :3].any(axis=1) & (np.abs(frames) < RAILS).all(axis=1)
        return rows.compress(sound & (changed | (changes < 2)), axis=0)
