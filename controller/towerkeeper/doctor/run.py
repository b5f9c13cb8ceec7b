"""Runs all the checks, in the order in which one failure explains the next."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.doctor.bus import bus_checks, lines_check
from towerkeeper.doctor.check import Check
from towerkeeper.doctor.sensors import place_checks, sensor_checks
from towerkeeper.doctor.storage import calibration_check, disk_check
from towerkeeper.doctor.walk import Tester, stuck_check, walk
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


class Target(NamedTuple):
    config: Config
    ports: Ports
    folder: Path
    ask_service: Callable[[], list[Check]] | None
    """For when the pins are busy. Raises UserError."""
    tester: Tester | None = None
    """Without one, there is no walk."""
    counts_per_gram: float | None = None
    """What a mock rig comes calibrated with."""


def examine(target: Target) -> Iterator[Check]:
    config = target.config
    bus = [_bus_access(target)] if config.needs_i2c else []
    yield from bus
    try:
        Console(config.pins, target.ports.open_pins()).close()
        pins = [Check("pins", True, "This user may have them, and all are free.")]
    except HardwareError as error:
        pins = [Check.failed("pins", error)]
        if isinstance(error, PinsBusy):
            try:
                if target.ask_service:
                    yield from (_SERVICE, *target.ask_service())
                    return
                detail = "No service was asked whether it holds them."
            except UserError as silence:
                detail = str(silence)
            pins.append(Check("gpio-holder", False, f"No chip can be checked. {detail}", _FIND_SERVICE))
    yield from pins
    calibration, counts_per_gram = calibration_check(target.folder, target.counts_per_gram)
    if all(check.ok for check in bus + pins):
        yield from _hardware(target, counts_per_gram)
    if config.scale.fitted:
        yield calibration
    yield disk_check(target.folder)
    if config.mqtt.host:
        yield _mqtt_check(config)


def _mqtt_check(config: Config) -> Check:
    if problem := settings_problem(config.mqtt):
        return Check("mqtt", False, problem, "Mend [mqtt] in the config, or the service will not start.")
    return Check("mqtt", True, "The settings are valid. The service's log says whether the broker answers.")


def _bus_access(target: Target) -> Check:
    try:
        target.ports.open_bus().close()
    except HardwareError as error:
        return Check.failed("i2c-bus", error)
    return Check("i2c-bus", True, f"This user may open bus {target.config.i2c.bus}.")


def _hardware(target: Target, counts_per_gram: float | None) -> Iterator[Check]:
    config, ports = target.config, target.ports
    if config.needs_i2c:
        with closing(ports.open_bus()) as bus:
            yield (lines := lines_check(bus, ports.clock))
        if not lines.ok:  # Every chip on it would fail too, and none is to blame.
            config = _without_i2c(config)
    with Rig(config, ports) as rig:
        if config.needs_i2c:
            with closing(ports.open_bus()) as bus:
                yield from bus_checks(config, bus, ports.clock)
        if isinstance(ports.clock, SystemClock):  # The strip must stay lit while a person thinks.
            rig.start()
        yield from sensor_checks(config, rig, counts_per_gram)
        yield from place_checks(config, rig)
        yield stuck_check(config, rig)
        if target.tester:
            yield from walk(config, rig, ports.clock, target.tester)


def _without_i2c(config: Config) -> Config:
    return replace(
        config,
        imu=replace(config.imu, fitted=False),
        scale=replace(config.scale, fitted=config.has_hx711),
        display=replace(config.display, fitted=False),
    )
