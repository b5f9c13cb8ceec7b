"""One service referees hours of all three games on a virtual clock, while random parts break.

A call that is missed during a fault is made by hand, as players would. Any other miss fails the run.
"""

import argparse
import gc
import logging
import os
import sys
import threading
from collections import Counter
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from towerkeeper.config import Config
from towerkeeper.games import advance, installed_games
from towerkeeper.referee.buttons import STUCK_S
from towerkeeper.sim.mock.autoplay import autoplay, opening
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.store.journal import Journal
from towerkeeper_hw.config import PicoSection
from towerkeeper_hw.mock.faults import FAULTS

MOST_GROWTH_MB = 3.0
BACK_WITHIN_S = 2.0
FAILURES = ("false calls", "false falls", "missed with no fault", "unfinished games", "games with lost moves")


class Spell(NamedTuple):
    fault: str
    began: float
    ended: float


class FaultyHarness(Harness):
    """About once a minute something breaks, for up to twenty seconds."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.rng = Random(seed)
        self.spells: list[Spell] = []
        self._change_at, self._broken = 30.0, False
        super().__init__(folder, Config(pico=PicoSection(strip_leds=16)), seed)

    def step(self) -> None:
        super().step()
        if self.clock.now() < self._change_at:
            return
        self._broken = not self._broken
        if self._broken:
            fault = self.rng.choice(sorted(FAULTS))
            # A button that sticks for less time is a press: nothing could tell them apart.
            seconds = self.rng.uniform(STUCK_S + 0.5 if fault == "button-stuck" else 0.2, 20)
            self.spells.append(Spell(fault, self.clock.now(), self.clock.now() + seconds))
            self.simulation.chips.inject(fault)
        else:
            seconds = self.rng.uniform(5, 100)
            self.simulation.chips.repair()
        self._change_at = self.clock.now() + seconds

    def last_spell(self, before: float) -> Spell:
        return next((spell for spell in reversed(self.spells) if spell.began < before), Spell("none", 0, 0))


class Footprint(NamedTuple):
    megabytes: float
    threads: int
    files: int

    @classmethod
    def now(cls) -> "Footprint":
        gc.collect()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        files = len(list(Path("/proc/self/fd").iterdir()))
        return cls(round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, 1), threading.active_count(), files)


def lost_moves(harness: Harness) -> bool:
    """Whether the journal, read afresh and replayed, differs from what players were shown."""
    saved, match = Journal(harness.service.folder).resume(), None
    for entry in saved.entries:
        match = advance(match, entry.move)
    return (len(saved.entries), match.state) != (harness.view.moves, harness.view.state)


def play(harness: FaultyHarness, game: str, total: Counter[str], verbose: bool) -> None:
    rng, judge = harness.rng, installed_games()[game].judge
    options = rng.choice(list(judge.variants.values()))
    began = harness.clock.now()
    tally = autoplay(harness, opening(game, rng.choice(judge.rules.players), rng.getrandbits(32), options))
    total.update(games=1, calls=tally.calls, falls=tally.falls, questions=tally.questions)
    total["false falls"] += tally.false_falls
    total["unfinished games"] += not harness.view.state.over
    total["games with lost moves"] += lost_moves(harness)
    for miss in tally.misses:
        spell = harness.last_spell(before=began + miss.to_s)
        excused = began + miss.from_s < spell.ended + BACK_WITHIN_S
        kind = "false calls" if miss.false_call else "made by hand" if excused else "missed with no fault"
        total[kind] += 1
        if verbose or kind in FAILURES:
            fault = f"{spell.fault} from {spell.began - began:.1f} to {spell.ended - began:.1f} s"
            print(f"  {kind}: {game} {options}, begun at {began:.0f} s, {fault}, {miss}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=12)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list the calls made by hand, too")
    asked = parser.parse_args()
    logging.disable(logging.WARNING)
    total, footprints, games = Counter[str](), [], cycle(installed_games())
    with TemporaryDirectory() as folder, FaultyHarness(Path(folder), asked.seed) as harness:
        for twelfth in range(1, 13):
            while harness.clock.now() < twelfth * asked.hours * 300:
                play(harness, next(games), total, asked.verbose)
            footprints.append(Footprint.now())
            print(f"{harness.clock.now() / 3600:4.1f} h: {footprints[-1]}", flush=True)
    print(
        f"{len(harness.spells)} faults of {len({spell.fault for spell in harness.spells})} kinds (simulated)"
    )
    print(", ".join(f"{count} {name}" for name, count in total.items() if name not in FAILURES))
    print(", ".join(f"{total[name]} {name}" for name in FAILURES), "(target: none)")
    first, last = footprints[0], footprints[-1]
    grew = last.megabytes - first.megabytes > MOST_GROWTH_MB or last[1:] != first[1:]
    sys.exit(grew or any(total[name] for name in FAILURES))


if __name__ == "__main__":
    main()
