"""Statistics of a run of readings."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def spread(values: Sequence[float]) -> float:
    """The standard deviation. The one in `statistics` is exact, and fifty times slower."""
    if len(values) < 2:
        return 0.0
    return math.dist(values, [mean(values)] * len(values)) / math.sqrt(len(values) - 1)


def wander(values: Sequence[float], parts: int) -> float:
    """How far apart the means of the run's parts lie. Noise averages out of this, and a hand does not."""
    edges = [len(values) * part // parts for part in range(parts + 1)]
    means = [mean(values[start:end]) for start, end in pairwise(edges)]
    return max(means) - min(means)


def is_noise(values: Sequence[float]) -> bool:
    """Whether the run scatters as noise or a hum does: evenly, and from one reading to the next."""
    half = len(values) // 2
    low, high = sorted((spread(values[:half]), spread(values[half:])))
    step = mean([abs(after - before) for before, after in pairwise(values)])
    return high <= 2 * low and spread(values) <= 1.6 * step


def smooth(values: Sequence[float], width: int) -> list[float]:
    """The running mean."""
    sums = [0.0, *accumulate(values)]
    return [(end - start) / width for start, end in zip(sums, sums[width:], strict=False)]
