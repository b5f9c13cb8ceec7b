import pytest

from towerkeeper.games import advance
from towerkeeper.rules import Start

PLAYERS = ["Red", "Blue", "Green", "Yellow"]


def start(story, players=PLAYERS, **options):
    story.start("tower-of-power", *players, first="Red", **options)


def sixes(story, move, levels):
    for _ in range(levels):
        story.play("roll", face=6)
        story.play(move, piece="level")


@pytest.fixture
def ready(story):
    """Fourteen sixes in a row leave the beer to Blue."""
    start(story)
    sixes(story, "placed", 7)
    sixes(story, "removed", 7)


@pytest.fixture
def race(story, ready):
    story.play("drinking")


def test_chance_picks_who_begins():
    firsts = {advance(None, Start("tower-of-power", tuple(PLAYERS), seed=n)).state.turn for n in range(40)}
    assert firsts == set(PLAYERS)


def test_a_drink_is_named_before_or_after_its_cup_goes_on(story):
    start(story)
    story.play("roll", face=6)
    story.play("named", level=1, drink="cola")
    story.play("placed", piece="level")
    sixes(story, "placed", 2)
    story.play("named", level=3, drink="tea")

    story.shows(
        turn="Yellow", levels=3, drinks=["cola", "coaster", "tea", "coaster", "bomb shot", "coaster", "shot"]
    )
    for level, drink in ((0, "cola"), (2, "cola"), (9, "cola"), (1, " ")):
        story.refuses("named", level=level, drink=drink)


def test_the_game_begins_with_an_empty_plate(story):
    start(story)
    story.shows(round=1, levels=0, drinker=None, rolling=[], finished=False)


def test_the_die_goes_round_until_someone_rolls_a_six(story):
    start(story)
    for face, player in zip(range(1, 6), PLAYERS[1:] + PLAYERS[:2], strict=True):
        story.play("roll", face=face)
        story.shows(phase="roll", turn=player)
    story.refuses("placed", piece="level")
    story.play("roll", face=6)
    story.shows(phase="build", turn="Blue")


@pytest.mark.parametrize("face", [0, 7, "6", "green", 6.5, True])
def test_the_die_shows_one_to_six(story, face):
    start(story)
    story.refuses("roll", face=face)


def test_a_six_builds_one_level_and_chooses_its_drink(story):
    start(story)
    story.shows(drinks=["beer", "coaster", "cocktail", "coaster", "bomb shot", "coaster", "shot"])
    story.play("roll", face=6)
    story.refuses("roll", face=6)
    story.refuses("placed", piece="level", count=2)
    story.refuses("placed", piece="pawn")
    story.refuses("placed", piece="level", drink="\x1b[2J")
    story.play("placed", piece="level", drink="cola")
    story.shows(phase="roll", turn="Blue", levels=1)
    story.play("roll", face=6)
    story.play("placed", piece="level", drink="tea")
    assert story.state.drinks[:3] == ["cola", "coaster", "cocktail"]


def test_the_soft_game_names_no_alcohol(story):
    start(story, soft=True)
    story.shows(drinks=["soda", "coaster", "mocktail", "coaster", "iced tea", "coaster", "juice"])


def test_the_player_after_the_seventh_level_begins_the_teardown(story):
    start(story)
    sixes(story, "placed", 6)
    story.shows(round=1)
    sixes(story, "placed", 1)
    story.shows(round=2, phase="roll", levels=7, turn="Yellow")


def test_in_the_teardown_a_six_takes_one_level_and_a_coaster_only_itself(story):
    start(story)
    sixes(story, "placed", 7)
    story.play("roll", face=5)
    story.shows(phase="roll", turn="Red")
    story.refuses("removed", piece="level")
    story.play("roll", face=6)
    story.shows(phase="take", turn="Red")
    story.refuses("placed", piece="level")
    story.play("removed", piece="level")
    story.play("roll", face=6)
    story.refuses("removed", piece="level", count=2)
    story.play("removed", piece="level")
    story.shows(round=2, phase="roll", turn="Green", levels=5, drinker=None)


