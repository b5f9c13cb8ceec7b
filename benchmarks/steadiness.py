"""Whether `steadiness` follows the simulated hand's true press, and is fair between tables."""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from statistics import fmean, median
from typing import NamedTuple

import msgspec
from scipy.stats import spearmanr

from towerkeeper.detect import Detector
from towerkeeper.detect.moves import felt_grams
from towerkeeper.games import installed_games
from towerkeeper.recordings.truth import Truth, match_calls
from towerkeeper.sim import Venue
from towerkeeper.sim.mock.scenes import Scene

LEAST_CORRELATION, MOST_POINTS_APART = 0.7, 15


class Placement(NamedTuple):
    press: float
    """The hand's greatest force, in the weights that `felt_grams` gives."""
    steadiness: int


class ObservedScene(Scene):
    """Keeps the hand's true force at each tick."""

    def play(self) -> Iterator[float]:
        self.forces: list[tuple[float, float]] = []
        for now in super().play():
            self.forces.append((now, self.table.stand.hand.grams(now)))
            yield now


def placements(game: str, venue: Venue, seconds: float = 90) -> list[Placement]:
    scene = ObservedScene(game, "wide", venue.seed, venue=venue, seconds=seconds)
    events = Detector(scene.settings).feed([sample for batch in scene.batches() for sample in batch])
    found = []
    for call in match_calls(msgspec.convert(scene.truth, list[Truth]), events, scene.settings.piece_grams):
        truth, told = call.truth, call.told("placed")
        if truth.action == "place" and truth.fell_at is None and len(told) == 1:
            force = max(grams for now, grams in scene.forces if truth.start <= now <= truth.end)
            found.append(Placement(force / felt_grams(told[0].grams), told[0].steadiness or 0))
    return found


def correlation(found: list[Placement]) -> float:
    return -float(spearmanr(*zip(*found, strict=True)).statistic)


def at_table(seed: int, table: str | None) -> list[Placement]:
    return [each for game in installed_games() for each in placements(game, Venue.draw(seed, table))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-venue", type=int, default=900_000)
    parser.add_argument("--venues", type=int, default=20)
    asked = parser.parse_args()
    seeds = range(asked.first_venue, asked.first_venue + asked.venues)
    cases = [*product(seeds, [None]), *product(seeds[::2], ["stone", "folding"])]
    with ProcessPoolExecutor() as pool:
        played = dict(zip(cases, pool.map(at_table, *zip(*cases, strict=True)), strict=True))
    correlations = [correlation(played[seed, None]) for seed in seeds]
    means = {case: fmean(each.steadiness for each in found) for case, found in played.items()}
    apart = [abs(means[seed, "stone"] - means[seed, "folding"]) for seed in seeds[::2]]
    print(
        f"Rank correlation with the press: least {min(correlations):.3f}, median {median(correlations):.2f}."
    )
    print(f"The same hands on stone and on a folding table: at most {max(apart):.1f} points apart.")
    print(f"Mean scores run from {min(means.values()):.0f} to {max(means.values()):.0f} (simulated).")
    sys.exit(min(correlations) < LEAST_CORRELATION or max(apart) > MOST_POINTS_APART)


if __name__ == "__main__":
    main()
