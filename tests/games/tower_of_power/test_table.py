import itertools

import pytest

from tests.sim.bench import Bench, shaking_g
from towerkeeper.sim.pieces import Spot

BUILD = [{"move": "roll", "face": 6}, {"move": "placed", "piece": "level"}]


def power(levels=0, seed=1):
    return Bench("tower-of-power", seed, moves=BUILD * levels)


def test_the_seven_levels_are_ever_lighter_cups_with_coasters_between():
    bench = power()
    bench.do("place", times=7, piece="level")
    cups = bench.table.pieces[::2]

    assert bench.kinds == ["cup", "coaster"] * 3 + ["cup"]
    assert [cup.label for cup in cups] == ["beer", "cocktail", "bomb shot", "shot"]
    assert cups[0].grams > cups[1].grams > cups[3].grams
    assert bench.weighs() == pytest.approx(power(levels=7).weighs(), abs=0.16)
    with pytest.raises(ValueError, match="All 7 levels"):
        bench.table.place("level")


def test_drinks_differ_from_table_to_table_unless_their_weight_is_given():
    bench = power()
    bench.do("place", grams=333)

    assert bench.table.grams == 333
    assert power(1, seed=1).table.grams != power(1, seed=2).table.grams


def test_a_fallen_tower_is_rebuilt_as_it_was():
    bench = power(levels=4)
    bench.do("place", grams=123)
    before = bench.table.grams

    assert bench.do("knock", count=3) == ["fell"] * 3
    assert bench.do("rebuild") == ["placed"] * 3
    assert bench.table.grams == pytest.approx(before)
    bench.do("lift")
    with pytest.raises(ValueError, match="nothing to rebuild"):
        bench.table.rebuild()


def test_a_restart_in_mid_rebuild_has_a_level_to_put_back():
    bench = Bench("tower-of-power", moves=[*BUILD * 3, {"move": "fell"}])

    assert bench.do("rebuild") == ["placed"]
    assert len(bench.kinds) == 3


def test_a_cup_on_the_edge_of_its_coaster_takes_the_coaster_down_too():
    assert power(levels=2).do("place", spot=Spot(0, 0.8)) == ["placed", "fell", "fell"]


def test_a_wet_coaster_comes_off_with_its_cup_in_one_lift():
    bench = power(levels=3)

    assert bench.do("wet-coaster") == ["removed"]
    assert [piece.kind for piece in bench.table.deeds[0].pieces] == ["coaster", "cup"]


def test_a_pour_adds_its_weight_little_by_little():
    bench = power(levels=1)
    before = bench.weighs()
    trace = [sensed for _, sensed in bench.trace("pour", grams=100, seconds=8)]

    assert trace[-1].grams == pytest.approx(before + 100, abs=0.1)
    assert max(abs(one.grams - other.grams) for one, other in itertools.pairwise(trace)) < 4
    assert shaking_g(trace) < 0.03


def test_the_drinker_puts_back_a_cup_that_is_far_lighter():
    bench = power(levels=1)
    full = bench.table.grams
    with pytest.raises(ValueError, match="still on the plate"):
        bench.table.put_back()
    bench.do("lift")
    bench.do("put-back")

    assert 0 < bench.table.grams < full / 2
