"""What the referee makes of each event, answer and press."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.referee.story import DIE, PAWN, TILE, Story
from towerkeeper.games import advance, installed_games
from towerkeeper.games.teeter_tower.rules import Pass
from towerkeeper.games.tower_of_power.rules import Drinking
from towerkeeper.referee.commands import Answer, Play
from towerkeeper.referee.presses import press
from towerkeeper.referee.referee import IN_ANY_STATE, TRANSITIONS
from towerkeeper.referee.states import Input
from towerkeeper.rules import Fell, Placed, Refused, Removed, Roll


@pytest.mark.parametrize(("answer", "on_tower"), [("Yes", 1), ("No", 0)])
def test_an_unsure_event_is_a_question(answer, on_tower):
    session = Story("tipsy-tower", Roll())
    session.see("placed", PAWN, sure=False)
    assert session.state.on_tower == 0

    session.reply(answer)
    assert (session.state.on_tower, session.situation) == (on_tower, "playing" if on_tower else "mismatch")


def test_a_weight_between_two_counts_is_a_question():
    session = Story("tipsy-tower", Roll(), Placed(), Roll(), Placed())
    session.see("fell", -1.55 * PAWN)

    assert session.question.choices == ["A pawn", "2 pawns", "Neither"]
    session.reply("A pawn")
    assert (session.state.on_tower, session.situation) == (1, "playing")


@pytest.mark.parametrize(
    ("gesture", "dice", "situation"),
    [("roll", 3, "playing"), ("undo", 2, "playing"), ("hold roll", 0, "mismatch")],
)
def test_of_two_counts_it_was_the_first_or_the_second_or_neither(gesture, dice, situation):
    session = Story("teeter-tower", Placed())
    session.see("placed", 2.5 * DIE)
    assert session.question.choices == ["3 dice placed", "2 dice placed", "Neither"]

    press(session, gesture, down_at=session.now + 2, now=session.now + 3)

    assert (session.state.on_tile, session.situation) == (dice, situation)


def test_dice_that_went_unseen_and_were_neither_count_may_have_fallen():
    session = Story("teeter-tower", Placed(), Placed(count=3))
    session.see("removed", -2.5 * DIE, sure=False, unseen=True)

    session.reply("Neither")
    assert session.question.text.startswith("Did a die fall?")
    with pytest.raises(Refused):
        press(session, "hold roll", down_at=session.now + 2, now=session.now + 3)
    session.reply("No")
    assert session.referee.mismatch == "The tower is 9 g short. Put back what was taken."


def test_a_question_does_not_block_a_move_and_cannot_be_answered_after_it():
    session = Story("tipsy-tower", Roll())
    session.see("placed", PAWN, sure=False)
    asked = session.question.id
    session.execute(Play(Placed()), session.now)

    with pytest.raises(Refused, match="no longer open"):
        session.execute(Answer(asked, 0), session.now)
    assert session.state.on_tower == 1


def test_a_pawn_called_by_hand_before_the_scale_has_it_counts_once():
    session = Story("tipsy-tower", Roll())
    session.execute(Play(Placed()), 0.9)
    session.see("placed", PAWN, at=0.5)

    assert (session.state.on_tower, session.referee.mismatch) == (1, None)


def test_a_pawn_that_goes_on_and_comes_down_in_one_tumble_ends_the_turn():
    session = Story("tipsy-tower", Roll())
    session.see("fell", 0, touched=True)

    assert session.referee.call_log.last.moves == (Placed(piece="pawn"), Fell(piece="pawn"))
    assert (session.state.turn, session.state.piles["Red"]) == ("Blue", 12)


def test_the_lines_of_a_fall_make_one_call():
    session = Story("tipsy-tower", *[Roll(), Placed()] * 3)
    session.see("fell", 0, final=False)
    session.see("fell", -PAWN, final=False)
    session.see("fell", -2 * PAWN)

    assert session.referee.call_log.last.moves == (Fell(piece="pawn", count=3),)


@pytest.mark.parametrize(
    ("answer", "piles"), [("Yes", {"Red": 11, "Blue": 13}), ("No", {"Red": 12, "Blue": 12})]
)
def test_with_the_box_die_a_fall_under_a_hand_asks_whether_they_had_rolled(answer, piles):
    session = Story("tipsy-tower", Roll(face="unknown"), Placed(), die="box")
    session.see("fell", -PAWN, touched=True)
    session.reply(answer)

    assert session.state.piles == piles


def test_with_the_box_die_an_unsure_fall_may_have_been_no_fall():
    session = Story("tipsy-tower", Roll(face="unknown"), Placed(), die="box")
    before = session.state
    session.see("fell", -PAWN, touched=True, sure=False)
    assert session.question.text == "Did 2 pawns fall?"
    session.reply("No")

    assert session.state == before


@pytest.mark.parametrize(
    ("after_s", "sure", "text"),
    [(0.2, True, "4 pawns fell."), (5.0, True, "3 pawns fell."), (0.2, False, "3 pawns fell.")],
)
def test_a_sure_straggler_joins_the_fall_that_is_being_asked_about(after_s, sure, text):
    session = Story("tipsy-tower", *[Roll(face="unknown"), Placed()] * 4, die="box")
    session.see("fell", -2 * PAWN, touched=True)
    session.see("fell", -PAWN, at=session.now + after_s, sure=sure)

    assert session.question.text == f"{text} Had Red rolled?"


def test_a_straggler_does_not_settle_whether_the_first_pawn_fell():
    session = Story("tipsy-tower", *[Roll(), Placed()] * 4)
    session.see("fell", -PAWN, sure=False)
    session.see("fell", -PAWN, at=session.now + 0.2)

    assert (session.question.text, session.state.on_tower) == ("Did a pawn fall?", 4)


@pytest.mark.parametrize(("after_s", "situation"), [(0.5, "playing"), (3.0, "question")])
def test_with_the_box_die_only_a_prompt_fall_is_surely_the_last_players(after_s, situation):
    session = Story("tipsy-tower", Roll(face="unknown"), Placed(), die="box")
    session.see("fell", -PAWN, at=after_s)

    assert session.situation == situation


@pytest.mark.parametrize(("answer", "on_tower", "situation"), [("Yes", 1, "playing"), ("No", 2, "mismatch")])
def test_a_pawn_picked_up_after_a_fall_may_have_fallen_too(answer, on_tower, situation):
    session = Story("tipsy-tower", *[Roll(), Placed()] * 3)
    session.see("fell", -PAWN)
    session.see("removed", -PAWN, touched=True)
    session.reply(answer)

    assert (session.state.on_tower, session.situation) == (on_tower, situation)


def test_a_tower_that_leaves_the_plate_is_asked_about_and_must_come_back():
    session = Story("tipsy-tower", Roll(), Placed())
    session.see("fell", -150 - PAWN)
    session.reply("Yes")
    assert (session.state.on_tower, session.situation) == (0, "mismatch")

    session.see("placed", 150)
    assert session.situation == "playing"


@pytest.mark.parametrize(("answer", "phase"), [("Yes", "tile"), ("No", "over")])
def test_a_fall_that_weighs_what_the_bare_tile_does_is_a_question(answer, phase):
    session = Story("teeter-tower", Placed(), Placed(count=3), Pass(), Placed())
    session.see("fell", -TILE)
    session.reply(answer)

    assert session.state.phase == phase


@pytest.mark.parametrize(("answer", "situation"), [("Yes", "over"), ("No", "mismatch")])
def test_a_loss_too_heavy_for_the_top_dice_may_be_a_collapse(answer, situation):
    session = Story("teeter-tower", *[Placed(), Placed(count=2), Pass()] * 3)
    session.see("removed", -2 * (TILE + 2 * DIE), touched=True)
    session.reply(answer)

    assert session.situation == situation


def test_without_a_scale_an_answer_leaves_nothing_to_tidy():
    session = Story("tipsy-tower", Roll(), Placed())
    session.weighing = False
    session.see("fell", 0, sure=False)
    session.reply("Yes")

    assert (session.state.on_tower, session.situation) == (0, "playing")


def test_a_die_that_went_unseen_may_have_been_taken_back_or_have_fallen():
    session = Story("teeter-tower", Placed(), Placed(count=2))
    session.see("removed", -DIE, sure=False, unseen=True)
    assert session.question.text == "A die taken back?"

    session.reply("No")
    session.reply("Yes")
    assert session.state.losers == ("Red", "Blue")


def test_a_loss_that_was_neither_move_nor_fall_must_be_put_back():
    session = Story("teeter-tower", Placed(), Placed(count=2))
    session.see("removed", -DIE, sure=False, confidence=0.85)
    session.reply("No")
    session.reply("No")

    assert (session.state.bag, session.situation) == (40, "mismatch")


@pytest.mark.parametrize(
    ("game", "by_hand", "grams", "asked"),
    [
        ("tipsy-tower", [Roll(), Placed()] * 3, 3 * PAWN, None),
        ("tipsy-tower", [Roll(), Placed()] * 3, PAWN, "Did 2 pawns fall?"),
        ("teeter-tower", [Placed(), Placed(count=2)], TILE + 2 * DIE, None),
        ("teeter-tower", [Placed(), Placed()], TILE + 3 * DIE, "2 dice placed?"),
    ],
)
def test_when_the_scale_is_back_it_asks_about_what_was_not_called_by_hand(game, by_hand, grams, asked):
    session = Story(game)
    for move in by_hand:
        session.execute(Play(move), 0.5)
    session.see("placed", grams, at=0.1, sure=False, unseen=True)

    assert (session.question and session.question.text, session.referee.mismatch) == (asked, None)


@pytest.mark.parametrize(
    ("event", "grams", "sure", "situation"),
    [("fell", 0, False, "question"), ("fell", -DIE, True, "over")],
)
def test_a_press_is_no_answer_to_what_came_up_after_it_began(event, grams, sure, situation):
    session = Story("teeter-tower", Placed(), Placed())
    session.see(event, grams, sure=sure)

    with pytest.raises(Refused):
        press(session, "roll", down_at=session.now - 0.1, now=session.now)
    assert session.situation == situation

    press(session, "roll", down_at=session.now + 0.1, now=session.now + 0.2)
    assert session.situation != situation


def test_with_their_own_dice_a_level_that_weighs_oddly_can_still_be_taken():
    session = Story("tower-of-power", *[Roll(face=6), Placed()] * 6, Roll(face=6), die="box")
    session.see("placed", 60)
    session.see("removed", -200)
    session.reply("Yes")

    assert (session.state.levels, session.situation) == (6, "playing")


def test_a_wet_coaster_may_be_put_back_though_its_cup_was_never_weighed():
    session = Story("tower-of-power", *[Roll(face=6), Placed()] * 7, Roll(face=6))
    session.see("removed", -75)
    session.see("placed", 15)

    assert (session.state.levels, session.situation) == (6, "playing")


@pytest.mark.parametrize(("answer", "situation"), [("Yes", "playing"), ("No", "mismatch")])
def test_levels_that_were_called_by_hand_cannot_be_checked_so_the_scale_asks_once(answer, situation):
    session = Story("tower-of-power", Roll(face=6))
    session.execute(Play(Placed()), 0.5)
    session.see("placed", 400, at=0.1, sure=False, unseen=True)
    session.reply(answer)

    assert (session.state.levels, session.situation) == (1, situation)


def test_a_cup_that_was_never_weighed_full_finishes_the_race_with_a_question():
    six = Roll(face=6)
    session = Story("tower-of-power", *[six, Placed()] * 7, *[six, Removed()] * 7, Drinking())
    session.see("placed", 50)
    session.reply("Yes")

    assert session.state.finished


GRAMS = st.builds(
    lambda piece, count: piece * count, st.sampled_from([PAWN, DIE, TILE, 15, 200]), st.integers(-3, 3)
)
EVENTS = st.fixed_dictionaries(
    {"event": st.sampled_from(["placed", "placed", "removed", "fell"]), "grams": GRAMS},
    optional={"sure": st.booleans(), "touched": st.booleans(), "unseen": st.booleans()},
)
PRESSES = st.sampled_from(
    ["roll", "roll", "roll", "undo", "hold roll", "hold undo", "hold roll", "racer-1", "racer-9"]
)


@settings(max_examples=40)
@given(st.sampled_from(list(installed_games())), st.integers(0, 5), st.lists(EVENTS | PRESSES, min_size=30))
def test_whatever_happens_the_calls_replay_and_no_unseen_event_makes_one(game, variant, happenings):
    variants = list(installed_games()[game].judge.variants.values())
    session, match = Story(game, **variants[variant % len(variants)]), None
    for happening in happenings:
        moves = session.referee.call_log.moves
        if isinstance(happening, str):
            with suppress(Refused):
                press(session, happening, session.now, session.now)
        else:
            session.see(**happening)
            assert not happening.get("unseen") or session.referee.call_log.moves == moves
        for made in session.referee.call_log.take_new()[0]:
            for move in made.moves:
                match = advance(match, move)
        assert session.view().state == match.state
        assert session.view().prompt


def test_with_the_box_die_a_fumbled_pawn_is_its_own_players():
    session = Story("tipsy-tower", Roll(face="unknown"), Placed(), die="box")
    session.see("fell", 0.0, touched=True, sure=False)

    assert session.question.ask.choices[0].verdict.moves == (
        Roll(face="unknown"),
        Placed(piece="pawn"),
        Fell(piece="pawn"),
    )


def test_the_manual_has_the_table_of_transitions():
    manual = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in manual.splitlines()]
    states = dict.fromkeys(state for state, _ in TRANSITIONS)

    for kind in Input:
        actions = [TRANSITIONS.get((state, kind)) or IN_ANY_STATE.get(kind) for state in states]
        cells = [action.__doc__ if action else "" for action in actions]
        assert [kind.value, *(cells if len(set(cells)) > 1 else cells[:1])] in rows