@pytest.mark.parametrize("built", [0, 7])
def test_nobody_rolls_out_of_turn(story, built):
    start(story)
    sixes(story, "placed", built)
    story.refuses("roll", face=6, player="Blue")
    story.play("roll", face=1, player=story.state.turn)


def test_players_with_their_own_dice_report_only_sixes(story):
    start(story, die="box")
    story.refuses("roll", face=6, player="Nobody")
    story.play("roll", face=6, player="Green")
    story.shows(phase="build", turn="Green")
    story.play("placed", piece="level")
    story.shows(turn="Yellow")


@pytest.mark.parametrize(("built", "six"), [(1, False), (1, True), (7, False), (7, True)])
def test_a_fall_is_rebuilt_and_costs_nothing(story, built, six):
    start(story)
    sixes(story, "placed", built)
    story.play("roll", face=6 if six else 2)
    before = story.state
    story.refuses("rebuilt")
    story.play("fell")
    story.shows(phase="rebuild", turn=before.turn, levels=built, round=before.round)
    for move in ("fell", "roll", "placed", "removed"):
        story.refuses(move)
    story.play("rebuilt")
    assert story.state == before


def test_an_empty_plate_cannot_fall(story):
    start(story)
    story.refuses("fell")


def test_whoever_takes_the_beer_drinks_when_ready(story, ready):
    story.shows(round=3, phase="ready", turn="Blue", drinker="Blue", levels=0, rolling=[])
    for move in ("finished", "fell"):
        story.refuses(move)
    story.refuses("roll", face=6, player="Red")
    story.play("drinking")
    story.shows(phase="race", turn="Blue", rolling=["Red", "Green", "Yellow"])


def test_racers_roll_in_any_order_and_stop_at_a_six(story, race):
    story.play("roll", face=3, player="Yellow")
    story.play("roll", face=6, player="Green")
    story.shows(rolling=["Red", "Yellow"], turn="Blue")
    for player in ("Green", "Blue", "Nobody", None):
        story.refuses("roll", face=6, player=player)


def test_the_drinker_loses_if_all_the_others_roll_a_six_first(story, race):
    for player in ("Yellow", "Red", "Green"):
        story.shows(over=False)
        story.play("roll", face=6, player=player)
    story.shows(phase="over", losers=["Blue"], winners=["Red", "Green", "Yellow"])


def test_once_the_drinker_has_finished_the_last_one_rolling_loses(story, race):
    story.play("finished")
    story.refuses("finished")
    story.play("roll", face=6, player="Red")
    story.shows(finished=True, over=False)
    story.play("roll", face=6, player="Yellow")
    story.shows(losers=["Green"], winners=["Red", "Blue", "Yellow"])


def test_finishing_against_one_last_racer_ends_it_at_once(story, race):
    story.play("roll", face=6, player="Red")
    story.play("roll", face=6, player="Green")
    story.play("finished")
    story.shows(losers=["Yellow"])


@pytest.mark.parametrize("loser", ["Blue", "Green"])
def test_a_race_with_raised_hands_needs_only_its_loser(story, race, loser):
    story.play("roll", face=6, player="Red")
    story.refuses("raced", loser="Red")
    story.refuses("raced")
    story.play("raced", loser=loser)
    story.shows(over=True, losers=[loser])


@pytest.mark.parametrize("begun", [False, True])
def test_the_race_can_be_called_off_and_nobody_loses(story, ready, begun):
    if begun:
        story.play("drinking")
    story.play("skip")
    story.shows(phase="over", winners=PLAYERS, losers=[])


def test_there_is_no_race_to_skip_while_the_tower_stands(story):
    start(story)
    for move in ("skip", "drinking", "finished"):
        story.refuses(move)
