"""Checks made from the service's health report, for when the service holds the hardware."""

from collections.abc import Iterator
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import msgspec

from towerkeeper.doctor.bus import LINES
from towerkeeper.doctor.check import Check
from towerkeeper.doctor.sensors import part_check
from towerkeeper.doctor.storage import uncalibrated
from towerkeeper.web.key import read_key
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.health import Health
from towerkeeper_hw.i2c import HUNG, SHORTED

_TIMEOUT_S = 3.0
_MAX_BYTES = 65536
_STOP = "stop it (`sudo systemctl stop towerkeeper`)"


class ServiceHealth(Health, frozen=True):
    calibrated: bool
    saved: bool
    problem: str | None = None


def ask_service(host: str, port: int, folder: Path) -> ServiceHealth | None:
    """Asks on loopback only. None if no Towerkeeper answers there."""
    key = read_key(folder)
    loopback = "::1" if host in ("::", "::1") else "127.0.0.1"
    try:
        with closing(HTTPConnection(loopback, port, timeout=_TIMEOUT_S)) as connection:
            connection.request(
                "GET", "/api/health", headers={"Authorization": f"Bearer {key}"} if key else {}
            )
            response = connection.getresponse()
            if response.status == HTTPStatus.UNAUTHORIZED:
                raise HardwareError(
                    f"The service holds the hardware, and wants a key that cannot be read from {folder}.",
                    f"Run this with sudo or with the service's --state, or {_STOP}.",
                )
            return msgspec.json.decode(response.read(_MAX_BYTES), type=ServiceHealth)
    except (OSError, HTTPException, msgspec.DecodeError):
        return None


def service_checks(health: ServiceHealth) -> Iterator[Check]:
    detail = "The service holds the hardware, so what follows is its own report."
    yield Check("service", True, detail, f"For noise, speed and the walk, {_STOP}.")
    parts = {name: getattr(health, name) for name in Health.__struct_fields__}
    for error in (HUNG, SHORTED):
        if cut_off := [name for name, part in parts.items() if part.detail == error.detail]:
            yield Check.failed(LINES, error)
            parts = {name: part for name, part in parts.items() if name not in cut_off}
    for name, part in parts.items():
        if part.fitted:
            rate = f"{part.rate:.1f} samples a second, and {part.lost} lost since it started."
            yield part_check(name, part, rate if part.rate else "It answers.")
    if health.scale.fitted:
        yield Check("calibration", True, "The scale is calibrated.") if health.calibrated else uncalibrated()
    yield Check.judged(
        "disk",
        health.saved,
        "Games are being saved." if health.saved else health.problem or "Games are not being saved.",
        "Free some space, and see `journalctl -u towerkeeper`.",
    )
