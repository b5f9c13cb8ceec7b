"""The detector's calls on seeded scenes of the virtual table, beside the usual maker's detector."""

import argparse
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from typing import Any, NamedTuple

from benchmarks.baseline import Baseline
from towerkeeper.detect import Detector, Event
from towerkeeper.games import installed_games
from towerkeeper.mock.scenes import Scene, scene_names
from towerkeeper.recordings.score import Score

# A scene that lasts an hour is played once for each game.
LONG = {"drift"}

HEADS = (
    "calls",
    "right",
    "asked",
    "wrong",
    "falls",
    "false",
    "tips, false",
    "tip",
    "fall",
    "place",
    "baseline",
)
WIDTHS = (6, 8, 6, 6, 9, 6, 13, 11, 13, 12, 10)


class Target(NamedTuple):
    right: float
    wrong: float
    falls_caught: float
    false_falls: float

    def is_met_by(self, figures: dict[str, int]) -> bool:
        calls = figures["calls"]
        return (
            figures["right"] >= self.right * calls
            and figures["wrong"] <= self.wrong * calls
            and figures["falls_caught"] >= self.falls_caught * figures["falls"]
            and figures["false_falls"] <= self.false_falls * calls
            and figures["tips_caught"] == figures["tips"]
            and not figures["false_tips"]
        )


STANDARD = Target(right=0.995, wrong=0.002, falls_caught=1.0, false_falls=0.0)
ROUGH = Target(right=0.985, wrong=0.005, falls_caught=0.98, false_falls=1 / 750)


class Row(NamedTuple):
    scene: str
    fault: str | None = None
    sensors: str = "both"


class Played(NamedTuple):
    name: str
    truth: list[dict[str, Any]]
    piece_grams: float
    ours: list[Event]
    baseline: list[Event]


def play(game: str, row: Row, seed: int) -> Played:
    scene = Scene(game, row.scene, seed, fault=row.fault, sensors=row.sensors)
    samples = [sample for batch in scene.batches() for sample in batch]
    truth = scene.truth if row.sensors == "both" else [line | {"tip": None} for line in scene.truth]
    told = (detector(scene.settings).feed(samples) for detector in (Detector, Baseline))
    name = f"{game} --scene {row.scene} --seed {seed}" + f" --fault {row.fault}" * bool(row.fault)
    return Played(name, truth, scene.settings.piece_grams, *told)


def play_row(pool: Executor, row: Row, seeds: range) -> list[Played]:
    games = [game for game in installed_games() if row.scene in scene_names(game)]
    seeds = seeds[:1] if row.scene in LONG else seeds
    takes = [pool.submit(play, game, row, seed) for game in games for seed in seeds]
    return [take.result() for take in takes]


def report(label: str, scenes: list[Played], misses: bool = False) -> dict[str, int]:
    ours, baseline = Score(), Score()
    for played in scenes:
        ours.add(played.name, played.truth, played.ours, played.piece_grams)
        baseline.add(played.name, played.truth, played.baseline, played.piece_grams)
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


def _print_row(label: str, *cells: object) -> None:
    padded = (f"{cell:>{width}}" for cell, width in zip(cells, WIDTHS, strict=True))
    print(f"{label:<15}", *padded, sep="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="for each game; hard cases play a quarter")
    parser.add_argument("--first-seed", type=int, default=8000)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--jobs", type=int)
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.seeds)
    scenes = dict.fromkeys(name for game in installed_games() for name in scene_names(game))
    rough = {
        "brisk": Row("brisk"),
        **{fault: Row("mixed", fault) for fault in ("scale-slow", "scale-spikes")},
    }
    hard = {name: Row(name) for name in scenes if name not in ("mixed", "brisk")}

    print("Delays are median / p95 in ms. The baseline's column is its wrong calls and its false falls.")
    _print_row("", *HEADS)
    with ProcessPoolExecutor(asked.jobs) as pool:
        met = STANDARD.is_met_by(report("standard", play_row(pool, Row("mixed"), seeds), asked.misses))
        all_rough = []
        for label, row in rough.items():
            all_rough += (played := play_row(pool, row, seeds))
            report(label, played, asked.misses)
        met &= ROUGH.is_met_by(report("all rough", all_rough))
        for label, row in {"scale alone": Row("mixed", sensors="scale"), **hard}.items():
            played = play_row(pool, row, seeds[: max(len(seeds) // 4, 1)])
            met &= not report(label, played, asked.misses)["false_falls"]
    print("Every target is met." if met else "A target is MISSED.")
    sys.exit(not met)


if __name__ == "__main__":
    main()
