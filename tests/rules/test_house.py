"""Seeded games in which people come and go, and the score is amended at random."""

import json
import random
from contextlib import suppress
from functools import cache

import pytest

from tests.rules.walks import GAMES, any_move, any_start
from tests.store.games import entries, tipsy
from towerkeeper.games import advance, find_game, read_move
from towerkeeper.rules import Amend, Leave, Malformed, Match, Next, Refused, Rules, Settled, Start, Tare, Undo
from towerkeeper.store.history import load_history
from towerkeeper.store.journal import Journal

each_game = pytest.mark.parametrize("game", GAMES)
HOUSE = ("next", "leave", "join", "amend")


def any_counts(state, rng):
    """Mostly such as could be true, and often just off."""
    slip = rng.choice([0, 0, 0, 1, -1])
    if state.game == "tipsy-tower":
        name, moved = rng.choice(state.players), rng.randint(-3, 3)
        piles = {name: state.piles[name] - moved + slip}
        return {"piles": piles, "on_tower": state.on_tower + moved, "pawns": rng.choice([None, None, 20, 24])}
    if state.game == "teeter-tower":
        stack = [*state.stack[: rng.choice([-1, 99])], *rng.choices(range(6), k=rng.randint(0, 3))]
        dice = rng.choice([None, None, sum(stack), sum(stack) + 2, 42])
        return {"stack": stack, "bag": (dice or state.options.dice) - sum(stack) + slip, "dice": dice}
    return {"levels": rng.randint(-1, 8), "round": rng.choice([None, None, 1, 2])}


def any_house_move(state, rng):
    word, someone = rng.choice(HOUSE), rng.choice([*state.players, f"Guest {rng.randint(1, 9)}"])
    if word == "amend":
        return {"move": word, "turn": rng.choice([None, someone]), **rng.choice([{}, any_counts(state, rng)])}
    return {"move": word} if word == "next" else {"move": word, "player": someone}


@cache
def plays(game):
    """Each legal move as JSON, with the match before it and after it."""
    found = []
    for seed in range(40):
        rng = random.Random(f"house {game} {seed}")
        found.append((opening := any_start(game, rng), None, match := advance(None, read_move(opening))))
        for _ in range(600):
            state = match.state
            fields = any_house_move(state, rng) if rng.random() < 0.15 else any_move(state.players, rng)
            with suppress(Refused, Malformed):
                found.append((fields, match, match := match.play(read_move(fields, game))))
    return found


def house_plays(game):
    return [play for play in plays(game) if play[0]["move"] in HOUSE]


@each_game
def test_the_house_moves_come_up_in_every_phase_but_the_end(game):
    phases = {phase for phase, _ in find_game(game).rules.table}

    assert {before.state.phase for _, before, _ in house_plays(game)} == phases
    assert {fields["move"] for fields, _, _ in house_plays(game)} == set(HOUSE)


def test_pawns_are_conserved_unless_a_new_total_is_given():
    for fields, before, after in plays("tipsy-tower"):
        state = after.state
        assert min(state.on_tower, *state.piles.values()) >= 0
        assert tuple(state.piles) == state.players
        assert state.in_play <= state.options.pawns
        if fields["move"] == "join" and state.players != before.state.players:
            assert state.in_play == state.options.pawns == before.state.options.pawns
            assert max(state.piles[name] for name in state.present) <= state.piles[fields["player"]] + 1
        elif fields["move"] not in ("start", "undo") and not fields.get("pawns"):
            assert (state.in_play, state.options) == (before.state.in_play, before.state.options)


def test_dice_are_conserved_unless_a_new_total_is_given():
    for fields, before, after in plays("teeter-tower"):
        state = after.state
        assert state.bag == state.options.dice - sum(state.stack) >= 0
        assert all(1 <= dice <= 4 for dice in state.stack[:-1])
        assert state.tiles_placed == len(state.stack) <= state.tiles_goal
        if fields["move"] not in ("start", "undo") and not fields.get("dice"):
            assert state.options == before.state.options


def test_the_round_fits_the_levels():
    for _, _, after in plays("tower-of-power"):
        state = after.state
        assert state.levels in {1: range(7), 2: range(1, 8), 3: (0,)}[state.round]
        assert state.drinker == (state.turn if state.round == 3 else None)
        assert set(state.rolling) <= set(state.present) - {state.drinker}


@each_game
def test_whoever_has_left_has_no_turn_and_no_result(game):
    states = [after.state for _, _, after in plays(game)]
    for state in states:
        assert state.turn in state.present
        assert len(state.present) in find_game(game).rules.players
        playing = set(state.present) - set(getattr(state, "watching", ()))
        assert sorted(state.winners + state.losers) == (sorted(playing) if state.over else [])
    assert any(state.over and state.absent for state in states)


@each_game
def test_undo_restores_the_state(game):
    for fields, before, after in house_plays(game):
        undone = after.play(Undo())
        assert undone.state == before.state
        assert undone.play(read_move(fields, game)).state == after.state


@each_game
def test_after_any_house_move_the_game_can_end(game):
    judge, rng = find_game(game).judge(find_game(game).grams), random.Random(0)
    for _, _, match in house_plays(game)[::3]:
        for _ in range(2000):
            if match.state.over:
                break
            for move in rng.choice(judge.progress(match.state)).verdict.moves:
                with suppress(Refused):
                    match = match.play(move)
        assert match.state.over


