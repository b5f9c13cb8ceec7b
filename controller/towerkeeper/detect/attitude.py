"""Which way is up, from the gyro and the accelerometer together, in any mounting."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from towerkeeper.detect.events import Vector
from towerkeeper.detect.offset import Offset
from towerkeeper.detect.vectors import ZERO, centre, cross, dot, minus, plus, scaled, unit

# The accelerometer corrects the gyro this slowly: longer than half a swing, whose own pull then cancels.
TRUST_S = 1.0
# Faster than any tower swings. Turning like this flings the accelerometer outwards, so it is not heeded.
SPIN_DPS = 80.0
# Over a longer gap the gyro cannot say how far it turned, so the filter starts again.
GAP_S = 0.1
# An accelerometer that strays this far from gravity, block after block, is on something that vibrates.
VIOLENT_G = 0.6
# A shorter mean is no gravity. It is what is left of a crash whose peaks ran off the chip's scale.
LEAST_G = 0.7
# Stillness is judged on means this long, from which noise and vibration have averaged out.
BLOCK_S = 0.19
# With the first second of a recording still, these fit into it.
STILL_BLOCKS = 4
# Means that differ by less are a swing of under half a degree.
STILL_DPS, STILL_G = 1.2, 0.015
# A tower that is never still swings about its upright, so the mean of this many stands in for it.
PATIENCE_BLOCKS = 40

Frame = Sequence[float]
"""The time, three axes in g, and three in degrees a second."""


class Block(NamedTuple):
    """The means of a short stretch."""

    gravity: Vector
    rate_dps: Vector


class Attitude:
    """A complementary filter on the gravity vector. Heading plays no part in tilt, so none is kept."""

    def __init__(self, up: Vector | None, bias_dps: Vector | None, offset_g: Vector = ZERO) -> None:
        self.up = unit(up) if up else None
        """The way that the accelerometer points at the upright, offset and all."""
        self.offset = Offset(offset_g)
        self.bias_dps = bias_dps
        self.tilt_degrees = 0.0
        self.trusted = False
        """False at the start, after a gap, and while the IMU is shaken violently."""
        self._upright = self._true_up()
        self._gravity = ZERO
        """Without the offset."""
        self._turned = ZERO
        """The radians of turning that the accelerometer has not yet corrected."""
        self._heard_at = self._block_at = -math.inf
        self._age_s = self._stray_g = 0.0
        self._frames: list[Frame] = []
        self._blocks: deque[Block] = deque(maxlen=PATIENCE_BLOCKS)
        self._still_blocks = 0

    def add(self, frame: Frame) -> None:
        """Takes a sample, or the mean of several, which is dated by its end."""
        time_s, ax, ay, az, gx, gy, gz = frame
        step_s, self._heard_at = time_s - self._heard_at, time_s
        if self.up is not None:
            ox, oy, oz = self.offset.g
            self._filter(step_s, (ax - ox, ay - oy, az - oz), (gx, gy, gz))
        if not self._frames:
            self._block_at = time_s - (step_s if step_s < GAP_S else 0.0)
        self._frames.append(frame)
        if time_s - self._block_at >= BLOCK_S:
            self._close_block(time_s - self._block_at)

    def passes(self, degrees: float, frames: Iterable[Frame]) -> float | None:
        """Looks ahead, by the gyro alone, for the time of the first frame that is tilted further."""
        gravity, before_s = self._gravity, self._heard_at
        for time_s, _, _, _, gx, gy, gz in frames:
            _, gravity = self._turn(gravity, (gx, gy, gz), min(time_s - before_s, GAP_S))
            if self._tilt(gravity) > degrees:
                return time_s
            before_s = time_s
        return None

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
        (x, y, z), (ux, uy, uz), length = self._gravity, self._upright, math.hypot(*self._gravity)
        return (x / length - ux, y / length - uy, z / length - uz) if length else ZERO

    def _filter(self, step_s: float, felt_g: Vector, rate_dps: Vector) -> None:
        if step_s > GAP_S or self._gravity is ZERO:
            self._gravity, self._age_s, self.trusted = felt_g, 0.0, False
            return
        halfway, (x, y, z) = self._turn(self._gravity, rate_dps, step_s)
        dx, dy, dz = felt_g[0] - halfway[0], felt_g[1] - halfway[1], felt_g[2] - halfway[2]
        self._stray_g += (math.hypot(dx, dy, dz) - self._stray_g) * step_s / (BLOCK_S + step_s)
        age_s = self._age_s = BLOCK_S / 2 if self._stray_g > VIOLENT_G else self._age_s + step_s
        if age_s > TRUST_S and self.bias_dps:
            pull = step_s / (TRUST_S + step_s) / (1 + (math.hypot(*rate_dps) / SPIN_DPS) ** 4)
        else:
            pull = step_s / (min(age_s, TRUST_S if self.bias_dps else BLOCK_S) + step_s)
        self._gravity = x + dx * pull, y + dy * pull, z + dz * pull
        self.tilt_degrees = self._tilt(self._gravity)
        self.trusted = age_s > BLOCK_S and self._stray_g < VIOLENT_G / 2 and math.hypot(x, y, z) > LEAST_G

    def _turn(self, gravity: Vector, rate_dps: Vector, seconds: float) -> tuple[Vector, Vector]:
        """Gravity half way through a turn, and at its end. In one step, a fast spin would spiral outwards."""
        (x, y, z), (gx, gy, gz), (bx, by, bz) = gravity, rate_dps, self.bias_dps or rate_dps
        turn = math.radians(seconds)
        wx, wy, wz = (gx - bx) * turn, (gy - by) * turn, (gz - bz) * turn
        hx, hy, hz = x + (y * wz - z * wy) / 2, y + (z * wx - x * wz) / 2, z + (x * wy - y * wx) / 2
        return (hx, hy, hz), (x + hy * wz - hz * wy, y + hz * wx - hx * wz, z + hx * wy - hy * wx)

    def _tilt(self, gravity: Vector) -> float:
        (x, y, z), (ux, uy, uz) = gravity, self._upright
        along = x * ux + y * uy + z * uz
        return math.degrees(math.atan2(math.sqrt(abs(x * x + y * y + z * z - along * along)), along))

    def _true_up(self) -> Vector:
        """The gravity that gives a reading along `up`, with the offset as it is now known."""
        if self.up is None:
            return ZERO
        along = dot(self.up, self.offset.g)
        length = along + math.sqrt(max(1 - dot(self.offset.g, self.offset.g) + along**2, 0.0))
        return unit(minus(scaled(self.up, length), self.offset.g))

    def _close_block(self, seconds: float) -> None:
        frames, self._frames, blocks = self._frames, [], self._blocks
        _, ax, ay, az, gx, gy, gz = [sum(column) / len(frames) for column in zip(*frames, strict=True)]
        blocks.append(block := Block((ax, ay, az), (gx, gy, gz)))
        first = blocks[-min(self._still_blocks + 1, STILL_BLOCKS, len(blocks))]
        turned_dps, moved_g = (
            math.dist(block.rate_dps, first.rate_dps),
            math.dist(block.gravity, first.gravity),
        )
        self._still_blocks = self._still_blocks + 1 if turned_dps < STILL_DPS and moved_g < STILL_G else 1
        self._learn_offset(seconds)
        if self.up is None or self.bias_dps is None:
            if self._still_blocks >= STILL_BLOCKS:
                self._zero(list(blocks)[-STILL_BLOCKS:])
            elif len(blocks) == PATIENCE_BLOCKS:
                self._zero(list(blocks))
        elif self._still_blocks >= 2 * STILL_BLOCKS:
            # A gyro's bias moves as it warms. The middle block is the furthest from any movement.
            error_dps = minus(blocks[-STILL_BLOCKS].rate_dps, self.bias_dps)
            if math.hypot(*error_dps) < SPIN_DPS / 4:
                self.bias_dps = plus(self.bias_dps, scaled(error_dps, 1 / 20))

    def _learn_offset(self, seconds: float) -> None:
        blocks, before_g = self._blocks, self.offset.g
        rate_dps = minus(blocks[-1].rate_dps, self.bias_dps or ZERO)
        turning_dps = math.hypot(*rate_dps)
        if self._still_blocks % PATIENCE_BLOCKS == STILL_BLOCKS and turning_dps < SPIN_DPS / 4:
            self.offset.rest(centre([blocks[-back].gravity for back in range(1, STILL_BLOCKS + 1)]))
        self._turned = scaled(self._turned, math.exp(-seconds / TRUST_S))
        if len(blocks) > 1 and self.bias_dps and self.trusted and turning_dps > STILL_DPS:
            radians = scaled(rate_dps, math.radians(seconds))
            earlier = scaled(minus(blocks[-2].rate_dps, self.bias_dps), math.radians(seconds))
            between = scaled(plus(earlier, radians), 0.5)
            self.offset.turn(blocks[-2].gravity, blocks[-1].gravity, between, self._stray_g)
            self._turned = plus(self._turned, radians)
        if self.offset.g is not before_g:
            self._upright = self._true_up()
            if self._gravity is not ZERO:
                # What was taken for gravity has been turned along with it, and that is undone too.
                shift = minus(before_g, self.offset.g)
                self._gravity = plus(self._gravity, plus(shift, cross(shift, self._turned)))

    def _zero(self, blocks: list[Block]) -> None:
        self.bias_dps = self.bias_dps or centre([block.rate_dps for block in blocks])
        if self.up is None:
            self.up = unit(centre([block.gravity for block in blocks]))
            self._gravity, self._upright = minus(blocks[-1].gravity, self.offset.g), self._true_up()
            self._age_s = TRUST_S
