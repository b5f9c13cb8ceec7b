"""Samples lost in real time, while the service learns from a drill and from one correction after another.

The profile is full, so each correction costs the most that it can, and each saves a dispute. The baseline
does the same sums on a thread. A sampler that comes late loses a sample, so the machine must be quiet.
"""

import asyncio
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from unittest.mock import patch

from msgspec.structs import replace

from towerkeeper.cli._network import network
from towerkeeper.config import Config
from towerkeeper.detect import Profile
from towerkeeper.detect.learning import KEEP_EXAMPLES, refine
from towerkeeper.drill.bench import sit
from towerkeeper.drill.outcome import outcome
from towerkeeper.drill.run import Sitting
from towerkeeper.games import find_game
from towerkeeper.learning.fitting import learn
from towerkeeper.referee.commands import Answer, Command, Play, TakeBack
from towerkeeper.rules import Fell, Roll, Start
from towerkeeper.service import app
from towerkeeper.service.drilling import new_drill
from towerkeeper.service.runner import host
from towerkeeper.service.tuning import Tuning
from towerkeeper.service.worker import Compute, apart, here
from towerkeeper.sim.mock.simulation import mock_stage
from towerkeeper.store.profiles import Profiles
from towerkeeper_hw.clock import SystemClock, VirtualClock
from towerkeeper_hw.rig import Rig

GAME = "tipsy-tower"
CORRECTIONS = 10

T = TypeVar("T")


class Trial:
    def __init__(self, folder: Path, compute: Compute, sitting: Sitting, profile: Profile) -> None:
        self._compute, self._sitting = compute, sitting
        self.simulation = mock_stage(Config(), SystemClock())
        self.sums = 0
        Profiles(self.simulation.own_folder(folder), [GAME]).keep(profile)
        with patch.object(app, "apart", self._count):
            self.service = app.Service(Config(), folder, self.simulation)

    async def run(self, _: str) -> None:
        service, aside = self.service, self.service.aside
        await self._order(Play(Start(GAME, ("Red", "Blue"))))
        await asyncio.sleep(2)
        before = service.rig.health()
        for _turn in range(CORRECTIONS):
            await self._order(Play(Roll()))
            await self._do("place")
            await self._do("knock")
            await self._order(TakeBack())
            await self._order(Play(Fell()))
        drill = partial(outcome, self._sitting, service.tutor.profiles.drill_path(GAME))
        await asyncio.wrap_future(aside.thread.submit(aside.compute, drill))
        await asyncio.sleep(1)
        after = service.rig.health()
        self.lost = after.imu.lost - before.imu.lost, after.scale.lost - before.scale.lost

    def _count(self, work: Callable[[], T]) -> T:
        result = self._compute(work)
        self.sums += 1
        return result

    async def _do(self, act: str) -> None:
        self.simulation.do({"do": act})
        while self.simulation.table.busy:
            await asyncio.sleep(0.1)
        if question := self.service.core.view.question:
            await self._order(Answer(question.id, 0))

    async def _order(self, order: Command) -> None:
        await asyncio.wrap_future(self.service.core.submit(order))


def drilled() -> tuple[Sitting, Profile]:
    game, simulation = find_game(GAME), mock_stage(Config(), VirtualClock())
    drill = new_drill(Tuning(Config(), simulation.calibration), game)
    with Rig(Config(), simulation.ports) as rig:
        sit(drill, rig, simulation.ports.clock, lambda: simulation.pupil(game).follow)
    profile = learn(GAME, [drill.sitting().lesson])
    # Copies that were all alike would be withdrawn together.
    copies = (
        replace(each, measures={name: value + copy / 1e4 for name, value in each.measures.items()})
        for copy in range(KEEP_EXAMPLES)
        for each in profile.examples
    )
    return drill.sitting(), refine(profile, game.tower, copies)


def measure(name: str, compute: Compute, sitting: Sitting, profile: Profile) -> Trial:
    with TemporaryDirectory() as folder:
        trial = Trial(Path(folder), compute, sitting, profile)
        host(trial.service, network(trial.service, "127.0.0.1", 0), trial.run)
    print(f"{name}: {trial.sums} sums, and {trial.lost[0]} IMU and {trial.lost[1]} scale samples lost")
    return trial


def main() -> None:
    lesson = drilled()
    measure("baseline, on a thread", here, *lesson)
    trial = measure("towerkeeper", apart, *lesson)
    print("target: none lost")
    sys.exit(any(trial.lost) or trial.sums <= CORRECTIONS)


if __name__ == "__main__":
    main()
