"""The furniture under every game: a plate on a springy cell, on a table that rings, and a hand above."""

import cmath
import math
from random import Random
from typing import NamedTuple

from towerkeeper.sim.acts import Doing
from towerkeeper.sim.memory import StandMemory
from towerkeeper.sim.motion import NEVER, Mode, Ramp
from towerkeeper.sim.pieces import Spot
from towerkeeper_hw.world import Sensed

GRAVITY = 9.81
# A converter averages over each of its readings, so fast ringing reaches the IMU but hardly the weight.
CONVERTER_HZ = 80.0
# A 2 kg bar cell rings near 65 Hz under 120 g, and lower and longer under more.
CELL_HZ_ROOT_GRAMS = 65.0 * math.sqrt(120.0)
CELL_GRAMS_PER_DECAY_S = 3300.0
# The table's jolt for each gram that lands on it at one metre a second.
LANDING_G = 0.005
# Owners of good cells report some 0.3 g in ten minutes.
WANDER_GRAMS = 0.15
DRIFT_STEP_S = 0.25
# The converter smears a blow's momentum over about three readings.
BLOW_S = 0.035
# A tower that rocks has tipped beyond this angle, and can tip again once it is so much nearer to upright.
TIP_DEGREES = 14.0
REARM_DEGREES = 3.0


class Wobble(NamedTuple):
    """How a tower twists after a blow from the side."""

    hz: float
    decay_s: float
    dps_per_g: float


def any_direction(rng: Random) -> complex:
    return cmath.rect(1.0, rng.uniform(0, math.tau))


class Hand:
    """Presses down, or with a negative force bears a piece's weight. It is never quite steady."""

    def __init__(self, rng: Random) -> None:
        self.spot: Spot | None = None
        self.force = Ramp()
        self.tremor = Ramp()
        self.leverage = 1.0
        """The share of a press that tips a rocking tower. The fingers bear the rest themselves."""
        self._quick = math.tau * rng.uniform(7.5, 10.0)
        self._slow = math.tau * rng.uniform(2.5, 5.0)

    def grams(self, now: float) -> float:
        if self.spot is None:
            return 0.0
        shake = 0.25 * math.sin(self._quick * now) + 0.18 * math.sin(self._slow * now)
        return self.force.at(now) + self.tremor.at(now) * shake

    def tipping_grams(self, now: float) -> float:
        grams = self.grams(now)
        return grams * self.leverage if grams > 0 else grams


