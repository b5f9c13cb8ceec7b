"""Runs the demo's games one after another, on a virtual clock that is paced against a real one."""

from collections.abc import Iterator
from math import inf
from pathlib import Path

from towerkeeper.referee.commands import Play
from towerkeeper.referee.view import View
from towerkeeper.sim.mock.autoplay import LONGEST_GAME_S
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.terminal.observer import Observer
from towerkeeper.terminal.schedule import Schedule
from towerkeeper_hw.clock import Clock

SLICE_S = 0.05  # Shorter than any fall, so that the observer sees each piece in the air.
RESULT_SHOWN_S = 8.0  # For the result to be read, and the lights to celebrate.
# A guest who has done nothing for this long has left. An open page proves nothing: tabs stay open for days.
GUEST_STAYS_S = 90.0
# Bots make a call every few seconds. After this long without one they have stopped playing.
STALLED_S = 45.0
# A machine that cannot keep up plays more slowly, rather than in bursts.
LONGEST_LAG_S = 0.25


class DemoRunner:
    """`step` belongs to one thread. While a guest takes part, time is real and the schedule waits."""

    def __init__(self, folder: Path, schedule: Schedule, speed: float, wall: Clock) -> None:
        self.harness = Harness(folder, seed=schedule.seed)
        self._simulation = self.harness.simulation
        self.observer = Observer(self.harness.core, self._simulation)
        self.games, self.game = len(schedule.openings), 0
        self.finished = False
        self._speed, self._wall, self._due = speed, wall, -inf
        self._view, self._called_at = self.harness.view, 0.0
        self._script = self._run(schedule)
        self.harness.core.subscribe(self._hear, View)

    @property
    def guest_s(self) -> float:
        """For how much longer the table is a guest's, if they do no more."""
        return max(self._simulation.visited_at + GUEST_STAYS_S - self._simulation.now(), 0.0)

    @property
    def speed(self) -> float:
        return 1.0 if self.guest_s else self._speed

    def step(self) -> None:
        began = self._simulation.now()
        next(self._script, None)
        self.harness.wait(SLICE_S)
        self.observer.look()
        self._due = max(self._due, self._wall.now() - LONGEST_LAG_S)
        self._due += (self._simulation.now() - began) / self.speed
        self._wall.sleep(self._due - self._wall.now())

    def _run(self, schedule: Schedule) -> Iterator[None]:
        for self.game, start in enumerate(schedule.openings, 1):
            self.harness.order(Play(start))
            self._simulation.visited_at = -inf  # That command was no guest's.
            self._simulation.bots()
            began = self._simulation.now()
            while self.guest_s or (self._going_on() and self._simulation.now() - began < LONGEST_GAME_S):
                yield
        self.finished = True

    def _going_on(self) -> bool:
        over = self._view.state and self._view.state.over
        return self._simulation.now() - self._called_at < (RESULT_SHOWN_S if over else STALLED_S)

    def _hear(self, view: View) -> None:
        before, self._view, now = self._view, view, self._simulation.now()
        if call := view.has_new_call(before) and view.call:
            self._called_at = now
        if (call and call.source == "api") or view.paused != before.paused:
            self._simulation.visited_at = now
