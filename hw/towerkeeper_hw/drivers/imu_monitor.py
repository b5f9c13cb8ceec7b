"""Notices a frozen, jammed or offset IMU. A chip that has locked up still answers, and fills its FIFO."""

import math
from collections import deque
from statistics import fmean

from towerkeeper_hw.errors import LockedUp

RawFrame = tuple[int, ...]
"""Three axes of the accelerometer and three of the gyro, in counts."""

_AXES = [f"{sensor} {axis}" for sensor in ("accelerometer's", "gyro's") for axis in "XYZ"]
_FULL_SCALE = 2**15 - 1
# Noise changes every frame. A crash clips an axis for hundredths of a second, and a tumble for a few tenths.
_LOCKED_UP_S = 0.5
_REMEDY = (
    "It is being reset. If that does not help, unplug the Pi for ten seconds and check the IMU's "
    "3.3 V and ground wires. If it still does not, replace the IMU."
)

_GRAVITY_EVERY_S = 0.25
_STILL_G = 0.04
# Good units read 0.97 to 1.05 g. Two limits keep a borderline one from being reported again and again.
_OFFSET_FROM_G, _OFFSET_UNTIL_G = 0.08, 0.06


class ImuMonitor:
    def __init__(self, g_per_count: float) -> None:
        self._g_per_count = g_per_count
        self._last: RawFrame | None = None
        self._good_at = self._gravity_at = -math.inf
        self._trusted = False
        self._gravities: deque[float] = deque(maxlen=4)
        self.odd_gravity_g: float | None = None
        """What it reads at rest, if that is well off 1 g."""

    def restart(self, now: float, *, reset: bool) -> None:
        """After a reset, frames are withheld until a good one has come."""
        self._last, self._good_at = None, now
        self._trusted &= not reset

    def passes(self, frame: RawFrame, now: float) -> bool:
        """A frame from each read will do. Raises LockedUp once none has been good for too long."""
        last, self._last = self._last, frame
        railed = max(frame) >= _FULL_SCALE or min(frame) <= -_FULL_SCALE
        if last is None:
            return self._trusted
        if frame != last and not railed:
            self._good_at, self._trusted = now, True
            if now - self._gravity_at >= _GRAVITY_EVERY_S:
                self._measure_gravity(frame, now)
        elif now - self._good_at > _LOCKED_UP_S:
            if frame == last:
                raise LockedUp("The IMU is frozen: it gives one reading for ever.", _REMEDY)
            axis = _AXES[list(map(abs, frame)).index(max(map(abs, frame)))]
            raise LockedUp(f"The IMU is jammed: its {axis} axis reads full scale.", _REMEDY)
        return self._trusted

    def _measure_gravity(self, frame: RawFrame, now: float) -> None:
        self._gravity_at, gravities = now, self._gravities
        gravities.append(math.hypot(*frame[:3]) * self._g_per_count)
        if len(gravities) == gravities.maxlen and max(gravities) - min(gravities) < _STILL_G:
            gravity_g = fmean(gravities)
            limit_g = _OFFSET_FROM_G if self.odd_gravity_g is None else _OFFSET_UNTIL_G
            self.odd_gravity_g = gravity_g if abs(gravity_g - 1) > limit_g else None
