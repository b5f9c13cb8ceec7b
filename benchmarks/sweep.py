"""Bots play many whole games on mock hardware, and every call is held against the virtual table's truth."""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from towerkeeper.config import Config
from towerkeeper.games import find_game, installed_games
from towerkeeper.rules import State
from towerkeeper.sim.mock.autoplay import GameResult, autoplay, opening
from towerkeeper.sim.mock.harness import Harness
from towerkeeper_hw.config import Imu, ScaleSection

RIGS = {
    "both": Config(),
    "scale-only": Config(imu=Imu(fitted=False)),
    "slow-scale": Config(scale=ScaleSection(rate_hz=10)),
}
LEAST_SPEED = 20
FIGURES = ("calls", "sensed", "wrong_calls", "questions", "tips", "falls")
# So many games must hold all that can happen in one. Fewer need not.
ENOUGH_GAMES = 50


class Played(NamedTuple):
    label: str
    tally: GameResult
    state: State
    wall_s: float


def play(game: str, rig: str, seed: int) -> Played:
    """The seed walks through the numbers of players and the variants, at strides that do not lock."""
    judge = find_game(game).judge
    counts, variants = judge.rules.players, list(judge.variants.values())
    players = counts[seed % len(counts)]
    options = variants[seed // len(counts) % len(variants)]
    began = time.perf_counter()
    with TemporaryDirectory() as folder, Harness(Path(folder), RIGS[rig], seed) as harness:
        tally = autoplay(harness, opening(game, players, seed, options))
    label = f"{game}, {rig}, seed {seed}, {players} players, {options}"
    return Played(label, tally, harness.view.state, time.perf_counter() - began)


def ending(state: State) -> str:
    if not state.over:
        return "unfinished"
    if not state.winners or not state.losers:
        return "won by all" if state.winners else "lost by all"
    if drinker := getattr(state, "drinker", None):
        return "lost by the drinker" if drinker in state.losers else "lost by a roller"
    return "with a winner"


def report(game: str, rig: str, games: list[Played]) -> bool:
    total: Counter[str] = Counter()
    for played in games:
        figures = played.tally.as_json()
        total.update({key: figures[key] for key in FIGURES})
        for miss in played.tally.misses:
            print(f"  {played.label}: {miss}")
    speed = sum(played.tally.seconds for played in games) / sum(played.wall_s for played in games)
    endings = Counter(ending(played.state) for played in games)
    print(
        f"{game:15} {rig:11} {len(games)} games ({', '.join(f'{n} {how}' for how, n in endings.items())}), "
        + ", ".join(f"{value} {key.replace('_', ' ')}" for key, value in total.items())
        + f", {speed:.0f}x real time (target {LEAST_SPEED}x)",
        flush=True,
    )
    seen = {
        "win": any(played.state.winners for played in games),
        "loss": any(played.state.losers for played in games),
        "fall": total["falls"],
        "tip": total["tips"] or not (find_game(game).tower.rocks and RIGS[rig].imu.fitted),
    }
    lacking = [what for what, found in seen.items() if not found and len(games) >= ENOUGH_GAMES]
    if lacking:
        print(f"  These games prove too little: they hold no {' and no '.join(lacking)}.")
    return not total["wrong_calls"] and not lacking and speed >= LEAST_SPEED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--game", action="append", choices=list(installed_games()))
    parser.add_argument("--rig", action="append", choices=list(RIGS))
    parser.add_argument("--jobs", type=int)
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.games)
    with ProcessPoolExecutor(asked.jobs) as pool:
        passed = [
            report(game, rig, list(pool.map(play, [game] * len(seeds), [rig] * len(seeds), seeds)))
            for rig in asked.rig or ("both", "scale-only")
            for game in asked.game or installed_games()
        ]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
