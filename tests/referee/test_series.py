"""Playing again, and who begins."""

import msgspec
import pytest

from tests.referee.story import POWER, TEETER, TIPSY, Story
from towerkeeper.detect import Memory
from towerkeeper.referee.commands import TakeBack
from towerkeeper.referee.series import LONGEST_GAP_S
from towerkeeper.referee.snapshot import read_snapshot
from towerkeeper.rules import Leave, Placed, Roll, Settled, Start

THREE = ("Ann", "Bo", "Cy")


def first_player_wins(story):
    story.do(Roll(), Placed(), Settled())
    return story.view().as_json()["series"]["wins"]


@pytest.fixture
def story():
    return Story(TIPSY, players=THREE, pawns=3)


def test_playing_again_moves_the_first_turn_on_and_keeps_the_score(story):
    assert story.view().series.wins == {"Ann": 0, "Bo": 0, "Cy": 0}
    for _ in range(4):
        wins = first_player_wins(story)
        story.press("roll")

    assert (wins, story.state.turn, story.view().series.games) == ({"Ann": 2, "Bo": 1, "Cy": 1}, "Bo", 4)


def test_a_win_that_is_taken_back_does_not_count(story):
    first_player_wins(story)
    story.do(TakeBack())
    story.do(story.rematch)

    assert (story.view().series.wins["Ann"], story.view().series.games) == (0, 0)


def test_the_first_turn_skips_whoever_has_left_and_tower_of_power_draws_lots(story):
    story.do(Leave(player="Bo"))

    assert (story.rematch.first, Story(POWER).rematch.first) == ("Cy", None)


@pytest.mark.parametrize(
    ("game", "players", "later_s", "games"),
    [
        (TIPSY, THREE[::-1], 60, 1),
        (TIPSY, THREE[:2], 60, 0),
        (TEETER, THREE, 60, 0),
        (TIPSY, THREE, LONGEST_GAP_S + 1, 0),
    ],
)
def test_a_series_is_one_game_with_the_same_players_on_one_evening(story, game, players, later_s, games):
    first_player_wins(story)
    story.date += later_s
    story.do(Start(game, players))

    assert story.view().series.games == games


def test_it_outlives_a_restart(story):
    first_player_wins(story)
    story.press("roll")
    wins = first_player_wins(story)
    calls = [(call.moves, call.source) for call in story.referee.call_log.take_new()[0]]
    notes = msgspec.json.decode(msgspec.json.encode(story.snapshot(Memory(level_counts=0.0))))

    restarted = Story(TEETER)
    restarted.restore(calls, read_snapshot(notes), 0.0)
    restarted.press("roll")
    assert (restarted.view().series.wins, restarted.state.turn) == (wins, "Cy")


def test_the_two_buttons_choose_who_begins(story):
    first_player_wins(story)
    for gesture in ("hold roll", "roll", "roll", "hold roll", "undo", "undo"):
        story.press(gesture)
    assert story.view().prompt.startswith("Cy begins?")

    story.press("roll")
    assert (story.state.players, story.state.turn) == (THREE, "Cy")


def test_playing_again_takes_a_box_that_has_changed_since_the_start(story):
    story.offer((), {TIPSY: {"pawns": 20}})
    story.do(Start(TIPSY, THREE, options={"pawns": 18}))
    assert story.rematch.options == {"pawns": 18}

    for boxes, pawns in [({TIPSY: {"pawns": 22}}, 22), ({}, 24)]:
        story.offer((), boxes)
        story.do(story.rematch)
        assert story.state.options.pawns == pawns
