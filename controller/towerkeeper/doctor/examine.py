"""The whole examination, in the order in which one failure explains the next."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.doctor.bus import bus_checks, lines_check
from towerkeeper.doctor.check import Check
from towerkeeper.doctor.console_test import Witness, stuck_check, walk
from towerkeeper.doctor.sensors import place_checks, sensor_checks
from towerkeeper.doctor.service import ask_service, service_checks
from towerkeeper.doctor.storage import calibration_check, disk_check
from towerkeeper_hw.clock import SystemClock
from towerkeeper_hw.drivers.console import Console
from towerkeeper_hw.errors import HardwareError, PinsBusy
from towerkeeper_hw.ports import Ports
from towerkeeper_hw.rig import Rig

_UNKNOWN_HOLDER = Check(
    "gpio-holder",
    False,
    "No Towerkeeper service has owned up to holding them, so no chip can be checked.",
    "If the service listens on another port than the config's, give it with --port.",
)


class Subject(NamedTuple):
    config: Config
    ports: Ports
    folder: Path
    service_port: int | None
    """Where to ask if the pins are busy."""
    person: Witness | None = None
    """Without one, there is no walk."""
    counts_per_gram: float | None = None
    """What a mock rig comes calibrated with."""


def examine(patient: Subject) -> Iterator[Check]:
    config = patient.config
    bus = [_bus_access(patient)] if config.needs_i2c else []
    yield from bus
    try:
        Console(config.pins, patient.ports.open_pins()).close()
        pins = [Check("pins", True, "This user may have them, and all are free.")]
    except HardwareError as error:
        if isinstance(error, PinsBusy) and (hearsay := _hearsay(patient)):
            yield from hearsay
            return
        pins = [Check.failed("pins", error), *([_UNKNOWN_HOLDER] if isinstance(error, PinsBusy) else [])]
    yield from pins
    calibration, counts_per_gram = calibration_check(patient.folder, patient.counts_per_gram)
    if all(check.ok for check in bus + pins):
        yield from _hardware(patient, counts_per_gram)
    if config.scale.fitted:
        yield calibration
    yield disk_check(patient.folder)


def _bus_access(patient: Subject) -> Check:
    try:
        patient.ports.open_bus().close()
    except HardwareError as error:
        return Check.failed("i2c-bus", error)
    return Check("i2c-bus", True, f"This user may open bus {patient.config.i2c.bus}.")


def _hearsay(patient: Subject) -> list[Check]:
    if patient.service_port is None:
        return []
    try:
        health = ask_service(patient.config.web.host, patient.service_port, patient.folder)
    except HardwareError as error:
        return [Check.failed("service", error)]
    return list(service_checks(health)) if health else []


def _hardware(patient: Subject, counts_per_gram: float | None) -> Iterator[Check]:
    config, ports = patient.config, patient.ports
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
        if patient.person:
            yield from walk(config, rig, ports.clock, patient.person)


def _without_i2c(config: Config) -> Config:
    return replace(
        config,
        imu=replace(config.imu, fitted=False),
        scale=replace(config.scale, fitted=config.has_hx711),
        display=replace(config.display, fitted=False),
    )
