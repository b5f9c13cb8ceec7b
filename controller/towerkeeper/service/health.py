"""Internal: the rig's status, for the lights, the referee and GET /api/health."""

from importlib.metadata import version
from typing import Any

import msgspec

from towerkeeper.cues.signals import Status
from towerkeeper.service.journal_writer import JournalWriter
from towerkeeper.service.tuning import Tuning
from towerkeeper_hw.health import Health
from towerkeeper_hw.rig import Rig

VERSION = version("towerkeeper")


class HealthMonitor:
    """`check` updates the attributes. `report` reads the rig anew, and any thread may call it."""

    def __init__(self, rig: Rig, journal_writer: JournalWriter, tuning: Tuning) -> None:
        self._rig, self._journal_writer = rig, journal_writer
        self._started = False
        self.health = rig.health()
        self.status = Status.STARTING
        self.weighing = tuning.calibrated and tuning.config.scale.fitted
        """The scale works, and is calibrated."""

    def check(self, tuning: Tuning) -> None:
        self._rig.use_gain(tuning.calibration.counts_per_gram)
        self.health = health = self._rig.health()
        self._started = self._started or self._rig.ready
        self.status = self._status_of(health, tuning)
        # A scale that is still starting is no reason to take a press of Roll for a piece.
        self.weighing = tuning.calibrated and (health.scale.ok if self._started else health.scale.fitted)

    def report(self, tuning: Tuning) -> dict[str, Any]:
        journal, health = self._journal_writer.journal, self._rig.health()
        chips: dict[str, Any] = msgspec.to_builtins(health)
        return chips | {
            "version": VERSION,
            "status": self._status_of(health, tuning).name.lower().replace("_", "-"),
            "calibrated": tuning.calibrated,
            "saved": self._journal_writer.saved,
            "problem": journal.problem or journal.notice,
        }

    def _status_of(self, health: Health, tuning: Tuning) -> Status:
        if not self._started and not self._rig.ready:
            return Status.STARTING
        if any(chip.fitted and not chip.ok for chip in (health.imu, health.scale, health.pico)):
            return Status.SENSOR_MISSING
        if not self._journal_writer.saved:
            return Status.NOT_SAVING
        return Status.UNCALIBRATED if health.scale.fitted and not tuning.calibrated else Status.READY
