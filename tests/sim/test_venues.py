from collections import Counter
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from towerkeeper.errors import UserError
from towerkeeper.games import advance, find_game, installed_games
from towerkeeper.rules import Start
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper.sim.venue import TABLES, Venue
from towerkeeper_hw.samples import LoadSample

STEP_S = 0.005


def quiet(seed=1, table="folding", **sensors):
    """A venue at which nothing happens but what the test does."""
    venue = Venue.draw(seed, table)
    flawless = dict.fromkeys(
        ("noise_pieces", "hum_pieces", "creep_grams_per_s", "wave_grams", "wire_grams_per_degree"), 0
    )
    return replace(
        venue,
        room=replace(venue.room, walking=0, motor_g=0),
        sensors=replace(venue.sensors, **flawless | {"offset_g": (0, 0, 0)} | sensors),
    )


class Felt:
    """A table at a venue, and all that perfect sensors have felt of it."""

    def __init__(self, venue, game="teeter-tower", seed=0):
        bundle = find_game(game)
        self.table = bundle.table(advance(None, Start(game, ("A", "B"), seed=0)).state, bundle.grams, 0)
        self.table.move_to(venue, seed)
        self.table.pause_s, self.steps = 0.5, 0
        self.wait(1.5)

    def wait(self, seconds):
        first, self.steps = self.steps, self.steps + round(seconds / STEP_S)
        return np.array([self.table.sense(step * STEP_S) for step in range(first, self.steps)])

    def do(self, act, **fields):
        self.table.do(act, **fields)
        felt = [self.wait(0.1)]
        while self.table.busy:
            felt.append(self.wait(0.1))
        return np.concatenate(felt)


def test_a_shaking_table_adds_the_mass_times_what_the_imu_feels():
    venue = quiet()
    felt = Felt(venue)
    felt.do("load", grams=200)
    mass = felt.wait(4)[-1, 0]
    assert mass == pytest.approx(120 + venue.sensors.plate_grams + 200, abs=0.3)

    shaken = np.concatenate([felt.do("bump"), felt.wait(1)])
    times = np.arange(len(shaken)) * STEP_S
    wave = np.exp(-2j * np.pi * venue.furniture.hz * times)
    ratio = wave @ (shaken[:, 0] - mass) / (wave @ (shaken[:, 3] - 1))

    assert np.ptp(shaken[:, 0]) > 20
    assert 0.75 * mass < abs(ratio) < mass, "The converter's filter takes a little."
    assert -np.angle(ratio) / (2 * np.pi * venue.furniture.hz) == pytest.approx(
        venue.sensors.lag_s, abs=0.002
    )


def test_footsteps_shake_both_sensors_and_hum_only_the_weight():
    venue = quiet()
    walked = Felt(replace(venue, room=replace(venue.room, walking=0.8, footstep_g=0.01))).wait(15)
    hummed = Felt(quiet(hum_pieces=1)).wait(1)

    assert np.ptp(walked[:, 0]) > 1
    assert np.ptp(walked[:, 3]) > 0.01
    assert np.ptp(hummed[:, 0]) > 5
    assert np.ptp(hummed[:, 3]) == 0


def test_the_wire_drags_by_the_lean_and_the_offset_adds_to_gravity():
    def leaning(**sensors):
        felt = Felt(quiet(**sensors), "tipsy-tower")
        upright_grams = felt.wait(0.1)[-1, 0]
        felt.do("lean", degrees=10)
        return felt.wait(3)[-1] - [upright_grams, 0, 0, 0, 0, 0, 0], felt.table.tilt

    plain, tilt = leaning()
    flawed, _ = leaning(wire_grams_per_degree=0.1j, offset_g=(0.3, 0, -0.4))

    assert abs(tilt.imag) > 1
    assert flawed - plain == pytest.approx([0.1 * tilt.imag, 0.3, 0, -0.4, 0, 0, 0], abs=0.02)


@pytest.mark.parametrize("table", TABLES)
def test_the_stiffest_cell_comes_to_rest_on_every_table(table):
    felt = Felt(quiet(3, table, cell_hz=100, cell_damping=0.12, plate_grams=0), "tower-of-power")
    for act in ("place", "bump", "knock"):
        felt.do(act)

    assert felt.wait(6)[-1] == pytest.approx([120, 0, 0, 1, 0, 0, 0], abs=0.2)


