"""Which way is up, from the gyro and the accelerometer together, in any mounting."""

import math
from collections import deque
from typing import NamedTuple

from towerkeeper.detect.events import Vector
from towerkeeper.detect.signal.offset import Offset
from towerkeeper.detect.signal.vectors import ZERO, centre, cross, dot, minus, plus, scaled, unit
from towerkeeper.detect.signal.window import spread
from towerkeeper_hw.samples import ImuSample

TRUST_S = 1.0
"""The accelerometer corrects the gyro this slowly: longer than half a swing, whose own pull then cancels."""

SPIN_DPS = 80.0
"""Faster than any tower swings. Turning like this flings the accelerometer outwards, so it is not heeded."""

GAP_S = 0.06
"""Over a longer gap the gyro cannot say how far it turned. A slow logger's usual step is no gap."""

LEAST_G = 0.7
"""A shorter mean is no gravity. It is what is left of a crash whose peaks ran off the chip's scale."""

BLOCK_S = 0.2
"""Stillness is judged on means this long, from which noise and vibration have averaged out."""

STILL_BLOCKS = 4
"""With the first second of a recording still, these fit into it."""

STILL_DPS = 1.2
STILL_G = 0.015
"""Means that differ by less are a swing of under half a degree."""

PATIENCE_BLOCKS = 40
"""A tower that is never still swings about its upright, so the mean of this many stands in for it."""


class Block(NamedTuple):
    """The means of a short stretch."""

    gravity: Vector
    rate_dps: Vector
    scatter_g: float


def _is_still(blocks: list[Block]) -> bool:
    first = blocks[0]
    return all(
        math.dist(block.rate_dps, first.rate_dps) < STILL_DPS
        and math.dist(block.gravity, first.gravity) < STILL_G
        for block in blocks[1:]
    )


