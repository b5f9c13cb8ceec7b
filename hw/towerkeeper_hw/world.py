"""The interface through which emulated chips sense a simulated table."""

from typing import NamedTuple, Protocol


class Sensed(NamedTuple):
    """What perfect sensors would feel. In the axes of the IMU's mount, z is up when it stands level."""

    grams: float = 0.0
    ax_g: float = 0.0
    ay_g: float = 0.0
    az_g: float = 1.0
    gx_dps: float = 0.0
    gy_dps: float = 0.0
    gz_dps: float = 0.0


class World(Protocol):
    def sense(self, time_s: float) -> Sensed:
        """Called once for each conversion of either chip, with times that never go back."""


class StillWorld:
    """A level table on which nothing happens."""

    def sense(self, time_s: float) -> Sensed:
        return Sensed()
