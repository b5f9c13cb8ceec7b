"""From the deciding sample to a tip or fall alert on the pins, in real time, while the journal is busy.

The baseline is the same service with the journal written on the referee's own thread.
"""

import asyncio
import math
import sys
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from towerkeeper.cli._network import network
from towerkeeper.config import Config
from towerkeeper.detect import Event
from towerkeeper.referee.commands import Play
from towerkeeper.rules import Refused, Roll, Start, Undo
from towerkeeper.service.app import Service
from towerkeeper.service.journal_writer import InlineExecutor
from towerkeeper.service.runner import run_service
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.journal import Journal
from towerkeeper_hw.clock import SystemClock
from towerkeeper_hw.world import Sensed

TARGET_MS = 30
CARD_S = 0.04  # What an SD card may add to each commit.
ROCK_HZ, ROCK_DEGREES = 1.7, 18.0


class Rocking:
    """A tower that tips twice in every swing, which gives enough alerts for a 99th percentile."""

    def __init__(self, began: float, grams: float) -> None:
        self._began, self._grams = began, grams

    def sense(self, time_s: float) -> Sensed:
        phase = math.tau * ROCK_HZ * max(time_s - self._began, 0)
        lean = math.radians(ROCK_DEGREES * math.sin(phase))
        rate_dps = ROCK_DEGREES * math.tau * ROCK_HZ * math.cos(phase) * (phase > 0)
        return Sensed(self._grams, 0, math.sin(lean), math.cos(lean), rate_dps)


class Trial:
    def __init__(self, folder: Path, writer: Executor, falls: int, rocking_s: float) -> None:
        self.simulation = Simulation(Config(), SystemClock())
        self.service = Service(Config(), folder, self.simulation, writer=writer)
        self.service.core.subscribe(self._hear, Event)
        self.delays_ms: dict[str, list[float]] = {"tipped": [], "fell": []}
        self.commits = self.lost = 0
        self._falls, self._rocking_s, self._falling = falls, rocking_s, False

    async def run(self, _: str) -> None:
        await self._play(Start("tipsy-tower", ("Red", "Blue")))
        writing = asyncio.create_task(self._keep_journal_busy())
        for _ in range(self._falls):
            self.simulation.do({"do": "place"})
            self.simulation.do({"do": "knock"})
        while self.simulation.table.busy:
            await asyncio.sleep(0.2)
        now = time.monotonic()
        self.simulation.table.sense = Rocking(now + 0.1, self.simulation.sense(now).grams).sense
        await asyncio.sleep(self._rocking_s)
        writing.cancel()
        self.lost = self.service.core.health()["scale"]["lost"]

    async def _keep_journal_busy(self) -> None:
        while True:
            for move in (Roll(), Undo()):
                await self._play(move)
                self.commits += 1

    async def _play(self, move: Roll | Undo | Start) -> None:
        with suppress(Refused):
            await asyncio.wrap_future(self.service.core.submit(Play(move)))

    def _hear(self, news: Event) -> None:
        """Listeners are told after the pins have been set, and the pins are read back to be sure of it."""
        if news.event not in self.delays_ms:
            return
        delay_ms = 1000 * (time.monotonic() - news.known_at)
        if news.sure and not self._falling:
            self.delays_ms[news.event].append(
                delay_ms if self.simulation.outputs().colour == "red" else math.inf
            )
        self._falling = not news.final


def measure(name: str, writer: Executor, falls: int, rocking_s: float) -> tuple[float, int]:
    append = Journal.append

    def slowly(*arguments: object) -> bool:
        time.sleep(CARD_S)
        return append(*arguments)

    with TemporaryDirectory() as folder, patch.object(Journal, "append", slowly):
        trial = Trial(Path(folder), writer, falls, rocking_s)
        run_service(trial.service, network(trial.service, "127.0.0.1", 0), trial.run)
    delays = sorted(trial.delays_ms["tipped"] + trial.delays_ms["fell"])
    median, p99 = (delays[int(share * len(delays))] for share in (0.5, 0.99))
    print(
        f"{name}: {len(trial.delays_ms['tipped'])} tips and {len(trial.delays_ms['fell'])} falls beside "
        f"{trial.commits} commits: median {median:.1f} ms, p99 {p99:.1f} ms, "
        f"slowest fall {max(trial.delays_ms['fell']):.1f} ms, {trial.lost} scale samples lost"
    )
    return p99, trial.lost


def main() -> None:
    measure("baseline", InlineExecutor(), falls=4, rocking_s=30)
    p99, lost = measure("towerkeeper", ThreadPoolExecutor(1), falls=12, rocking_s=90)
    print(f"target: p99 under {TARGET_MS} ms, and no sample lost")
    sys.exit(p99 >= TARGET_MS or lost > 0)


if __name__ == "__main__":
    main()
