"""Internal: a venue's stand. Plate and table are two masses on springs, stepped through time.

The cell bears the load plus (the mass on it) x (its upward acceleration), and the IMU feels that same
acceleration. So a quick lift rings a light table, and a footstep shows in both sensors.
"""

import math
from collections import deque
from operator import mul
from random import Random

from towerkeeper.sim.acts import Doing
from towerkeeper.sim.motion import NEVER, Mode, Ramp
from towerkeeper.sim.stand import GRAVITY, Stand, Wobble
from towerkeeper.sim.venue import Venue, scattered
from towerkeeper_hw.world import Sensed

# Five steps to a swing of the stiffest cell. A reading is one step old, as the IMU's own filter makes it.
STEP_S = 0.002
# A detector learns its zero from a table that nobody shakes.
FIRST_FOOTSTEP_S = 3.0
# A cell creeps as it warms, and has done so after a few minutes.
CREEP_S = 120.0


class SprungStand(Stand):
    """Forces are in grams and accelerations in g, both downwards."""

    def __init__(
        self, rng: Random, empty_grams: float, wobble: Wobble, venue: Venue, piece_grams: float
    ) -> None:
        table, room, sensors = venue.furniture, venue.room, venue.sensors
        self._furniture, self._room, self._sensors = table, room, sensors
        wobble = wobble._replace(dps_per_g=wobble.dps_per_g * sensors.twist)
        super().__init__(rng, empty_grams + sensors.plate_grams, wobble)
        self._sway = Mode(table.sway_hz, 1.5 / table.sway_hz)
        self._floor = Mode(room.floor_hz, 1.5 / room.floor_hz)
        self._thrust = Ramp()
        self._buzz, self._buzz_hz, self._buzz_shape = Ramp(), 0.0, Sensed()
        self._cell_spring = 120.0 * (math.tau * sensors.cell_hz) ** 2
        self._table_spring = table.grams * (math.tau * table.hz) ** 2
        self._table_friction = 2 * table.damping * table.grams * math.tau * table.hz
        # Where the plate and the table are, and how fast they move, from where they rest under this load.
        self._motion = (0.0, 0.0, 0.0, 0.0)
        self._resting_grams = self._grams
        self._stepped_at = self._first_at = NEVER
        self._taps = _sinc_cubed(sensors.lag_s)
        self._borne = deque([0.0] * len(self._taps), maxlen=len(self._taps))
        self._noise_grams = math.sqrt(12) * sensors.noise_pieces * piece_grams / math.hypot(*self._taps)
        self._hum_grams = sensors.hum_pieces * piece_grams
        self._last = self._before = (0.0, 0.0)
        """The filtered force on the cell, and the plate's acceleration, at the last two steps."""

    @property
    def still(self) -> bool:
        return False

    def keep_up(self) -> None:
        if self._first_at == NEVER:
            self._first_at = self._stepped_at = self.now
            self._resting_grams = self._grams
        while self._stepped_at + STEP_S <= self.now:
            self._stepped_at += STEP_S
            self._step(self._stepped_at)

    def feel(self, tilt: complex, rate: complex) -> Sensed:
        grams, ax, ay, az, gx, gy, gz = super().feel(tilt, rate)
        x, y, z = self._sensors.offset_g
        drag = (tilt * self._sensors.wire_grams_per_degree.conjugate()).real
        sensed = Sensed(grams + drag, ax + x, ay + y, az + z, gx, gy, gz)
        if size := self._buzz.at(self.now):
            size *= math.sin(math.tau * self._buzz_hz * self.now)
            return Sensed(
                *(part + size * share for part, share in zip(sensed, self._buzz_shape, strict=True))
            )
        return sensed

    def buzz(self, size_g: float, hz: float, seconds: float) -> Doing:
        """A phone vibrates on the table, faster than either sensor samples."""
        per_g = (0.02 * self._grams, 1.0, 1.0, 1.0, 20.0, 20.0, 20.0)
        self._buzz_hz, self._buzz_shape = hz, Sensed(*(self._rng.gauss(0, most) for most in per_g))
        self._buzz.go(self.now, size_g, 0.04)
        yield seconds
        self._buzz.go(self.now, 0.0, 0.06)

    def hit_plate(self, grams: float, metres_per_s: float) -> None:
        speed = grams * metres_per_s / GRAVITY / self._grams
        self.wobble(0.12 * self._dps_per_g * speed * math.sqrt(self._cell_spring / self._grams))
        plate, plate_speed, table, table_speed = self._motion
        self._motion = (plate, plate_speed + speed, table, table_speed)

    def hit_table(self, grams: float, metres_per_s: float) -> None:
        table = self._furniture
        # Over a leg it hardly moves the top, and beside the plate it moves it most.
        share = table.landing * self._rng.uniform(0.3, 1.6)
        self._push(share * grams * metres_per_s / GRAVITY / table.grams, table.cushion_s)

    def jolt(self, size_g: float, sideways: float) -> None:
        table = self._furniture
        size_g *= table.give * scattered(self._rng, 0.5, 1.5)
        self.wobble(self._dps_per_g * sideways * size_g)
        self._strike(self._sway, sideways * size_g)
        self._push(size_g / (math.tau * table.hz), self._rng.uniform(0.2, 0.6) / table.hz)

    def unload_s(self) -> float:
        """From a clean flick to a slow topple over the edge."""
        return scattered(self._rng, 0.008, 0.2)

    def clatter(self, grams: float, fall_s: float) -> Doing:
        """Some scrape as they go, some glance off the tower or the plate, and some touch nothing."""
        rng = self._rng
        for _ in range(rng.choice((0, 0, 1, 2, 3))):
            self.hit_plate(grams, scattered(rng, 0.005, 0.12))
            yield rng.uniform(0.05, 0.2) * fall_s
        if rng.random() < 0.2:
            yield rng.uniform(0.2, 0.5) * fall_s
            self.hit_plate(grams, scattered(rng, 0.1, 1.0))

    def footsteps(self) -> Doing:
        """For ever. Each walker comes nearer, and goes away again."""
        room, rng = self._room, self._rng
        yield FIRST_FOOTSTEP_S
        while room.walking:
            steps, stride_s = rng.randint(3, 14), rng.uniform(0.4, 0.7)
            yield rng.expovariate(room.walking / (1 - room.walking) / (steps * stride_s))
            for step in range(steps):
                size_g = room.footstep_g * math.sin(math.pi * (step + 0.5) / steps)
                self.jolt(size_g, sideways=0.2)
                self._floor.strike(self.now, -0.3 * size_g * min(self._furniture.give, 1.0))
                yield stride_s * rng.uniform(0.9, 1.1)

    def _push(self, speed: float, seconds: float) -> None:
        """Gives the table that much speed, over that long."""
        if seconds > 2 * STEP_S:
            self._thrust.go(self.now, 0.0, seconds, jump=2 * speed / seconds)
        else:
            plate, plate_speed, table, table_speed = self._motion
            self._motion = (plate, plate_speed, table, table_speed + speed)

    def _step(self, now: float) -> None:
        plate, plate_speed, table, table_speed = self._motion
        room, grams = self._room, self._grams
        load = grams - self._resting_grams + self._passing.at(now) + self.hand.grams(now)
        friction = 2 * self._sensors.cell_damping * math.sqrt(self._cell_spring * grams)
        borne = self._cell_spring * (plate - table) + friction * (plate_speed - table_speed)
        legs = self._table_spring * table + self._table_friction * table_speed
        shaken = self._thrust.at(now) + self._floor.at(now)
        if room.motor_g:
            shaken += room.motor_g * math.sin(math.tau * room.motor_hz * now)
        if now < self._boom.until:
            shaken += self._boom.at(now) * self._furniture.give / 4
        down_g = (load - borne) / grams
        plate_speed += down_g * STEP_S
        table_speed += ((borne - legs) / self._furniture.grams + shaken) * STEP_S
        self._motion = (plate + plate_speed * STEP_S, plate_speed, table + table_speed * STEP_S, table_speed)
        # Uniform noise costs a third of normal noise, and the filter makes it normal.
        self._borne.append(borne + self._noise_grams * (self._rng.random() - 0.5))
        self._before, self._last = self._last, (sum(map(mul, self._taps, self._borne)), down_g)

    def _vertical(self, drift_grams: float) -> tuple[float, float]:
        sensors, seconds = self._sensors, self.now - self._first_at
        share = (self.now - self._stepped_at) / STEP_S
        (grams, down_g), (next_grams, next_down_g) = self._before, self._last
        grams += share * (next_grams - grams) + self._resting_grams + self.strain_grams.at(self.now)
        grams += drift_grams - sensors.creep_grams_per_s * CREEP_S * math.expm1(-seconds / CREEP_S)
        grams += sensors.wave_grams * math.sin(math.tau * seconds / sensors.wave_s)
        grams += self._hum_grams * math.sin(math.tau * sensors.hum_hz * seconds)
        return grams, 1 - down_g - share * (next_down_g - down_g)


def _sinc_cubed(lag_s: float) -> list[float]:
    """A converter's filter is three running means in a row, which together last twice its lag."""
    length = round(2 * lag_s / 3 / STEP_S) + 1
    taps = [1.0]
    for _ in range(3):
        taps = [sum(taps[max(end - length, 0) : end]) / length for end in range(1, len(taps) + length)]
    return taps
