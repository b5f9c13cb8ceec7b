"""The game and the table never differ in silence, and putting either right is no error."""

import pytest

from towerkeeper.config import Config, TableSection
from towerkeeper.games import read_move
from towerkeeper.referee.commands import Answer, Calibrate, Matches, Pause, Play, Resume, TakeBack
from towerkeeper.rules import Fell, Placed, Refused, Roll, Start
from towerkeeper.store.calibration import Calibration
from towerkeeper.store.history import load_history, moves_of

TIPSY, TEETER, POWER = GAMES = ("tipsy-tower", "teeter-tower", "tower-of-power")
each_game = pytest.mark.parametrize("game", GAMES)
# What allows the next piece, and what that piece is.
ALLOW = {TIPSY: [Roll()], TEETER: [], POWER: [Roll(face=6)]}
PIECE = {TIPSY: "pawn", TEETER: "die", POWER: "level"}


def place(table):
    table.do("place", piece=PIECE[table.state.game])


def allow(table):
    table.by_phone(*ALLOW[table.state.game])


def counted(table):
    state = table.state
    return state.height + sum(getattr(state, "stack", ()))


def agreed(table):
    """At rest, the game has what stands on the table, and the referee has nothing to say."""
    table.wait(4)
    view = table.view
    return (view.question, view.mismatch, counted(table)) == (None, None, len(table.simulation.table.pieces))


def reply(table, label):
    question = table.view.question
    table.order(Answer(question.id, question.choices.index(label)))


def say_it_fell(table):
    while "fall" not in table.view.question.text:
        reply(table, "No")
    reply(table, "Yes")


def fallen(table):
    """Whether the game has a fall, and no more of one than there was."""
    state = table.state
    return state.phase in ("over", "rebuild") if state.game != TIPSY else agreed(table)


@pytest.fixture
def under_way(table, game):
    """Two pieces are on, and in Teeter Tower the tile under them."""
    table.start(game, "Red", "Blue", seed=1)
    if game == TEETER:
        table.do("place", piece="tile")
    for _ in range(2):
        allow(table)
        place(table)
    return table


@each_game
def test_what_comes_off_in_a_pause_is_asked_about(under_way):
    under_way.order(Pause())
    under_way.do("knock", count=2)
    under_way.order(Resume())

    say_it_fell(under_way)
    assert fallen(under_way)


@each_game
@pytest.mark.parametrize("unsure", [False, True], ids=["mismatch", "question"])
def test_what_is_open_outlasts_a_pause_and_a_restart_until_the_table_is_put_right(under_way, unsure):
    table = under_way
    table.order(Pause() if unsure else Resume())
    table.do("load", grams=77)
    before = table.order(Resume()).as_json()
    assert before["question" if unsure else "mismatch"]

    table.order(Pause())
    table.order(Resume())
    table.restart()
    table.wait(4)
    assert table.view.as_json() == before

    table.order(Pause())
    table.do("pick-up")
    table.order(Resume())
    assert agreed(table)
    assert table.view.moves == before["moves"]


@each_game
def test_a_piece_that_is_undone_lifted_and_placed_again_is_called_once(under_way):
    table, said = under_way, under_way.view.call.text
    assert table.view.undoes == said
    table.press("undo")
    assert table.view.call.text == f"Taken back: {said}"
    assert "Take " in table.view.mismatch

    moves = table.view.moves
    table.do("lift")
    assert (agreed(table), table.view.moves) == (True, moves)

    place(table)
    assert (agreed(table), table.view.moves) == (True, moves + 1)


@each_game
def test_a_fall_that_is_undone_and_put_back_is_no_move(under_way):
    table, before = under_way, under_way.state
    table.do("knock")
    table.order(TakeBack())
    assert "Put " in table.view.mismatch

    moves = table.view.moves
    place(table)
    assert (agreed(table), table.state, table.view.moves) == (True, before, moves)


@each_game
def test_a_piece_that_is_called_by_hand_is_waited_for(under_way):
    table = under_way
    allow(table)
    table.by_phone(Placed())
    moves = table.view.moves
    assert table.view.mismatch is None
    place(table)
    assert (agreed(table), table.view.moves) == (True, moves)

    allow(table)
    table.by_phone(Placed())
    table.wait(4)
    assert "Put " in table.view.mismatch
    place(table)
    assert agreed(table)


@each_game
def test_an_outage_that_leaves_the_weight_as_it_was_is_still_checked_against_the_calls(under_way):
    table = under_way
    table.do("fault", name="scale-missing")
    table.wait(1.5)
    allow(table)
    place(table)
    table.by_phone(Placed())
    table.do("knock")
    table.do("repair")
    table.wait(4)

    assert table.view.question


@pytest.mark.parametrize("game", [TIPSY])
def test_a_pawn_before_the_roll_counts_once_the_die_is_rolled_and_its_ring_is_shown(under_way):
    table = under_way
    place(table)
    table.press("roll")
    face = table.state.face

    assert table.view.call.text.endswith(f"see that it stands on the {face} ring.")
    assert {each.rings for each in table.watch(seconds=3)} == {(face,)}
    assert (agreed(table), table.state.turn) == (True, "Blue")


@pytest.mark.parametrize("game", [POWER])
def test_a_level_before_the_six_counts_only_with_a_six(under_way):
    table = under_way
    place(table)
    table.by_phone(Roll(face=2))
    assert "nobody has rolled a six" in table.view.mismatch

    table.by_phone(Roll(face=6))
    assert agreed(table)


