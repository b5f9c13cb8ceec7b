"""The game at its own pace, and a race that names the rulebook's loser. The events are made up."""

import pytest

from tests.referee.story import LEVELS, POWER, Story
from towerkeeper.games.tower_of_power.rules import Drinking, Finished, Skip
from towerkeeper.referee.commands import TakeBack
from towerkeeper.rules import Join, Leave, Roll

PLAYERS = ("Ann", "Bo", "Cy", "Di")
BEER = LEVELS[0]


def ready(**options):
    """Bo has taken the beer."""
    story = Story(POWER, players=PLAYERS, **options)
    story.levels(*LEVELS, *(-grams for grams in LEVELS[::-1]))
    if story.question:
        story.reply("Bo rolled a six")
    assert story.state.drinker == "Bo"
    return story


def sixes(*names):
    return [Roll(face=6, player=name) for name in names]


def test_with_their_own_dice_nobody_presses_or_is_named_until_the_beer():
    story = Story(POWER, players=PLAYERS, die="box")
    assert next(iter(story.referee.judge.variants.values())) == {"die": "box"}
    for grams in (*LEVELS, *(-grams for grams in LEVELS[:0:-1])):
        story.change(grams)
        view = story.view()
        assert (story.situation, view.as_json()["turn_known"]) == ("playing", False)
        assert not any(name in view.call.text + view.prompt for name in PLAYERS)

    story.change(-BEER)
    assert (story.question.text, story.question.ask.doubt) == ("Who takes the beer?", False)


@pytest.mark.parametrize(("cup_first", "loser"), [(True, "Di"), (False, "Bo")])
def test_with_two_buttons_roll_says_that_the_last_hand_is_up(cup_first, loser):
    story = ready(die="box")
    story.press("roll")
    if cup_first:
        story.change(0.15 * BEER)
    story.press("roll")
    if cup_first:
        story.reply("Di lost")

    assert story.state.losers == (loser,)


def test_without_a_scale_the_last_hand_asks_who_was_last():
    story = ready(die="box")
    story.weighing = False
    story.press("roll")
    story.press("roll")

    assert story.question.choices == ["Ann lost", "Bo lost", "Cy lost", "Di lost", "Not yet"]


def test_a_beer_that_stood_on_the_plate_again_before_the_race_still_finishes_it():
    story = ready()
    story.change(BEER)
    story.do(Drinking())
    story.change(-BEER)
    story.change(0.15 * BEER)
    story.do(*sixes("Ann", "Cy"))

    assert story.state.losers == ("Di",)


@pytest.mark.parametrize("ending", [sixes("Ann", "Cy"), [Skip()]])
def test_whoever_joins_or_comes_back_during_a_race_watches(ending):
    story = ready()
    story.do(Leave(player="Di"), Drinking(), Join(player="Di"), Join(player="Ed"))
    assert story.said == "Ed joins. They watch this race."

    story.do(*ending)
    assert sorted(story.state.winners + story.state.losers) == ["Ann", "Bo", "Cy"]


def test_a_race_that_starts_again_says_so_and_has_no_watchers():
    story = ready()
    story.do(Drinking(), Join(player="Ed"), *sixes("Ann", "Cy"), Leave(player="Di"))
    assert story.said == "Di has left. The race starts again."

    story.do(Drinking())
    assert story.state.rolling == ("Ann", "Cy", "Ed")


@pytest.mark.parametrize("over", [False, True])
@pytest.mark.parametrize(("options", "undo"), [({}, TakeBack()), ({"die": "box"}, TakeBack(earlier=True))])
def test_a_mistapped_finish_is_taken_back_by_itself(options, undo, over):
    story = ready(**options)
    story.do(Drinking(), Finished(), Roll(face=2, player="Di"), *sixes("Ann", *["Cy"] * over))
    assert (story.state.over, story.view().undoes_earlier) == (over, "Bo has finished.")

    story.do(undo)
    assert (story.said, story.view().call.kind) == ("Taken back: Bo has finished.", "undo")
    story.do(*sixes(*story.state.rolling))
    assert story.state.losers == ("Bo",)
