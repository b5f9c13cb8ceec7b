"""One correction ends the matter."""

import pytest

from tests.referee.story import DIE, GAMES, LEVELS, PAWN, POWER, SIX, TEETER, TILE, TIPSY, Story
from towerkeeper.games import advance
from towerkeeper.games.teeter_tower.rules import Pass
from towerkeeper.games.tipsy_tower.rules import TipsyAmend
from towerkeeper.games.tower_of_power.rules import Drinking, PowerAmend
from towerkeeper.referee.commands import Matches, Pause, Play, Reassign, Resume, TakeBack
from towerkeeper.rules import Fell, Join, Placed, Refused, Removed, Roll, Start

# For each game: the pieces of some turns, and the count if one piece more, or fewer, truly stands after them.
TURNS = {TIPSY: [PAWN] * 3, TEETER: [TILE, 2 * DIE], POWER: LEVELS[:3]}
ONE_OFF = {
    (TIPSY, 1): (PAWN, {"piles": {"Red": 9}, "on_tower": 4}),
    (TIPSY, -1): (-PAWN, {"piles": {"Red": 11}, "on_tower": 2}),
    (TEETER, 1): (DIE, {"stack": [3], "bag": 39}),
    (TEETER, -1): (-DIE, {"stack": [1], "bag": 41}),
    (POWER, 1): (15, {"levels": 4}),
    (POWER, -1): (-200, {"levels": 2}),
}


def play(story, *pieces):
    for grams in pieces:
        story.do(*{TIPSY: [Roll()], TEETER: [], POWER: [SIX]}[story.game])
        story.change(grams)
    return story


@pytest.mark.parametrize(
    ("game", "off", "kept_by"),
    [
        *((game, off, "keeping the table") for game, off in ONE_OFF),
        *((game, 1, "saying that it matches") for game in GAMES),
    ],
)
def test_the_true_count_voids_the_tare_that_it_explains(game, off, kept_by):
    story, (grams, count) = play(Story(game), *TURNS[game]), ONE_OFF[game, off]
    story.do(*[Pass()] * (game == TEETER), Pause())
    story.change(grams)
    if kept_by == "keeping the table":
        story.do(Matches(), Resume())
    else:
        story.do(Resume())
        story.reply("Yes")
    story.amend(**count)
    assert story.rest() == "playing"

    calls = len(story.referee.call_log.calls)
    play(story, {TIPSY: PAWN, TEETER: TILE, POWER: 130}[game])
    assert (story.rest(), story.referee.call_log.calls[-1].kind) == ("playing", "placed")
    assert len(story.referee.call_log.calls) == calls + 1 + (game != TEETER)


@pytest.mark.parametrize(("game", "off"), ONE_OFF)
def test_a_count_that_the_scale_contradicts_is_a_mismatch(game, off):
    story = play(Story(game), *TURNS[game])
    story.amend(**ONE_OFF[game, off][1])

    assert story.rest() == "mismatch"


def test_a_tare_is_spent_once_and_one_for_something_else_stands():
    story = play(Story(TIPSY), *TURNS[TIPSY])
    for grams in (-PAWN, 77):
        story.change(grams)
        story.do(Matches())
    play(story, PAWN, PAWN)
    story.amend(piles={"Red": 10}, on_tower=4)
    assert story.rest() == "playing"

    story.amend(piles={"Red": 11}, on_tower=3)
    assert story.rest() == "mismatch"


@pytest.mark.parametrize(
    ("game", "options", "before", "piece", "count", "phase"),
    [
        (TIPSY, {}, [Roll()], PAWN, {"piles": {"Red": 11}, "on_tower": 1}, "roll"),
        (TIPSY, {"die": "box"}, [], PAWN, {"piles": {"Red": 11}, "on_tower": 1}, "roll"),
        (TEETER, {}, [Placed(), Placed()], TILE, {"stack": [1, 0]}, "dice"),
        (POWER, {}, [SIX], 400, {"levels": 1}, "roll"),
    ],
)
def test_counting_a_piece_that_was_undone_passes_the_turn(game, options, before, piece, count, phase):
    story = Story(game, *before, **options)
    story.change(piece)
    called = story.state
    story.do(TakeBack())
    assert [each["turn"] for each in story.view().as_json()["amend_turns"]] == ["Blue"]

    story.amend(**count)
    assert (story.state.turn, story.state.phase, story.rest()) == ("Blue", phase, "playing")
    assert story.state.but(face=called.face) == called


def test_counting_dice_leaves_the_turn_under_way_and_a_given_turn_is_kept():
    story = Story(TEETER, Placed())
    story.amend(stack=[2], bag=40)
    assert (story.state.turn, story.state.phase) == ("Red", "dice")

    story = Story(TIPSY, Roll())
    story.amend(piles={"Red": 11}, on_tower=1, turn="Red")
    assert (story.state.turn, story.state.phase) == ("Red", "roll")


def test_a_six_whose_level_the_scale_missed_is_used():
    story = Story(POWER)
    story.levels(*LEVELS, -80, -15, -120, -15, -200)
    story.weighing, roller = False, story.state.turn
    story.do(SIX)
    story.amend(levels=1)

    assert (story.state.phase, story.state.turn != roller) == ("roll", True)


@pytest.mark.parametrize("options", [{}, {"die": "box"}])
def test_a_false_seventh_level_fixed_to_six_is_round_one(options):
    story = Story(POWER, **options)
    story.levels(*LEVELS[:6])
    story.do(SIX, Placed())
    story.amend(levels=6)

    assert (story.state.round, story.rest()) == (1, "playing")


