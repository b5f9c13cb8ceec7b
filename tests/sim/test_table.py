"""What all virtual tables have in common."""

import contextlib
import gc
import itertools
import json
import math
from random import Random

import pytest

from tests.sim.bench import GAMES, Bench, between, shaking_g
from towerkeeper.rules import State
from towerkeeper.sim.pieces import Spot
from towerkeeper.sim.table import VirtualTable

every_game = pytest.mark.parametrize("game", GAMES)
# The cell wanders by this much by itself.
WANDER = 0.16


@every_game
def test_nothing_stirs_until_the_table_has_been_still_for_long_enough(game):
    bench = Bench(game)
    bench.table.place()
    still = between(bench.run(2), 0, 1.5)

    assert shaking_g(still) == 0
    assert still[-1].grams == pytest.approx(still[0].grams, abs=0.01)


@every_game
def test_fingers_press_harder_than_the_piece_weighs_and_then_only_its_weight_is_left(game):
    bench = Bench(game)
    empty = bench.weighs()
    trace = bench.trace("place")
    [deed] = bench.table.deeds

    assert (deed.what, deed.grams) == ("placed", bench.table.grams)
    assert min(sensed.grams for sensed in between(trace, deed.at - 0.15, deed.at - 0.1)) > empty + deed.grams
    assert bench.weighs() == pytest.approx(empty + deed.grams, abs=WANDER)


@every_game
def test_a_lift_presses_first_and_shakes_far_less_than_a_fall(game):
    bench = Bench(game)
    empty = bench.weighs()
    bench.do("place")
    loaded = bench.weighs()
    trace = [sensed for _, sensed in bench.trace("lift")]

    assert max(sensed.grams for sensed in trace) > loaded + 0.4
    assert bench.weighs() == pytest.approx(empty, abs=WANDER)
    bench.do("place")
    assert shaking_g(trace) < shaking_g([sensed for _, sensed in bench.trace("knock")]) / 10


@every_game
def test_a_knocked_piece_is_weightless_before_its_landing_rings_the_table(game):
    bench = Bench(game)
    bench.do("place", times=2)
    loaded = bench.weighs()
    trace = bench.trace("knock")
    [deed] = bench.table.deeds
    in_flight = between(trace, deed.at - 0.08, deed.at)

    assert (deed.what, deed.where, len(bench.kinds)) == ("fell", "table", 1)
    assert sum(s.grams for s in in_flight) / len(in_flight) - loaded == pytest.approx(deed.grams, rel=0.2)
    assert shaking_g(between(trace, deed.at, deed.at + 0.06)) > 1.5 * shaking_g(in_flight[-6:])


@every_game
@pytest.mark.parametrize(
    "act", ["bump", "touch", "rest", "lean-on", "roll-dice", "move-rig", "restless", "bass"]
)
def test_a_disturbance_is_felt_and_leaves_every_piece_where_it_was(game, act):
    bench = Bench(game)
    bench.do("place", times=4)
    before, pieces = bench.weighs(), list(bench.table.pieces)
    grams = [sensed.grams for _, sensed in bench.trace(act) + bench.run(12)]

    assert max(grams) - min(grams) > 0.5
    assert bench.table.deeds == []
    assert bench.table.pieces == pieces
    assert bench.weighs() == pytest.approx(before, abs=0.45)


@every_game
@pytest.mark.parametrize("leave", [True, False])
def test_a_held_piece_counts_only_if_it_is_let_go(game, leave):
    bench = Bench(game)
    empty = bench.weighs()

    assert bench.do("hold", seconds=4, leave=leave) == ["placed"] * leave
    assert bench.now > 5.5
    assert len(bench.kinds) == leave
    assert bench.weighs() == pytest.approx(empty + bench.table.grams, abs=WANDER)


@every_game
def test_a_fumbled_piece_is_placed_and_falls_in_one_motion(game):
    bench = Bench(game)

    assert bench.do("fumble") == ["placed", "fell"]
    assert bench.table.deeds[1].at - bench.table.deeds[0].at < 0.5
    assert bench.table.grams == 0


@every_game
def test_a_piece_that_lands_on_the_plate_is_weighed_until_it_is_picked_up(game):
    bench = Bench(game)
    bench.do("place", times=2)
    loaded, piece = bench.weighs(), bench.table.grams

    assert bench.do("drop") == ["fell"]
    assert bench.table.deeds[0][-2:] == (0.0, "plate")
    assert bench.weighs() == pytest.approx(loaded, abs=WANDER)
    assert bench.do("pick-up") == ["removed"]
    assert bench.weighs() == pytest.approx(loaded - piece + bench.table.grams, abs=WANDER)
    assert len(bench.kinds) == 1


def test_a_known_mass_and_a_handful_can_be_weighed_beside_the_tower():
    bench = Bench("tipsy-tower")
    empty = bench.weighs()
    bench.do("load", grams=100)
    bench.do("load", piece="pawn", count=12)

    assert bench.weighs() - empty - 100 == pytest.approx(12 * bench.table.mean_grams["pawn"], rel=0.03)
    assert abs(bench.table.tilt) < 0.01


