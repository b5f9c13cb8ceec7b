import pytest

from towerkeeper.config import Config
from towerkeeper.games.tower_of_power.rules import Drinking
from towerkeeper.referee.commands import Answer
from towerkeeper.rules import Placed, Refused, Roll
from towerkeeper_hw.config import Pins

SIX = Roll(face=6)


def on_sixes(table, act, times):
    for _ in range(times):
        table.by_phone(SIX)
        table.do(act)


@pytest.fixture
def game(set_up):
    table = set_up(Config(pins=Pins(racers=(23, 24, 25))))
    table.start("tower-of-power", "Red", "Blue", "Green", seed=3)
    return table


def test_the_die_shows_pips(game):
    game.press("roll")
    game.wait(1)

    assert game.lights.pips == game.state.face


def test_a_level_without_a_six_must_come_off(game):
    game.do("place")
    assert "nobody has rolled a six" in game.view.mismatch

    game.do("lift")
    assert (game.view.mismatch, game.state.levels) == (None, 0)


def test_a_cup_may_be_filled_where_it_stands(game):
    game.by_phone(SIX)
    game.do("place", grams=12)
    game.do("pour", grams=300, seconds=6)
    game.wait(3)
    assert (game.view.mismatch, game.state.levels) == (None, 1)

    on_sixes(game, "place", 6)
    on_sixes(game, "lift", 7)
    assert game.state.phase == "ready"


@pytest.mark.parametrize("early", [{"piece": "cup"}, {"count": 2}])
def test_a_cup_that_goes_on_early_is_not_taken_for_a_filling(game, early):
    on_sixes(game, "place", 1)
    game.do("place", **early)
    assert game.view.question.text == "Was the top cup filled?"

    game.do("lift", count=early.get("count", 1))
    assert (game.view.question, game.view.mismatch, game.state.levels) == (None, None, 1)


def test_a_heavy_gain_where_a_coaster_is_due_is_asked_about(game):
    on_sixes(game, "place", 1)
    game.by_phone(SIX)
    game.do("place", piece="cup")
    assert game.view.question.text == "Was the top cup filled?"

    game.do("lift")
    game.do("place")
    assert (game.view.question, game.state.levels) == (None, 2)


def test_a_wet_coaster_must_be_put_back(game):
    on_sixes(game, "place", 7)
    on_sixes(game, "wet-coaster", 1)
    assert "coaster came up" in game.view.mismatch

    game.do("place", piece="coaster")
    assert (game.view.mismatch, game.state.levels) == (None, 6)


def test_the_game_goes_on_once_a_fallen_tower_is_rebuilt(game):
    on_sixes(game, "place", 3)
    before = game.state
    game.do("knock", count=2)
    assert game.state.phase == "rebuild"

    game.do("rebuild")
    assert game.state == before

    grams = game.simulation.table.pieces[-1].grams
    game.do("knock")
    game.do("place", grams=grams + 25)
    game.wait(4)
    assert (game.state, game.view.mismatch) == (before, None)


def test_racers_roll_on_their_own_buttons_and_the_empty_cup_finishes(game):
    on_sixes(game, "place", 7)
    on_sixes(game, "lift", 7)
    assert game.state.drinker == "Blue"

    game.press("racer-2")
    while "Red" in game.state.rolling:
        game.press("racer-1")
    game.do("put-back", left=0.8)
    assert not game.state.finished

    game.do("lift")
    game.do("put-back", left=0.1)
    assert game.state.losers == ("Green",)


def test_with_their_own_dice_a_whole_game_takes_two_presses_and_two_questions(table):
    table.start("tower-of-power", "Red", "Blue", "Green", die="box")
    for act in ["place"] * 7 + ["lift"] * 7:
        assert table.view.question is None
        table.do(act)
    table.choose("Blue rolled a six")
    table.do("put-back", left=1.0)
    table.press("roll")
    table.do("lift")
    table.do("put-back")
    table.press("roll")
    table.choose("Green lost")

    assert table.state.losers == ("Green",)


@pytest.fixture
def last_racer(game):
    """Blue drinks, and only Green still needs a six. The bottom cup was called by hand."""
    game.by_phone(SIX, Placed(piece="level", drink="cola"))
    game.do("place")
    on_sixes(game, "place", 6)
    on_sixes(game, "lift", 7)
    game.by_phone(Drinking(), Roll(face=6, player="Red"))
    return game


def test_a_six_that_comes_after_the_cup_but_before_the_scale_is_sure_comes_too_late(last_racer):
    last_racer.simulation.do({"do": "put-back", "left": 0.3})
    while last_racer.service.core.reading.grams < 20:
        last_racer.step()
    assert not last_racer.state.over

    with pytest.raises(Refused):
        last_racer.by_phone(Roll(face=6, player="Green"))

    assert last_racer.state.losers == ("Green",)


@pytest.mark.parametrize(("answer", "loser"), [("Yes", "Green"), ("No", "Blue")])
def test_the_last_six_waits_for_the_question_about_the_cup(last_racer, answer, loser):
    last_racer.do("place", piece="coaster")
    question = last_racer.view.question

    with pytest.raises(Refused, match="Answer the question first"):
        last_racer.by_phone(Roll(face=6, player="Green"))
    last_racer.order(Answer(question.id, question.choices.index(answer)))
    if answer == "No":
        last_racer.by_phone(Roll(face=6, player="Green"))

    assert last_racer.state.losers == (loser,)
