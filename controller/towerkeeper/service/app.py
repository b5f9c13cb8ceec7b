"""Internal: the one place where it is all wired together."""

import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol, Self

from towerkeeper.config import Config
from towerkeeper.errors import UserError
from towerkeeper.games import installed_games
from towerkeeper.referee.buttons import Gesture
from towerkeeper.service.announcer import Announcer
from towerkeeper.service.core import Core
from towerkeeper.service.disputes import DisputeRecorder
from towerkeeper.service.fall_replay import FallReplay
from towerkeeper.service.idle import IdleMode
from towerkeeper.service.imu_selection import ImuSelector
from towerkeeper.service.journal_writer import InlineExecutor, JournalWriter
from towerkeeper.service.learning import Learner
from towerkeeper.service.recorder import Recorder
from towerkeeper.service.sample_feed import SampleFeed
from towerkeeper.service.sensing import Sensing
from towerkeeper.service.settings import Settings
from towerkeeper.service.systemd import power_off
from towerkeeper.service.tuning import Tuning
from towerkeeper.service.worker import Worker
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

    def do(self, fields: dict[str, Any]) -> None: ...

    def look(self) -> dict[str, Any]: ...


class Service:
    """Its own threads only do slow work. Whoever hosts it runs the sampler, and calls `step`."""

    def __init__(
        self,
        config: Config,
        folder: Path,
        hardware: Ports | Simulation,
        *,
        games_folder: Path | None = None,
        writer: Executor | None = None,
        shut_down: Callable[[], object] = power_off,
        say: Callable[[str], object] = lambda _: None,
        prepare: Callable[[Iterable[str]], object] = lambda _: None,
        config_file: Path | None = None,
    ) -> None:
        """Games are saved in `folder`, unless there is a `games_folder`."""
        self.settings, self.config_file, self.folder = Settings(config, folder), config_file, folder
        games_folder = games_folder or folder
        self.simulation = None if isinstance(hardware, Ports) else hardware
        self.calibration_folder = self.simulation.own_folder(folder) if self.simulation else folder
        ports = hardware if isinstance(hardware, Ports) else hardware.ports
        self._clock = ports.clock
        profiles = Profiles(self.calibration_folder, installed_games())
        tuning = Tuning(self.config, self._calibration(), profiles.in_force)
        virtual = isinstance(writer, InlineExecutor)
        self.worker = Worker(InlineExecutor() if virtual else ThreadPoolExecutor(1, "worker"))
        with ExitStack() as opened:
            opened.enter_context(sole_writer(folder))
            self.rig = opened.enter_context(Rig(self.config, ports))
            journal_writer = JournalWriter(
                Journal(games_folder), writer or ThreadPoolExecutor(1, "journal"), time.time
            )
            opened.callback(journal_writer.close)
            sensing = Sensing(tuning, next(iter(installed_games().values())))
            self.core = Core(self.rig, sensing, journal_writer, tuning, shut_down, self._clock.now())
            self.idle, self.imu = IdleMode(self.rig, self.core), ImuSelector(self.rig, self.core)
            opened.callback(self.worker.thread.shutdown)
            self.announcer = Announcer(self.core, say, prepare, games_folder, self.worker)
            self.core.subscribe(lambda _: self.worker.thread.submit(self._switch_sound), Gesture)
            self.core.subscribe(self.rig.refit, Config)
            self.sample_feed = SampleFeed(self.core, self.idle, self.imu)
            self.recorder = Recorder(self.core, sensing)
            self.fall_replay = FallReplay(self.core, self.recorder, games_folder, self.worker)
            DisputeRecorder(self.core, self.recorder, games_folder, self.worker)
            self.learner = Learner(self.core, profiles, self.worker)
            self._opened = opened.pop_all()
        if self.simulation:
            self.simulation.join(self.core, folder)

    @property
    def config(self) -> Config:
        """The config file's, with the page's settings over it."""
        return self.settings.config

    def configure(self, patch: dict[str, Any]) -> Future[Config]:
        """Done once it is saved. It is in force for every later command. Fails with `UserError`."""
        return self.worker.thread.submit(self._configure, patch, must_save=True)

    def step(self, wait_s: float = 0.0) -> None:
        """Waits up to `wait_s` of real time for samples."""
        batches = self.rig.take(wait_s)
        self.core.step(self._clock.now(), batches)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _configure(self, patch: dict[str, Any], *, must_save: bool) -> Config:
        self.core.reconfigure(config := self.settings.change(patch, must_save=must_save))
        return config

    def _switch_sound(self) -> None:
        """The two buttons can mute the rig even if the disk is full."""
        self._configure({"table": {"sound": not self.config.table.sound}}, must_save=False)

    def _calibration(self) -> Calibration:
        try:
            if saved := load_calibration(self.calibration_folder):
                return saved
        except UserError as error:
            log.error("Going on uncalibrated. %s", error)
        return self.simulation.calibration if self.simulation else Calibration()
