"""Ramps and damped oscillations in closed form, which can be read at any time without stepping."""

import cmath
import math

NEVER = -math.inf


class Ramp:
    """A value that eases from where it is to where it is sent."""

    __slots__ = ("_from", "_since", "target", "until")

    def __init__(self, value: float = 0.0) -> None:
        self._from = self.target = value
        self._since = self.until = NEVER

    def go(self, now: float, target: float, seconds: float, jump: float = 0.0) -> None:
        self._from = self.at(now) + jump
        self._since, self.until, self.target = now, now + seconds, target

    def at(self, now: float) -> float:
        if now >= self.until:
            return self.target
        share = (now - self._since) / (self.until - self._since)
        return self._from + (self.target - self._from) * share * share * (3 - 2 * share)

    def rate(self, now: float) -> float:
        if now >= self.until:
            return 0.0
        seconds = self.until - self._since
        share = (now - self._since) / seconds
        return (self.target - self._from) * 6 * share * (1 - share) / seconds


class Mode:
    """A damped sine. Each strike adds to what is left of the last."""

    __slots__ = ("_phasor", "_pole", "_since", "until")

    # Far below what either chip resolves, in g or in degrees a second.
    _SILENT = 2e-5

    def __init__(self, hz: float, decay_s: float) -> None:
        self._phasor, self._pole = 0j, complex(-1 / decay_s, math.tau * hz)
        self._since = self.until = NEVER

    def strike(self, now: float, size: float) -> None:
        left = self._phasor * cmath.exp(self._pole * (now - self._since)) if now < self.until else 0j
        self._phasor, self._since = left + size, now
        if abs(self._phasor) > self._SILENT:
            self.until = now + math.log(self._SILENT / abs(self._phasor)) / self._pole.real

    def at(self, now: float) -> float:
        if now >= self.until:
            return 0.0
        return (self._phasor * cmath.exp(self._pole * (now - self._since))).imag