class Attitude:
    """A complementary filter on the gravity vector. Heading plays no part in tilt, so none is kept."""

    def __init__(self, up: Vector | None, bias_dps: Vector | None, offset_g: Vector = ZERO) -> None:
        self.up = unit(up) if up else None
        """The way that the accelerometer points at the upright, offset and all."""
        self.offset = Offset(offset_g)
        self._upright = self._true_up()
        self.bias_dps = bias_dps
        self.tilt_degrees = 0.0
        self._zeroed_at = self._heard_at = -math.inf
        self.trusted = False
        """False while the filter finds its feet, at the start or after a gap."""
        self._gravity = ZERO
        """Without the offset."""
        self._turned = ZERO
        """The radians of turning that the accelerometer has not yet had its say on."""
        self._age_s = self._period_s = 0.0
        self._blocks: deque[Block] = deque(maxlen=PATIENCE_BLOCKS)
        self._samples: list[ImuSample] = []

    def add(self, sample: ImuSample) -> None:
        time_s, ax, ay, az, gx, gy, gz = sample
        step_s, self._heard_at = time_s - self._heard_at, time_s
        self._samples.append(sample)
        if time_s - self._samples[0][0] >= BLOCK_S:
            self._close_block(time_s)
        if self.up is None:
            return
        (x, y, z), (ox, oy, oz) = self._gravity, self.offset.g
        ax, ay, az = ax - ox, ay - oy, az - oz
        if step_s > 5 * GAP_S or not (x or y or z):
            x, y, z, step_s, self._age_s = ax, ay, az, 0.0, 0.0
        elif step_s > GAP_S and step_s > 2 * self._period_s:
            self._age_s = min(self._age_s, 2 * GAP_S)
        heed = 1.0
        if self.bias_dps is not None:
            if self._age_s > TRUST_S:
                heed = 1 / (1 + (math.hypot(gx, gy, gz) / SPIN_DPS) ** 4)
            bx, by, bz = self.bias_dps
            turn = math.radians(step_s)
            wx, wy, wz = (gx - bx) * turn, (gy - by) * turn, (gz - bz) * turn
            # Half a step first, or a fast spin would spiral outwards.
            hx, hy, hz = x + (y * wz - z * wy) / 2, y + (z * wx - x * wz) / 2, z + (x * wy - y * wx) / 2
            x, y, z = x + hy * wz - hz * wy, y + hz * wx - hx * wz, z + hx * wy - hy * wx
        self._age_s += step_s
        memory_s = TRUST_S if self.bias_dps else BLOCK_S
        pull = heed * step_s / (min(self._age_s, memory_s) + step_s or 1.0)
        x, y, z = self._gravity = x + (ax - x) * pull, y + (ay - y) * pull, z + (az - z) * pull
        (ux, uy, uz), squared = self._upright, x * x + y * y + z * z
        if squared > LEAST_G**2:
            along = x * ux + y * uy + z * uz
            self.tilt_degrees = math.degrees(math.atan2(math.sqrt(abs(squared - along**2)), along))
        self.trusted = self._age_s > BLOCK_S

    def hands_off(self, now: float) -> None:
        """The scale has only now found the tower untouched, so an upright just taken was under a hand."""
        if 2 * BLOCK_S < now - self._zeroed_at < PATIENCE_BLOCKS * BLOCK_S:
            self.up, self.bias_dps, self.tilt_degrees, self.trusted = None, None, 0.0, False

    @property
    def lean_degrees(self) -> float:
        if self.up is None:
            return 0.0
        east = unit(cross(self._upright, (1.0, 0.0, 0.0) if abs(self.up[0]) < 0.7 else (0.0, 1.0, 0.0)))
        north = cross(self._upright, east)
        # Seen from the tower, the true vertical swings away from the side that goes down.
        return math.degrees(math.atan2(-dot(self._gravity, north), -dot(self._gravity, east))) % 360

    @property
    def lean(self) -> Vector:
        """How far gravity has swung from the upright, along the chip's own axes. Its length is in radians."""
        return minus(unit(self._gravity), self._upright) if self.up and any(self._gravity) else ZERO

    def _true_up(self) -> Vector:
        """The gravity that gives a reading along `up`, with the offset as it is now known."""
        if self.up is None:
            return ZERO
        along = dot(self.up, self.offset.g)
        length = along + math.sqrt(max(1 - dot(self.offset.g, self.offset.g) + along**2, 0.0))
        return unit(minus(scaled(self.up, length), self.offset.g))

    def _learn_offset(self, blocks: list[Block], step_s: float) -> None:
        before_g = self.offset.g
        spinning = math.dist(blocks[-1].rate_dps, self.bias_dps or ZERO) > SPIN_DPS / 4
        if len(blocks) >= STILL_BLOCKS and _is_still(blocks[-STILL_BLOCKS:]) and not spinning:
            self.offset.rest(centre([block.gravity for block in blocks[-STILL_BLOCKS:]]))
        if len(blocks) > 1 and self.bias_dps and self.trusted:
            before, after = blocks[-2:]
            rate_dps = minus(centre([before.rate_dps, after.rate_dps]), self.bias_dps)
            radians, scatter_g = (
                scaled(rate_dps, math.radians(step_s)),
                max(before.scatter_g, after.scatter_g),
            )
            self.offset.turn(before.gravity, after.gravity, radians, scatter_g)
            latest = scaled(minus(after.rate_dps, self.bias_dps), math.radians(step_s))
            self._turned = plus(scaled(self._turned, math.exp(-step_s / TRUST_S)), latest)
        if any(self._gravity):
            # What was taken for gravity has been turned along with it, and that is undone too.
            shift = minus(before_g, self.offset.g)
            self._gravity = plus(self._gravity, plus(shift, cross(shift, self._turned)))
        self._upright = self._true_up()

    def _close_block(self, now: float) -> None:
        count = len(self._samples)
        _, *columns = zip(*self._samples, strict=True)
        ax, ay, az, gx, gy, gz = (sum(column) / count for column in columns)
        self._period_s = (now - self._samples[0].time_s) / count
        self._samples.clear()
        self._blocks.append(Block((ax, ay, az), (gx, gy, gz), math.hypot(*map(spread, columns[:3]))))
        blocks = list(self._blocks)
        self._learn_offset(blocks, (count + 1) * self._period_s)
        if self.up is None or self.bias_dps is None:
            if len(blocks) >= STILL_BLOCKS and _is_still(blocks[-STILL_BLOCKS:]):
                self._zero(blocks[-STILL_BLOCKS:], now)
            elif len(blocks) == PATIENCE_BLOCKS:
                self._zero(blocks, now)
        elif len(blocks) >= 2 * STILL_BLOCKS and _is_still(blocks[-2 * STILL_BLOCKS :]):
            # A gyro's bias moves as it warms. The middle block is the furthest from any movement.
            (x, y, z), (rx, ry, rz) = self.bias_dps, blocks[-STILL_BLOCKS].rate_dps
            self.bias_dps = x + (rx - x) / 20, y + (ry - y) / 20, z + (rz - z) / 20

    def _zero(self, blocks: list[Block], now: float) -> None:
        self.bias_dps = self.bias_dps or centre([block.rate_dps for block in blocks])
        if self.up is None:
            self.up = unit(centre([block.gravity for block in blocks]))
            self._gravity, self._upright = minus(blocks[-1].gravity, self.offset.g), self._true_up()
            self._age_s, self._zeroed_at = TRUST_S, now
