"""One sensor's stream of samples, with its measured rate, its losses and its health."""

import math
from collections import deque

from towerkeeper_hw.connection import GRACE_S, RECENT_S, Connection
from towerkeeper_hw.drift import DriftWatch
from towerkeeper_hw.drivers.source import NOTHING
from towerkeeper_hw.health import Finding, SensorHealth
from towerkeeper_hw.samples import Batch, LoadSample
from towerkeeper_hw.spikes import SpikeFilter

# The first figure comes quickly, so that a sensor is known to work soon after it starts.
_FIRST_RATE_S = 0.1
_RATE_S = 1.0
# Over two periods of the slowest scale. Such a gap is a loss, and says nothing of the rate.
_OUTAGE_S = 0.25
# Below this share of its configured rate a sensor is slow: far more than any clock's error.
_SLOW_SHARE = 0.75
# Fewer corrupt readings than this in a few seconds may have been a hard knock.
_SPIKES = 3


class Feed:
    def __init__(self, name: str, connection: Connection, rate_hz: float, slow_remedy: str) -> None:
        self.name, self.connection, self._nominal_hz = name, connection, rate_hz
        self._slow_remedy = slow_remedy
        self._rate_hz = 0.0
        self._counted, self._counted_from = 0, 0.0
        self._connected_at = self._heard_at = self._good_at = -math.inf
        self._lost = self._rejected = self._pending_lost = 0
        self._glanced = False

    def step(self, glance: bool = False) -> Batch:
        """A glance is one of a few reads a second. What passes between two is neither lost nor counted."""
        samples, lost = batch = self.connection.step()
        if not samples:
            return NOTHING
        gap_s = samples[0].time_s - self._heard_at
        skipped, self._glanced = glance or self._glanced, glance
        if gap_s > _OUTAGE_S or self._connected_at != self.connection.connected_at:
            lost = max(lost, self._resume(gap_s))
        self._heard_at = samples[-1].time_s
        self._count(len(samples), math.inf if skipped else gap_s)
        if lost and not skipped:
            self._lose(lost)
        if not (batch := self._screen(batch)).samples:
            return NOTHING
        self._good_at = self._heard_at
        if self._pending_lost or batch.lost:
            batch, self._pending_lost = Batch(batch.samples, self._pending_lost), 0
        return batch

    def discard(self, batch: Batch) -> None:
        """Counts it as lost, because the reader's queue is full."""
        self._lose(len(batch.samples))
        self._pending_lost += batch.lost

    def has_started(self, now: float) -> bool:
        """Start-up is over: it has worked, or it is known why not."""
        return self._rate_hz > 0 or self.connection.problem is not None or self._is_silent(now)

    def needs_watching(self, now: float) -> bool:
        """A glance can only suspect a fault. To name one, or to measure a rate, takes every sample."""
        connection = self.connection
        return connection.connected and (now - connection.connected_at < RECENT_S or not self._is_ok(now))

    def health(self, now: float) -> SensorHealth:
        ok = self._is_ok(now)
        finding = self._finding(now) if ok else self._failure(now)
        rate = round(self._rate_hz, 1) if ok else 0.0
        return SensorHealth(True, ok, rate, self._lost, *finding, self._rejected, self.connection.dropouts)

    def _screen(self, batch: Batch) -> Batch:
        return batch

    @property
    def _has_delivered(self) -> bool:
        return self._good_at > -math.inf

    def _lose(self, samples: int) -> None:
        if self._has_delivered:
            self._lost += samples
            self._pending_lost += samples

    def _resume(self, gap_s: float) -> int:
        """Returns how many samples the outage cost."""
        self._connected_at, self.connection.problem = self.connection.connected_at, None
        return round(gap_s * (self._rate_hz or self._nominal_hz)) - 1 if self._has_delivered else 0

    def _count(self, samples: int, gap_s: float) -> None:
        self._counted += samples
        if gap_s <= _OUTAGE_S:
            span_s = self._heard_at - self._counted_from
            if span_s < (_RATE_S if self._rate_hz else _FIRST_RATE_S):
                return
            self._rate_hz = self._counted / span_s
        self._counted, self._counted_from = 0, self._heard_at

    def _is_ok(self, now: float) -> bool:
        return self._rate_hz > 0 and now - self._good_at < GRACE_S

    def _is_silent(self, now: float) -> bool:
        """An I2C driver gives up sooner than this. A Pico stays connected without its HX711."""
        return self.connection.connected and now - self.connection.connected_at > 2 * GRACE_S

    def _finding(self, now: float) -> Finding:
        finding = self.connection.finding(now)
        if finding.faulty or self._rate_hz >= _SLOW_SHARE * self._nominal_hz:
            return finding
        rates = f"{self._rate_hz:.0f} samples a second where {self._nominal_hz:.0f} are configured"
        return Finding(f"The {self.name} is slow: {rates}. It works, but calls come late.", self._slow_remedy)

    def _failure(self, now: float) -> Finding:
        if self._is_silent(now):
            return Finding(
                f"The {self.name} gives no readings: its board is missing or stuck.",
                "Check the board's power and its four wires, then switch the rig off and on.",
                faulty=True,
            )
        return self.connection.failure()


class ScaleFeed(Feed):
    def __init__(self, connection: Connection, rate_hz: float, slow_remedy: str) -> None:
        super().__init__("scale", connection, rate_hz, slow_remedy)
        self._spikes = SpikeFilter()
        self._rejected_at = deque([-math.inf] * _SPIKES, maxlen=_SPIKES)
        self._withheld_at = -math.inf
        self._suspects = 0
        self.drift = DriftWatch()

    def needs_watching(self, now: float) -> bool:
        return now - self._withheld_at < RECENT_S or super().needs_watching(now)

    def _screen(self, batch: Batch) -> Batch:
        good = []
        for sample in batch.samples:
            assert isinstance(sample, LoadSample)
            if self._spikes.passes(int(sample.counts)):
                good.append(sample)
                if self._suspects and not self._spikes.is_crashing:
                    self._rejected_at.extend([sample.time_s] * self._suspects)
                self._suspects = 0
                self.drift.add(sample)
                continue
            self._withheld_at = sample.time_s
            if self._spikes.problem:
                self._lose(1)
                self._suspects = 0  # Its first readings were no spikes after all.
            elif self._has_delivered:
                self._rejected += 1
                self._pending_lost += 1
                self._suspects += 1
        return batch if len(good) == len(batch.samples) else Batch(good)

    def _is_ok(self, now: float) -> bool:
        return super()._is_ok(now) and not self._spikes.problem

    def _finding(self, now: float) -> Finding:
        if now - self._rejected_at[0] < RECENT_S:
            return Finding(
                "The scale has spikes: some readings are corrupt, and are thrown out.",
                "Shorten and twist the scale board's wires, and give it a ground wire of its own.",
                faulty=True,
            )
        if rate := self.drift.grams_per_s:
            return Finding(
                f"The scale is drifting by about {rate:.1g} g a second.",
                "Let it warm up for ten minutes, out of sun and draughts. If it goes on, look for a wire or "
                "a spill that touches the plate, a loose screw, or a bad joint in the cell's four wires.",
                faulty=True,
            )
        return super()._finding(now)

    def _failure(self, now: float) -> Finding:
        if (problem := self._spikes.problem) and now - self._heard_at < GRACE_S:
            return Finding(problem.detail, problem.remedy, faulty=True)
        return super()._failure(now)
