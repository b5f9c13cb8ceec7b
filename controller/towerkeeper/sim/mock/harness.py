"""The whole service on mock hardware and a virtual clock, with a player's hands on it."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from towerkeeper.config import Config
from towerkeeper.referee.commands import Command, Play
from towerkeeper.referee.habit_guard import NOTICE_S
from towerkeeper.referee.view import View
from towerkeeper.rules import Move, Start
from towerkeeper.service.app import Service
from towerkeeper.service.core import Core
from towerkeeper.service.journal_writer import InlineExecutor
from towerkeeper.sim.bots import TAP_S
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.outputs import Outputs

LONGEST_STEP_S = 0.015
BOOT_S = 1.5
OFF_S = 5.0


class Harness:
    """Runs the shipped drivers, detector and referee. Time passes only inside its methods."""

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

    @property
    def state(self) -> Any:
        return self.view.state

    @property
    def lights(self) -> Outputs:
        return self.simulation.outputs()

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

    def start(self, game: str, *players: str, seed: int = 0, **options: Any) -> View:
        return self.order(Play(Start(game, players, first=players[0], seed=seed, options=options)))

    def by_phone(self, *moves: Move) -> None:
        for move in moves:
            self.order(Play(move))

    def do(self, act: str, **fields: Any) -> None:
        """Does an act on the virtual table, and waits until the table is at rest."""
        self.simulation.do({"do": act, **fields})
        while self.simulation.table.busy:
            self.step()

    def tap(self, button: str, seconds: float = TAP_S) -> None:
        """Presses a button at once, without reading any question."""
        self.simulation.press(button, seconds)
        self.wait(seconds + 0.15)

    def press(self, *buttons: str, seconds: float = TAP_S) -> None:
        """Presses each button in turn, after the time that it takes to read an open question."""
        for button in buttons:
            if self.view.question:
                self.wait(NOTICE_S)
            self.tap(button, seconds)

    def hold(self, button: str) -> None:
        self.press(button, seconds=1.2)

    def choose(self, *labels: str) -> None:
        """Gives each of these answers in turn, with the buttons."""
        for label in labels:
            if not (question := self.view.question) or label not in question.choices:
                raise AssertionError(f"No open question has the answer {label!r}. {self.view.prompt}")
            choice = question.choices.index(label)
            if question.ask.paired:
                self.press("undo" if choice == 1 else "roll", seconds=1.2 if choice == 2 else TAP_S)
                continue
            for _ in range((choice - question.selected) % len(question.choices)):
                self.tap("undo")
            self.press("roll")

    def take_turns(self, turns: int) -> None:
        """Presses Roll and places a piece, so many times."""
        for _ in range(turns):
            self.press("roll")
            self.do("place")

    def watch(self, seconds: float) -> list[Outputs]:
        """Everything that the console shows in that time, in order."""
        shown, until = [self.lights], self.clock.now() + seconds
        while self.clock.now() < until:
            self.step()
            if self.lights != shown[-1]:
                shown.append(self.lights)
        return shown

    def restart(self, meanwhile: Callable[[], object] = lambda: None) -> None:
        """The service stops and starts. The table stays as it is, but for what happens `meanwhile`."""
        self.service.close()
        meanwhile()
        self.clock.sleep(OFF_S)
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
