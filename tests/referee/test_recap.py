"""Steady hands, from the sensors to the lights, the recap and History."""

import pytest

from towerkeeper.games.tower_of_power.rules import Skip
from towerkeeper.referee.commands import Reassign, TakeBack
from towerkeeper.rules import Fell, Placed, Roll, Settled
from towerkeeper.store.history import load_history


def place(table):
    table.press("roll")
    table.wait(1)
    table.simulation.do({"do": "place"})
    number = table.view.call.number
    while table.view.call.number == number:
        table.step()
    table.wait(0.3)
    score, shown = table.view.as_json()["steadiness"], table.lights
    table.wait(2)
    return score, shown


@pytest.fixture
def game(table):
    table.start("tipsy-tower", "Ann", "Bo", pawns=4, seed=1)
    table.wait(1.5)
    return table


def test_the_lights_show_a_placement_s_steadiness_for_a_moment(game):
    score, shown = place(game)

    assert (shown.display, bool(shown.rings)) == (f"H{score:3}", True)
    assert not game.lights.display.startswith("H")


def test_the_recap_counts_the_calls_that_stand_and_outlasts_a_restart(game, tmp_path):
    (first, _), (second, _) = place(game), place(game)
    game.restart()
    game.wait(3)
    assert game.view.recap is None
    game.by_phone(Roll(), Fell(piece="pawn", count=2))
    game.order(TakeBack())
    game.order(TakeBack())
    game.wait(2)
    third, _ = place(game)
    game.wait(5)

    means = {"Ann": round((first + third) / 2), "Bo": second}
    recap, steadiest = game.view.recap, max(means, key=means.get)
    assert (game.state.winners, recap.steadiness) == (("Ann",), means)
    assert [(point.player, point.height) for point in recap.points] == [("Ann", 1), ("Bo", 2), ("Ann", 3)]
    assert f"Steadiest hand: {steadiest}. Closest call: " in game.said[-1]
    history = {each.name: (each.steadiest, each.trend) for each in load_history(tmp_path).players}
    assert history == {name: (mean, (mean,)) for name, mean in means.items()}

    game.order(TakeBack())
    assert (game.view.recap, load_history(tmp_path).recent[0].steadiness) == (None, ())


def test_a_game_that_was_called_by_hand_has_falls_but_no_scores(game):
    game.by_phone(
        Roll(), Placed(), Roll(), Placed(), Fell(piece="pawn", count=2), Roll(), Placed(), Settled()
    )

    assert game.view.recap.sentences == ("Biggest fall: 2 pawns.",)
    assert [point.fell for point in game.view.recap.points] == [0, 0, 2, 0]


def test_a_placement_is_scored_for_whoever_really_made_it_even_after_a_restart(game):
    (first, _), (second, _) = place(game), place(game)
    game.order(Reassign("Ann"))
    game.restart()
    game.wait(8)

    assert game.view.recap.steadiness == {"Ann": round((first + second) / 2)}


def test_with_own_dice_nobody_is_scored_for_a_level_that_anyone_may_have_built(table, tmp_path):
    table.start("tower-of-power", "Ann", "Bo", die="box")
    table.wait(2)
    for act in ["place"] * 7 + ["lift"] * 7:
        table.do(act)
    table.choose("Bo rolled a six")
    table.by_phone(Skip())

    assert [each.player for each in table.view.recap.highlights] == [None, None]
    assert [each.steadiest for each in load_history(tmp_path).players] == [None, None]
