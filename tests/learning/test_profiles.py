"""Measuring a rig from recordings, and the file that holds the result."""

import json
import math
from pathlib import Path

import msgspec
import pytest

from towerkeeper.recordings.profile_file import read_profile
from towerkeeper.store.profiles import Profiles

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "detect" / "sample"
DRAGGING = SAMPLES / "tipsy-tower-bargain-243"


@pytest.fixture
def learnt(towerkeeper, tmp_path):
    ran = towerkeeper("learn", DRAGGING / "drill", "--out", tmp_path / "new" / "rig.json")
    assert ran.status == 0, ran.err
    return tmp_path / "new" / "rig.json"


def test_a_drill_teaches_the_wire_that_drags(towerkeeper, learnt):
    def worst_grams(*more):
        told = map(json.loads, towerkeeper("detect", DRAGGING, "--json", *more).out.splitlines())
        return max(
            abs(abs(event["grams"]) - 1.83) for event in told if event["event"] in ("placed", "removed")
        )

    profile = read_profile(learnt)
    assert worst_grams("--profile", learnt) < min(0.3, worst_grams())  # The detector also learns it in play.
    assert math.radians(math.hypot(*profile.drag_grams)) == pytest.approx(0.13, abs=0.04)
    assert profile.piece_grams == pytest.approx(1.83, abs=0.06)


def test_a_profile_of_format_1_is_in_force_and_loses_nothing_when_it_is_saved_again(tmp_path):
    stored = json.loads((HERE / "format-1" / "profile.json").read_text()) | {"caution": 1.0}
    (path := tmp_path / "profiles" / "tipsy-tower.json").parent.mkdir()
    path.write_text(json.dumps(stored))

    profiles = Profiles(tmp_path, ["tipsy-tower"])
    profile = profiles.in_force["tipsy-tower"]
    profiles.keep(msgspec.structs.replace(profile, grams={"pawn": 1.9}))

    assert (profile.piece_grams, profile.drag_grams) == (1.813, (6.1063, 1.3642, -0.5617))
    assert json.loads(path.read_text()) == stored | {"grams": {"pawn": 1.9}}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "rig.json: No such file"),
        ("{", "rig.json is damaged"),
        ("{}", "names no format"),
        ({"format": 2}, "Upgrade Towerkeeper"),
        ({"game": "teeter-tower"}, "was learnt for teeter-tower"),
        ({"piece_grams": 20}, "belongs to another rig"),
        ({"offset_g": [0, math.nan, 0]}, "out of all range"),
    ],
)
def test_a_bad_profile_gets_a_message_that_names_the_cause(towerkeeper, tmp_path, change, cause):
    good, path = json.loads((HERE / "format-1" / "profile.json").read_text()), tmp_path / "rig.json"
    if change:
        path.write_text(change if isinstance(change, str) else json.dumps(good | change))
    for command in ("detect", "score", "plot"):
        ran = towerkeeper(command, DRAGGING, "--profile", path)
        assert (ran.status, ran.out) == (2, "")
        assert cause in ran.err


def test_learn_refuses_two_games_and_writes_nothing(towerkeeper, tmp_path):
    ran = towerkeeper("learn", DRAGGING, SAMPLES / "teeter-tower-party-231", "--out", tmp_path / "rig.json")
    assert ran.status == 2
    assert "for one game" in ran.err
    assert not (tmp_path / "rig.json").exists()
