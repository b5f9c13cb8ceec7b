"""The whole service on mock hardware and a virtual clock."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from towerkeeper.config import Config
from towerkeeper.referee.commands import Command, Play
from towerkeeper.referee.view import View
from towerkeeper.rules import Start
from towerkeeper.service.app import Service
from towerkeeper.service.core import Core
from towerkeeper.service.journal_writer import InlineExecutor
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.clock import VirtualClock

LONGEST_STEP_S = 0.015
BOOT_S = 1.5


class Harness:
    strict = True
    """A bug in a game is raised, for its author to see. The service itself would go on."""

    def __init__(
        self,
        folder: Path,
        config: Config | None = None,
        seed: int = 0,
        calibration: Calibration | None = None,
        simulation: Callable[[Config, VirtualClock, int], Simulation] = Simulation,
    ) -> None:
        """Without a `calibration` it has the one in `folder`, or else the mock's true one."""
        self.clock = VirtualClock()
        self.shut_down = False
        self.said: deque[str] = deque(maxlen=100)
        """What the rig has said lately. A reader may take the lines away."""
        self._folder, self._config = folder, config or Config()
        self.simulation = simulation(self._config, self.clock, seed)
        self._boot()
        if calibration:
            self.core.recalibrate(calibration)
        self.wait(BOOT_S)

    @property
    def core(self) -> Core:
        return self.service.core

    @property
    def view(self) -> View:
        return self.core.view

    def step(self) -> None:
        due = self.service.rig.poll()
        self.service.step()
        if self.core.plugin_guard.bugs and self.strict:
            raise next(iter(self.core.plugin_guard.bugs.values()))
        self.clock.sleep(min(due - self.clock.now(), LONGEST_STEP_S))

    def wait(self, seconds: float) -> None:
        until = self.clock.now() + seconds
        while self.clock.now() < until:
            self.step()

    def order(self, order: Command) -> View:
        """As a phone does. Raises `Refused`."""
        reply = self.core.submit(order)
        while not reply.done():
            self.step()
        return reply.result()

    def start(self, game: str, *players: str, seed: int | None = None, **options: Any) -> View:
        return self.order(Play(Start(game, players, first=players[0], seed=seed, options=options)))

    def restart(self, meanwhile: Callable[[], object] = lambda: None, off_s: float = 5.0) -> None:
        """The service stops and starts. The table stays as it is, but for what happens `meanwhile`."""
        self.service.close()
        meanwhile()
        self.clock.sleep(off_s)
        self._boot()

    def close(self) -> None:
        self.service.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _boot(self) -> None:
        self.service = Service(
            self._config,
            self._folder,
            self.simulation,
            writer=InlineExecutor(),
            shut_down=self._note_shut_down,
            say=self.said.append,
        )

    def _note_shut_down(self) -> bool:
        self.shut_down = True
        return True
