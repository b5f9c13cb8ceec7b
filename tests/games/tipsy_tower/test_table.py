import itertools
import math
from random import Random

import pytest

from tests.sim.bench import STEP_S, Bench
from towerkeeper.sim.pieces import Spot

EAST = Spot(1, 0)
VARIANTS = [{}, {"ball": False}, {"rings": "challenge"}]


def tipsy(seed=1, **more):
    return Bench("tipsy-tower", seed, **more)


@pytest.mark.parametrize("options", VARIANTS)
@pytest.mark.parametrize("seed", range(4))
def test_all_24_pawns_stay_when_placed_gently_and_a_bump_drops_none(options, seed):
    bench = tipsy(seed, grams={"pawn": 1.2 + 0.4 * seed}, **options)

    assert bench.do("place", times=24) == ["placed"] * 24
    assert bench.do("bump") == []
    assert bench.do("knock") == ["fell"]
    assert bench.do("knock", count=12) == ["fell"] * 12


def test_the_tower_leans_towards_a_pawn_and_further_on_a_wider_ring():
    def lean(ring):
        bench = tipsy(ball=False)
        bench.do("place", spot=Spot(0, 1), ring=ring)
        bench.run(6)
        return bench.table.tilt

    assert lean("blue") == pytest.approx(4.2j, abs=0.2)
    assert lean("yellow") == pytest.approx(0.55 * lean("blue"), abs=0.1)


def test_the_ball_rolls_downhill_and_the_challenge_order_is_softer():
    def slope_g(**options):
        bench = tipsy(**options)
        bench.do("place", times=2, spot=EAST)
        return -bench.run(8)[-1][1].ax_g, bench.table.picture()["ball"]

    (younger, no_ball), (standard, ball), (challenge, _) = (slope_g(**VARIANTS[i]) for i in (1, 0, 2))

    assert no_ball is None
    assert ball["x"] > 0.95
    assert 0 < younger < standard < challenge


def test_it_rocks_slowly_and_each_swing_is_smaller():
    bench = tipsy(ball=False)
    trace = bench.trace("touch", spot=EAST) + bench.run(6)
    turns = [now for (_, a), (now, b) in itertools.pairwise(trace) if a.gy_dps * b.gy_dps < 0][-5:]
    peaks = [max(abs(s.gy_dps) for t, s in trace if a < t < b) for a, b in itertools.pairwise(turns)]

    assert 1.4 < turns[2] - turns[0] < 1.9
    assert peaks[1] / peaks[0] == pytest.approx(0.37, abs=0.05)


def test_the_gyro_tells_the_same_story_as_gravity():
    bench = tipsy()
    trace = bench.run(0.1) + bench.trace("place", spot=EAST) + bench.trace("place", spot=Spot(0, 1))
    x, y, z = trace[0][1][1:4]
    for _, sensed in trace:
        p, q, r = (math.radians(dps) * STEP_S for dps in sensed[4:])
        x, y, z = x + y * r - z * q, y + z * p - x * r, z + x * q - y * p

    assert math.hypot(x, y) > 0.05
    assert (x, y, z) == pytest.approx(trace[-1][1][1:4], abs=0.002)


@pytest.mark.parametrize("seed", range(4))
def test_pawns_on_one_side_tip_the_tower_and_then_slide_off(seed):
    bench, deeds = tipsy(seed), []
    for _ in range(5):
        deeds += bench.do("place", spot=EAST)

    assert deeds[0] == "placed"
    assert deeds.index("tipped") < deeds.index("fell")
    assert len(bench.kinds) == 5 - deeds.count("fell")


@pytest.mark.parametrize(("degrees", "deeds"), [(12, []), (14.4, ["tipped"])])
def test_a_tip_that_stays_under_the_slipping_angle_drops_nothing(degrees, deeds):
    bench = tipsy(ball=False)
    bench.do("place", times=6)

    assert bench.do("tip", degrees=degrees) == deeds


def test_tipping_slowly_by_hand_finds_the_angle_at_which_a_pawn_slides():
    bench = tipsy()
    bench.do("place")
    trace = bench.trace("tip")

    assert [deed.what for deed in bench.table.deeds] == ["tipped", "fell"]
    assert 16 < max(math.degrees(math.asin(math.hypot(s.ax_g, s.ay_g))) for _, s in trace) < 24


def test_a_tower_can_stay_leaning_and_tips_only_once():
    bench = tipsy(ball=False)

    assert bench.do("lean", degrees=15) == ["tipped"]
    assert bench.do("wait", seconds=60) == []
    assert abs(bench.table.tilt) == pytest.approx(15, abs=0.05)


def test_a_hard_bump_can_shake_pawns_off_a_leaning_tower():
    bench = tipsy(ball=False)
    bench.do("place", times=2, spot=EAST)

    assert "fell" in bench.do("bump", times=3, strength=10)


def test_ordinary_players_see_tips_and_falls_and_still_finish():
    deeds = []
    for seed in range(6):
        bench, rng, piles = tipsy(seed), Random(seed), [12, 12]
        for turn in range(60):
            done = bench.do(
                "place", spot=bench.table.aim(rng, 0.6), ring=rng.choice(["blue", "green", "yellow"])
            )
            piles[turn % 2] += done.count("fell") - 1
            deeds.append(done)
            if 0 in piles:
                break
        assert 0 in piles

    assert any("fell" in done for done in deeds)
    assert any("tipped" in done and "fell" not in done for done in deeds)


def test_after_a_restart_it_weighs_the_same_and_stands_still():
    played = tipsy()
    played.do("place", times=5)
    restarted = tipsy(moves=[{"move": "roll"}, {"move": "placed"}] * 5)

    assert restarted.weighs() == pytest.approx(played.weighs(), abs=0.16)
    assert max(math.hypot(*sensed[4:]) for _, sensed in restarted.run(3)) < 0.02
