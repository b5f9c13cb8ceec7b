"""The same evidence is a call, a question or another call, by what the game expects and a mistake costs."""

import pytest
from coin_stack import GAME

from tests.referee.story import DIE, LEVELS, PAWN, POWER, SIX, TEETER, TILE, TIPSY, Story
from towerkeeper.detect import Event
from towerkeeper.games import installed_games
from towerkeeper.games.teeter_tower.rules import Pass
from towerkeeper.rules import Placed, Roll, Settled


def outcome(story):
    return story.said if story.situation in ("playing", "over") else story.situation


@pytest.mark.parametrize(
    ("event", "confidence", "pawns", "expected"),
    [
        ("removed", 1.0, 1, "mismatch"),
        ("removed", 1.0, 2, "mismatch"),
        ("removed", 0.99, 3, "question"),
        ("removed", 1.0, 6, "6 pawns fell. Blue takes them."),
        ("fell", 0.7, 1, "question"),
        ("fell", 0.7, 3, "3 pawns fell. Blue takes them."),
    ],
)
def test_nobody_lifts_six_pawns(event, confidence, pawns, expected):
    story = Story(TIPSY, *[Roll(), Placed()] * 8)
    story.see(event, -pawns * PAWN, confidence=confidence, sure=confidence > 0.9)

    assert outcome(story) == expected


def test_a_pawn_that_may_have_been_lifted_is_asked_about_only_if_it_stays_off():
    story = Story(TIPSY, *[Roll(), Placed()] * 3)
    story.rest()
    story.see("fell", -PAWN, sure=False, patient=True)
    assert story.rest() == "playing"
    story.see("placed", PAWN, patient=True)
    assert (story.rest(), story.rest(), story.state.on_tower) == ("playing", "playing", 3)

    story.see("fell", -PAWN, sure=False, patient=True)
    assert (story.rest(), story.rest()) == ("playing", "question")


def test_a_pawn_that_is_lifted_just_after_a_fall_and_put_back_is_not_asked_about():
    story = Story(TIPSY, *[Roll(), Placed()] * 5)
    story.see("fell", -PAWN)
    story.see("removed", -PAWN, patient=True)
    story.see("placed", PAWN, patient=True)

    assert (story.rest(), story.rest(), story.state.on_tower) == ("playing", "playing", 4)


@pytest.fixture
def tile_or_dice():
    """With one die on the first tile, something goes on that weighs as much as a tile and as two dice."""
    story = Story(TEETER, Placed(), Placed())
    story.referee.judge.grams = story.referee.judge.grams | {"tile": 2 * DIE}
    story.rest()
    story.see("placed", 2 * DIE, patient=True)
    assert (story.situation, story.state.stack) == ("playing", (1,))
    return story


@pytest.mark.parametrize("dice", [1, 2, 3, 4])
def test_a_tile_that_weighs_as_two_dice_is_called_when_dice_go_onto_it(tile_or_dice, dice):
    tile_or_dice.see("placed", dice * DIE, patient=True)

    assert (tile_or_dice.rest(), tile_or_dice.state.stack) == ("playing", (1, dice))
    assert tile_or_dice.state.turn == "Blue"


@pytest.mark.parametrize(
    "follow",
    [
        lambda story: story.rest() and story.rest(),
        lambda story: story.stop_deferring(story.now),
        lambda story: story.see("placed", 9 * DIE, patient=True),
        lambda story: story.see("placed", DIE, sure=False, patient=True),
        lambda story: story.see("fell", -DIE, patient=True),
    ],
    ids=["nothing", "a press", "no dice", "perhaps a die", "a fall"],
)
def test_it_is_asked_about_if_anything_else_follows(tile_or_dice, follow):
    follow(tile_or_dice)

    assert (tile_or_dice.question.text, tile_or_dice.state.stack) == ("Which was it?", (1,))


def test_no_game_is_won_while_a_doubt_waits():
    story = Story(TIPSY, Roll(), pawns=2)
    story.change(PAWN)
    story.see("fell", -PAWN, sure=False, patient=True)

    assert (story.rest(), story.rest()) == ("playing", "question")


