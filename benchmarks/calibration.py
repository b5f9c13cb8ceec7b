"""Calibrates random mock rigs, compares with their truth, and plays a game on each."""

import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

import msgspec
from rich.console import Console

from towerkeeper.cli._client import connect
from towerkeeper.cli._guided import Guide
from towerkeeper.config import Config
from towerkeeper.games import installed_games
from towerkeeper.sim import TIP_DEGREES
from towerkeeper.sim.mock.autoplay import GameResult, autoplay, opening
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.config import ScaleSection

RIGS = 50
SCALE_SHARE, PIECE_SHARE = 0.005, 0.03

GAMES = ("tipsy-tower", "teeter-tower", "tower-of-power")


class Trial(NamedTuple):
    scale_error: float
    piece_error: float
    guess_error: float
    """Of the worst piece, with no calibration."""
    tip_error_degrees: float
    game: GameResult


def true_grams(seed: int) -> dict[str, dict[str, float]]:
    rng = Random(f"{seed} pieces")
    die, tile = rng.uniform(2, 5), rng.uniform(6, 13)
    return {
        "tipsy-tower": {"pawn": rng.uniform(1.2, 2.6)},
        "teeter-tower": {
            "die": die,
            "tile": tile,
            "capstone-tile": tile * rng.uniform(0.9, 1.1),
            "capstone-die": die,
        },
        "tower-of-power": {"coaster": rng.uniform(8, 25)},
    }


def calibrated(config: Config, simulation: Simulation) -> Calibration:
    with tempfile.TemporaryDirectory() as folder, connect(config, Path(folder), simulation) as client:
        answer = Guide(client, "calibration", Console(quiet=True), simulated=True).lead(games=GAMES)
    return msgspec.convert(answer["calibration"], Calibration)


def trial(seed: int) -> Trial:
    """The seed fixes the cell, the IMU, the pieces and the game. Every fourth rig has an HX711."""
    config = Config(scale=ScaleSection(chip="hx711" if seed % 4 == 3 else "nau7802"))
    truth, clock = true_grams(seed), VirtualClock()
    simulation = Simulation(config, clock, seed, truth)
    result = calibrated(config, simulation)

    def same_rig(config: Config, clock: VirtualClock, seed: int) -> Simulation:
        return Simulation(config, clock, seed, truth)

    def worst(weights: dict[str, dict[str, float]]) -> float:
        return max(
            abs(weights[game][piece] / truth[game][piece] - 1) for game in truth for piece in truth[game]
        )

    with (
        tempfile.TemporaryDirectory() as folder,
        Harness(Path(folder), config, seed, result, same_rig) as harness,
    ):
        tally = autoplay(harness, opening(GAMES[seed % len(GAMES)], 3, seed, {}))
    return Trial(
        scale_error=abs(result.counts_per_gram / simulation.chips.counts_per_gram - 1),
        piece_error=worst(result.grams),
        guess_error=worst({name: dict(installed_games()[name].grams) for name in GAMES}),
        tip_error_degrees=abs(result.tip_degrees - TIP_DEGREES),
        game=tally,
    )


def main() -> int:
    trials = []
    for seed in range(RIGS):
        trials.append(trial(seed))
        for miss in trials[-1].game.misses:
            print(f"rig {seed}: {miss}", flush=True)
    scale, piece, guess, tip, games = zip(*trials, strict=True)
    wrong, asked = sum(game.wrong_calls for game in games), sum(game.questions for game in games)
    print(f"{RIGS} simulated rigs        median    worst   target")
    print(f"scale                   {median(scale):8.3%} {max(scale):8.3%} {SCALE_SHARE:8.1%}")
    print(f"a rig's worst piece     {median(piece):8.2%} {max(piece):8.2%} {PIECE_SHARE:8.0%}")
    print(f"  baseline: the guesses {median(guess):8.0%} {max(guess):8.0%}")
    print(f"tip angle               {median(tip):7.1f}° {max(tip):7.1f}°")
    print(f"then {sum(game.calls for game in games)} calls: {asked} questions, {wrong} wrong (target 0)")
    return int(max(scale) > SCALE_SHARE or max(piece) > PIECE_SHARE or wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
