"""The model, its fit, and what a rig learns on top of it."""

import json
import math
from pathlib import Path
from random import Random

import msgspec
import pytest

from benchmarks.model import gather
from benchmarks.model.__main__ import RECORDED, all_rows
from benchmarks.model.fit import fit
from towerkeeper.detect import Profile, Tower
from towerkeeper.detect.evidence import MEANINGS, Evidence, Example
from towerkeeper.detect.learning import refine
from towerkeeper.detect.model import shipped, weigh
from towerkeeper.recordings.profile_file import read_profile

HERE = Path(__file__).parent
DRAGGING = HERE / "sample" / "tipsy-tower-bargain-243"
QUICK_LIFT = {
    "press": 1.0,
    "grip": 0.0,
    "going": -4.6,
    "easing": -4.6,
    "ragged": 0.8,
    "jolt": 0.8,
    "ring": 1.5,
}
KNOCK = {"press": 0.5, "grip": 0.0, "going": -4.6, "ragged": 2.0, "jolt": 2.0, "twist": 2.0, "ring": 3.0}


def odds(measures, profile=None):
    return weigh(
        Evidence("gone", 0, 0, measures), shipped(rocks=False), profile.tables if profile else {}
    ).odds


@pytest.mark.parametrize("rocks", [False, True])
def test_the_shipped_numbers_are_those_that_the_evidence_in_the_repository_gives(rocks):
    table, fitted = shipped(rocks)["gone"], fit(all_rows(), rocks, ["gone"])["gone"]
    assert fitted.base == pytest.approx(table.base, abs=0.1)
    assert {name: (term.at, pytest.approx(term.odds, abs=0.1)) for name, term in fitted.terms.items()} == {
        name: (term.at, term.odds) for name, term in table.terms.items()
    }


def test_that_evidence_is_what_the_detector_measures_today():
    kept = [row for row in gather.read(RECORDED) if row.world == "party"]
    measured = [
        row for row in gather.of_recording(HERE / "sample/teeter-tower-party-231") if row.stage == "gone"
    ]
    assert sum(row in kept for row in measured) >= 0.9 * len(measured) > 0, (
        "Measure it again: see `make model`."
    )


@pytest.mark.parametrize("rocks", [False, True])
def test_no_term_speaks_against_its_meaning(rocks):
    for table in shipped(rocks).values():
        for name, term in table.terms.items():
            assert list(term.odds) == sorted(term.odds, reverse=MEANINGS[name].sign < 0)


def test_evidence_unlike_any_in_the_fit_is_unsure():
    assert odds(KNOCK) > 6
    assert 0 < odds(KNOCK | {"jolt": 12.0}) < 1


def test_a_rig_learns_that_its_hands_are_quick_and_forgets_no_knock():
    profile = refine(Profile(), Tower(), [Example("gone", QUICK_LIFT, fell=False)] * 6)
    assert odds(QUICK_LIFT, profile) < odds(QUICK_LIFT) - 2
    assert odds(KNOCK, profile) > 5


def test_a_few_wrong_labels_do_little_harm():
    examples = [Example("gone", KNOCK, fell=at > 1) for at in range(10)]
    Random(0).shuffle(examples)
    assert odds(KNOCK, refine(Profile(), Tower(), examples)) == pytest.approx(odds(KNOCK), abs=0.3)


@pytest.mark.parametrize(("undos", "overturned"), [(1, False), (4, True)])
def test_a_sure_call_is_overturned_by_labels_that_agree_and_not_by_one(undos, overturned):
    clumsy = KNOCK | {"ragged": 1.0, "ring": 1.5, "twist": 1.0}
    profile = refine(Profile(), Tower(), [Example("gone", clumsy, fell=False)] * undos)
    assert odds(clumsy) > 6
    assert (odds(clumsy, profile) < 3.5) == overturned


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
    assert worst_grams("--profile", learnt) < 0.25 < 0.4 < worst_grams()
    assert math.radians(math.hypot(*profile.drag_grams)) == pytest.approx(0.13, abs=0.04)
    assert profile.piece_grams == pytest.approx(1.83, abs=0.06)


def test_a_profile_of_format_1_opens_whole(towerkeeper):
    path = HERE / "format-1" / "profile.json"
    assert json.loads(msgspec.json.encode(read_profile(path))).items() >= json.loads(path.read_text()).items()
    told = towerkeeper("detect", DRAGGING, "--json", "--profile", path).out.splitlines()
    assert told
    assert all(0 <= json.loads(line)["confidence"] <= 1 for line in told)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "Cannot read the profile"),
        ("{", "no profile, or a damaged one"),
        ("{}", "names no format"),
        ({"format": 2}, "Upgrade Towerkeeper"),
        ({"game": "teeter-tower"}, "was learnt for teeter-tower"),
        ({"piece_grams": 20}, "belongs to another rig"),
        ({"offset_g": [0, math.nan, 0]}, "out of all range"),
        ({"caution": math.inf}, "caution"),
        (
            {"tables": {"gone": {"base": 0, "terms": {"ring": {"at": [], "odds": [], "seen": [0, 1]}}}}},
            "rising",
        ),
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
    ran = towerkeeper(
        "learn", DRAGGING, HERE / "sample/teeter-tower-party-231", "--out", tmp_path / "rig.json"
    )
    assert ran.status == 2
    assert "for one game" in ran.err
    assert not (tmp_path / "rig.json").exists()
