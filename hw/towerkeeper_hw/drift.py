"""Whether a scale's reading creeps by itself, and how fast."""

import math
from collections import deque
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from towerkeeper_hw.samples import LoadSample

USUAL_COUNTS_PER_GRAM = 1000.0
"""Of a 2 kg cell, on either converter. It stands in until the scale is calibrated."""

_BLOCK_S = 1.0
_BLOCKS = 6
# Grams a second. A sound cell wanders a hundred times slower than the least, and a pour is far faster.
_LEAST_RATE, _MOST_RATE = 0.08, 1.5
_FLAT_RATE = _LEAST_RATE / 2
_SURE_ERRORS = 8
# More than the crest of a slow wave gives.
_FLAT_WINDOWS = 5


class _Block(NamedTuple):
    time_s: float
    counts: float
    error: float


class DriftWatch:
    """Drift is a level that moves the same way in each of five seconds. A piece moves it in one."""

    def __init__(self) -> None:
        self.counts_per_gram = USUAL_COUNTS_PER_GRAM
        self.grams_per_s = 0.0
        """As last measured, without its sign. 0 once the level has stood for a while."""
        self._samples: list[LoadSample] = []
        self._blocks: deque[_Block] = deque(maxlen=_BLOCKS)
        self._flat = 0

    def add(self, sample: LoadSample) -> None:
        samples = self._samples
        if samples and sample.time_s - samples[0].time_s >= _BLOCK_S:
            self._blocks.append(_block(samples))
            samples.clear()
            if len(self._blocks) == _BLOCKS:
                self._judge()
        samples.append(sample)

    def _judge(self) -> None:
        first, last = self._blocks[0], self._blocks[-1]
        rate = self._rate(first, last)
        way = math.copysign(1, rate)
        steady = all(_FLAT_RATE < way * self._rate(a, b) < _MOST_RATE for a, b in pairwise(self._blocks))
        sure = abs(last.counts - first.counts) > _SURE_ERRORS * fmean(block.error for block in self._blocks)
        if steady and sure and abs(rate) > _LEAST_RATE:
            self.grams_per_s, self._flat = abs(rate), 0
        elif abs(rate) < _FLAT_RATE:
            self._flat += 1
            if self._flat >= _FLAT_WINDOWS:
                self.grams_per_s = 0.0

    def _rate(self, before: _Block, after: _Block) -> float:
        return (after.counts - before.counts) / self.counts_per_gram / (after.time_s - before.time_s)


def _block(samples: list[LoadSample]) -> _Block:
    counts = sorted(sample.counts for sample in samples)
    quarter = len(counts) // 4
    # In normal noise, that is about the standard error of the median.
    error = (counts[-1 - quarter] - counts[quarter]) / math.sqrt(len(counts))
    return _Block((samples[0].time_s + samples[-1].time_s) / 2, median(counts), error)