def test_lifts_and_falls_overlap():
    pressed, leaving_s = {"lift": [], "knock": []}, {"lift": [], "knock": []}
    for seed in range(12):
        felt = Felt(quiet(seed, "stone"), seed=seed)
        for act in ("lift", "knock") * 2:
            felt.do("place")
            before, piece = felt.wait(0.3)[-1, 0], felt.table.grams
            pieces = (felt.do(act)[:, 0] - before) / piece
            gone = np.argmax(pieces < -0.8)
            pressed[act].append(pieces[:gone].max())
            leaving_s[act].append((gone - np.flatnonzero(pieces[:gone] > -0.2)[-1]) * STEP_S)

    assert min(pressed["lift"]) < 0.05
    assert max(pressed["lift"]) > 4
    assert max(pressed["knock"]) > np.median(pressed["lift"])
    assert min(leaving_s["lift"]) < np.percentile(leaving_s["knock"], 75)
    assert max(leaving_s["knock"]) > np.median(leaving_s["lift"])


def test_naming_the_table_changes_only_the_furniture():
    stone, cloth = Venue.draw(5, "stone"), Venue.draw(5, "cloth")

    assert (stone.furniture.kind, cloth.furniture.kind) == ("stone", "cloth")
    assert replace(stone, furniture=cloth.furniture) == cloth
    assert {Venue.draw(seed).furniture.kind for seed in range(4)} == set(TABLES)
    with pytest.raises(UserError, match="stone, wood, folding, cloth"):
        Venue.draw(5, "glass")


def test_a_drill_and_a_game_share_their_venue():
    venue = Venue.draw(6)
    drill = Scene("teeter-tower", "drill", 1, venue=venue)
    games = [Scene("teeter-tower", "wide", seed, seconds=12, venue=venue) for seed in (1, 1, 2)]
    samples = [[sample for batch in scene.batches() for sample in batch] for scene in (drill, *games)]
    zeros = [fmean([s.counts for s in each if isinstance(s, LoadSample)][:40]) for each in samples]

    assert drill.setup == games[0].setup == games[2].setup
    assert np.ptp(zeros) < 0.2 * abs(drill.setup.counts_per_gram)
    assert samples[1] == samples[2] != samples[3]
    actions = Counter(line["action"] for line in drill.truth)
    assert 30 <= actions.total() <= 80
    assert min(actions["place"], actions["lift"], actions["knock"]) >= 5
    assert actions["bump"] >= 2


def test_a_venue_keeps_what_it_had_in_0_2_0():
    venue = Venue.draw(100257)

    assert (venue.furniture.kind, venue.sensors.hum_pieces) == ("wood", pytest.approx(2.162, abs=0.001))


def test_a_crowd_shakes_the_table_while_a_hand_is_on_the_tower():
    def shaken_touches(venue):
        felt = Felt(venue)
        felt.wait(3)
        return sum(np.ptp(felt.do("rest", seconds=2)[:, 1]) > 0.001 for _ in range(8))

    assert shaken_touches(quiet()) == 0
    assert shaken_touches(quiet().crowded()) >= 2


def test_varied_hands_are_slower_or_lighter_than_a_venues_own():
    def lifts(**styles):
        habits = replace(venue.habits, press_pieces=1.5, grip_s=0.1, **styles)
        felt, seconds, presses = Felt(replace(venue, habits=habits)), [], []
        for _ in range(7):
            felt.do("load", grams=20)
            pieces = (felt.do("pick-up")[:, 0] - felt.wait(0.1)[-1, 0]) / 20
            gone = np.argmax(pieces < 0.1)
            seconds.append((gone - np.flatnonzero(pieces[:gone] > 0.9)[-1]) * STEP_S)
            presses.append(pieces[:gone].max() - 1)
        return np.median(seconds), np.median(presses)

    venue = quiet(table="stone")
    varied, (usual_s, usual_press) = venue.with_varied_hands().habits, lifts()

    assert min(varied.slow, varied.light) >= 0.25
    assert lifts(slow=1)[0] > 1.5 * usual_s
    assert lifts(light=1)[1] < usual_press / 2


@pytest.mark.parametrize("game", installed_games())
def test_the_truth_of_a_wide_scene_is_what_the_scale_weighs(game):
    scene = Scene(game, "wide", 2, seconds=25, venue=quiet(table="stone"))
    load = np.array([s for batch in scene.batches() for s in batch if isinstance(s, LoadSample)])

    def grams(at):
        return (
            np.median(load[(at - 0.1 < load[:, 0]) & (load[:, 0] < at + 0.2), 1])
            / scene.setup.counts_per_gram
        )

    assert {"place", "lift"} <= {line["action"] for line in scene.truth}
    for line in scene.truth:
        assert grams(line["to"]) - grams(line["from"]) == pytest.approx(line["net_grams"], abs=0.7, rel=0.01)
