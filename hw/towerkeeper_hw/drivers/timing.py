"""Fits a chip's own clock, which is off by a percent or more, to the host's."""

import math

# No oscillator that works is further off than this.
_TOLERANCE = 0.06


class FrameClock:
    """Dates the frames of a FIFO, of which the host learns only how many there are."""

    # Corrections to the phase reach the period over this many frames, which averages out the polling.
    _SMOOTHING_FRAMES = 400

    def __init__(self, rate_hz: float) -> None:
        self.period_s = 1 / rate_hz
        self._shortest_s = self.period_s * (1 - _TOLERANCE)
        self._longest_s = self.period_s * (1 + _TOLERANCE)
        self.last_at = 0.0
        """The time of the last frame that was taken."""

    def restart(self, now: float) -> None:
        """The FIFO has just been emptied."""
        self.last_at = now - self.period_s / 2

    def spacing_s(self, waiting: int, asked_at: float, answered_at: float) -> float:
        """How far apart the waiting frames lie. The newest came before the answer, and the next had not."""
        expected = self.last_at + waiting * self.period_s
        if expected > answered_at:
            error_s = answered_at - expected
        elif expected < asked_at - self.period_s:
            error_s = asked_at - self.period_s - expected
        else:
            return self.period_s
        spacing_s = self.period_s + error_s / waiting
        period_s = self.period_s + error_s / self._SMOOTHING_FRAMES
        self.period_s = min(max(period_s, self._shortest_s), self._longest_s)
        return spacing_s


class PollSchedule:
    """Says when to poll a converter that has no FIFO: about once a conversion, and just after it.

    Each poll comes a little earlier than the last, until one is too early. That one finds the phase again.
    """

    _RETRY_S = 0.001
    _CREEP_S = 20e-6
    # The creep doubles over this many polls, so that it outruns any error in the period.
    _CREEP_POLLS = 32
    # Over a second, an error of one retry in the phase is a thousandth of the period.
    _BASELINE_S = 1.0

    def __init__(self, rate_hz: float) -> None:
        self._nominal_s = 1 / rate_hz
        # Until it is measured, err on the side that loses nothing.
        self._period_s = self._nominal_s * (1 - _TOLERANCE)
        self.restart(0.0)

    def restart(self, now: float) -> None:
        """A result has just been thrown away."""
        self.due_at = self._looked_at = self._last_at = now
        self._spacing_s = self._nominal_s
        self._retry_s = 0.0
        self._hits = 0
        self._baseline: tuple[float, int] | None = None
        self._count = 0

    def too_early(self, now: float) -> None:
        self._retry_s = min(2 * self._retry_s or self._RETRY_S, self._nominal_s)
        self._looked_at = now
        self.due_at = now + self._retry_s

    def ready(self, now: float) -> tuple[float, int]:
        """When the result was made, and how many before it were overwritten unread."""
        expected = max(self.due_at, self._looked_at)
        lost = max(0, math.floor((now - expected) / self._spacing_s))
        at = min(now, expected + lost * self._spacing_s)
        self._count += 1
        self._hits += 1
        if not lost:
            # A board that converts more slowly than it was told to has lost nothing by that.
            slow = at - self._last_at > 2 * self._nominal_s
            self._spacing_s = at - self._last_at if slow else self._period_s
        if lost or at - self._last_at > 1.5 * self._nominal_s:
            self._baseline = None
        elif self._retry_s:
            self._measure(at)
        if self._retry_s:
            self._retry_s, self._hits = 0.0, 0
        self._looked_at, self._last_at = now, at
        self.due_at = at + self._period_s - self._CREEP_S * (1 + self._hits / self._CREEP_POLLS)
        return at, lost

    def _measure(self, at: float) -> None:
        if self._baseline:
            began_at, count = self._baseline
            if at - began_at < self._BASELINE_S:
                return
            period_s = (at - began_at) / (self._count - count)
            if abs(period_s / self._nominal_s - 1) < _TOLERANCE:
                self._period_s = period_s
        self._baseline = at, self._count
