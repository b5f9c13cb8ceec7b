from itertools import cycle
from statistics import median

import pytest

from tests.sim.bench import GAMES
from towerkeeper.errors import UserError
from towerkeeper.sim import CASES
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper.sim.mock.truth import TipLabeller
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.samples import ImuSample, LoadSample
from training.scenes import ideal_readings, scene_names

KEYS = ["from", "to", "action", "released_at", "net_grams", "fell_pieces", "fell_at", "tip", "tipped_at"]


def play(scene):
    return [sample for batch in scene.batches() for sample in batch]


# Each hard case once, in one of the games that have it.
SCENES = {name: game for game in GAMES for name in scene_names(game)}
SCENES |= dict(zip(sorted(CASES), cycle(GAMES)))


@pytest.mark.parametrize(("name", "game"), SCENES.items())
def test_each_line_of_truth_agrees_with_the_weight_on_the_plate(name, game):
    scene = Scene(game, name, seed=3, seconds=20)
    grams = [sensed.grams for sensed in ideal_readings(scene, hz=40)]

    def grams_before(time_s):
        return median(grams[round(40 * time_s) - 10 : round(40 * time_s)])

    assert [line["from"] for line in scene.truth[1:]] == [line["to"] for line in scene.truth[:-1]]
    assert scene.truth[-1]["to"] >= 20
    for line in scene.truth[1:]:
        assert list(line)[: len(KEYS)] == KEYS
        assert line["action"] in ("place", "lift", "knock", "bump", "touch", "idle")
        assert all(line["from"] < line[key] < line["to"] for key in KEYS if key.endswith("_at") and line[key])
        if name not in ("drift", "bass"):
            change = grams_before(line["to"]) - grams_before(line["from"])
            assert change == pytest.approx(line["net_grams"], abs=scene.setup.piece_grams / 2)


def test_a_seed_fixes_the_scene_and_another_changes_the_masses():
    one, same, other = (Scene("teeter-tower", seed=seed, seconds=8) for seed in (1, 1, 2))

    samples = play(one)

    assert (samples, one.truth) == (play(same), same.truth)
    assert [sample.time_s for sample in samples] == sorted(sample.time_s for sample in samples)
    assert one.grams != other.grams


@pytest.mark.parametrize(("sensors", "kind"), [("imu", ImuSample), ("scale", LoadSample)])
def test_a_scene_plays_with_one_sensor(sensors, kind):
    assert {type(sample) for sample in play(Scene("tipsy-tower", seconds=5, sensors=sensors))} == {kind}


def test_a_fault_holds_throughout():
    samples = play(Scene("tipsy-tower", seconds=5, fault="scale-missing"))

    assert {type(sample) for sample in samples} == {ImuSample}


def test_an_unknown_scene_or_fault_lists_the_known_ones():
    with pytest.raises(UserError, match=r"no scene 'pour'.*mixed"):
        Scene("tipsy-tower", "pour")
    with pytest.raises(HardwareError, match=r"no fault 'gremlins'.*imu-missing"):
        Scene("tipsy-tower", fault="gremlins")


@pytest.mark.parametrize(
    ("calls", "tips"),
    [
        ([[0, 12.9], [14.5], [5, 18]], [False, None, True]),
        ([[0, 16, 11], [16], [9, 16]], [True, None, True]),
    ],
)
def test_a_tip_is_judged_only_where_it_is_clear(calls, tips):
    watch = TipLabeller()

    def verdict(tilts):
        for degrees in tilts:
            watch.see(degrees)
        return watch.end_call()

    assert [verdict(tilts) for tilts in calls] == tips


def test_a_drill_goes_on_when_the_tower_is_full():
    scene = Scene("tower-of-power", "drill", 9000)
    list(ideal_readings(scene, hz=20))
    assert scene.truth[-1]["to"] >= scene.seconds