class Stand:
    """Turns masses, forces and blows into what the sensors feel. `now` is set by whoever runs it."""

    def __init__(self, rng: Random, empty_grams: float, wobble: Wobble) -> None:
        self.now = NEVER
        self.hand = Hand(rng)
        self.slope = Ramp()
        """Of the table, in degrees towards `downhill`."""
        self.downhill = any_direction(rng)
        self.shove = Ramp()
        """The rig's acceleration across the table, in g towards `downhill`."""
        self.yaw_dps = Ramp()
        self.strain_grams = Ramp()
        """What the cell misreads while its foot is bent."""
        self.warmth = Ramp()
        """From 0, as it was at the start, to 1 for each time that it has warmed through."""
        self._rng = rng
        self._empty_grams = self._grams = empty_grams
        self._passing = Ramp()
        """Grams that the cell feels only for a moment: a blow, or a piece on its way off."""
        self._plate = Mode(65.0, 0.04)
        self._table = Mode(rng.uniform(17.0, 28.0), rng.uniform(0.10, 0.16))
        self._sway = Mode(rng.uniform(7.5, 10.5), rng.uniform(0.13, 0.2))
        self._boom = Mode(rng.uniform(38.0, 60.0), 0.22)
        self._wobble, self._dps_per_g = Mode(wobble.hz, wobble.decay_s), wobble.dps_per_g
        self._struck_from = 1 + 0j
        self._table_passes, self._boom_passes = _passed(self._table.hz), _passed(self._boom.hz)
        self._ringing_until = NEVER
        self._began: float | None = None
        self._age_s = self._inherited_s = 0.0
        self._wander_rate = rng.choice((-1, 1)) * math.tau / rng.uniform(1000.0, 1800.0)
        self._warm_grams = rng.choice((-1, 1)) * rng.uniform(2.0, 4.0)
        self._warm_dps = [rng.uniform(-0.8, 0.8) for _ in range(3)]
        self._drift = (0.0, 0.0, 0.0, 0.0)
        self.drifts_at = NEVER
        self.carry(0.0)

    def memory(self) -> StandMemory:
        """Rounded to a hundredth of a gram or so, so that it seldom changes."""
        warmth = round(self.warmth.at(self.now), 3)
        return StandMemory(self.slope.target, self.strain_grams.target, warmth, round(self._age_s, -1))

    def recall(self, memory: StandMemory) -> None:
        self.slope, self.strain_grams = Ramp(memory.slope_degrees), Ramp(memory.strain_grams)
        self.warmth = Ramp(memory.warmth)
        self._age_s = self._inherited_s = memory.age_s

    def carry(self, grams: float, within_s: float = 0.0) -> None:
        """Sets the weight of the pieces. A piece that slides off takes `within_s` to unload."""
        before, self._grams = self._grams, self._empty_grams + grams
        if within_s:
            self._passing.go(self.now, 0.0, within_s, jump=before - self._grams)
        decay_s = min(self._grams / CELL_GRAMS_PER_DECAY_S, 0.25)
        self._plate.tune(self.now, CELL_HZ_ROOT_GRAMS / math.sqrt(self._grams), decay_s)
        self._plate_passes = _passed(self._plate.hz)

    def hit_plate(self, grams: float, metres_per_s: float) -> None:
        """A mass meets the plate or the tower, and shares its momentum."""
        gram_seconds = grams * metres_per_s / GRAVITY
        size_g = gram_seconds * math.tau * self._plate.hz / self._grams
        self.wobble(0.12 * self._dps_per_g * size_g)  # It never lands dead in the middle.
        self._strike(self._plate, size_g)
        self._passing.go(self.now, 0.0, BLOW_S, jump=2 * gram_seconds / BLOW_S)

    def hit_table(self, grams: float, metres_per_s: float) -> None:
        self.jolt(min(LANDING_G * grams * metres_per_s * self._rng.uniform(0.6, 1.3), 1.2), sideways=0.05)

    def jolt(self, size_g: float, sideways: float) -> None:
        """A blow to the table, of which the share `sideways` sets it swaying."""
        self.wobble(self._dps_per_g * sideways * size_g)
        self._strike(self._table, size_g)
        self._strike(self._plate, -0.4 * size_g)
        self._strike(self._sway, sideways * size_g)

    def wobble(self, size_dps: float) -> None:
        """A blow from the side, which twists the plate."""
        if self.now >= self._ringing_until:
            self._struck_from = any_direction(self._rng)
        self._strike(self._wobble, size_dps)

    def boom(self, size_g: float) -> None:
        self._strike(self._boom, size_g)

    def unload_s(self) -> float:
        """How long a falling piece takes to leave."""
        return self._rng.uniform(0.025, 0.05)

    def clatter(self, grams: float, fall_s: float) -> Doing:
        """What it touches on its way down."""
        return iter(())

    def keep_up(self) -> None:
        """Called whenever `now` has moved. Here all is in closed form, so there is nothing to do."""

    @property
    def still(self) -> bool:
        ramps = (self._passing, self.slope, self.shove, self.yaw_dps, self.strain_grams)
        return (
            self.now >= self._ringing_until
            and self.hand.spot is None
            and all(self.now >= ramp.until for ramp in ramps)
        )

    def feel(self, tilt: complex, rate: complex) -> Sensed:
        """`tilt` is where the top of the IMU's seat leans, in degrees, and `rate` is its change a second."""
        now = self.now
        if now >= self.drifts_at:
            self._let_drift()
        grams, gx, gy, gz = self._drift
        grams, up = self._vertical(grams)
        across = self.shove.at(now) * self.downhill
        if now < self._ringing_until:
            across += self._sway.at(now) * self._struck_from
            rate += self._wobble.at(now) * self._struck_from
        if tilt:
            angle = math.radians(abs(tilt))
            across -= tilt * (up * math.sin(angle) / abs(tilt))
            up *= math.cos(angle)
            # A lean that circles turns the seat about its own axis too.
            gz -= math.radians(0.5 * (tilt.conjugate() * rate).imag)
        gz += self.yaw_dps.at(now)
        return Sensed(grams, across.real, across.imag, up, gx - rate.imag, gy + rate.real, gz)

    def _vertical(self, drift_grams: float) -> tuple[float, float]:
        """The weight, and the acceleration in g that holds the plate up."""
        now = self.now
        grams = self._grams + self._passing.at(now) + self.hand.grams(now) + self.strain_grams.at(now)
        grams += drift_grams
        if now >= self._ringing_until:
            return grams, 1.0
        plate, table, boom = self._plate.at(now), self._table.at(now), self._boom.at(now)
        passed = plate * self._plate_passes + table * self._table_passes + boom * self._boom_passes
        return grams + self._grams * passed, 1.0 + (plate + table + boom)

    def _strike(self, mode: Mode, size: float) -> None:
        mode.strike(self.now, size)
        self._ringing_until = max(self._ringing_until, mode.until)

    def _let_drift(self) -> None:
        if self._began is None:
            self._began = self.now
        warmth = self.warmth.at(self.now)
        self._age_s = self._inherited_s + (self.now - self._began)
        wander = WANDER_GRAMS * math.sin(self._wander_rate * self._age_s)
        gx, gy, gz = (warmth * dps for dps in self._warm_dps)
        self._drift = (wander + warmth * self._warm_grams, gx, gy, gz)
        self.drifts_at = self.now + DRIFT_STEP_S


def _passed(hz: float) -> float:
    """The gain of a converter's third-order sinc filter."""
    angle = math.pi * hz / CONVERTER_HZ
    return (math.sin(angle) / angle) ** 3
