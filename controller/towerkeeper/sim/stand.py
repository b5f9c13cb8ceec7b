"""The stand under every game: a plate on a load cell, on a table, as two masses on springs.

The cell bears the load plus its mass times its upward acceleration, and the IMU feels that same
acceleration. So a quick lift rings a light table, and a footstep shows in both sensors.
"""

import cmath
import math
from collections import deque
from operator import mul
from random import Random
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from towerkeeper.sim.acts import Doing
from towerkeeper.sim.motion import NEVER, Mode, Ramp
from towerkeeper.sim.pieces import Spot
from towerkeeper.sim.venue import Variation, Venue
from towerkeeper_hw.world import Sensed

GRAVITY = 9.81
# Five steps to a swing of the stiffest cell. A reading is one step old, as the IMU's own filter makes it.
STEP_S = 0.002
# In a quiet venue the stepping stops once the plate has moved by less than this for so many steps.
AT_REST_G, AT_REST_STEPS = 1e-4, 30
# Owners of good cells report some 0.3 g in ten minutes.
WANDER_GRAMS = 0.15
DRIFT_STEP_S = 0.25
# A cell creeps as it warms, and has done so after a few minutes.
CREEP_S = 120.0
# A tower that rocks has tipped beyond this angle, and can tip again once it is so much nearer to upright.
TIP_DEGREES = 14.0
REARM_DEGREES = 3.0

_Small = Annotated[float, Meta(ge=-1e4, le=1e4)]


