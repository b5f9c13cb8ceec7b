"""Internal: the last minute of samples, kept for whenever a call is corrected."""

from collections import deque
from collections.abc import Sequence
from itertools import chain
from statistics import median
from typing import NamedTuple

from towerkeeper.detect.events import Memory, Settings
from towerkeeper.recordings.setup import Setup
from towerkeeper_hw.samples import ImuSample, LoadSample, Sample

KEPT_S = 60.0

# A replay must find its level on a still table, so the saved minute is led in from a still moment before it.
_LEAD_IN_S = 20.0
_STILL_S = 2


class Minute(NamedTuple):
    setup: Setup
    batches: list[Sequence[Sample]]

    @property
    def span(self) -> tuple[float, float]:
        """The times between which it is sure to have samples."""
        if not self.batches:
            return 0.0, 0.0
        last = self.batches[-1][-1].time_s
        return max(self.batches[0][0].time_s, last - KEPT_S), last

    def samples(self) -> list[Sample]:
        samples = list(chain.from_iterable(self.batches))
        start = _stillest_start(samples)
        return [sample for sample in samples if sample.time_s >= start]


class BlackBox:
    def __init__(self) -> None:
        self._batches: deque[Sequence[Sample]] = deque()

    def add(self, samples: Sequence[Sample]) -> None:
        """Keeps `samples` itself, which the caller must not change afterwards."""
        if samples:
            self._batches.append(samples)
            oldest = samples[-1].time_s - KEPT_S - _LEAD_IN_S
            while self._batches[0][-1].time_s < oldest:
                self._batches.popleft()

    def clear(self) -> None:
        """For a new game: what came before was judged by other settings, from another zero."""
        self._batches.clear()

    def capture(self, game: str, settings: Settings, memory: Memory) -> Minute:
        return Minute(Setup.of(game, settings, memory), list(self._batches))


def _stillest_start(samples: list[Sample]) -> float:
    """Of the whole seconds before the last minute, the one after which the sensors were quietest."""
    if not samples:
        return 0.0
    first = samples[0].time_s
    choices = int(samples[-1].time_s - KEPT_S - first) + 1
    if choices < _LEAD_IN_S / 2:
        return first
    seconds: list[list[Sample]] = [[] for _ in range(choices + _STILL_S)]
    for sample in samples:
        if 0 <= (second := int(sample.time_s - first)) < len(seconds):
            seconds[second].append(sample)
    windows = [list(chain.from_iterable(seconds[start : start + _STILL_S])) for start in range(choices)]
    weight = _unrest([[s.counts for s in window if isinstance(s, LoadSample)] for window in windows])
    turning = [
        _unrest([[s[axis] for s in window if isinstance(s, ImuSample)] for window in windows])
        for axis in (4, 5, 6)
    ]
    worst = list(map(max, weight, *turning))
    return first + worst.index(min(worst))


def _unrest(windows: list[list[float]]) -> list[float]:
    """Each window's span over the usual span, so that sensors compare. A gap is the worst start."""
    spans = [max(values) - min(values) if values else None for values in windows]
    usual = median([span for span in spans if span] or [0.0])
    return [0.0 if not usual else float("inf") if span is None else span / usual for span in spans]
