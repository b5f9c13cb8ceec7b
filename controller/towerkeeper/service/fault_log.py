"""Internal: tells the log when a part of the rig fails, and when it is well again."""

import asyncio
import logging
import re

from towerkeeper_hw.health import SensorHealth
from towerkeeper_hw.rig import Rig

log = logging.getLogger(__name__)

CHECK_EVERY_S = 0.5

_NAMES = {"imu": "IMU", "scale": "scale", "display": "display", "pico": "Pico"}


class FaultLog:
    """It logs only changes, so a fault that lasts is logged once."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._logged = dict.fromkeys(_NAMES, "")

    def check(self) -> None:
        health = self._rig.health()
        for key, name in _NAMES.items():
            part: SensorHealth = getattr(health, key)
            # Neither well nor faulty: it is starting, or not fitted.
            if not (part.ok or part.faulty):
                continue
            # A measured rate wavers, so numbers do not count as a change.
            news = re.sub(r"\d+", "0", part.detail)
            if news == self._logged[key]:
                continue
            self._logged[key] = news
            if news:
                level = logging.WARNING if part.faulty else logging.INFO
                log.log(level, "%s: %s", name, f"{part.detail} {part.remedy}".strip())
            else:
                log.info("%s: Working again.", name)

    async def run(self) -> None:
        """Until it is cancelled."""
        while True:
            self.check()
            await asyncio.sleep(CHECK_EVERY_S)
