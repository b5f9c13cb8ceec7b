"""Internal: the one place where it is all wired together."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol, Self

from towerkeeper.calibrate import Actor
from towerkeeper.config import Config
from towerkeeper.drill.run import Pupil
from towerkeeper.errors import UserError
from towerkeeper.games import Game, installed_games
from towerkeeper.service.core import Core
from towerkeeper.service.disputes import DisputeRecorder
from towerkeeper.service.fall_replay import Falls
from towerkeeper.service.idle import Rest
from towerkeeper.service.imu_selection import ImuSelector
from towerkeeper.service.journal_writer import InlineExecutor, JournalWriter
from towerkeeper.service.learning import Tutor
from towerkeeper.service.sensing import Sensing
from towerkeeper.service.systemd import power_off
from towerkeeper.service.trace import Trace
from towerkeeper.service.tuning import Tuning
from towerkeeper.service.worker import Worker, apart, here
from towerkeeper.store.calibration import Calibration, load_calibration
from towerkeeper.store.folder import sole_writer
from towerkeeper.store.journal import Journal
from towerkeeper.store.profiles import Profiles
from towerkeeper_hw.ports import Ports
from towerkeeper_hw.rig import Rig

log = logging.getLogger(__name__)


class Simulation(Protocol):
    """What stands in for the hardware and the table under `--mock`."""

    @property
    def ports(self) -> Ports: ...

    @property
    def calibration(self) -> Calibration:
        """The true one, for as long as none is saved."""

    def own_folder(self, state: Path) -> Path:
        """Where in the state folder it keeps what must not be taken for a real rig's."""

    def join(self, core: Core, state: Path) -> None: ...

    def step(self, now: float) -> None: ...

    def do(self, fields: dict[str, Any]) -> None: ...

    def look(self) -> dict[str, Any]: ...

    def person(self) -> Actor: ...

    def pupil(self, game: Game) -> Pupil: ...


class Service:
    """Its own threads only write and learn: whoever hosts it runs the sampler, and calls `step`."""

    def __init__(
        self,
        config: Config,
        folder: Path,
        hardware: Ports | Simulation,
        *,
        writer: Executor | None = None,
        shut_down: Callable[[], object] = power_off,
        say: Callable[[str], object] = lambda _: None,
        config_file: Path | None = None,
    ) -> None:
        self.config, self.config_file, self.folder = config, config_file, folder
        self.say = say if config.table.sound else lambda _: None
        self.simulation = None if isinstance(hardware, Ports) else hardware
        self.calibration_folder = self.simulation.own_folder(folder) if self.simulation else folder
        ports = hardware if isinstance(hardware, Ports) else hardware.ports
        self._clock = ports.clock
        profiles = Profiles(self.calibration_folder, installed_games())
        tuning = Tuning(config, self._calibration(), profiles.in_force)
        virtual = isinstance(writer, InlineExecutor)
        self.aside = (
            Worker(InlineExecutor(), here) if virtual else Worker(ThreadPoolExecutor(1, "learning"), apart)
        )
        with ExitStack() as opened:
            opened.enter_context(sole_writer(folder))
            self.rig = opened.enter_context(Rig(config, ports))
            journal_writer = JournalWriter(
                Journal(folder), writer or ThreadPoolExecutor(1, "journal"), time.time
            )
            opened.callback(journal_writer.close)
            watch = Sensing(tuning, next(iter(installed_games().values())))
            self.core = Core(self.rig, watch, journal_writer, tuning, shut_down, say, self._clock.now())
            self.rest, self.imu = Rest(self.rig, self.core), ImuSelector(self.rig, self.core)
            opened.callback(self.aside.thread.shutdown)
            self.falls = Falls(self.core, trace := Trace(), folder, self.aside)
            dispute_recorder = DisputeRecorder(self.core, watch, trace, folder, self.aside)
            self.tutor = Tutor(self.core, watch, profiles, dispute_recorder, self.aside)
            self._opened = opened.pop_all()
        if self.simulation:
            self.simulation.join(self.core, folder)

    def step(self, wait_s: float = 0.0) -> None:
        """Waits up to `wait_s` of real time for samples."""
        batches = self.rig.take(wait_s)
        now = self._clock.now()
        self.core.step(now, batches)
        self.imu.step(now)
        if self.simulation:
            self.simulation.step(now)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _calibration(self) -> Calibration:
        try:
            if saved := load_calibration(self.calibration_folder):
                return saved
        except UserError as error:
            log.error("Going on uncalibrated. %s", error)
        return self.simulation.calibration if self.simulation else Calibration()
