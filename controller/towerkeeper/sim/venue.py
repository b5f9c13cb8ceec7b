"""Internal: one household's table, floor, sensors and hands, drawn from wider ranges than are known."""

import cmath
import math
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple, Self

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
    """How much a knee or a footstep shakes it, against the plain table."""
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
    walking: float
    """The share of the time in which someone walks by."""
    footstep_g: float
    floor_hz: float
    motor_g: float
    """A fridge or a fan, which shakes both sensors."""
    motor_hz: float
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
    """What is amiss before the chips add their own noise and bias. `pieces` count the lightest piece."""

    plate_grams: float
    """More than the plain table's."""
    cell_hz: float
    """Under 120 g."""
    cell_damping: float
    lag_s: float
    """By how much the converter's filter holds the weight back."""
    noise_pieces: float
    hum_pieces: float
    """Mains in the cell's wires, which the IMU does not feel."""
    hum_hz: float
    creep_grams_per_s: float
    wave_grams: float
    wave_s: float
    wire_grams_per_degree: complex
    """The IMU's wire pulls on the plate, most when the tower leans this way."""
    offset_g: tuple[float, float, float]
    twist: float
    """How much the plate twists under a blow, against the plain table's."""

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

    press_pieces: float
    """How hard they press, in weights of the piece."""
    grip_s: float
    """How long they take to bear a piece's weight."""
    tremor: float
    gropes: float
    """They touch once before they grip, or tap the tower with the piece before they set it down."""
    brushes: float
    drops: float
    straightens: float
    pause_s: float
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

    @classmethod
    def draw(cls, seed: int, table: str | None = None) -> Self:
        """Naming one of `TABLES` changes the furniture, and nothing else."""
        if table not in (None, *TABLES):
            raise ValueError(f"There is no table {table!r}. The tables are {', '.join(TABLES)}.")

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
