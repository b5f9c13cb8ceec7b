"""What the sensors say. Times are seconds on the host's monotonic clock."""

from typing import NamedTuple

FULL_SCALE = 2**23 - 1
"""The most that either 24-bit converter of a scale can read."""
GRAVITY_G = (0.4, 1.6)
"""What a usable IMU may read at rest: an axis can be off by half a g, beside the usual errors."""


class ImuSample(NamedTuple):
    """Uncalibrated, in the chip's own axes."""

    time_s: float
    ax_g: float
    ay_g: float
    az_g: float
    gx_dps: float
    gy_dps: float
    gz_dps: float


class LoadSample(NamedTuple):
    """Untared."""

    time_s: float
    counts: float


Sample = ImuSample | LoadSample


class Batch(NamedTuple):
    """One sensor's samples in time order, and how many were lost just before them."""

    samples: list[ImuSample] | list[LoadSample]
    lost: int = 0
