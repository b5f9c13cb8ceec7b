"""Notices when a swinging tower changes course, as it does when a pawn or a finger comes or goes."""

import math

from towerkeeper.detect.signal.vectors import ZERO, minus, plus, scaled
from towerkeeper_hw.samples import ImuSample

QUICK_S = 0.03
"""A tower's own swing changes its rate more slowly than this."""

SWERVE_DPS = 0.3
"""One pawn swerves it by half as much again, and a gyro's noise by a third of this."""


class Swerve:
    def __init__(self) -> None:
        self._rate = self._spin_up = self._swerve = ZERO

    def add(self, frame: ImuSample, step_s: float) -> bool:
        """Whether it swerves now."""
        rate = frame.gx_dps, frame.gy_dps, frame.gz_dps
        if step_s > QUICK_S:
            self._rate, self._spin_up, self._swerve = rate, ZERO, ZERO
            return False
        share = step_s / (step_s + QUICK_S)
        spin_up = minus(rate, self._rate)
        swerve = minus(spin_up, self._spin_up)
        self._rate = plus(self._rate, scaled(spin_up, share))
        self._spin_up = plus(self._spin_up, scaled(swerve, share))
        self._swerve = plus(self._swerve, scaled(minus(swerve, self._swerve), 1.5 * share))
        return math.hypot(*self._swerve) > SWERVE_DPS