@each_game
def test_replay_tells_them(game, towerkeeper, tmp_path):
    some = plays(game)[:1500]
    path = tmp_path / "house.jsonl"
    path.write_text("".join(json.dumps(fields) + "\n" for fields, _, _ in some))

    told = [json.loads(line) for line in towerkeeper("replay", path, "--json").out.splitlines()]

    assert told == [json.loads(json.dumps(after.state.as_json())) for _, _, after in some]


def test_a_game_without_a_house_refuses_them_but_takes_a_tare():
    tipsy = find_game("tipsy-tower").rules
    fields = {
        name: getattr(tipsy, name) for name in ("name", "title", "players", "options", "begin", "table")
    }
    match = Match.start(Rules(**fields), Start(tipsy.name, ("Red", "Blue")))

    assert match.play(Tare()).state == match.state
    for move in (Next(), Amend(turn="Blue")):
        with pytest.raises(Refused, match="It is not the time for"):
            match.play(move)


@each_game
def test_seats_are_passed_by_kept_and_added(story, game):
    story.start(game, "Red", "Blue", "Green", first="Red")
    story.play("leave", player="Blue")
    story.play("next")
    story.shows(turn="Green", absent=["Blue"], players=["Red", "Blue", "Green"])
    assert "not at the table" in story.refuses("amend", turn="Blue")
    assert "already" in story.refuses("join", player="Red")
    assert "Two players" in story.refuses("join", player=" Red")
    assert "one or more of turn" in story.refuses("amend")

    story.play("join", player="Blue")
    story.play("join", player="Gold")
    story.play("leave", player="Green")
    story.shows(turn="Gold", absent=["Green"], players=["Red", "Blue", "Green", "Gold"])


@pytest.mark.parametrize(
    ("players", "pawns", "piles"),
    [(2, 24, [8, 8, 8]), (2, 23, [8, 8, 7]), (5, 24, [4] * 6), (3, 5, [1, 1, 1, 2])],
)
def test_a_newcomer_takes_the_pawns_in_the_box_and_then_from_the_largest_piles(story, players, pawns, piles):
    story.start("tipsy-tower", *"ABCDE"[:players], pawns=pawns)
    story.play("join", player="Z")

    assert list(story.state.piles.values()) == piles


def test_nobody_joins_with_no_pawn_or_leaves_one_player_alone(story):
    story.start("tipsy-tower", "Red", "Blue", pawns=2)

    assert "no pawn" in story.refuses("join", player="Green")
    assert "needs 2" in story.refuses("leave", player="Red")
    assert "too few" in story.refuses("start", game="tipsy-tower", players=list("ABC"), options={"pawns": 2})


def test_whoever_is_passed_by_with_their_last_pawn_on_wins_when_the_turn_comes_round(story):
    story.start("tipsy-tower", "Red", "Blue", pawns=4)
    story.play("amend", piles={"Red": 0}, on_tower=2)
    for move in ("next", "roll", "placed", "settled"):
        story.play(move)

    story.shows(winners=["Red"])


def test_an_amend_of_the_pawns_must_add_up(story):
    story.start("tipsy-tower", "Red", "Blue")
    story.play("roll")
    assert "That makes 23 pawns" in story.refuses("amend", piles={"Blue": 11})
    assert "no pawn to play" in story.refuses("amend", piles={"Blue": 0}, on_tower=12)

    story.play("amend", piles={"Blue": 11}, pawns=23)
    story.shows(phase="place", turn="Red", piles={"Red": 12, "Blue": 11})
    story.play("amend", turn="Red")
    story.shows(phase="roll")


def test_an_amend_of_the_dice_must_add_up(story):
    story.start("teeter-tower", "Red", "Blue", dice=40)
    assert "That makes 45 dice" in story.refuses("amend", stack=[2, 3])
    assert "Only the top one" in story.refuses("amend", stack=[0, 3], bag=37)

    story.play("amend", stack=[2, 3], bag=35)
    story.shows(phase="dice", turn="Red", tiles_placed=2)
    story.play("amend", dice=39, turn="Blue")
    story.shows(phase="tile", turn="Blue", bag=34)


def test_a_race_that_someone_would_decide_by_leaving_is_run_again(story):
    story.start("tower-of-power", "Red", "Blue", "Green", first="Red")
    story.play("amend", levels=7)
    story.play("amend", levels=0)
    story.play("drinking")
    story.play("finished")
    story.play("leave", player="Blue")

    story.shows(phase="ready", drinker="Red", over=False, finished=False)


def test_history_counts_an_amend_once_and_gives_no_result_to_whoever_left(tmp_path, towerkeeper):
    amend = read_move({"move": "amend", "piles": {"Red": 0}, "on_tower": 10})
    moves = (Leave("Green"), Amend("Blue"), Undo(), amend, Settled())
    Journal(tmp_path).append([*tipsy(3, ("Red", "Blue", "Green")), *entries(*moves, source="api")])

    found = load_history(tmp_path)
    assert (found.calls, found.corrected) == (6, 1)
    assert [each.name for each in found.players] == ["Red", "Blue"]
    assert '"Green","left"' in towerkeeper("history", "--csv", "--state", tmp_path).out
