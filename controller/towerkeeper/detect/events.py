"""What the detector is told, and what it tells."""

from typing import Literal, NamedTuple

from msgspec import Struct

Vector = tuple[float, float, float]
Kind = Literal["placed", "removed", "fell", "tipped", "bumped"]


class Tower(Struct, frozen=True, kw_only=True):
    """What kind of thing stands on the plate."""

    rocks: bool = False
    """It leans under its pieces, and carries the IMU. Otherwise the IMU is under the plate."""
    pours: bool = False
    """Its weight can change slowly, as a cup fills."""
    fatal: bool = False
    """A fall ends the game, so it takes more to be sure of one."""


class Settings(Struct, frozen=True, kw_only=True):
    tower: Tower = Tower()
    piece_grams: float
    """The lightest piece."""
    counts_per_gram: float = 1.0
    tip_degrees: float = 14.0


class Memory(Struct, frozen=True, kw_only=True):
    """What a detector needs to go on in mid-game. Whatever is None is learned once the table is still."""

    zero_counts: float | None = None
    level_counts: float | None = None
    """The scale's reading when the plate last stood still with every change told."""
    up: Vector | None = None
    gyro_bias_dps: Vector | None = None


class Event(Struct, frozen=True, kw_only=True):
    event: Kind
    at: float
    """When it happened."""
    known_at: float
    """The time of the last sample that it took to tell it."""
    grams: float = 0.0
    """The signed change of weight on the plate. The lines of one fall add up."""
    sure: bool = True
    final: bool = True
    """False on a fall's early lines. A line that is final always follows, once the weight has settled."""
    touched: bool = False
    """A hand was on the tower."""
    unseen: bool = False
    """It happened while the scale was silent, so only the net change is known."""
    why: str = ""
    """The evidence, as a sentence for players."""
    confidence: float = 1.0
    """The probability that it happened as told. For a loss, the rest is the other kind, lift or fall."""
    gradual: bool = False
    """The weight rose bit by bit, as when a drink is poured."""
    peak_grams: float = 0.0
    """The most weight that was added on the way, by a hand or by a piece that did not stay."""
    steadiness: int | None = None
    """How gently a piece was put on, from 0 to 100. Only a placement that the scale saw has one."""
    tilt_degrees: float = 0.0
    """How far a tower that rocks leaned during a placement."""


class Reading(NamedTuple):
    """The table now. A figure is None until its sensor has been zeroed, and while it is silent."""

    grams: float | None = None
    tilt_degrees: float | None = None
    lean_degrees: float = 0.0
    """The direction of the tilt around the upright, from an axis that is arbitrary but fixed."""
    still_s: float = 0.0
    """For how long nothing has touched or shaken the tower, with every change told."""
