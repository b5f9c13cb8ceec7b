"""The detector's calls on seeded scenes of the virtual table, beside the usual maker's detector."""

import argparse
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.baseline import Baseline
from benchmarks.confidence import draw, outcomes, print_outcomes
from towerkeeper.detect import Detector, Event, ImuSample
from towerkeeper.games import installed_games
from towerkeeper.recordings.score import Score
from towerkeeper.recordings.truth import Scored, Truth, match_calls
from towerkeeper.sim.mock.scenes import WIDE_SCENES, Scene
from training.scenes import scene_names

COLUMNS = {"calls": 6, "right": 8, "asked": 6, "wrong": 6, "falls": 9, "false": 6, "tips, false": 13}
COLUMNS |= {"tip": 11, "fall": 13, "place": 12, "baseline": 10}


class Target(NamedTuple):
    """Shares of the calls, and of the falls. No fall and no tip may be false, and no tip missed."""

    right: float
    wrong: float
    falls_caught: float

    def is_met_by(self, figures: dict[str, int]) -> bool:
        return (
            figures["right"] >= self.right * figures["calls"]
            and figures["wrong"] <= self.wrong * figures["calls"]
            and figures["falls_caught"] >= self.falls_caught * figures["falls"]
            and figures["tips_caught"] == figures["tips"]
            and not (figures["false_falls"] or figures["false_tips"])
        )


class Row(NamedTuple):
    scenes: tuple[str, ...]
    seeds: int
    """For each game and scene."""
    target: Target
    fault: str | None = None
    sensors: str = "both"


# A piece that falls and is still weighed can only be asked about, and an hour of drift takes too long.
HARD = {name for game in installed_games() for name in scene_names(game)}
HARD -= {"mixed", "brisk", "drift", "lands-on-plate", "lower-tile"}

ROWS = {
    "wide": Row(("wide",), 16, Target(0.92, 0.01, 0.97)),
    "crowded": Row(("crowded",), 8, Target(0.85, 0.02, 0.95)),
    "varied hands": Row(("varied",), 8, Target(0.85, 0.02, 0.95)),
    "plain": Row(("mixed", "brisk"), 3, Target(0.99, 0.002, 1.0)),
    "hard cases": Row(tuple(sorted(HARD)), 1, Target(0.98, 0.005, 0.98)),
    "onto the plate": Row(("lands-on-plate", "lower-tile"), 1, Target(0.7, 0.01, 0.98)),
    "slow scale": Row(("mixed",), 3, Target(0.96, 0.005, 0.98), fault="scale-slow"),
    "spikes": Row(("mixed",), 3, Target(0.98, 0.005, 0.98), fault="scale-spikes"),
    "scale alone": Row(("mixed",), 3, Target(0.96, 0.005, 0.98), sensors="scale"),
}


class Played(NamedTuple):
    name: str
    truths: list[Truth]
    piece_grams: float
    ours: list[Event]
    baseline: list[Event]
    felt: list[Event]
    """With the IMU alone."""

    def calls(self, events: list[Event]) -> list[Scored]:
        return list(match_calls(self.truths, events, self.piece_grams))


def play(game: str, name: str, seed: int, row: Row) -> Played:
    scene = Scene(game, name, seed, fault=row.fault, sensors=row.sensors)
    samples = [sample for batch in scene.batches() for sample in batch]
    truth = scene.truth if row.sensors == "both" else [line | {"tip": None} for line in scene.truth]
    ours, baseline = (detector(scene.settings).feed(samples) for detector in (Detector, Baseline))
    felt = Detector(scene.settings).feed(sample for sample in samples if isinstance(sample, ImuSample))
    title = f"{game} --scene {name} --seed {seed}" + f" --fault {row.fault}" * bool(row.fault)
    return Played(
        title, msgspec.convert(truth, list[Truth]), scene.settings.piece_grams, ours, baseline, felt
    )


def play_row(pool: Executor, row: Row, first_seed: int) -> list[Played]:
    takes = [
        pool.submit(play, game, name, seed, row)
        for game in installed_games()
        for name in row.scenes
        if name in (*WIDE_SCENES, *scene_names(game))
        for seed in range(first_seed, first_seed + row.seeds)
    ]
    return [take.result() for take in takes]


def report(label: str, scenes: list[Played], misses: bool) -> dict[str, int]:
    ours, baseline = Score(), Score()
    for played in scenes:
        ours.add(played.name, played.truths, played.ours, played.piece_grams)
        baseline.add(played.name, played.truths, played.baseline, played.piece_grams)
    got, base = ours.figures(), baseline.figures()
    delays = (
        f"{got.get(f'{kind}_ms_median', '-')} / {got.get(f'{kind}_ms_p95', '-')}"
        for kind in ("tip", "fall", "place")
    )
    _print_row(
        label,
        got["calls"],
        f"{got['right'] / got['calls']:.1%}",
        got["asked"],
        got["wrong"],
        f"{got['falls_caught']}/{got['falls']}",
        got["false_falls"],
        f"{got['tips_caught']}/{got['tips']}, {got['false_tips']}",
        *delays,
        f"{base['wrong']}, {base['false_falls']}",
    )
    for miss in ours.misses if misses else ():
        print("  ", miss)
    return got


def report_imu_alone(scenes: list[Played]) -> None:
    for game in installed_games():
        calls = [call for one in scenes if one.name.startswith(game) for call in one.calls(one.felt)]
        falls = [bool(call.told("fell")) for call in calls if call.truth.fell_at is not None]
        others = [bool(call.told("fell")) for call in calls if call.truth.fell_at is None]
        shares = f"{sum(falls)} of {len(falls)} falls, and {sum(others)} of {len(others)} other calls"
        print(f"{game} with the IMU alone asks about {shares}.")


def _print_row(label: str, *cells: object) -> None:
    padded = (f"{cell:>{width}}" for cell, width in zip(cells, COLUMNS.values(), strict=True))
    print(f"{label:<15}", *padded, sep="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, help="draw confidence against outcome here")
    parser.add_argument("--first-seed", type=int, default=13000)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--jobs", type=int)
    asked = parser.parse_args()
    print("Delays are median / p95 in ms. The baseline's column is its wrong calls and its false falls.")
    _print_row("", *COLUMNS)
    missed, at_venues = [], []
    with ProcessPoolExecutor(asked.jobs) as pool:
        for label, row in ROWS.items():
            scenes = play_row(pool, row, asked.first_seed)
            missed += [label] * (not row.target.is_met_by(report(label, scenes, asked.misses)))
            at_venues += scenes * (row.scenes[0] in WIDE_SCENES)
    report_imu_alone(at_venues)
    bands = outcomes(call for played in at_venues for call in played.calls(played.ours))
    print_outcomes(bands)
    missed += ["confidence"] * (not all(band.is_calibrated for band in bands))
    if asked.picture:
        draw(bands, asked.picture)
    print(f"MISSED: {', '.join(missed)}." if missed else "Every target is met.")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
