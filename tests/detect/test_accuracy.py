"""A sample of what `make accuracy` plays, and of the rigid-body recordings."""

from pathlib import Path

import pytest

from benchmarks.accuracy import ROUGH, STANDARD, Row, play
from towerkeeper.detect import Detector, ImuSample
from towerkeeper.games import installed_games
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import Score, match_calls, read_truth
from towerkeeper.sim.mock.scenes import Scene, scene_names

SAMPLE = Path(__file__).with_name("sample")
# No weight is lost in the end, so these can only be asked about.
ASKED = {"lands-on-plate", "lower-tile", "part-fumble"}
SCENES = [(game, name) for game in installed_games() for name in scene_names(game) if name != "drift"]


def score_of(game, name, seed):
    played, score = play(game, Row(name), seed), Score()
    score.add(played.name, played.truth, played.ours, played.piece_grams)
    return score


@pytest.mark.parametrize(("game", "name"), SCENES)
def test_no_scene_gets_a_wrong_call(game, name):
    score = score_of(game, name, seed=0)
    figures = score.figures()

    assert figures["calls"] > 10
    assert figures["wrong"] == figures["false_falls"] == figures["false_tips"] == 0, score.misses
    assert (figures["falls_caught"], figures["tips_caught"]) == (figures["falls"], figures["tips"])
    assert figures["asked"] <= (figures["falls"] if name in ASKED else 0.1 * figures["calls"]), score.misses


@pytest.mark.parametrize("seed", [6002, 6010])
def test_a_beat_of_music_just_after_a_hand_leaves_is_no_landing(seed):
    score = score_of("tower-of-power", "bass", seed)
    assert score.figures()["false_falls"] == 0, score.misses


@pytest.mark.parametrize("seed", [6000, 7013])
def test_a_cup_that_is_put_back_as_its_crash_dies_away_is_a_call_of_its_own(seed):
    score = score_of("tower-of-power", "brisk", seed)
    assert score.figures()["wrong"] == 0, score.misses


def test_a_cup_is_not_weighed_through_its_ringing_just_as_the_fingers_open():
    score = score_of("tower-of-power", "mixed", seed=11006)
    assert score.figures()["wrong"] == 0, score.misses


def test_a_snatched_die_that_looked_like_a_fall_at_first_ends_as_a_question():
    played = play("teeter-tower", Row("wide", at_venue=True), seed=12004)
    (lift,) = (line for line in played.truth if line["from"] < 88 < line["to"])
    lines = [event for event in played.ours if lift["from"] <= event.at < lift["to"]]

    assert lift["action"] == "lift"
    assert [(line.event, line.sure) for line in lines if line.final] == [("fell", False)]


def scored(*worlds):
    score = Score()
    for world in worlds:
        for folder in sorted(SAMPLE.glob(f"*-{world}-*")):
            score.add_recording(folder)
    return score.figures()


@pytest.mark.parametrize(
    ("world", "target", "delays_ms"),
    [
        ("standard", STANDARD, {"tip": (20, 75), "fall": (0, 200), "place": (325, 450)}),
        ("slow", ROUGH, {"fall": (175, 400), "place": (650, 800)}),
    ],
)
def test_the_rigid_body_recordings_meet_their_targets(world, target, delays_ms):
    figures = scored(world)
    assert target.is_met_by(figures), figures
    for kind, (median_ms, p95_ms) in delays_ms.items():
        assert figures[f"{kind}_ms_median"] <= median_ms
        assert figures[f"{kind}_ms_p95"] <= p95_ms


def test_quick_hands_on_other_tables_get_no_wrong_call():
    figures = scored("kitchen", "lounge", "camping", "party")
    assert figures["calls"] > 100
    assert figures["right"] >= 0.975 * figures["calls"]
    assert (figures["wrong"], figures["false_falls"], figures["falls_caught"]) == (0, 0, figures["falls"])


def test_the_imu_alone_asks_about_falls_from_a_tower_that_rocks_and_little_else():
    recording = Recording(SAMPLE / "tipsy-tower-standard-110")
    felt = (sample for batch in recording.batches() for sample in batch if isinstance(sample, ImuSample))
    calls = list(match_calls(read_truth(recording.path), recording.detector().feed(felt), piece_grams=2))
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
