"""Checks of the I2C bus itself, made before any driver runs."""

import math
from collections.abc import Iterator
from contextlib import suppress

from towerkeeper.doctor.check import Check
from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import NAU7802_ADDRESS, RigConfig
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.i2c import GuardedBus, check_sda
from towerkeeper_hw.ports import Bus, answers

LINES = "i2c-lines"

# A Pi that has lowered its core clock runs a 400 kHz bus at about 250.
_FAST_ENOUGH_KHZ = 150
_TRIES = 20
# Registers 1 to 16 of all three chips can be read without side effects.
_FIRST_REGISTER, _LONG_READ = 1, 16
_CLOCKS_A_BYTE = 9


def bus_checks(config: RigConfig, bus: Bus, clock: Clock) -> Iterator[Check]:
    """Only the configured addresses are tried, since a read can upset a chip that is not ours."""
    try:
        check_sda(GuardedBus(bus, clock))
    except HardwareError as error:
        yield Check.failed(LINES, error)
        return
    yield Check(LINES, True, "Neither SDA nor SCL is held low.")
    wanted = _addresses(config)
    found = [address for address in wanted if any(answers(bus, address) for _ in range(_TRIES))]
    yield Check.judged(
        "i2c-addresses",
        bool(found),
        "; ".join(f"{'' if at in found else 'no '}{part} at {at:#04x}" for at, part in wanted.items()) + ".",
        "Nothing answers, so look at the wires that all share: 3.3 V, ground, SDA (pin 3) and SCL (pin 5).",
    )
    if not found:
        return
    # The speed shows in how much longer a long read takes than a short one.
    short_s, long_s = (_quickest_read_s(bus, found[0], length, clock) for length in (1, _LONG_READ))
    if short_s < long_s < math.inf:
        khz = (_LONG_READ - 1) * _CLOCKS_A_BYTE / (long_s - short_s) / 1000
        yield Check.judged(
            "i2c-speed",
            khz >= _FAST_ENOUGH_KHZ,
            f"About {khz:.0f} kHz.",
            "Add dtparam=i2c_arm_baudrate=400000 to /boot/firmware/config.txt, and reboot.",
        )


def _quickest_read_s(bus: Bus, address: int, length: int, clock: Clock) -> float:
    quickest_s = math.inf
    for _ in range(_TRIES):
        began = clock.now()
        with suppress(OSError):
            bus.read(address, _FIRST_REGISTER, length)
            quickest_s = min(quickest_s, clock.now() - began)
    return quickest_s


def _addresses(config: RigConfig) -> dict[int, str]:
    parts = (
        (config.imu.fitted, config.imu.address, "IMU"),
        (config.imu.fitted, config.imu.tower_address, "tower's IMU"),
        (config.has_nau7802, NAU7802_ADDRESS, "scale"),
        (config.display.fitted, config.display.address, "display"),
    )
    return {address: name for fitted, address, name in parts if fitted and address}
