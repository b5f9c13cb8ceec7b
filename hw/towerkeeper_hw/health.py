"""How each part of the rig is doing."""

from typing import NamedTuple

from msgspec import Struct


class Finding(NamedTuple):
    """What is wrong with a part, if anything. `SensorHealth` explains the fields."""

    detail: str = ""
    remedy: str = ""
    faulty: bool = False


class SensorHealth(Struct, frozen=True):
    fitted: bool = False
    ok: bool = False
    """It works, and what it hands on can be trusted. A part that is not fitted is not ok."""
    rate: float = 0.0
    """Samples a second, as measured."""
    lost: int = 0
    """Samples missed, or withheld during a fault, since the first good one."""
    detail: str = ""
    """Why it is not ok, or what is amiss though it works. Empty when all is well."""
    remedy: str = ""
    faulty: bool = False
    """It needs mending, even if it is ok for now. A slow board or a substitute chip does not."""
    rejected: int = 0
    """Single readings that were thrown out as corrupt."""
    dropouts: int = 0
    """How often it had to be connected again."""


class Health(Struct, frozen=True):
    imu: SensorHealth
    scale: SensorHealth
    display: SensorHealth
    pico: SensorHealth