def test_a_heavier_load_rings_lower():
    def crossings(levels):
        bench = Bench("tower-of-power")
        bench.do("place", times=levels)
        bench.table.stand.hit_plate(100, 0.1)
        bench.table.wait()
        ups = [sensed.az_g > 1 for _, sensed in bench.run(0.3)]
        return sum(map(bool.__ne__, ups, ups[1:]))

    assert crossings(1) > 1.2 * crossings(5)


@every_game
def test_an_hour_of_warming_moves_both_zeros_by_no_sudden_step(game):
    table = Bench(game).table
    table.warm()
    hour = [table.sense(second) for second in range(3700)]

    assert 1.5 < abs(hour[-1].grams - hour[0].grams) < 4.5
    assert math.hypot(*hour[-1][4:]) > 0.1
    assert max(abs(one.grams - other.grams) for one, other in itertools.pairwise(hour)) < 0.01
    assert not table.busy


def test_a_restless_start_does_not_wait_for_stillness():
    bench = Bench("teeter-tower")
    bench.table.restless()

    assert shaking_g(between(bench.run(1), 0, 1)) > 0.02


def test_an_act_is_checked_against_those_queued_before_it():
    bench = Bench("tipsy-tower")
    bench.table.place()
    bench.table.knock()
    with pytest.raises(ValueError, match="the tower holds 0"):
        bench.table.lift()
    bench.finish()

    assert [deed.what for deed in bench.table.deeds] == ["placed", "fell"]


def test_nobody_reaches_for_a_piece_that_fell_meanwhile():
    bench = Bench("teeter-tower")
    bench.table.place("tile", spot=Spot(1, 0))
    bench.table.lift()
    bench.finish()

    assert [deed.what for deed in bench.table.deeds] == ["placed", "fell"]


@pytest.mark.parametrize(
    ("act", "fields", "message"),
    [
        ("juggle", {}, "no act 'juggle'.*place, lift"),
        ("place", {"peice": "pawn"}, "no field 'peice'.*piece, count"),
        ("place", {"piece": "die"}, "no piece 'die'.*pawn"),
        ("place", {"count": 0}, "Bad `count`"),
        ("place", {"count": "2"}, "Bad `count`"),
        ("place", {"count": 25}, "only 24 pawns"),
        ("place", {"spot": {"x": 2, "y": 0}}, "from -1 to 1"),
        ("place", {"spot": {"x": math.nan, "y": 0}}, "from -1 to 1"),
        ("place", {"ring": "red"}, "no ring 'red'.*blue"),
        ("rest", {"seconds": math.nan}, "Bad `seconds`"),
        ("load", {}, "either `grams` or a `piece`"),
        ("pick-up", {}, "Nothing lies on the plate"),
        ("tip", {}, "No pawn"),
    ],
)
def test_an_impossible_act_says_why_and_changes_nothing(act, fields, message):
    table = Bench("tipsy-tower").table
    with pytest.raises(ValueError, match=message):
        table.do(act, **fields)

    assert not table.busy


@every_game
@pytest.mark.parametrize("seed", range(2))
def test_the_deeds_of_any_acts_add_up_to_the_weight_on_the_plate(game, seed):
    bench, rng, told = Bench(game, seed), Random(seed), 0.0
    table, empty = bench.table, bench.weighs()
    acts = [act for act in table.acts if act not in ("warm", "move-rig", "bass")]
    for _ in range(20):
        for act in rng.choices(["place"] * 12 + acts, k=3):
            spot = {"spot": table.aim(rng, rng.random())} if act == "place" and rng.random() < 0.7 else {}
            with contextlib.suppress(ValueError):
                table.do(act, **spot)
        bench.finish()
        told += sum(deed.grams for deed in table.deeds)
        table.deeds.clear()
        json.dumps(table.picture(), allow_nan=False)

    assert told == pytest.approx(table.grams, abs=1e-6)
    assert bench.run(3)[-1][1].grams == pytest.approx(empty + told, abs=WANDER)


@every_game
def test_the_same_seed_gives_the_same_signals(game):
    assert Bench(game, 5).trace("fumble") == Bench(game, 5).trace("fumble") != Bench(game, 6).trace("fumble")


def test_a_table_that_nobody_reads_keeps_no_more_for_longer_play(monkeypatch):
    monkeypatch.setattr("towerkeeper.sim.tower.DEEDS_KEPT", 20)
    bench = Bench("teeter-tower")

    def play():
        for _ in range(40):
            bench.table.fumble()
            bench.finish()
        gc.collect()
        return len(gc.get_objects())

    early, late = play(), play()

    assert late - early < 40


def test_a_game_with_no_table_of_its_own_gets_a_plain_stack():
    bench = Bench("tipsy-tower")
    bench.table = VirtualTable(State(game="blocks", players=("Red",), phase="", turn="Red"), {"block": 20}, 1)
    bench.do("place", times=3)

    assert bench.do("place", spot=Spot(0.6, 0)) == ["placed", "fell"]
    assert bench.kinds == ["block"] * 3
