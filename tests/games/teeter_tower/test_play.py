import pytest

from towerkeeper.config import Config
from towerkeeper.games.teeter_tower.rules import TeeterAmend


@pytest.fixture
def game(table):
    table.start("teeter-tower", "Red", "Blue")
    table.do("place", piece="tile")
    return table


@pytest.mark.parametrize("dice", [1, 4])
def test_the_scale_counts_dice_out_of_the_bag(game, dice):
    game.do("place", piece="die", count=dice)

    assert (game.state.bag, game.lights.pips) == (42 - dice, dice)


def test_a_press_as_the_hand_lets_go_passes_the_bag_after_the_dice_are_counted(table):
    table.start("teeter-tower", "Red", "Blue")
    table.do("place", piece="tile")
    table.do("place", piece="die")
    table.simulation.table.deeds.clear()
    table.simulation.do({"do": "place", "piece": "die", "count": 2})
    while not table.simulation.table.deeds:
        table.step()
    table.press("roll")
    table.wait(2)

    assert (table.state.turn, table.state.bag, table.view.question) == ("Blue", 39, None)


def test_a_fifth_die_must_come_off(game):
    game.do("place", piece="die", count=4)
    game.do("place", piece="die")
    assert game.view.mismatch

    game.do("lift")
    assert (game.view.mismatch, game.state.bag) == (None, 38)


def test_a_die_may_go_back_to_the_bag(game):
    game.do("place", piece="die", count=2)
    game.do("lift")

    assert (game.state.bag, game.state.over) == (41, False)


def test_the_next_tile_passes_the_bag_and_one_press_takes_both_back(game):
    game.do("place", piece="die")
    game.do("place", piece="tile")
    assert (game.state.turn, game.state.tiles_placed) == ("Blue", 2)

    game.press("undo")
    assert (game.state.turn, game.state.tiles_placed, game.state.phase) == ("Red", 1, "dice")


def test_a_tile_that_weighs_as_much_as_dice_is_asked_about_unless_the_bag_was_passed(set_up):
    table = set_up(Config(weights={"teeter-tower": {"die": 3.0, "tile": 9.0}}))
    table.start("teeter-tower", "Red", "Blue")
    for piece in ("tile", "die", "tile"):
        table.do("place", piece=piece)
    table.wait(6)
    assert table.view.question.choices == ["The next tile placed", "3 dice placed", "Neither"]

    table.press("roll")
    table.do("place", piece="die")
    table.press("roll")
    table.do("place", piece="tile")
    assert (table.view.question, table.state.tiles_placed) == (None, 3)


def test_a_fallen_die_loses_the_game(game):
    game.do("place", piece="die", count=2)
    game.do("knock")

    assert game.state.losers == ("Red", "Blue")


@pytest.mark.parametrize(("answer", "over"), [("roll", True), ("undo", False)])
def test_a_die_on_the_plate_is_a_question(game, answer, over):
    game.do("place", piece="die", count=2)
    game.do("drop")
    assert "Did a die fall?" in game.view.question.text

    game.press(answer)
    assert (game.view.question, game.state.over) == (None, over)


def test_dice_added_while_a_question_is_open_are_counted_after_the_answer(game):
    game.do("place", piece="die")
    game.do("drop")
    game.do("place", piece="die", count=2)
    assert game.state.bag == 41

    game.press("undo")
    assert game.state.bag == 39


def test_when_the_bag_has_run_out_it_says_so(table):
    table.start("teeter-tower", "Red", "Blue")
    table.by_phone(TeeterAmend(dice=2))
    table.do("place", piece="tile")
    table.do("place", piece="die", count=2)
    assert table.view.prompt.startswith("Red, the bag is empty. A die may go back in it.")

    table.do("place", piece="tile")

    assert "the bag is empty, so no tile can follow" in table.view.mismatch
