"""Sliding windows over a stream that arrives in batches of any size."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]

SLOTS, SLOT_HZ = 8, 200
# Both sensors are resampled to 200 slots a second, and the network takes a step of eight at a time.
STEP_S = SLOTS / SLOT_HZ


def slot_of(times: Array) -> NDArray[np.int64]:
    """The offset keeps round times, which loggers favour, away from the edges."""
    return np.floor(times * SLOT_HZ + 0.25).astype(np.int64)


def ends_s(steps: range) -> Array:
    return np.arange(steps.start + 1, steps.stop + 1, dtype=np.float64) * STEP_S


class Window:
    """Remembers enough rows of each batch to go on with the next. Before the first, all rows were `fill`."""

    def __init__(self, length: int, *columns: int, fill: float = 0.0, stride: int = 1) -> None:
        self._length, self._stride = length, stride
        self._tail = np.full((length - stride, *columns), fill)

    def slide(self, rows: Array | Flags) -> Array:
        """One window for each `stride` of new rows. Time runs along the last axis."""
        joined = np.concatenate([self._tail, rows])
        self._tail = joined[len(rows) :]
        row, *columns = joined.strides
        shape = (len(rows) // self._stride, *joined.shape[1:], self._length)
        # NumPy's sliding_window_view does the same, at ten times the cost for each call.
        return np.ndarray(shape, joined.dtype, joined, strides=(row * self._stride, *columns, row))


class Hold:
    """Resamples rows that begin with their time: each slot gets the latest row."""

    def __init__(self, columns: int) -> None:
        self._last = np.array([[-1e9] + [0.0] * columns])

    def resample(self, rows: Array, steps: range) -> Array:
        """Shaped (steps, slots, columns). All of `rows` lie within `steps`."""
        slots = np.arange(steps.start * SLOTS, steps.stop * SLOTS)
        joined = np.concatenate([self._last, rows])
        self._last = joined[-1:]
        latest = slot_of(rows[:, 0]).searchsorted(slots, "right")
        return joined.take(latest, axis=0).reshape(len(steps), SLOTS, -1)
