"""Runs all the checks, in the order in which one failure explains the next."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.doctor.bus import bus_checks
from towerkeeper.doctor.check import Check
from towerkeeper.doctor.sensors import sensor_checks
from towerkeeper.doctor.storage import calibration_check, disk_check
from towerkeeper.doctor.walk import Tester, console_checks
from towerkeeper.errors import UserError
from towerkeeper.mqtt import settings_problem
from towerkeeper_hw.clock import SystemClock
from towerkeeper_hw.drivers.console import Console
from towerkeeper_hw.errors import HardwareError, PinsBusy
from towerkeeper_hw.ports import Ports
from towerkeeper_hw.rig import Rig

_SERVICE = Check(
    "service",
    True,
    "The service holds the hardware, so what follows is its own report.",
    "For the bus's speed and the walk, stop it (`sudo systemctl stop towerkeeper`).",
)
_FIND_SERVICE = "If the service holds them, run this with sudo or with its --state, and give its --port."


def examine(
    config: Config,
    ports: Ports,
    folder: Path,
    ask_service: Callable[[], list[Check]] | None = None,
    tester: Tester | None = None,
    mock_gain: float | None = None,
) -> Iterator[Check]:
    """`ask_service` is called if the pins are busy, and may raise UserError. The walk needs a `tester`."""
    access = [_bus_access(config, ports)] if config.needs_i2c else []
    try:
        Console(config.pins, ports.open_pins()).close()
        access.append(Check("pins", True, "This user may have them, and all are free."))
    except PinsBusy as busy:
        try:
            if ask_service:
                yield from (*access, _SERVICE, *ask_service())
                return
            detail = "No service was asked whether it holds them."
        except UserError as silence:
            detail = str(silence)
        access.append(Check.failed("pins", busy))
        access.append(Check("gpio-holder", False, f"No chip can be checked. {detail}", _FIND_SERVICE))
    except HardwareError as error:
        access.append(Check.failed("pins", error))
    yield from access
    calibration, counts_per_gram = calibration_check(folder, mock_gain)
    if all(check.ok for check in access):
        yield from _hardware(config, ports, tester, counts_per_gram)
    if config.scale.fitted:
        yield calibration
    yield disk_check(folder)
    if config.mqtt.host:
        yield _mqtt_check(config)


def _mqtt_check(config: Config) -> Check:
    if problem := settings_problem(config.mqtt):
        return Check("mqtt", False, problem, "Mend [mqtt] in the config, or the service will not start.")
    return Check("mqtt", True, "The settings are valid. The service's log says whether the broker answers.")


def _bus_access(config: Config, ports: Ports) -> Check:
    try:
        ports.open_bus().close()
    except HardwareError as error:
        return Check.failed("i2c-bus", error)
    return Check("i2c-bus", True, f"This user may open bus {config.i2c.bus}.")


def _hardware(config: Config, ports: Ports, tester: Tester | None, gain: float | None) -> Iterator[Check]:
    if config.needs_i2c:
        with closing(ports.open_bus()) as bus:
            lines, *others = bus_checks(config, bus, ports.clock)
        yield from (lines, *others)
        if not lines.ok:  # Every chip on it would fail too, and none is to blame.
            config = _without_i2c(config)
    with Rig(config, ports) as rig:
        if isinstance(ports.clock, SystemClock):  # The strip must stay lit while a person thinks.
            rig.start()
        yield from sensor_checks(config, rig, gain)
        yield from console_checks(config, rig, ports.clock, tester)


def _without_i2c(config: Config) -> Config:
    return replace(
        config,
        imu=replace(config.imu, fitted=False),
        scale=replace(config.scale, fitted=config.has_hx711),
        display=replace(config.display, fitted=False),
    )
