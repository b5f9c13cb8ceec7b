"""Internal: a household's table, floor, sensors and hands. The plain table is one, and the rest are drawn."""

import cmath
import math
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple, Self

from towerkeeper.errors import UserError

Span = tuple[float, float]


def scattered(rng: Random, least: float, most: float) -> float:
    """As likely to lie between 1 and 2 as between 10 and 20, which is how sizes vary."""
    return least * math.pow(most / least, rng.random())


def _sometimes(rng: Random, chance: float, least: float, most: float) -> float:
    return scattered(rng, least, most) * (rng.random() < chance)


class _Build(NamedTuple):
    hz: Span
    kilograms: Span
    damping: Span
    give: Span
    landing: Span = (0.5, 1.3)
    cushion_s: Span = (0.001, 0.004)


_BUILDS = {
    "stone": _Build(hz=(50, 95), kilograms=(40, 400), damping=(0.02, 0.1), give=(0.08, 0.5)),
    "wood": _Build(hz=(16, 60), kilograms=(6, 40), damping=(0.015, 0.07), give=(0.6, 4)),
    "folding": _Build(hz=(7, 18), kilograms=(3, 16), damping=(0.02, 0.08), give=(1, 4)),
    "cloth": _Build((10, 55), (5, 40), (0.03, 0.12), (0.5, 3), landing=(0.2, 0.7), cushion_s=(0.008, 0.03)),
}
TABLES = tuple(_BUILDS)


@dataclass(frozen=True)
class Furniture:
    kind: str
    hz: float
    grams: float
    """The mass that moves when it rings."""
    damping: float
    """As a share of critical."""
    give: float
    """How much a knee or a footstep shakes it, relative to the plain table."""
    landing: float
    """The share of a fallen piece's momentum that sets it ringing."""
    cushion_s: float
    """How long that piece takes to stop."""
    sway_hz: float

    @classmethod
    def draw(cls, rng: Random, kind: str) -> Self:
        hz, kilograms, *others = (scattered(rng, *span) for span in _BUILDS[kind])
        damping, give, landing, cushion_s = others
        return cls(kind, hz, 1000 * kilograms, damping, give, landing, cushion_s, scattered(rng, 3, 12))


@dataclass(frozen=True)
class Room:
    walking: float = 0.0
    """The share of the time in which someone walks by."""
    footstep_g: float = 0.0
    floor_hz: float = 10.0
    motor_g: float = 0.0
    """A fridge or a fan, which shakes both sensors."""
    motor_hz: float = 50.0
    crowd_gap_s: float = 0.0
    """The mean time between the things that other people do to the table. With 0 nobody else is there."""

    @classmethod
    def draw(cls, rng: Random) -> Self:
        return cls(
            walking=_sometimes(rng, 0.55, 0.08, 0.8),
            footstep_g=scattered(rng, 0.001, 0.01),
            floor_hz=rng.uniform(6, 20),
            motor_g=_sometimes(rng, 0.2, 0.0003, 0.003),
            motor_hz=rng.uniform(20, 60),
        )


@dataclass(frozen=True)
class Sensors:
    """The rig's flaws, before the chips add noise and bias. The unit `pieces` is the lightest piece."""

    plate_grams: float = 0.0
    """More than the plain table's."""
    cell_hz: float = 65.0
    """Under 120 g."""
    cell_damping: float = 0.07
    lag_s: float = 0.009
    """By how much the converter's filter holds the weight back."""
    noise_pieces: float = 0.0
    hum_pieces: float = 0.0
    """Mains in the cell's wires, which the IMU does not feel."""
    hum_hz: float = 50.0
    creep_grams_per_s: float = 0.0
    wave_grams: float = 0.0
    wave_s: float = 60.0
    wire_grams_per_degree: complex = 0j
    """The IMU's wire pulls on the plate, most when the tower leans this way."""
    offset_g: tuple[float, float, float] = (0.0, 0.0, 0.0)
    twist: float = 1.0
    """How much the plate twists under a blow, relative to the plain table's."""

    @classmethod
    def draw(cls, rng: Random) -> Self:
        axes = [rng.gauss() for _ in range(3)]
        size_g = rng.uniform(0.05, 0.5) * (rng.random() < 0.4)
        x, y, z = (size_g * part / math.hypot(*axes) for part in axes)
        return cls(
            plate_grams=rng.uniform(0, 150),
            cell_hz=scattered(rng, 50, 100),
            cell_damping=scattered(rng, 0.02, 0.12),
            lag_s=rng.uniform(0.009, 0.021),
            noise_pieces=scattered(rng, 0.005, 0.08),
            hum_pieces=_sometimes(rng, 0.15, 0.03, 3),
            hum_hz=rng.choice((50, 60)) + rng.uniform(-0.1, 0.1),
            creep_grams_per_s=rng.choice((-1, 1))
            * (_sometimes(rng, 0.08, 0.02, 0.25) or scattered(rng, 2e-4, 0.01)),
            wave_grams=_sometimes(rng, 0.3, 0.05, 1.2),
            wave_s=scattered(rng, 5, 120),
            wire_grams_per_degree=cmath.rect(_sometimes(rng, 0.4, 0.015, 0.25), rng.uniform(0, math.tau)),
            offset_g=(x, y, z),
            twist=scattered(rng, 0.3, 2),
        )


