"""A sample of what `make accuracy` plays, and the reference recordings where they are present."""

import pytest

from benchmarks.accuracy import ROUGH, STANDARD, Row, play
from towerkeeper.detect import Detector
from towerkeeper.games import installed_games
from towerkeeper.mock.scenes import Scene, scene_names
from towerkeeper.recordings.score import Score

# The weight ends as it began, so these can only be asked about.
ASKED = {"lands-on-plate", "lower-tile"}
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


def scored(folders):
    score = Score()
    for folder in folders:
        score.add_recording(folder)
    return score.figures()


def test_the_standard_recordings_meet_their_targets(reference_recordings):
    figures = scored((reference_recordings / "standard").iterdir())
    assert STANDARD.is_met_by(figures), figures
    for kind, median_ms, p95_ms in (("tip", 20, 75), ("fall", 0, 200), ("place", 325, 450)):
        assert figures[f"{kind}_ms_median"] <= median_ms
        assert figures[f"{kind}_ms_p95"] <= p95_ms


def test_the_rough_recordings_meet_their_targets(reference_recordings):
    figures = scored((reference_recordings / "rough").iterdir())
    assert ROUGH.is_met_by(figures), figures


def test_slow_boards_are_called_in_time(reference_recordings):
    figures = scored((reference_recordings / "rough").glob("*-slow-*"))
    for kind, median_ms, p95_ms in (("fall", 175, 400), ("place", 650, 800)):
        assert figures[f"{kind}_ms_median"] <= median_ms
        assert figures[f"{kind}_ms_p95"] <= p95_ms


def test_a_real_scale_at_rest_tells_nothing(towerkeeper, reference_recordings):
    assert towerkeeper("detect", reference_recordings / "real/coffee-pot-at-rest", "--json")[:2] == (0, "")


def test_music_from_the_start_does_not_hold_up_the_zero():
    scene = Scene("tipsy-tower", "bass", seed=3000, seconds=4)
    detector = Detector(scene.settings)
    events = [event for batch in scene.batches() for event in detector.feed(batch)]

    assert [line["action"] for line in scene.truth] == ["place"]
    assert [event.event for event in events if event.event != "bumped"] == ["placed"]
