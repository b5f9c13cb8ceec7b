"""A sample of what `make accuracy` plays, and of the rigid-body recordings, which the model never saw."""

from pathlib import Path

import pytest

from benchmarks.accuracy import Target
from towerkeeper.detect import Detector
from towerkeeper.games import installed_games
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import Score, match_calls, read_truth
from towerkeeper.sim.mock.scenes import Scene
from training.scenes import scene_names

SAMPLE = Path(__file__).with_name("sample")
# No weight is lost in the end, so these can only be asked about.
ASKED = {"lands-on-plate", "lower-tile", "part-fumble"}
NAMES = sorted({name for game in installed_games() for name in scene_names(game)} - {"drift"})


@pytest.mark.parametrize("name", NAMES)
def test_no_scene_gets_a_wrong_call(name):
    games = [game for game in installed_games() if name in scene_names(game)]
    scene, score = Scene(games[NAMES.index(name) % len(games)], name, seed=10_000, seconds=35), Score()
    events = Detector(scene.settings).feed([sample for batch in scene.batches() for sample in batch])
    score.add(name, scene.truth, events, scene.settings.piece_grams)
    figures = score.figures()

    assert figures["calls"] > 3
    assert figures["wrong"] == figures["false_falls"] == figures["false_tips"] == 0, score.misses
    assert (figures["falls_caught"], figures["tips_caught"]) == (figures["falls"], figures["tips"])
    assert figures["asked"] <= (figures["falls"] if name in ASKED else 1), score.misses


def scored(*worlds):
    score = Score()
    for world in worlds:
        for folder in sorted(SAMPLE.glob(f"*-{world}-*")):
            score.add_recording(folder)
    return score.figures()


@pytest.mark.parametrize(
    ("world", "delays_ms"),
    [
        ("standard", {"tip": (20, 75), "fall": (50, 250), "place": (350, 500)}),
        ("slow", {"fall": (175, 400), "place": (650, 800)}),
    ],
)
def test_the_rigid_body_recordings_meet_their_targets(world, delays_ms):
    figures = scored(world)
    assert Target(right=0.985, wrong=0, falls_caught=1).is_met_by(figures), figures
    for kind, (median_ms, p95_ms) in delays_ms.items():
        assert figures[f"{kind}_ms_median"] <= median_ms
        assert figures[f"{kind}_ms_p95"] <= p95_ms


def test_quick_hands_on_other_tables_get_no_wrong_call():
    figures = scored("kitchen", "lounge", "camping", "party")
    assert figures["calls"] > 100
    assert Target(right=0.96, wrong=0, falls_caught=1).is_met_by(figures), figures


def test_the_imu_alone_asks_about_falls_from_a_tower_that_rocks_and_little_else():
    recording = Recording(SAMPLE / "tipsy-tower-standard-110")
    detector = recording.detector()
    told = [event for imu, load in recording.arrays() for event in detector.feed_arrays(imu, load[:0])]
    calls = list(match_calls(read_truth(recording.path), told, piece_grams=2))
    falls = [bool(call.told("fell")) for call in calls if call.truth.fell_at]
    others = [bool(call.told("fell")) for call in calls if not call.truth.fell_at]

    assert sum(falls) >= 0.9 * len(falls) > 0
    assert sum(others) <= 0.1 * len(others)
    assert not any(event.sure for call in calls for event in call.told("fell"))


def test_music_from_the_start_does_not_hold_up_the_zero():
    scene = Scene("tipsy-tower", "bass", seed=3000, seconds=4)
    detector = Detector(scene.settings)
    events = [event for batch in scene.batches() for event in detector.feed(batch)]

    assert [line["action"] for line in scene.truth] == ["place"]
    assert [event.event for event in events if event.event != "bumped"] == ["placed"]
