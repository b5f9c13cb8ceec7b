"""What 10,000 stored games cost at start-up and on a move, and how `replay` grows up to a million moves."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.kills import TOWERKEEPER, running
from tests.store.games import tipsy, whole_game
from towerkeeper.rules import Fell, Move, Placed, Roll
from towerkeeper.store.history import load_history
from towerkeeper.store.journal import Journal

GAMES = 10_000
MOST = 1.5
SOME_GAMES = [whole_game(seed) for seed in range(30)]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def by_turns(rounds: int, *works: Callable[[], float]) -> list[float]:
    """Medians. Taking turns gives each the same share of whatever else the machine is doing."""
    return [median(times) for times in zip(*([work() for work in works] for _ in range(rounds)), strict=True)]


def start_up_s(folder: Path) -> float:
    began = time.perf_counter()
    with running(folder) as service:
        service.ask("/api/state")
        return time.perf_counter() - began


def mover(folder: Path) -> Callable[[], float]:
    """Each call commits one more move."""
    journal, (start, *turn) = Journal(folder), tipsy(1)
    journal.append([start])
    entries = cycle([*turn, turn[-1]._replace(move=Fell())])

    def move() -> None:
        if not journal.append([next(entries)]):
            sys.exit(journal.problem)

    return lambda: seconds(move)


def replay_us(moves: Iterable[Move], count: int, folder: Path) -> float:
    """CPU time for each move, without the interpreter's start."""
    lines = (json.dumps(move.as_json()) + "\n" for move in islice(moves, count))
    with (folder / "moves").open("w") as file:
        file.writelines(lines)
    (folder / "none").touch()
    return 1e6 * (_replay_s(folder / "moves") - _replay_s(folder / "none")) / count


def _replay_s(path: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    quiet = subprocess.DEVNULL
    subprocess.run([*TOWERKEEPER, "replay", str(path), "--json"], stdout=quiet, stderr=quiet, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def many_games() -> Iterable[Move]:
    return cycle(entry.move for game in SOME_GAMES for entry in game)


def one_game() -> Iterable[Move]:
    """The worst case, since every state is kept for undo."""
    return chain([tipsy()[0].move], cycle([Roll(), Placed("pawn"), Fell()]))


def report(what: str, baseline: float, figure: float, unit: str) -> bool:
    ratio = figure / baseline
    verdict = "ok" if ratio <= MOST else "MISS"
    print(
        f"{what:<42}{baseline:>9.2f}{figure:>9.2f} {unit}  {ratio:.2f}x, target {MOST}x  {verdict}",
        flush=True,
    )
    return ratio <= MOST


def stored_games(empty: Path, full: Path) -> list[bool]:
    journal = Journal(full)
    games = cycle(SOME_GAMES)
    for _ in range(GAMES // 100):
        journal.append(chain.from_iterable(islice(games, 100)))
    megabytes = sum(path.stat().st_size for path in full.iterdir()) / 1e6
    print(f"{f'{GAMES:,} games take {megabytes:.0f} MB':<42}{'none':>9}{GAMES:>9,}")
    start_ups = by_turns(5, lambda: start_up_s(empty), lambda: start_up_s(full))
    moves = by_turns(300, mover(empty), mover(full))
    openings = by_turns(50, *(lambda at=at: seconds(lambda: Journal(at)) for at in (empty, full)))
    print(f"{'history, which adds up every game':<51}{1e3 * seconds(lambda: load_history(full)):>9.2f} ms")
    figures = {
        "`run --mock`, until it answers": start_ups,
        "a move, until it is durable": moves,
        "opening the journal, on the same last game": openings,
    }
    return [report(what, 1e3 * none_s, 1e3 * many_s, "ms") for what, (none_s, many_s) in figures.items()]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, each) for each in ("empty", "full")]
        for folder in folders:
            folder.mkdir()
        met = stored_games(*folders)
        print(f"\n{'replay, CPU for each move':<42}{'100,000':>9}{'1 million':>10}")
        for what, moves in (("game after game", many_games), ("one endless game", one_game)):
            few_us, many_us = (replay_us(moves(), count, Path(name)) for count in (100_000, 1_000_000))
            met.append(report(what, few_us, many_us, "us"))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