def test_stored_amends_replay_as_they_did_and_new_ones_as_they_were_meant():
    def replayed(*moves):
        match = None
        for move in moves:
            match = advance(match, move)
        return match.state

    tipsy, power = (Start(game, ("Red", "Blue"), "Red", 1) for game in (TIPSY, POWER))
    amend = TipsyAmend(piles={"Red": 11}, on_tower=1)
    assert replayed(tipsy, Roll(), amend).phase == "place"
    assert replayed(power, *[SIX, Placed()] * 7, PowerAmend(levels=6)).round == 2

    story = Story(TIPSY, Roll(), amend)
    journalled = [move for call in story.referee.call_log.take_new()[0] for move in call.moves]
    assert (replayed(*journalled), story.state.turn) == (story.state, "Blue")


@pytest.mark.parametrize(("grams", "presses"), [(225, 0), (215, 1), (188, 1)])
def test_a_tower_is_rebuilt_at_another_weight(grams, presses):
    story = Story(POWER)
    story.levels(*LEVELS[:3])
    for _ in range(2):
        story.see("fell", -story.referee.ledger.grams + 415)
        story.change(grams)
        if story.state.phase == "rebuild":
            story.press("roll")
            presses -= 1
        assert (story.rest(), story.state.phase, story.view().suggestion) == ("playing", "roll", None)

    assert presses == 0


def test_the_true_count_of_levels_holds_after_a_sip():
    story = Story(POWER)
    story.levels(*LEVELS)
    story.change(-30)
    story.amend(levels=7)
    assert story.rest() == "playing"

    story.levels(-50)
    assert (story.state.levels, story.situation) == (6, "playing")


@pytest.mark.parametrize(("really", "next_up"), [("Bo", "Cat"), ("Cat", "Ann")])
def test_who_really_played_last_after_the_next_player_has_rolled(really, next_up):
    story = play(Story(TIPSY, players=("Ann", "Bo", "Cat")), PAWN)
    story.do(Roll(face="purple"), Reassign(really))

    assert story.state.piles == {"Ann": 8, "Bo": 8, "Cat": 8} | {really: 7}
    assert (story.state.turn, story.state.phase, story.state.face) == (next_up, "place", "purple")
    assert story.said == f"That turn was {really}'s, not Ann's. It is {next_up}'s turn."
    assert story.rest() == "playing"


def test_a_six_that_is_yet_to_be_used_goes_to_whoever_really_rolled_it():
    story = play(Story(POWER, players=("Ann", "Bo", "Cat")), 400)
    story.do(SIX, Reassign("Cat"))

    assert (story.state.turn, story.state.phase) == ("Cat", "build")


@pytest.mark.parametrize(
    ("game", "pieces", "grams", "count"),
    [
        (TIPSY, [PAWN] * 6, 4 * PAWN, 5),
        (TEETER, [TILE, 2 * DIE, TILE, 3 * DIE, TILE, DIE], 2 * TILE + 4 * DIE, 6),
        (POWER, LEVELS[:5], 335, 3),
    ],
)
def test_a_fall_counts_what_players_see_fall(game, pieces, grams, count):
    story = play(Story(game), *pieces)
    story.do(*[Roll()] * (game == TIPSY))
    story.see("fell", -grams, touched=True)

    fall = story.view().call.moves[-1]
    assert (type(fall), fall.count) == (Fell, count)


def test_a_newcomer_is_told_whose_pawns_to_take():
    story = Story(TIPSY, players=("Ann", "Bo", "Cat"), pawns=14)
    story.do(Join(player="Dan"))

    assert story.said == "Dan joins, and takes 2 pawns from the box and a pawn from Ann."


@pytest.mark.parametrize("game", GAMES)
def test_a_late_tap_is_refused_in_players_words(game):
    with pytest.raises(Refused, match=r"^Someone else moved first\."):
        Story(game).do(Play(Roll(), after=12))


def test_too_few_dice_to_win_are_refused_but_a_stored_game_keeps_them():
    with pytest.raises(Refused, match="Each of the 15 tiles needs a die, so 14 dice cannot win"):
        Story(TEETER, dice=14, difficulty="hard")

    assert Story(TEETER, dice=12).state.bag == 12
    assert advance(None, Start(TEETER, ("Red",), options={"dice": 2})).state.bag == 2


@pytest.mark.parametrize(("shot", "then"), [("still weighed", 1), ("lifted in a pause", 2), ("unweighed", 2)])
def test_with_own_dice_a_seventh_level_was_false_if_the_scale_still_has_it(shot, then):
    story = Story(POWER, die="box")
    story.levels(*LEVELS)
    if shot == "lifted in a pause":
        story.do(Pause())
        story.change(-LEVELS[-1])
    story.weighing = shot != "unweighed"
    story.amend(levels=6)

    assert story.state.round == then


def test_with_own_dice_a_count_of_no_levels_does_not_guess_the_drinker():
    story = Story(POWER, die="box")
    story.levels(*LEVELS, -80, -15, -120, -15, -200)
    story.change(-415)
    while story.question:
        story.reply("No")
    assert (story.situation, story.suggestion) == ("mismatch", None)
    with pytest.raises(Refused, match="who took the beer"):
        story.amend(levels=0)

    story.amend(levels=0, turn="Blue")
    assert (story.state.drinker, story.rest()) == ("Blue", "playing")


@pytest.mark.parametrize("rolls", [0, 1])
def test_a_race_cannot_be_put_down_to_someone_else_and_the_refusal_says_what_to_do(rolls):
    story = Story(
        POWER, *[SIX, Placed()] * 7, *[SIX, Removed()] * 7, Drinking(), players=("Ann", "Bo", "Cat")
    )
    story.do(*[Roll(face=2, player="Ann")] * rolls)

    with pytest.raises(Refused, match="give them the turn"):
        story.do(Reassign("Cat"))
