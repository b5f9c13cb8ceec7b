"""How a scale's reading creeps by itself. The detector follows its level with this, and health reports it."""

import math
from statistics import median

from towerkeeper_hw.samples import LoadSample

USUAL_COUNTS_PER_GRAM = 1000.0
"""Of a 2 kg cell, on either converter. It stands in until the scale is calibrated."""

# By how many grams a second the rate may change in a second, and for how long it goes on unseen.
_AGILITY, _FADING_S = 0.15, 6.0
_BLOCK_S = 1.0
# A larger surprise within one block is a piece or a hand.
_STEP_GRAMS = 0.8
# Grams a second. A sound cell wanders a hundred times slower.
_LEAST_RATE = 0.08
# More blocks in a row than a finger moves it for, or than the crest of a slow wave stays flat.
_RUN = 5


class Drift:
    """A Kalman filter on a resting weight and its rate."""

    def __init__(self, grams: float = 0.0) -> None:
        self.time_s, self.grams, self.grams_per_s = -math.inf, grams, 0.0
        self._level_variance = self._covariance = self._rate_variance = 0.0

    def predict(self, time_s: float) -> float:
        return self.grams - self.grams_per_s * _FADING_S * math.expm1((self.time_s - time_s) / _FADING_S)

    def restart(self, time_s: float, grams: float, error_grams: float) -> None:
        """Something has touched the plate, so the new level says nothing about the rate."""
        self._advance(time_s)
        self.grams, self._level_variance, self._covariance = grams, error_grams**2, 0.0

    def follow(self, time_s: float, grams: float, error_grams: float) -> None:
        self._advance(time_s)
        surprise = grams - self.grams
        variance = self._level_variance + error_grams**2
        level_gain, rate_gain = self._level_variance / variance, self._covariance / variance
        self.grams += level_gain * surprise
        self.grams_per_s += rate_gain * surprise
        self._rate_variance -= rate_gain * self._covariance
        self._level_variance *= 1 - level_gain
        self._covariance *= 1 - level_gain

    def _advance(self, time_s: float) -> None:
        kept = math.exp((self.time_s - time_s) / _FADING_S)
        seconds, self.time_s = _FADING_S * (1 - kept), time_s
        self.grams += self.grams_per_s * seconds
        self.grams_per_s *= kept
        self._level_variance += seconds * (2 * self._covariance + seconds * self._rate_variance)
        self._covariance = kept * (self._covariance + seconds * self._rate_variance)
        self._rate_variance = kept**2 * self._rate_variance + _AGILITY**2 * seconds


class DriftWatch:
    """Says that a scale drifts once it has crept one way for some seconds. A piece moves it in one."""

    def __init__(self) -> None:
        self.counts_per_gram = USUAL_COUNTS_PER_GRAM
        self.grams_per_s = 0.0
        """As last measured, without its sign. 0 once the level has stood for a while."""
        self._drift = Drift()
        self._samples: list[LoadSample] = []
        self._way = self._run = 0

    def add(self, sample: LoadSample) -> None:
        if self._samples and sample.time_s - self._samples[0].time_s >= _BLOCK_S:
            self._close_block()
        self._samples.append(sample)

    def _close_block(self) -> None:
        drift, samples, self._samples = self._drift, self._samples, []
        readings, quarter = sorted(each.counts / self.counts_per_gram for each in samples), len(samples) // 4
        time_s, grams = (samples[0].time_s + samples[-1].time_s) / 2, median(readings)
        # In normal noise, that is about the standard error of the median.
        error = (readings[-1 - quarter] - readings[quarter]) / math.sqrt(len(readings)) + 1e-3
        if abs(grams - drift.predict(time_s)) > _STEP_GRAMS or time_s - drift.time_s > _RUN * _BLOCK_S:
            drift.restart(time_s, grams, error)
            self._run = 0
            return
        before = drift.grams
        drift.follow(time_s, grams, error)
        rate, least = (drift.grams - before) / _BLOCK_S, max(_LEAST_RATE / 2, 2 * error / _BLOCK_S)
        way = (rate > least) - (rate < -least)
        self._way, self._run = way, self._run + 1 if way == self._way else 1
        if self._run >= _RUN and (not way or abs(rate) > _LEAST_RATE):
            self.grams_per_s = abs(rate * way)
