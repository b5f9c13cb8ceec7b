"""The detector's calls on seeded scenes of the virtual table, beside the usual maker's detector."""

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from benchmarks.baseline import Baseline
from benchmarks.confidence import draw, outcomes, print_outcomes
from benchmarks.model.gather import lesson_of
from towerkeeper.detect import Detector, Event, ImuSample, Profile
from towerkeeper.games import installed_games
from towerkeeper.learning.fitting import measure
from towerkeeper.recordings.score import Score, Scored, Truth, match_calls
from towerkeeper.sim.mock.scenes import Scene, scene_names
from towerkeeper.sim.venue import TABLES, Venue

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
    at_venue: bool = False


WIDE = Row("wide", at_venue=True)


class Played(NamedTuple):
    name: str
    truth: list[dict[str, Any]]
    piece_grams: float
    ours: Sequence[Event]
    baseline: list[Event]
    drilled: Sequence[Event] = ()
    """With the profile from a drill on the same rig."""
    felt: Sequence[Event] = ()
    """With the IMU alone."""


def play(game: str, row: Row, seed: int) -> Played:
    venue = Venue.draw(seed) if row.at_venue else None
    scene = Scene(game, row.scene, seed, fault=row.fault, sensors=row.sensors, venue=venue)
    samples = [sample for batch in scene.batches() for sample in batch]
    truth = scene.truth if row.sensors == "both" else [line | {"tip": None} for line in scene.truth]
    ours, baseline = (detector(scene.settings).feed(samples) for detector in (Detector, Baseline))
    name = f"{game} --scene {row.scene} --seed {seed}" + f" --fault {row.fault}" * bool(row.fault)
    name += f" --venue {seed}" * row.at_venue
    played = Played(name, truth, scene.settings.piece_grams, ours, baseline)
    if row != WIDE:
        return played
    profile = measure(Profile(game=game), [lesson_of(Scene(game, "drill", seed, venue=venue))]).profile
    return played._replace(
        drilled=Detector(scene.settings, profile=profile).feed(samples),
        felt=Detector(scene.settings).feed(sample for sample in samples if isinstance(sample, ImuSample)),
    )


def play_row(pool: Executor, row: Row, seeds: range) -> list[Played]:
    games = [game for game in installed_games() if row == WIDE or row.scene in scene_names(game)]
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


def report_wide(pool: Executor, seeds: range, misses: bool, picture: Path | None) -> bool:
    """Whether no fall was false, and the calls of 99% confidence were right 99 times in 100."""
    wide = play_row(pool, WIDE, seeds)
    drilled = [played._replace(ours=played.drilled) for played in wide]
    false_falls = (
        report("wide", wide, misses)["false_falls"] + report("  drilled", drilled, misses)["false_falls"]
    )
    for table in TABLES:
        kinds = cycle(Venue.draw(seed).furniture.kind for seed in seeds)
        report(f"  {table}", [played for played, kind in zip(wide, kinds, strict=False) if kind == table])
    on_plate = play_row(pool, Row("lands-on-plate", at_venue=True), seeds[: len(TABLES)])
    report("  lands-on-plate", on_plate)
    for title, told, rigs in (
        ("Falls onto the plate", lambda played: played.ours, on_plate),
        *((f"{game}, IMU alone", lambda played: played.felt, _of(game, wide)) for game in installed_games()),
    ):
        calls = [call for played in rigs for call in _calls(played, told(played))]
        if rigs is on_plate:
            calls = [call for call in calls if call.truth.fell_at is None or not call.truth.net_grams]
        falls = [bool(call.told("fell")) for call in calls if call.truth.fell_at is not None]
        others = [bool(call.told("fell")) for call in calls if call.truth.fell_at is None]
        print(
            f"{title}: {sum(falls)} of {len(falls)} told or asked, and {sum(others)} of {len(others)} others"
        )
    bands = outcomes(call for played in wide for call in _calls(played, played.ours))
    print_outcomes(bands)
    if picture:
        draw(bands, picture)
    surest = [band for band in bands if band.least >= 0.99]
    return not false_falls and sum(band.right for band in surest) >= 0.99 * sum(band.calls for band in surest)


def _of(game: str, scenes: list[Played]) -> list[Played]:
    return [played for played in scenes if played.name.split()[0] == game]


def _calls(played: Played, events: Sequence[Event]) -> list[Scored]:
    return list(match_calls(msgspec.convert(played.truth, list[Truth]), events, played.piece_grams))


def _print_row(label: str, *cells: object) -> None:
    padded = (f"{cell:>{width}}" for cell, width in zip(cells, WIDTHS, strict=True))
    print(f"{label:<17}", *padded, sep="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seeds",
        type=int,
        default=8,
        help="for each game; wide plays twice as many, and hard cases a quarter",
    )
    parser.add_argument("--picture", type=Path, help="draw confidence against outcome here")
    parser.add_argument("--first-seed", type=int, default=13000)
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
        met = report_wide(pool, range(seeds.start, seeds.stop + len(seeds)), asked.misses, asked.picture)
        met &= STANDARD.is_met_by(report("standard", play_row(pool, Row("mixed"), seeds), asked.misses))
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
