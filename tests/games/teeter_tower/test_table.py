from random import Random

import pytest

from tests.sim.bench import Bench
from towerkeeper.games.teeter_tower.tiles import Die, fitting
from towerkeeper.games.teeter_tower.tiles_file import load_tiles
from towerkeeper.sim.pieces import Spot

FACES = {tile.name: tile for tile in load_tiles()}


def teeter(seed=1, **more):
    return Bench("teeter-tower", seed, **more)


def test_a_gentle_game_goes_up_to_the_capstone():
    bench = teeter()

    assert bench.do("place", times=26) == ["placed"] * 26
    assert bench.kinds == ["tile", "die"] * 12 + ["capstone-tile", "capstone-die"]
    assert sum(bench.table.bag.values()) == 30
    with pytest.raises(ValueError, match="No tile is left"):
        bench.table.place("tile")


def test_a_drawn_turn_is_what_gets_placed_and_the_bag_follows():
    bench = teeter()
    table = bench.table
    for _ in range(8):
        bag = table.bag
        while not (turn := table.draw()).tile:
            pass
        assert turn.tile in table.offer
        bench.do("place", piece="tile", spot=table.best_spot("tile"))
        bench.do("place", piece="die", count=len(turn.fitting), spot=table.best_spot("die"))
        tile, *dice = table.pieces[-1 - len(turn.fitting) :]

        assert tile.label == turn.tile.name
        assert tuple(Die(die.colour, die.number) for die in dice) == turn.fitting
        assert table.bag == {colour: bag[colour] - sum(d.colour == colour for d in dice) for colour in bag}


def test_dice_placed_without_a_draw_fit_their_tile_and_stand_apart():
    bench = teeter()
    for _ in range(10):
        bench.do("place", piece="tile")
        assert bench.do("place", piece="die", count=4) == ["placed"]
        tile, *dice = bench.table.pieces[-5:]

        assert len(fitting([Die(die.colour, die.number) for die in dice], FACES[tile.label])) == 4
        assert len({die.spot for die in dice}) == 4
    assert min(bench.table.bag.values()) >= 0


def test_each_tile_lines_up_with_the_dotted_lines_of_a_twisted_one():
    bench = teeter(difficulty="insane")
    bench.do("place", times=3)
    below, _, above = bench.table.pieces

    assert above.turn_degrees == FACES[below.label].twist_degrees


def test_a_knock_takes_a_die_or_else_the_bare_tile_and_both_go_back():
    bench = teeter()
    offer, bag = bench.table.offer, bench.table.bag
    bench.do("place", times=2)
    bench.do("knock")
    assert bench.kinds == ["tile"]
    bench.do("knock")

    assert (bench.kinds, bench.table.offer, bench.table.bag) == ([], offer, bag)


def test_a_bare_tile_beside_its_die_slides_off_alone():
    bench = teeter()
    bench.do("place", times=2)

    assert bench.do("place", piece="tile", spot=Spot(0.3, 0)) == ["placed", "fell"]
    assert bench.kinds == ["tile", "die"]


def test_a_die_far_out_brings_down_the_tile_that_it_stands_on():
    bench = teeter()
    bench.do("place", times=3)

    assert bench.do("place", piece="die", spot=Spot(0.95, 0)) == ["placed", "fell", "fell"]
    assert bench.kinds == ["tile", "die"]


def test_a_die_that_hops_to_a_lower_tile_leaves_the_weight_as_it_was():
    bench = teeter()
    bench.do("place", times=4)
    before = bench.weighs()

    assert bench.do("hop") == ["fell"]
    assert bench.kinds == ["tile", "die", "die", "tile"]
    assert bench.weighs() == pytest.approx(before, abs=0.05)
    with pytest.raises(ValueError, match="needs a die on the top tile"):
        bench.table.hop()


@pytest.mark.parametrize(("skill", "stands"), [(1.0, True), (0.3, False)])
def test_skill_decides_whether_the_tower_stands(skill, stands):
    bench, rng, deeds = teeter(), Random(1), []
    for _ in range(26):
        deeds += bench.do(
            "place", spot=bench.table.aim(rng, skill, "die" if len(bench.kinds) % 2 else "tile")
        )

    assert ("fell" not in deeds) == stands


def test_after_a_restart_it_holds_the_same_pieces_and_weight():
    played = teeter()
    for piece, count in [("tile", 1), ("die", 3), ("tile", 1), ("die", 1)]:
        played.do("place", piece=piece, count=count)
    tile, dice = {"move": "placed", "piece": "tile"}, {"move": "placed", "piece": "die"}
    restarted = teeter(moves=[tile, dice | {"count": 3}, {"move": "pass"}, tile, dice])

    assert restarted.kinds == played.kinds
    assert restarted.weighs() == pytest.approx(played.weighs(), abs=0.16)
