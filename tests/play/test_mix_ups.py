"""Someone plays out of turn."""

import pytest

from towerkeeper.games.teeter_tower.rules import Pass
from towerkeeper.games.tipsy_tower.rules import TipsyAmend
from towerkeeper.referee.commands import Pause, Play, Reassign, Resume, TakeBack
from towerkeeper.rules import Next, Placed, Refused, Roll
from towerkeeper.store.disputes import dispute_ids


@pytest.fixture
def game(table):
    table.start("tipsy-tower", "Red", "Blue", "Green")
    table.take_turns(3)
    return table


def test_a_turn_that_was_someone_elses_is_one_correction_and_one_undo(game):
    game.take_turns(1)
    mistaken = game.state

    game.order(Reassign("Blue"))
    game.wait(4)

    assert (game.state.piles, game.state.turn) == ({"Red": 7, "Blue": 6, "Green": 7}, "Green")
    assert game.view.mismatch is None
    game.order(TakeBack())
    assert game.state == mistaken


def test_the_late_fall_of_that_turn_goes_with_it(game):
    game.take_turns(1)
    game.wait(2)
    game.do("knock", count=2)

    game.order(Reassign("Green"))

    assert (game.state.piles, game.state.turn) == ({"Red": 7, "Blue": 7, "Green": 8}, "Red")


def test_a_fall_after_the_correction_goes_to_whoever_really_played(game):
    game.take_turns(1)
    game.order(Reassign("Blue"))
    game.restart()
    game.wait(2)

    game.do("knock", count=2)

    assert (game.state.piles, game.state.turn) == ({"Red": 7, "Blue": 8, "Green": 7}, "Green")


def test_it_disputes_no_call_and_the_replay_names_whoever_really_played(game, tmp_path):
    game.take_turns(1)
    game.wait(2)
    game.do("knock", count=2)

    game.order(Reassign("Green"))
    assert (game.service.fall_replay.last.player, dispute_ids(tmp_path)) == ("Green", [])

    game.by_phone(Roll())
    game.restart()
    game.order(TakeBack())
    assert game.service.fall_replay.last.player == "Green"
    game.order(TakeBack())
    assert (game.service.fall_replay.last.player, dispute_ids(tmp_path)) == ("Red", [])


def test_the_late_fall_of_the_turn_before_stays_where_it_is(game):
    game.wait(2)
    game.do("knock")
    game.by_phone(Roll(face="purple"))

    game.order(Reassign("Blue"))

    assert (game.state.turn, game.state.phase, game.state.face) == ("Blue", "place", "purple")
    assert (game.state.piles["Green"], game.service.fall_replay.last.player) == (8, "Green")


def test_an_open_question_stays_open_and_its_fall_goes_to_whoever_really_played(game):
    game.order(Pause())
    game.do("lift", count=2)
    game.order(Resume())

    game.order(Reassign("Blue"))
    game.choose("Yes")

    assert game.state.piles == {"Red": 7, "Blue": 8, "Green": 8}


def test_dice_that_are_still_going_on_are_not_cut_short(table):
    table.start("teeter-tower", "Red", "Blue", "Green")
    for piece in ("tile", "die"):
        table.do("place", piece=piece)

    with pytest.raises(Refused, match="still under way"):
        table.order(Reassign("Blue"))
    table.press("roll")
    table.order(Reassign("Blue"))

    assert (table.state.turn, table.state.phase) == ("Green", "tile")


def test_a_turn_that_began_on_someone_elses_bare_tile_can_be_handed_over(table):
    table.start("teeter-tower", "Red", "Blue", "Green")
    table.by_phone(Placed(), Next(), Placed(), Pass())

    table.order(Reassign("Green"))

    assert (table.state.turn, table.state.phase) == ("Red", "tile")


@pytest.mark.parametrize(("roller", "why"), [("Nobody", "Nobody here"), ("Blue", "Red has rolled")])
def test_the_roller_is_a_player_and_in_mid_turn_the_one_who_is_playing(game, roller, why):
    game.by_phone(Roll())

    with pytest.raises(Refused, match=why):
        game.order(Play(TipsyAmend(roller=roller)))


def test_the_last_cup_goes_to_whoever_really_took_it(table):
    table.start("tower-of-power", "Red", "Blue", "Green", die="box")
    for act in ["place"] * 7 + ["lift"] * 7:
        table.by_phone(Roll(face=6, player="Red"))
        table.do(act)

    table.order(Reassign("Green"))

    assert (table.state.phase, table.state.drinker) == ("ready", "Green")


@pytest.mark.parametrize(
    ("moves", "player", "why"),
    [((), "Green", "already"), ((), "Nobody", "not at the table"), ((Next(),), "Red", "No turn")],
)
def test_what_cannot_be_reassigned_is_refused(game, moves, player, why):
    game.by_phone(*moves)

    with pytest.raises(Refused, match=why):
        game.order(Reassign(player))