def test_a_press_brings_a_waiting_doubt_up_and_does_not_answer_it(table):
    table.start(TIPSY, "Red", "Blue")
    table.wait(2)
    table.take_turns(1)
    now = table.clock.now()
    table.core._see(Event(event="fell", at=now, known_at=now, grams=-PAWN, sure=False, confidence=0.5), now)
    table.wait(1)
    assert table.view.question is None

    table.tap("roll")
    assert (table.view.question.text, table.state.phase) == ("Did a pawn fall?", "roll")


@pytest.mark.parametrize(
    ("six", "grams", "confidence", "expected"),
    [
        (True, 80, 0.6, "Blue took the shot."),
        (True, 80, 0.98, "question"),
        (True, 80, 0.9999, "The tower fell."),
        (True, 215, 0.6, "The tower fell."),
        (False, 80, 0.6, "question"),
        (False, 80, 0.99, "The tower fell."),
    ],
)
def test_after_a_six_the_top_cup_is_taken_unless_it_plainly_fell(six, grams, confidence, expected):
    story = Story(POWER)
    story.levels(*LEVELS)
    story.do(*[SIX] * six)
    story.see("fell", -grams, confidence=confidence, sure=confidence > 0.9)

    assert outcome(story) == expected


@pytest.mark.parametrize(("rolled", "on_tower"), [(True, 1), (False, 0)])
def test_a_doubtful_pawn_is_called_only_if_it_is_due(rolled, on_tower):
    story = Story(TIPSY, *[Roll()] * rolled)
    story.see("placed", 1.6 * PAWN, confidence=0.6, sure=False)

    assert (story.state.on_tower, story.question) == (on_tower, None)


@pytest.mark.parametrize(("confidence", "over"), [(0.9, False), (0.99, True)])
def test_expectation_alone_never_ends_a_game(confidence, over):
    story = Story(TEETER, *[Placed(), Placed(count=2), Pass()] * 4)
    story.see("fell", -3 * (TILE + 2 * DIE), confidence=confidence, sure=False)

    assert (story.state.over, story.question is None) == (over, over)


@pytest.mark.parametrize(("grams", "stack"), [(8.1, (1, 0)), (9.9, (1, 0)), (7.2, (3,)), (10.8, (4,))])
def test_between_a_tile_and_a_second_handful_of_dice_it_is_the_tile(grams, stack):
    story = Story(TEETER, Placed(), Placed())
    story.change(grams)

    assert (story.state.stack, story.question) == (stack, None)


def test_a_weight_that_is_only_a_little_nearer_to_a_second_handful_is_asked_about():
    story = Story(TEETER, Placed(), Placed())
    story.change(10.3)

    assert story.question.text == "Which was it?"


@pytest.mark.parametrize(("peak_grams", "situation"), [(TILE, "playing"), (DIE, "question")])
def test_a_fall_that_leaves_the_weight_as_it_was_is_the_due_tile_only_if_that_was_weighed(
    peak_grams, situation
):
    story = Story(TEETER, Placed(), Placed(), Pass())
    story.see("fell", 0.0, touched=True, peak_grams=peak_grams)

    assert (story.state.phase, story.situation) == ("tile", situation)


@pytest.mark.parametrize(("later_s", "situation"), [(0.5, "playing"), (2, "question")])
def test_a_tile_that_falls_at_once_cannot_have_had_a_die_on_it(later_s, situation):
    story = Story(TEETER, Placed(), Placed(), Pass())
    story.change(TILE)
    story.see("fell", -TILE, at=story.now + later_s)

    assert (story.situation, story.state.over) == (situation, False)


def test_a_plug_in_has_its_expectation_from_what_its_judge_calls(monkeypatch):
    monkeypatch.setitem(installed_games(), "coin-stack", GAME)
    story = Story("coin-stack", *[Placed(), Settled()] * 7)
    story.see("placed", 7.5, confidence=0.6, sure=False)
    assert story.said == "Blue placed a coin."

    story.change(-6 * 7.5)
    assert story.question.text.startswith("Is this right? 6 coins fell.")
    assert story.question.as_json()["doubt"]