@dataclass(frozen=True)
class Habits:
    """What these players usually do, and their chances of doing the rest. No two moves are alike."""

    press_pieces: float = 0.7
    """How hard they press, in weights of the piece."""
    grip_s: float = 0.2
    """How long they take to bear a piece's weight."""
    tremor: float = 0.35
    gropes: float = 0.0
    """They touch once before they grip, or tap the tower with the piece before they set it down."""
    brushes: float = 0.0
    drops: float = 0.0
    straightens: float = 0.0
    pause_s: float = 1.6
    slowness: float = 1.0
    """A factor on the time that a move takes."""
    slow: float = 0.0
    """A slow and steady move, which may stop half way."""
    light: float = 0.0
    """A short move that hardly presses, and often brushes the tower."""

    @classmethod
    def draw(cls, rng: Random) -> Self:
        return cls(
            press_pieces=scattered(rng, 0.15, 4),
            grip_s=scattered(rng, 0.03, 0.3),
            tremor=scattered(rng, 0.1, 0.7),
            gropes=rng.uniform(0.05, 0.5),
            brushes=rng.uniform(0.1, 0.6),
            drops=rng.uniform(0.05, 0.5),
            straightens=rng.uniform(0.0, 0.35),
            pause_s=rng.uniform(0.9, 2.0),
        )


@dataclass(frozen=True)
class Venue:
    """All that stays the same from one game to the next. `seed` also fixes the chips and the pieces."""

    seed: int
    furniture: Furniture
    room: Room
    sensors: Sensors
    habits: Habits
    gentle: bool = False
    """Moves vary little, and nothing unusual happens in them, so that no lift looks like a fall."""

    @property
    def quiet(self) -> bool:
        """Whether the sensors feel nothing new while nothing is done."""
        sensors = self.sensors
        noises = (sensors.noise_pieces, sensors.hum_pieces, sensors.creep_grams_per_s, sensors.wave_grams)
        return not (any(noises) or self.room.motor_g)

    @classmethod
    def draw(cls, seed: int, table: str | None = None) -> Self:
        """Naming one of `TABLES` changes the furniture, and nothing else."""
        if table not in (None, *TABLES):
            raise UserError(f"There is no table {table!r}. The tables are {', '.join(TABLES)}.")

        def rng(part: str) -> Random:
            return Random(f"venue {seed} {part}")

        return cls(
            seed,
            Furniture.draw(rng("furniture"), table or TABLES[seed % len(TABLES)]),
            Room.draw(rng("room")),
            Sensors.draw(rng("sensors")),
            Habits.draw(rng("habits")),
        )

    def crowded(self) -> Self:
        gap_s = scattered(Random(f"venue {self.seed} crowd"), 1.5, 6)
        return replace(self, room=replace(self.room, crowd_gap_s=gap_s))

    def with_varied_hands(self) -> Self:
        slow = Random(f"venue {self.seed} styles").uniform(0.25, 0.65)
        return replace(self, habits=replace(self.habits, slow=slow, light=0.9 - slow))


# A piece lands harder here than it really can, so that even a pawn is plain to the IMU.
_PLAIN_WOOD = Furniture(
    "wood", 22.0, 14_000.0, damping=0.07, give=1.0, landing=5.0, cushion_s=0.002, sway_hz=9.0
)
PLAIN_TABLE = Venue(0, _PLAIN_WOOD, Room(), Sensors(), Habits(slowness=1.7), gentle=True)


class Variation:
    """Draws how one move differs from the next. A gentle venue keeps to the middle quarter of each range."""

    def __init__(self, rng: Random, venue: Venue) -> None:
        self._rng, self._gentle, self._spread = rng, venue.gentle, 0.25 if venue.gentle else 1.0

    def between(self, least: float, most: float) -> float:
        return least + (most - least) * (0.5 + self._spread * (self._rng.random() - 0.5))

    def size(self, least: float, most: float) -> float:
        """Like `scattered`."""
        return math.exp(self.between(math.log(least), math.log(most)))

    def factor(self, sigma: float) -> float:
        return self._rng.lognormvariate(0, sigma * self._spread)

    def mishap(self, chance: float) -> bool:
        return not self._gentle and self._rng.random() < chance

    def usually(self, chance: float) -> bool:
        return self._gentle or self._rng.random() < chance
