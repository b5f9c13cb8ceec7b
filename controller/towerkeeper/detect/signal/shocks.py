"""What the IMU has felt lately: jolts, slope and the sway of a rig that is being moved."""

import math
from bisect import bisect_left

from towerkeeper.detect.signal.noise import Floor
from towerkeeper.detect.signal.window import spread
from towerkeeper_hw.samples import ImuSample

KEEP_S = 6.0
"""Enough to look back from a settled weight to the moment when it moved."""

QUICK_S = 0.02
"""Acceleration that changes faster than this is a jolt. Hands and swings are slower."""

QUICK_ROCKING_S = 0.009
"""A tower that rocks may swing several times a second, so a jolt to it must be quicker still."""

BLOCK_S = 0.25
"""The background is measured over stretches this long."""

JOLT_FLOORS = 2.5
"""Noise alone, averaged as a jolt is, stays under twice its own level."""

JOLT_G = 0.012
"""However quiet the chip, a jolt under this is a footstep."""

TWIST_G_PER_DPS = 0.015
"""A blow from the side twists the plate, and the gyro's noise is low enough to show the lightest."""

CALM_S = 0.04
"""An impact stands out from a stretch this long, in which ringing only ever dies down."""

HUM_G = 0.014
"""No healthy chip's noise is as high, so a background above this is a table that vibrates."""

LEAST_NOISE_G = 0.002
"""A chip that is quieter than this hears the room."""


class Shocks:
    def __init__(self, rocks: bool) -> None:
        self._quick_s = QUICK_ROCKING_S if rocks else QUICK_S
        self._rate = self._spin_up = (0.0, 0.0, 0.0)
        self._floor, self._noise = Floor(memory=13), Floor(memory=13)
        self.noise_g = math.inf
        self.humming = False
        self.jolt_g = 0.0
        self.threshold_g = math.inf
        self.heard_at = -math.inf
        self._times: list[float] = []
        self._jolts: list[float] = []
        self._twists: list[float] = []
        self._tilts: list[float] = []
        self._heaves: list[float] = []
        self._smooth = (0.0, 0.0, 0.0)
        self._size = 0.0
        self._block_at = -math.inf

    def add(self, sample: ImuSample, step_s: float, tilt_degrees: float) -> None:
        time_s, ax, ay, az, gx, gy, gz = sample
        if step_s > BLOCK_S:
            self._smooth, self._rate, self._spin_up = (ax, ay, az), (gx, gy, gz), (0.0, 0.0, 0.0)
        x, y, z = self._smooth
        share = step_s / (step_s + self._quick_s) if step_s < self._quick_s else 0.5
        dx, dy, dz = ax - x, ay - y, az - z
        # The gyro is filtered twice over, or the swing of a rocking tower would show through.
        (rx, ry, rz), (ux, uy, uz) = self._rate, self._spin_up
        gx, gy, gz = gx - rx, gy - ry, gz - rz
        tx, ty, tz = gx - ux, gy - uy, gz - uz
        twist_g = TWIST_G_PER_DPS * math.hypot(tx, ty, tz)
        size = math.hypot(dx, dy, dz, twist_g)
        # One wild sample out of a calm is a bad read. A real blow is still there at the next.
        wild = size > 4 * self.threshold_g and self._size < self.threshold_g
        self._size = size
        if wild:
            return
        self._smooth = x + dx * share, y + dy * share, z + dz * share
        self._rate = rx + gx * share, ry + gy * share, rz + gz * share
        self._spin_up = ux + tx * share, uy + ty * share, uz + tz * share
        self.jolt_g += (size - self.jolt_g) * (step_s / (step_s + QUICK_S) if step_s < QUICK_S else 0.5)
        self.heard_at = time_s
        self._times.append(time_s)
        self._jolts.append(self.jolt_g)
        self._twists.append(twist_g)
        self._tilts.append(tilt_degrees)
        self._heaves.append(math.hypot(ax, ay, az))
        if time_s >= self._block_at:
            self._close_block(time_s)

    def covers(self, start_s: float, end_s: float) -> bool:
        """Whether the IMU was heard throughout, so that a jolt could not have been missed."""
        times = [start_s, *self._times[self._span(start_s, end_s)], end_s]
        return all(times[i + 1] - times[i] < 3 * QUICK_S for i in range(len(times) - 1))

    def peak_g(self, start_s: float, end_s: float) -> float:
        return max(self._jolts[self._span(start_s, end_s)], default=0.0)

    def twist_g(self, start_s: float, end_s: float) -> float:
        """The part of a jolt that the gyro felt."""
        return max(self._twists[self._span(start_s, end_s)], default=0.0)

    def impact(self, start_s: float, end_s: float, usual_g: float) -> float:
        """How many times a fresh blow in this stretch exceeded `usual_g`, and the ringing just before it."""
        span = self._span(start_s, end_s + CALM_S)
        blows = zip(self._times[span], self._jolts[span], strict=True)
        ratios = (
            jolt_g / max(usual_g, self.peak_g(time_s - 1.5 * CALM_S, time_s - CALM_S / 2))
            for time_s, jolt_g in blows
            if jolt_g > usual_g
        )
        return max([1.0, *ratios])

    def tilts(self, start_s: float, end_s: float) -> list[float]:
        return self._tilts[self._span(start_s, end_s)]

    def heaves(self, start_s: float, end_s: float) -> tuple[list[float], list[float]]:
        """Times, and the acceleration up and down. It is the vector's length, however the IMU is mounted."""
        span = self._span(start_s, end_s)
        return self._times[span], self._heaves[span]

    def heave_g(self, start_s: float, end_s: float) -> float:
        """How much lighter everything was in this stretch than in the seconds before."""
        during, before = (
            self._heaves[self._span(start_s, end_s)],
            self._heaves[self._span(start_s - 3, start_s)],
        )
        return sum(before) / len(before) - sum(during) / len(during) if during and before else 0.0

    def _span(self, start_s: float, end_s: float) -> slice:
        return slice(bisect_left(self._times, start_s), bisect_left(self._times, end_s))

    def _close_block(self, time_s: float) -> None:
        self._block_at = time_s + BLOCK_S
        if len(block := self._jolts[self._span(time_s - BLOCK_S, math.inf)]) > 1:
            floor_g = self._floor.add(sum(block) / len(block))
            self.threshold_g, self.humming = max(JOLT_G, JOLT_FLOORS * floor_g), floor_g > HUM_G
            self.noise_g = max(self._noise.add(spread(self._heaves[-len(block) :])), LEAST_NOISE_G)
        if time_s - self._times[0] > 2 * KEEP_S:
            old = self._span(-math.inf, time_s - KEEP_S)
            del self._times[old], self._jolts[old], self._twists[old], self._tilts[old], self._heaves[old]
