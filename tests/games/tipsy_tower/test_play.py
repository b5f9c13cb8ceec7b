import pytest

from towerkeeper.rules import Placed, Roll, Tare


@pytest.fixture
def game(table):
    table.start("tipsy-tower", "Red", "Blue", seed=1)
    return table


def test_a_press_tumbles_the_die_and_then_lights_its_ring(game):
    game.simulation.press("roll", 0.12)
    shown = game.watch(seconds=2)

    face = game.state.face
    assert {each.colour for each in shown} >= {"blue", "green", "purple", "yellow"}
    assert {each.rings for each in shown} == {(), (face,)}
    assert {(each.colour, each.rings) for each in game.watch(seconds=6)} == {(face, (face,))}


def test_a_placed_pawn_moves_the_turn(game):
    game.take_turns(1)
    game.wait(1)

    assert (game.state.turn, game.state.piles) == ("Blue", {"Red": 11, "Blue": 12})
    assert (game.lights.pips, game.lights.rings, game.lights.display) == (2, (), " 2.12")


@pytest.mark.parametrize("act", ["bump", "touch", "rest", "lean-on", "roll-dice", "move-rig"])
def test_what_is_no_move_changes_nothing(game, act):
    game.take_turns(2)
    game.press("roll")
    before = game.view

    game.do(act)
    game.wait(2)

    assert game.view == before


def test_a_late_fall_goes_to_whoever_rolled_last(game):
    game.take_turns(1)
    game.do("knock")

    assert (game.state.turn, game.state.piles) == ("Blue", {"Red": 12, "Blue": 12})


def test_a_fall_after_the_roll_goes_to_the_roller_and_ends_their_turn(game):
    game.take_turns(2)
    game.press("roll")
    game.do("knock", count=2)

    assert (game.state.turn, game.state.piles) == ("Blue", {"Red": 13, "Blue": 11})


def test_a_roll_in_mid_fall_waits_until_the_fall_is_counted(game):
    game.take_turns(1)
    game.simulation.do({"do": "knock"})
    while game.lights.colour != "red":
        game.step()
    game.press("roll")
    game.wait(2)

    assert (game.state.phase, game.state.turn) == ("place", "Blue")
    assert game.state.piles == {"Red": 12, "Blue": 12}


def test_so_does_a_roll_on_a_phone(game):
    game.take_turns(1)
    game.simulation.do({"do": "knock"})
    while game.lights.colour != "red":
        game.step()
    game.by_phone(Roll())

    assert (game.state.phase, game.state.piles) == ("place", {"Red": 12, "Blue": 12})


def test_a_tip_warns_and_costs_nothing(game):
    game.take_turns(1)
    before = game.view

    game.simulation.do({"do": "tip", "degrees": 15})
    shown = game.watch(seconds=7)

    warned = [index for index, each in enumerate(shown) if each.pips == 4]
    tipped = [index for index, each in enumerate(shown) if each.colour == "red"]
    assert warned[0] < tipped[0]
    assert any(shown[index].buzzer for index in tipped)
    assert game.view == before


def test_a_pawn_before_the_roll_is_pointed_out_until_it_is_taken_off(game):
    game.do("place")
    assert "before the roll" in game.view.mismatch
    assert (game.view.moves, game.lights.colour) == (1, "white")

    game.do("lift")
    assert game.view.mismatch is None
    game.take_turns(1)
    assert game.state.turn == "Blue"


def test_of_two_pawns_at_once_one_must_come_off(game):
    game.press("roll")
    game.do("place", count=2)
    assert "2 pawns" in game.view.mismatch
    assert game.state.turn == "Red"

    game.do("lift")
    assert (game.view.mismatch, game.state.turn, game.state.on_tower) == (None, "Blue", 1)


def test_a_pawn_taken_back_must_be_put_on_again(game):
    game.take_turns(1)
    game.do("lift")
    assert "a pawn short" in game.view.mismatch

    game.do("place")
    assert (game.view.mismatch, game.state.turn, game.state.on_tower) == (None, "Blue", 1)


def test_picking_a_pawn_off_the_plate_settles_the_count(game):
    game.take_turns(2)
    game.do("drop")
    assert "Did a pawn fall?" in game.view.question.text

    game.do("pick-up")
    assert (game.view.question, game.view.mismatch) == (None, None)
    assert game.state.piles == {"Red": 11, "Blue": 12}


def test_the_box_die_needs_no_press(table):
    table.start("tipsy-tower", "Red", "Blue", die="box")
    table.do("place")
    assert (table.state.turn, table.state.face, table.view.moves) == ("Blue", "unknown", 3)

    table.press("undo")
    assert (table.state.turn, table.state.phase, table.state.on_tower) == ("Red", "roll", 0)


@pytest.fixture
def last_pawn(table):
    """Twelve play, and Player 1 has just put their last pawn on."""
    table.start("tipsy-tower", *(f"Player {seat}" for seat in range(1, 13)))
    table.by_phone(*[Roll(), Placed()] * 12, Tare())
    table.take_turns(1)
    assert table.state.phase == "settle"
    return table


def test_the_last_pawn_wins_once_the_tower_has_stood(last_pawn):
    shown = last_pawn.watch(seconds=6)

    assert last_pawn.state.winners == ("Player 1",)
    assert {each.display for each in shown} >= {"P  1"}
    assert len({each.rings for each in shown}) > 4


def test_a_win_that_is_taken_back_is_not_called_again_until_a_press(last_pawn):
    last_pawn.wait(5)
    last_pawn.press("undo")
    last_pawn.wait(8)
    assert last_pawn.state.phase == "settle"
    assert "press Roll" in last_pawn.view.prompt

    last_pawn.press("roll")
    assert last_pawn.state.over


def test_a_hand_on_the_tower_holds_up_the_win(last_pawn):
    last_pawn.do("rest", seconds=6)

    assert last_pawn.state.phase == "settle"


def test_taking_off_something_heavy_that_is_extra_is_no_fall(table):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(2)
    table.do("load", grams=100)
    assert table.view.mismatch

    table.do("pick-up")
    assert (table.view.question, table.view.mismatch, table.state.on_tower) == (None, None, 2)