def knock_until_it_falls(table):
    table.simulation.do({"do": "knock"})
    while table.lights.colour != "red":
        table.step()


@each_game
def test_a_fall_that_is_called_by_hand_while_it_is_being_weighed_counts_once(under_way, tmp_path):
    table = under_way
    knock_until_it_falls(table)
    table.by_phone(Fell())
    table.wait(4)

    assert (fallen(table), table.view.question) == (True, None)
    assert sum('"fell"' in move for move in moves_of(tmp_path, 1)) == 1


@each_game
@pytest.mark.parametrize("by", ["phone", "buttons"])
def test_an_undo_while_a_fall_is_being_weighed_does_not_lose_it(under_way, by, tmp_path):
    table = under_way
    table.by_phone(read_move({"move": "next"}))
    knock_until_it_falls(table)
    table.order(TakeBack()) if by == "phone" else table.press("undo")
    table.wait(4)

    assert fallen(table)
    assert sum('"fell"' in move for move in moves_of(tmp_path, 1)) == 1


def heavy_pawns(table, *weights):
    table.start(TIPSY, "Red", "Blue", seed=1)
    for grams in weights:
        table.press("roll")
        table.do("place", grams=grams)
        if table.view.question:
            reply(table, "Yes")


def test_pawns_fall_at_the_weight_that_they_had(table):
    heavy_pawns(table, 2.8, 2.8, 2.8, 2.8)
    table.do("knock", count=3)

    assert table.view.call.text.startswith("3 pawns fell.")
    assert agreed(table)


def test_dice_go_back_at_the_weight_that_they_had(table):
    table.start(TEETER, "Red")
    table.do("place", piece="tile")
    for _ in range(4):
        table.do("place", piece="die", grams=4.4)
        if table.view.question:
            reply(table, "Yes")
    table.do("lift", count=3)

    assert (agreed(table), table.state.stack) == (True, (1,))


@each_game
def test_keeping_the_table_takes_a_choice_and_is_journalled_and_undone(under_way, tmp_path):
    table = under_way
    table.do("load", grams=77)
    table.hold("roll")
    table.choose("Keep the table as it is")
    assert (agreed(table), table.view.call.text) == (True, "The table is kept as it is.")
    assert moves_of(tmp_path, 1)[-1] == '{"move":"tare"}'
    assert table.order(Matches()).call == table.view.call, "there is nothing more to keep"

    table.restart()
    table.press("undo")
    assert table.view.mismatch
    table.do("pick-up")
    assert agreed(table)


@each_game
def test_two_presses_take_the_count_that_the_scale_suggests(under_way, tmp_path):
    table = under_way
    table.order(TakeBack())
    table.by_phone(read_move({"move": "amend", "turn": "Red"}))
    table.hold("roll")
    table.press("roll")

    assert (agreed(table), table.view.call.kind) == (True, "amend")


@pytest.mark.parametrize("game", [TIPSY])
def test_a_miscount_two_turns_ago_is_one_correction_and_blames_no_other_call(under_way, tmp_path):
    table = under_way
    table.take_turns(2)
    table.by_phone(read_move({"move": "amend", "piles": {"Red": 9, "Blue": 11}}))

    history = load_history(tmp_path)
    assert (agreed(table), history.calls, history.corrected) == (True, 4, 1)


@pytest.mark.parametrize("game", [TIPSY])
def test_undo_from_a_phone_leaves_a_question_and_the_call_before_it_alone(under_way):
    table = under_way
    table.do("drop")
    before = table.view

    with pytest.raises(Refused, match="Answer the question first"):
        table.order(TakeBack())
    assert table.view == before


@pytest.mark.parametrize("game", [TIPSY])
def test_an_answer_from_before_a_restart_settles_no_later_question(under_way):
    table = under_way
    table.do("drop")
    old = table.view.question.id
    table.do("pick-up")
    table.restart()
    table.wait(2)
    table.do("drop")

    with pytest.raises(Refused, match="no longer open"):
        table.order(Answer(old, 0))


def test_a_start_that_is_sent_twice_makes_one_game_even_across_a_restart(table, tmp_path):
    again = Play(Start(TIPSY, ("Red", "Blue")), after=1)
    table.order(Play(again.move))
    table.order(again)
    for _ in range(2):
        with pytest.raises(Refused, match="started already"):
            table.order(again)
        table.restart()

    assert load_history(tmp_path).games == 2


@each_game
def test_a_calibration_is_no_part_of_a_game(under_way):
    table, moves = under_way, under_way.view.moves
    table.order(Calibrate(True))
    table.do("load", grams=15 if table.state.game == POWER else 3)
    for order in (Resume(), Play(Start(TIPSY, ("A", "B"))), Play(Placed())):
        with pytest.raises(Refused, match="being calibrated"):
            table.order(order)
    table.press("roll")
    assert (table.view.as_json()["calibrating"], table.lights.display) == (True, " CAL")

    table.core.recalibrate(Calibration(counts_per_gram=1.02 * table.simulation.chips.counts_per_gram))
    table.wait(2)
    table.hold("undo")
    table.press("roll")
    assert table.view.question, "the known mass is still on the plate"
    table.do("pick-up")
    assert (agreed(table), table.view.moves) == (True, moves)


def test_a_hidden_game_is_not_in_the_menu(set_up):
    table = set_up(Config(table=TableSection(hidden_games=(TIPSY,))))

    assert table.view.menu.labels == ["Teeter Tower", "Tower of Power"]
