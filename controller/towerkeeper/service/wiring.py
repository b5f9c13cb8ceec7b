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
from towerkeeper.service.apart import Aside, apart, here
from towerkeeper.service.core import Core
from towerkeeper.service.falls import Falls
from towerkeeper.service.imu_place import ImuWarden
from towerkeeper.service.power import power_off
from towerkeeper.service.registrar import Registrar
from towerkeeper.service.rest import Rest
from towerkeeper.service.scribe import AtOnce, Scribe
from towerkeeper.service.trace import Trace
from towerkeeper.service.tuning import Tuning
from towerkeeper.service.tutor import Tutor
from towerkeeper.service.watch import Watch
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
    ) -> None:
        self.config, self.folder = config, folder
        self.say = say if config.table.sound else lambda _: None
        self.stage = None if isinstance(hardware, Ports) else hardware
        self.calibration_folder = self.stage.own_folder(folder) if self.stage else folder
        ports = hardware if isinstance(hardware, Ports) else hardware.ports
        self._clock = ports.clock
        profiles = Profiles(self.calibration_folder, installed_games())
        tuning = Tuning(config, self._calibration(), profiles.in_force)
        virtual = isinstance(writer, AtOnce)
        self.aside = Aside(AtOnce(), here) if virtual else Aside(ThreadPoolExecutor(1, "learning"), apart)
        with ExitStack() as opened:
            opened.enter_context(sole_writer(folder))
            self.rig = opened.enter_context(Rig(config, ports))
            scribe = Scribe(Journal(folder), writer or ThreadPoolExecutor(1, "journal"), time.time)
            opened.callback(scribe.close)
            watch = Watch(tuning, next(iter(installed_games().values())))
            self.core = Core(self.rig, watch, scribe, tuning, shut_down, say, self._clock.now())
            self.rest, self.imu = Rest(self.rig, self.core), ImuWarden(self.rig, self.core)
            opened.callback(self.aside.thread.shutdown)
            self.falls = Falls(self.core, trace := Trace(), folder, self.aside)
            registrar = Registrar(self.core, watch, trace, folder, self.aside)
            self.tutor = Tutor(self.core, watch, profiles, registrar, self.aside)
            self._opened = opened.pop_all()
        if self.stage:
            self.stage.join(self.core, folder)

    def step(self, wait_s: float = 0.0) -> None:
        """Waits up to `wait_s` of real time for samples."""
        batches = self.rig.take(wait_s)
        now = self._clock.now()
        self.core.step(now, batches)
        self.imu.step(now)
        if self.stage:
            self.stage.step(now)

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
        return self.stage.calibration if self.stage else Calibration()
