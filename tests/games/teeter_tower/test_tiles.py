"""Teeter Tower's rules that no sensor sees, and the file of tile faces."""

from collections import Counter
from random import Random

import pytest

from towerkeeper.errors import UserError
from towerkeeper.games.teeter_tower import tiles as rules
from towerkeeper.games.teeter_tower.tiles import COLOURS, Die, Tile
from towerkeeper.games.teeter_tower.tiles_file import OWNERS_FILE, SHIPPED, load_tiles

TILE = Tile("example", "blue", (3, "red", 5, 6), twist_degrees=30, twisted_spaces=(1,))
RED_3, RED_6, BLUE_3, BLUE_1 = Die("red", 3), Die("red", 6), Die("blue", 3), Die("blue", 1)


@pytest.mark.parametrize(
    ("difficulty", "of_each_colour", "twisted"),
    [("novice", 4, 0), ("normal", 4, 3), ("hard", 5, 6), ("insane", 5, 15)],
)
def test_set_up_leaves_three_stacks_of_one_colour_each_with_some_flipped(difficulty, of_each_colour, twisted):
    stacks = rules.set_up(load_tiles(), difficulty, Random(1))

    assert [[tile.colour for tile in stack] for stack in stacks] == [[c] * of_each_colour for c in COLOURS]
    assert sum(tile.twisted for stack in stacks for tile in stack) == twisted


def test_any_tile_may_be_left_out_flipped_or_on_top():
    tiles = load_tiles()
    games = [rules.set_up(tiles, "normal", Random(seed)) for seed in range(150)]
    played = [tile for stacks in games for stack in stacks for tile in stack]

    assert max(Counter(tile.name for tile in played).values()) < len(games)
    assert len({tile.name for tile in played if tile.twisted}) == 18
    assert len({tile.name for stacks in games for tile in rules.available(stacks)}) == 18


def test_only_the_top_tile_of_each_stack_is_available_until_a_stack_runs_out():
    red, yellow, blue = stacks = rules.set_up(load_tiles(), "novice", Random(1))

    assert rules.available(stacks) == (red[0], yellow[0], blue[0])
    assert rules.available(stacks, [tile.name for tile in (*red, blue[0])]) == (yellow[0], blue[1])


def test_the_bag_holds_fourteen_dice_of_each_colour_less_those_that_are_out():
    assert rules.bag_without(["red", "red", "blue"]) == {"red": 12, "yellow": 14, "blue": 13}


def test_a_draw_is_four_dice_in_proportion_to_the_bag():
    rng = Random(1)
    draws = [rules.draw({"red": 1, "yellow": 0, "blue": 7}, rng) for _ in range(1000)]
    reds = [sum(die.colour == "red" for die in dice) for dice in draws]

    assert {len(dice) for dice in draws} == {4}
    assert (max(reds), sum(reds)) == (1, pytest.approx(500, abs=50))
    assert {die for dice in draws for die in dice} == {
        Die(c, n) for c in ("red", "blue") for n in range(1, 7)
    }


def test_a_nearly_empty_bag_gives_what_is_left():
    assert len(rules.draw({"red": 1, "yellow": 1, "blue": 0}, Random(1))) == 2


def test_a_number_space_takes_that_number_in_any_colour():
    assert rules.places(BLUE_3, TILE) == rules.places(Die("yellow", 3), TILE) == [(3,)]


def test_a_colour_space_takes_that_colour_with_any_number():
    assert rules.places(Die("red", 1), TILE) == rules.places(Die("red", 2), TILE) == [("red",)]


def test_a_tiles_own_colour_is_no_space():
    assert rules.fitting([BLUE_1, BLUE_3], TILE) == (BLUE_3,)


def test_a_die_straddles_two_spaces_only_if_it_meets_both_and_they_touch():
    assert rules.places(RED_3, TILE) == [(3,), ("red",), (3, "red")]
    assert rules.places(BLUE_3, TILE) == [(3,)]
    assert rules.places(RED_6, TILE) == [("red",), (6,)]


def test_a_redraw_is_allowed_only_when_no_die_fits_any_available_tile():
    assert rules.may_redraw([BLUE_1], [TILE])
    assert not rules.may_redraw([BLUE_1, RED_6], [TILE])
    assert not rules.may_redraw([BLUE_1], [TILE, TILE.flipped()])


def test_the_best_tile_takes_most_of_the_roll():
    assert rules.best_tile([BLUE_1, BLUE_1, RED_6], [TILE, TILE.flipped()]) == TILE.flipped()


def test_only_on_a_twisted_tile_is_the_next_turned():
    assert [rules.turn_above(below) for below in (None, TILE, TILE.flipped())] == [0, 0, 30]


def test_the_shipped_faces_say_whose_they_are_and_never_leave_a_bag_stuck(tmp_path):
    assert "project's own" in SHIPPED.read_text()
    assert all(any(isinstance(space, int) for space in tile.spaces) for tile in load_tiles(tmp_path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_owners_file_takes_the_place_of_the_shipped_one(tmp_path, encoding):
    text = SHIPPED.read_text().replace("red-1", "grün").replace("\n", "\r\n")
    (tmp_path / OWNERS_FILE).write_bytes(text.encode(encoding))

    assert load_tiles(tmp_path)[0].name == "grün"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('[1, "red"]', '[7, "red"]', r"tile 1 \('red-1'\) needs `spaces` to be .* from 1 to 6"),
        ('[1, "red"]', '[1, "name"]', r"tile 1 \('red-1'\) needs `spaces`"),
        ('[1, "red"]', "[]", "needs `spaces`"),
        ('colour = "red"', 'colour = "green"', "needs `colour` to be one of red, yellow, blue"),
        ('colour = "red"', 'color = "red"', "unknown key 'color'"),
        ('colour = "red"', 'colour = "blue"', "5 red tiles, and the game needs 6"),
        ('name = "red-2"', 'name = "red-1"', "2 tiles are called 'red-1'"),
        ('name = "red-2"', "", "tile 2 needs `name`"),
        ('name = "red-2"', "name = red-2", r"line \d+"),
        ("twist_degrees = 45", "twist_degrees = 90", "between 0 and 90"),
        ("format = 1", "format = 2", "`format = 1`"),
    ],
)
def test_a_mistake_in_an_owners_file_is_named_with_its_place(tmp_path, right, wrong, message):
    (tmp_path / OWNERS_FILE).write_text(SHIPPED.read_text().replace(right, wrong, 1))

    with pytest.raises(UserError, match=f"{OWNERS_FILE}: .*{message}"):
        load_tiles(tmp_path)