class SavedStand(Struct, frozen=True):
    """All that has moved the sensors' zeros."""

    slope_degrees: _Small = 0.0
    strain_grams: _Small = 0.0
    warmth: _Small = 0.0
    age_s: float = 0.0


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
    """Turns masses, forces and blows into what the sensors feel. Its owner sets `now`, and calls `catch_up`.

    Forces are in grams and accelerations in g, both downwards.
    """

    def __init__(
        self, rng: Random, venue: Venue, empty_grams: float, wobble: Wobble, piece_grams: float
    ) -> None:
        table, room, sensors = venue.furniture, venue.room, venue.sensors
        self._table, self._room, self._sensors = table, room, sensors
        self._rng, self._vary, self._quiet = rng, Variation(rng, venue), venue.quiet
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
        rng.getrandbits(256)  # Without it every seed would give other signals than the model was trained on.

        self._empty_grams = self._grams = empty_grams + sensors.plate_grams
        self._unloading_grams, self._thrust_g = Ramp(), Ramp()
        self._floor = Mode(room.floor_hz, 1.5 / room.floor_hz)
        self._sway = Mode(table.sway_hz, 1.5 / table.sway_hz)
        self._boom = Mode(rng.uniform(38.0, 60.0), 0.22)
        self._wobble, self._dps_per_g = Mode(wobble.hz, wobble.decay_s), wobble.dps_per_g * sensors.twist
        self._struck_from, self._swaying_until = 1 + 0j, NEVER
        self._buzz, self._buzz_hz, self._buzz_shape = Ramp(), 0.0, Sensed()

        self._cell_spring = 120.0 * (math.tau * sensors.cell_hz) ** 2
        self._taps = _sinc_cubed(sensors.lag_s)
        self._noise_grams = math.sqrt(12) * sensors.noise_pieces * piece_grams / math.hypot(*self._taps)
        self._hum_grams = sensors.hum_pieces * piece_grams
        self._stepped_at = self._began_at = NEVER
        self._come_to_rest()

        self._age_s = self._inherited_s = 0.0
        self._wander_rate = rng.choice((-1, 1)) * math.tau / rng.uniform(1000.0, 1800.0)
        self._warm_grams = rng.choice((-1, 1)) * rng.uniform(2.0, 4.0)
        self._warm_dps = [rng.uniform(-0.8, 0.8) for _ in range(3)]
        self._drift = (0.0, 0.0, 0.0, 0.0)
        self.drifts_at = NEVER

    def saved(self) -> SavedStand:
        """Rounded to a hundredth of a gram or so, so that it seldom changes."""
        warmth = round(self.warmth.at(self.now), 3)
        return SavedStand(self.slope.target, self.strain_grams.target, warmth, round(self._age_s, -1))

    def restore(self, saved: SavedStand) -> None:
        self.slope, self.strain_grams = Ramp(saved.slope_degrees), Ramp(saved.strain_grams)
        self.warmth = Ramp(saved.warmth)
        self._age_s = self._inherited_s = saved.age_s

    def carry(self, grams: float, within_s: float = 0.0) -> None:
        """Sets the weight of the pieces. A piece that slides off takes `within_s` to unload."""
        before, self._grams, self._calm_steps = self._grams, self._empty_grams + grams, 0
        if within_s:
            self._unloading_grams.go(self.now, 0.0, within_s, jump=before - self._grams)

    def hit_plate(self, grams: float, metres_per_s: float) -> None:
        """A mass meets the plate or the tower, never dead in the middle, and shares its momentum."""
        speed = grams * metres_per_s / GRAVITY / self._grams
        self.wobble(0.12 * self._dps_per_g * speed * math.sqrt(self._cell_spring / self._grams))
        self._motion[1] += speed
        self._calm_steps = 0

    def hit_table(self, grams: float, metres_per_s: float) -> None:
        # Over a leg it hardly moves the top, and beside the plate it moves it most.
        share = self._table.landing * self._vary.between(0.3, 1.6)
        self._push_table(share * grams * metres_per_s / GRAVITY / self._table.grams, self._table.cushion_s)

    def jolt(self, size_g: float, sideways: float) -> None:
        """A blow to the table, of which the share `sideways` sets it swaying."""
        size_g *= self._table.give * self._vary.size(0.5, 1.5)
        self.wobble(self._dps_per_g * sideways * size_g)
        self._strike(self._sway, sideways * size_g)
        self._push_table(size_g / (math.tau * self._table.hz), self._vary.between(0.2, 0.6) / self._table.hz)

    def wobble(self, size_dps: float) -> None:
        """A blow from the side, which twists the plate."""
        if self.now >= self._swaying_until:
            self._struck_from = any_direction(self._rng)
        self._strike(self._wobble, size_dps)

    def boom(self, size_g: float) -> None:
        self._strike(self._boom, size_g)
        self._calm_steps = 0

    def footstep(self, size_g: float) -> None:
        self.jolt(size_g, sideways=0.2)
        self._floor.strike(self.now, -0.3 * size_g * min(self._table.give, 1.0))

    def buzz(self, size_g: float, hz: float, seconds: float) -> Doing:
        """A phone vibrates on the table, faster than either sensor samples."""
        per_g = (0.02 * self._grams, 1.0, 1.0, 1.0, 20.0, 20.0, 20.0)
        self._buzz_hz, self._buzz_shape = hz, Sensed(*(self._rng.gauss(0, most) for most in per_g))
        self._buzz.go(self.now, size_g, 0.04)
        yield seconds
        self._buzz.go(self.now, 0.0, 0.06)

    @property
    def still(self) -> bool:
        """Whether the sensors will feel the same until something is done, or until `drifts_at`."""
        ramps = (self.slope, self.shove, self.yaw_dps, self.strain_grams, self._buzz)
        return (
            self._at_rest
            and self.now >= self._swaying_until
            and not self._buzz.target
            and all(self.now >= ramp.until for ramp in ramps)
        )

    def catch_up(self) -> None:
        if self._began_at == NEVER:
            self._began_at = self._stepped_at = self.now
            self._come_to_rest()
        if self._stepped_at + STEP_S <= self.now and not self._at_rest:
            self._step_to(self.now)
        if self._at_rest:
            self._stepped_at = self.now

    def feel(self, tilt: complex, rate: complex) -> Sensed:
        """`tilt` is where the top of the IMU's seat leans, in degrees, and `rate` is its change a second."""
        now = self.now
        if now >= self.drifts_at:
            self._let_drift()
        drift_grams, gx, gy, gz = self._drift
        grams, up = self._vertical()
        across = self.shove.at(now) * self.downhill
        if now < self._swaying_until:
            across += self._sway.at(now) * self._struck_from
            rate += self._wobble.at(now) * self._struck_from
        if tilt:
            angle = math.radians(abs(tilt))
            across -= tilt * (up * math.sin(angle) / abs(tilt))
            up *= math.cos(angle)
            # A lean that circles turns the seat about its own axis too.
            gz -= math.radians(0.5 * (tilt.conjugate() * rate).imag)
            grams += (tilt * self._sensors.wire_grams_per_degree.conjugate()).real
        x, y, z = self._sensors.offset_g
        gx, gy, gz = gx - rate.imag, gy + rate.real, gz + self.yaw_dps.at(now)
        sensed = Sensed(grams + drift_grams, across.real + x, across.imag + y, up + z, gx, gy, gz)
        if buzz := self._buzz.at(now):
            buzz *= math.sin(math.tau * self._buzz_hz * now)
            return Sensed(
                *(part + buzz * share for part, share in zip(sensed, self._buzz_shape, strict=True))
            )
        return sensed

    @property
    def _at_rest(self) -> bool:
        return self._quiet and self._calm_steps >= AT_REST_STEPS and self.hand.spot is None

    def _come_to_rest(self) -> None:
        self._resting_grams, self._calm_steps = self._grams, AT_REST_STEPS
        self._motion = [0.0] * 4
        """The plate's position and speed, and then the table's, from where they last rested."""
        self._borne = deque([0.0] * len(self._taps), maxlen=len(self._taps))
        self._last = self._before = (0.0, 0.0)
        """The filtered force on the cell, and the plate's acceleration, at the last two steps."""

    def _step_to(self, end: float) -> None:
        """Most of the simulator's time goes here, so whatever stays the same is looked up once."""
        plate, plate_speed, table, table_speed = self._motion
        furniture, room, grams, now = self._table, self._room, self._grams, self._stepped_at
        cell_friction = 2 * self._sensors.cell_damping * math.sqrt(self._cell_spring * grams)
        table_rate = math.tau * furniture.hz
        driven_until = max(
            self._unloading_grams.until, self._thrust_g.until, self._floor.until, self._boom.until
        )
        while now + STEP_S <= end:
            now += STEP_S
            load, shaken = grams - self._resting_grams + self.hand.grams(now), 0.0
            if now < driven_until:
                load += self._unloading_grams.at(now)
                shaken = (
                    self._thrust_g.at(now) + self._floor.at(now) + self._boom.at(now) * furniture.give / 4
                )
            if room.motor_g:
                shaken += room.motor_g * math.sin(math.tau * room.motor_hz * now)
            borne = self._cell_spring * (plate - table) + cell_friction * (plate_speed - table_speed)
            legs_g = table_rate * (table_rate * table + 2 * furniture.damping * table_speed)
            down_g = (load - borne) / grams
            plate_speed += down_g * STEP_S
            table_speed += (borne / furniture.grams - legs_g + shaken) * STEP_S
            plate, table = plate + plate_speed * STEP_S, table + table_speed * STEP_S
            # Uniform noise costs a third of normal noise, and the filter makes it normal.
            self._borne.append(borne + (self._noise_grams and self._noise_grams * (self._rng.random() - 0.5)))
            if now + 2.5 * STEP_S > end:  # Only the last two are read.
                self._before, self._last = self._last, (sum(map(mul, self._taps, self._borne)), down_g)
            moving = abs(down_g) > AT_REST_G or now < driven_until or self.hand.spot
            self._calm_steps = 0 if moving else self._calm_steps + 1
            if self._calm_steps == AT_REST_STEPS and self._quiet:
                return self._come_to_rest()
        self._motion, self._stepped_at = [plate, plate_speed, table, table_speed], now
        return None

    def _vertical(self) -> tuple[float, float]:
        """The weight, and the acceleration in g that holds the plate up."""
        sensors, seconds = self._sensors, self.now - self._began_at
        share = (self.now - self._stepped_at) / STEP_S
        (grams, down_g), (next_grams, next_down_g) = self._before, self._last
        grams += share * (next_grams - grams) + self._resting_grams + self.strain_grams.at(self.now)
        if not self._quiet:
            grams -= sensors.creep_grams_per_s * CREEP_S * math.expm1(-seconds / CREEP_S)
            grams += sensors.wave_grams * math.sin(math.tau * seconds / sensors.wave_s)
            grams += self._hum_grams * math.sin(math.tau * sensors.hum_hz * seconds)
        return grams, 1 - down_g - share * (next_down_g - down_g)

    def _push_table(self, speed: float, seconds: float) -> None:
        """Gives the table that much speed, over that long."""
        self._calm_steps = 0
        if seconds > 2 * STEP_S:
            self._thrust_g.go(self.now, 0.0, seconds, jump=2 * speed / seconds)
        else:
            self._motion[3] += speed

    def _strike(self, mode: Mode, size: float) -> None:
        mode.strike(self.now, size)
        self._swaying_until = max(self._swaying_until, mode.until)

    def _let_drift(self) -> None:
        warmth = self.warmth.at(self.now)
        self._age_s = self._inherited_s + (self.now - self._began_at)
        wander = WANDER_GRAMS * math.sin(self._wander_rate * self._age_s)
        gx, gy, gz = (warmth * dps for dps in self._warm_dps)
        self._drift = (wander + warmth * self._warm_grams, gx, gy, gz)
        self.drifts_at = self.now + DRIFT_STEP_S


def _sinc_cubed(lag_s: float) -> list[float]:
    """A converter's filter is three running means in a row, which together last twice its lag."""
    length = round(2 * lag_s / 3 / STEP_S) + 1
    taps = [1.0]
    for _ in range(3):
        taps = [sum(taps[max(end - length, 0) : end]) / length for end in range(1, len(taps) + length)]
    return taps
