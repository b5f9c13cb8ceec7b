"""Internal: one sensor's samples for playback, with a loop of rest before them and another after."""

import math

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]
Values = tuple[float, ...]

# The format promises a second of stillness at the start.
REST_S = 1.0
# The final level is a median over this long, which leaves out a move just before it, and a spike.
LAST_S = 0.25
# Noise never strays this many times its median distance from the level. A spike does.
SPIKE_SPREADS = 8.0
# An end is at rest if it varies at most this many times as much as the start.
RESTLESS = 2.5
# Far below any sampling period, and far above the rounding of a clock that has run for a year.
_SAME_S = 1e-6
# More readings than a logger stamps at once.
_BURST = 16


def rate_hz(times: Rows) -> float:
    """Gaps do not lower it, and readings that were logged in bursts do not raise it."""
    stride = min(_BURST, len(times) - 1)
    return stride / max(float(np.median(np.diff(times[::stride]))), _SAME_S) if stride else 0.0


class Track:
    """Each of two or more `rows` is a time and its channels. `slack` is how much each may vary at rest.

    The first `levels` channels stay where they are left, as weight and gravity do. The others are rates.
    """

    def __init__(self, rows: Rows, slack: Values, levels: int) -> None:
        self._times, self._values = times, values = rows[:, 0].copy(), rows[:, 1:]
        self.period_s = 1 / rate_hz(times)
        self.opening = opening = _despiked(values[times <= times[0] + REST_S], slack)
        self._closing = closing = values[times >= times[-1] - REST_S]
        if any(np.ptp(closing, axis=0) > RESTLESS * np.ptp(opening, axis=0) + slack):
            # It was cut off in mid-move, so the opening rest stands in, at the level where it was cut.
            last = closing[-max(round(LAST_S / self.period_s), 3) :]
            shift = np.median(last, axis=0) - np.median(opening, axis=0)
            shift[levels:] = 0
            self._closing = opening + shift

    def at(self, time_s: float, started_at: float) -> tuple[list[float], float]:
        """The reading then, and when the next one comes. `started_at` is when the recording's time is 0."""
        times, played_s = self._times, time_s - started_at
        index = times.searchsorted(played_s + _SAME_S, side="right")
        if 0 < index < len(times) or abs(played_s - times[-1]) < _SAME_S:
            next_s = float(times[index]) if index < len(times) else played_s + self.period_s
            return self._values[index - 1].tolist(), started_at + next_s
        rest = self._closing if index else self.opening
        # It loops forwards and backwards, so that drift leaves no step where the ends meet.
        turn = math.floor(time_s / self.period_s) % (2 * len(rest))
        next_at = time_s + self.period_s
        if not index and next_at > started_at + times[0] - self.period_s / 2:
            next_at = started_at + float(times[0])
        return rest[min(turn, 2 * len(rest) - 1 - turn)].tolist(), next_at


def _despiked(values: Rows, slack: Values) -> Rows:
    """Otherwise the loop would repeat a spike every second."""
    level = np.median(values, axis=0)
    distance = abs(values - level)
    return np.where(distance <= SPIKE_SPREADS * np.median(distance, axis=0) + slack, values, level)
