"""The faults that the mock can be given, by name."""

from typing import TypeVar

from msgspec.structs import replace

from towerkeeper_hw.config import RigConfig

AnyConfig = TypeVar("AnyConfig", bound=RigConfig)

FAULTS = {
    "imu-missing": "The IMU does not answer on the bus.",
    "imu-substitute": "The IMU is a look-alike, with another WHO_AM_I and half the FIFO.",
    "imu-reset": "Once: a dip in power puts the IMU back to sleep, and it reads zeros.",
    "imu-overflow": "Once: the host stalls and the IMU's FIFO overruns.",
    "imu-frozen": "The IMU's FIFO goes on filling, with one frame.",
    "imu-jammed": "One axis of the IMU reads full scale.",
    "imu-offset": "One axis of the accelerometer is 0.16 g off.",
    "imu-misplaced": "The IMU is not where the game needs it, and feels nothing.",
    "i2c-errors": "Bursts of errors on the bus, some in mid-transfer.",
    "i2c-slow": "The bus runs at a Pi's default of 100 kHz.",
    "i2c-hung": "Each transfer waits out its time-out, and then fails.",
    "i2c-shorted": "SDA is held low: every address answers, and reads zeros.",
    "scale-missing": "The scale's converter does not answer.",
    "scale-spikes": "A few readings in a hundred are corrupt.",
    "scale-stuck": "The scale is never ready, or gives one value for ever.",
    "scale-noisy": "A loose wire: readings jump at random.",
    "scale-slow": "The scale gives 11 samples a second, whatever is configured.",
    "scale-cold": "The NAU7802 gives no revision until it has been powered up.",
    "scale-overload": "The scale is pinned at full scale.",
    "scale-drifting": "The scale's zero moves by 0.2 g a second.",
    "display-missing": "The display does not answer on the bus.",
    "pico-unplugged": "The Pico's port dies in mid-line, and returns under another name.",
    "pico-garbage": "Boot text and bytes that are no UTF-8 come from the Pico.",
    "gpio-busy": "A second copy holds the pins. It stops a start, not a rig that has them already.",
    "button-bounce": "The buttons' contacts chatter for 20 ms.",
    "button-stuck": "The roll button sticks down.",
}


def with_part_for(fault: str, config: AnyConfig) -> AnyConfig:
    """The config, with whatever part it lacks to have this fault."""
    part = fault.partition("-")[0]
    if part == "pico" and not config.has_pico:
        return replace(config, scale=replace(config.scale, fitted=True, chip="hx711"))
    if part == "i2c" and not config.needs_i2c:
        part = "imu"
    if part in ("imu", "scale", "display"):
        return replace(config, **{part: replace(getattr(config, part), fitted=True)})
    return config
