"""Tells the IMU's frames that mean something from those of a chip that lies."""

from towerkeeper_hw.samples import ImuSample

RAIL_G, RAIL_DPS = 1.95, 245.0
"""Just under the smallest full scale that the chip can be set to. No tower that stands gets this far."""


def is_blank(frame: ImuSample) -> bool:
    """A chip that has reset reads zeros."""
    return not (frame.ax_g or frame.ay_g or frame.az_g)


def is_railed(frame: ImuSample) -> bool:
    """A hard blow does this for a frame or two, and a jammed axis for ever."""
    _, ax, ay, az, gx, gy, gz = frame
    felt = -RAIL_G < ax < RAIL_G and -RAIL_G < ay < RAIL_G and -RAIL_G < az < RAIL_G
    return not (
        felt and -RAIL_DPS < gx < RAIL_DPS and -RAIL_DPS < gy < RAIL_DPS and -RAIL_DPS < gz < RAIL_DPS
    )


def is_repeat(frame: ImuSample, last: ImuSample) -> bool:
    """With noise on six axes, only a frozen chip gives the same frame twice."""
    return frame.ax_g == last.ax_g and frame[2:] == last[2:]
