"""Internal: one sensor's samples for playback, with a loop of rest before them and another after."""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

Values = tuple[float, ...]

# The format promises a second of stillness at the start.
REST_S = 1.0
# Where a recording ends is told by so little that a move just before it does not count, nor one spike.
LAST_S = 0.25
# Noise never strays this many times its median distance from the level. A spike does.
SPIKE_SPREADS = 8.0
# An end is at rest if it varies at most this many times as much as the start.
RESTLESS = 2.5
# Far below any sampling period, and far above the rounding of a clock that has run for a year.
_SAME_S = 1e-6
# More readings than a logger stamps at once.
_BURST = 16


class Track:
    """`slack` is how much each channel may vary at rest, however smooth the opening is.

    The first `levels` channels stay where they are left, as weight and gravity do. The others are rates.
    """

    def __init__(self, slack: Values, levels: int) -> None:
        self._slack, self._levels = slack, levels
        self.times = array("d")
        self._columns = [array("d") for _ in slack]

    def add(self, time_s: float, *values: float) -> None:
        self.times.append(time_s)
        for column, value in zip(self._columns, values, strict=True):
            column.append(value)

    @property
    def rate_hz(self) -> float:
        """Gaps do not lower it, and readings that were logged in bursts do not raise it."""
        stride = min(_BURST, len(self.times) - 1)
        spans = [later - earlier for earlier, later in pairwise(self.times[:: stride or 1])]
        return stride / max(median(spans), _SAME_S) if spans else 0.0

    def finish(self) -> None:
        """After the last sample, of two or more."""
        times, self.period_s = self.times, 1 / self.rate_hz
        first, last = bisect_right(times, times[0] + REST_S), bisect_left(times, times[-1] - REST_S)
        opening = [
            _despiked(each[:first], slack) for each, slack in zip(self._columns, self._slack, strict=True)
        ]
        self.opening: list[Values] = list(zip(*opening, strict=True))
        self._closing: list[Values] = list(zip(*self._closing_rest(opening, last), strict=True))

    def at(self, time_s: float, started_at: float) -> tuple[Values, float]:
        """The reading then, and when the next one comes. `started_at` is when the recording's time is 0."""
        times, played_s = self.times, time_s - started_at
        index = bisect_right(times, played_s + _SAME_S)
        if 0 < index < len(times) or abs(played_s - times[-1]) < _SAME_S:
            next_s = times[index] if index < len(times) else played_s + self.period_s
            return tuple(column[index - 1] for column in self._columns), started_at + next_s
        rest = self._closing if index else self.opening
        # There and back again, so that drift leaves no step where the ends meet.
        turn = math.floor(time_s / self.period_s) % (2 * len(rest))
        next_at = time_s + self.period_s
        if not index and next_at > started_at + times[0] - self.period_s / 2:
            next_at = started_at + times[0]
        return rest[min(turn, 2 * len(rest) - 1 - turn)], next_at

    def _closing_rest(self, opening: list[list[float]], start: int) -> list[Sequence[float]]:
        """If it was cut off in mid-move, the opening rest stands in, at the level where it was cut."""
        ends = [column[start:] for column in self._columns]
        if all(
            max(end) - min(end) <= RESTLESS * (max(rest) - min(rest)) + slack
            for end, rest, slack in zip(ends, opening, self._slack, strict=True)
        ):
            return list(ends)
        last = max(round(LAST_S / self.period_s), 3)
        shifts = [median(end[-last:]) - median(rest) for end, rest in zip(ends, opening, strict=True)]
        return [
            [value + shift * (channel < self._levels) for value in rest]
            for channel, (rest, shift) in enumerate(zip(opening, shifts, strict=True))
        ]


def _despiked(values: Sequence[float], slack: float) -> list[float]:
    """A spike that came once would come every second."""
    level = median(values)
    reach = SPIKE_SPREADS * median(abs(value - level) for value in values) + slack
    return [value if abs(value - level) <= reach else level for value in values]
