import json
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rules.walks import GAMES, WEIGHTS, walk
from towerkeeper.games import advance, find_game, read_move
from towerkeeper.rules import Malformed, Refused, Roll, Start, Undo

SEEDS = range(60)
each_game = pytest.mark.parametrize("game", GAMES)
# The moves of each phase, written out apart from the tables that the engine runs on.
LISTED = {
    "tipsy-tower": {"roll": "roll fell", "place": "placed fell", "settle": "settled fell"},
    "teeter-tower": {
        "tile": "redraw placed fell",
        "dice": "placed removed pass fell",
        "capstone-tile": "placed fell",
        "capstone-die": "placed fell",
        "settle": "settled fell",
    },
    "tower-of-power": {
        "roll": "roll fell named",
        "build": "placed fell named",
        "take": "removed fell named",
        "ready": "drinking skip",
        "race": "roll finished raced skip",
        "rebuild": "rebuilt",
    },
}


@cache
def steps(game):
    return [step for seed in SEEDS for step in walk(game, seed)]


def states(game):
    return [after.state for _, _, after in steps(game) if after]


def plays(game):
    """The legal moves that are neither a start nor an undo."""
    return [step for step in steps(game) if step[2] and step[0]["move"] not in ("start", "undo")]


@each_game
def test_each_phase_takes_the_moves_listed_for_it_and_no_other(game):
    listed = {(phase, word) for phase, words in LISTED[game].items() for word in words.split()}
    assert {(before.state.phase, fields["move"]) for fields, before, _ in plays(game)} <= listed
    assert {(phase, kind.word()) for phase, kind in find_game(game).rules.table} == listed
    assert {state.phase for state in states(game)} == {*LISTED[game], "over"}


def test_pawns_are_neither_made_nor_lost():
    for state in states("tipsy-tower"):
        assert sum(state.piles.values()) + state.on_tower == 24 - 24 % len(state.players)
        assert min(state.on_tower, *state.piles.values()) >= 0
        assert (0 in state.piles.values()) == (state.phase in ("settle", "over"))


def test_dice_leave_the_bag_only_for_the_tower():
    for fields, before, after in plays("teeter-tower"):
        sign = {"placed": -1, "removed": 1}.get(fields["move"], 0) if before.state.phase == "dice" else 0
        assert after.state.bag - before.state.bag == sign * fields.get("count", 1)
    for state in states("teeter-tower"):
        assert state.bag == 42 - sum(state.stack) >= 0
        assert all(1 <= dice <= 4 for dice in state.stack[:-1])
        assert state.tiles_placed == len(state.stack) <= state.tiles_goal


def test_levels_rise_in_round_one_fall_in_round_two_and_are_gone_in_the_race():
    for _, before, after in plays("tower-of-power"):
        was, state = before.state, after.state
        assert state.levels - was.levels in {1: (0, 1), 2: (0, -1), 3: (0,)}[was.round]
        assert state.levels in {1: range(7), 2: range(1, 8), 3: (0,)}[state.round]
        assert (state.drinker is not None) == (state.round == 3)
        assert list(state.rolling) == [name for name in state.players if name in state.rolling]
        assert state.drinker not in state.rolling


@each_game
def test_every_ending_splits_the_players_in_seat_order(game):
    for state in states(game):
        assert state.over == (state.phase == "over")
        assert state.turn in state.players
        assert sorted(state.winners + state.losers) == (sorted(state.players) if state.over else [])
        for side in (state.winners, state.losers):
            assert list(side) == sorted(side, key=state.players.index)
    assert any(state.winners for state in states(game))
    assert any(state.losers for state in states(game))


@each_game
def test_no_move_legal_or_refused_alters_an_earlier_state(game):
    for seed in SEEDS[:5]:
        seen = [(after, json.dumps(after.state.as_json())) for _, _, after in walk(game, seed) if after]
        assert all(json.dumps(match.state.as_json()) == then for match, then in seen)


@each_game
def test_undo_restores_the_state_and_the_same_move_leads_to_the_same_place(game):
    for fields, before, after in plays(game):
        undone = after.play(Undo())
        assert undone.state == before.state
        assert undone.play(read_move(fields, game)).state == after.state


@each_game
def test_a_game_equals_one_of_only_the_moves_that_stand(game):
    for seed in SEEDS[:20]:
        standing, match = [], None
        for fields, _, after in walk(game, seed):
            if after:
                standing = standing[:-1] if fields["move"] == "undo" else [*standing, fields]
        for fields in standing:
            match = advance(match, read_move(fields, game))
        assert match.state == after.state


@each_game
def test_replay_tells_every_step_exactly(game, towerkeeper, tmp_path):
    some = steps(game)[:5000]
    path = tmp_path / "walks.jsonl"
    path.write_text("".join(json.dumps(fields) + "\n" for fields, _, _ in some))
    lines = towerkeeper("replay", path, "--json").out.splitlines()
    for (_, _, after), told in zip(some, map(json.loads, lines), strict=True):
        assert told == json.loads(json.dumps(after.state.as_json())) if after else list(told) == ["refused"]


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from([*GAMES, "Red"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=2),
    max_leaves=4,
)
keys = st.sampled_from(["game", "players", "first", "seed", "options", "face", "player", "piece", "count"])


@given(
    st.sampled_from(GAMES), st.sampled_from([*WEIGHTS, "start"]), st.dictionaries(keys, values, max_size=3)
)
def test_any_json_is_played_or_refused_and_never_crashes(game, word, fields):
    match = advance(None, Start(game, ("Red", "Blue"), seed=1))
    match = match.play(Roll()) if game == "tipsy-tower" else match
    opening = {"game": game, "players": ["Red", "Blue"]} if word == "start" else {}
    try:
        outcome = advance(match, read_move({"move": word, **opening, **fields}, game)).state.phase
    except (Refused, Malformed) as error:
        outcome = str(error)
    assert outcome in LISTED[game] or outcome.endswith(".")
