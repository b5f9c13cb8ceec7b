"""Internal: the one place where it is all wired together."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from towerkeeper.config import Config
from towerkeeper.errors import UserError
from towerkeeper.games import installed_games
from towerkeeper.mock.stage import Stage
from towerkeeper.referee.view import View
from towerkeeper.service.core import Core
from towerkeeper.service.power import power_off
from towerkeeper.service.scribe import Scribe
from towerkeeper.service.tuning import Tuning
from towerkeeper.service.watch import Watch
from towerkeeper.store.calibration import Calibration, calibration_folder, load_calibration
from towerkeeper.store.journal import Journal
from towerkeeper_hw.clock import Clock
from towerkeeper_hw.ports import Ports
from towerkeeper_hw.rig import Rig

log = logging.getLogger(__name__)


def mock_stage(config: Config, clock: Clock, seed: int = 0) -> Stage:
    """Its pieces weigh what the config says."""
    tuning = Tuning(config, Calibration())
    return Stage(config, clock, seed, {name: tuning.grams(game) for name, game in installed_games().items()})


class Service:
    """Starts no thread of its own but the journal's: whoever hosts it runs the sampler, and calls `step`."""

    def __init__(
        self,
        config: Config,
        folder: Path,
        hardware: Ports | Stage,
        *,
        writer: Executor | None = None,
        shut_down: Callable[[], object] = power_off,
    ) -> None:
        self.config, self.folder = config, folder
        self.stage = hardware if isinstance(hardware, Stage) else None
        self.calibration_folder = calibration_folder(folder, mock=self.stage is not None)
        ports = hardware.chips.ports if isinstance(hardware, Stage) else hardware
        self._clock = ports.clock
        tuning = Tuning(config, self._calibration())
        with ExitStack() as opened:
            self.rig = opened.enter_context(Rig(config, ports))
            scribe = Scribe(Journal(folder), writer or ThreadPoolExecutor(1, "journal"), time.time)
            opened.callback(scribe.close)
            watch = Watch(folder, tuning, next(iter(installed_games().values())))
            self.core = Core(self.rig, watch, scribe, tuning, shut_down, self._clock.now())
            self._opened = opened.pop_all()
        if self.stage:
            self._join(self.stage)

    def step(self, wait_s: float = 0.0) -> None:
        """Waits up to `wait_s` of real time for samples."""
        batches = self.rig.take(wait_s)
        now = self._clock.now()
        self.core.step(now, batches)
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
        return Calibration(counts_per_gram=self.stage.chips.counts_per_gram if self.stage else None)

    def _join(self, stage: Stage) -> None:
        if (state := self.core.view.state) and stage.view.state is None:
            # The virtual table went with the last process. Laid anew, it no longer has the saved zero.
            stage.set_table(state)
            self.core.recalibrate(self.core.calibration)
        stage.view = self.core.view
        self.core.listen(lambda news: stage.see(news) if isinstance(news, View) else None)
