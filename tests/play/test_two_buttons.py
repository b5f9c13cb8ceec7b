import re
from pathlib import Path

import pytest

from towerkeeper.config import Config, TableSection
from towerkeeper.referee.presses import PRESSES
from towerkeeper.rules import Fell, Leave
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.config import Display, Imu, ScaleSection

NO_SENSORS = Config(imu=Imu(fitted=False), scale=ScaleSection(fitted=False))


def choose(table, title, players, variant):
    for label in (title, players, variant):
        while not table.view.prompt.startswith(f"{label}?"):
            table.press("undo")
        table.press("roll")


def test_the_first_game_on_offer_is_tipsy_tower_for_two(table):
    table.press("roll", "roll", "roll")

    assert (table.state.game, table.state.players) == ("tipsy-tower", ("Player 1", "Player 2"))


def test_the_menu_chooses_game_players_and_difficulty(table):
    choose(table, "Teeter Tower", "3 players", "Hard")

    assert (len(table.state.players), table.state.options.difficulty) == (3, "hard")


def test_holding_undo_goes_back_a_page(table):
    table.press("roll")
    table.hold("undo")

    assert table.view.menu.page == "game"


def test_with_no_sensor_a_whole_game_is_played_and_played_again_by_hand(set_up):
    table = set_up(NO_SENSORS)
    choose(table, "Tipsy Tower", "12 players", "Standard")
    table.press("roll", "roll")
    table.hold("roll")
    table.choose("A pawn fell")
    assert table.state.piles["Player 1"] == 2

    while not table.state.over:
        table.press("roll")
    assert table.state.winners == ("Player 2",)

    table.press("roll")
    assert table.state.over, "the press that ends a game often comes twice"
    table.wait(2)
    table.press("roll")
    assert (table.view.moves, len(table.state.players)) == (1, 12)


def test_an_uncalibrated_rig_says_so_and_plays_by_hand(set_up):
    table = set_up(calibration=Calibration())
    assert table.core.health()["status"] == "uncalibrated"

    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    assert table.state.turn == "Red"
    table.press("roll")
    assert table.state.turn == "Blue"


def test_holding_roll_offers_the_moves_that_can_be_called(set_up):
    table = set_up(NO_SENSORS)
    table.start("teeter-tower", "Red")
    table.press("roll")
    table.hold("roll")
    table.press("undo", "undo", "roll")

    assert table.state.bag == 39


def test_an_undone_call_is_not_made_again_by_itself(table):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    table.press("undo")
    table.wait(5)

    assert (table.state.phase, table.state.turn, table.lights.colour) == ("place", "Red", "white")

    table.do("lift")
    assert table.lights.rings == (table.state.face,)


def test_an_undo_puts_out_the_fall_at_once_and_keeps_the_evidence(table, towerkeeper, tmp_path):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    table.simulation.do({"do": "knock"})
    while table.state.on_tower:
        table.step()
    assert table.lights.colour == "red"

    table.press("undo")
    assert {each.colour for each in table.watch(seconds=2)} == {"white"}
    [recording] = (tmp_path / "black-box").iterdir()
    assert '"fell"' in towerkeeper("detect", recording, "--json").out


def test_a_fall_that_had_to_be_called_by_hand_keeps_the_evidence(table, tmp_path):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    assert not (tmp_path / "black-box").exists()

    table.by_phone(Fell(piece="pawn"))

    assert [path.name for path in (tmp_path / "black-box").iterdir()] == ["00001-tipsy-tower"]


def test_calls_by_hand_while_the_scale_is_out_are_no_complaint(table, tmp_path):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    table.do("fault", name="scale-missing")
    table.wait(3)

    table.press("roll", "roll")

    assert table.state.on_tower == 2
    assert not (tmp_path / "black-box").exists()


def test_while_paused_the_tower_may_be_moved_and_tidied(table):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(2)
    before = table.state
    table.hold("undo")
    table.do("knock")
    table.do("move-rig")
    table.do("place")
    table.press("roll")
    assert (table.state, table.view.paused, table.view.prompt) == (before, False, "Red, roll.")

    table.take_turns(1)
    assert table.state.on_tower == 3


def test_the_menu_can_be_left_again_with_the_game_unharmed(table):
    before = table.start("tipsy-tower", "Red", "Blue").state
    table.hold("undo")
    table.hold("roll")
    assert table.view.menu

    table.hold("undo")
    table.press("roll")
    assert (table.view.menu, table.view.paused, table.state) == (None, False, before)


@pytest.mark.parametrize(("seconds", "shut_down"), [(2.0, False), (3.5, True)])
def test_only_a_long_press_of_both_buttons_shuts_down(table, seconds, shut_down):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    table.press("both", seconds=seconds)

    assert (table.shut_down, table.view.moves) == (shut_down, 3)


def test_without_a_display_beeps_count_out_the_seat(set_up):
    table = set_up(Config(display=Display(fitted=False)))
    table.start("tipsy-tower", "Red", "Blue", "Green")
    table.take_turns(1)
    table.press("roll")
    table.wait(1)
    table.simulation.do({"do": "place"})

    assert sum(each.buzzer for each in table.watch(seconds=4)) == 3


def test_the_manual_has_the_table_of_presses():
    manual = (Path(__file__).parents[2] / "docs/playing.md").read_text()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in manual.splitlines()]
    gestures = ("roll", "undo", "hold roll", "hold undo")

    for situation, actions in PRESSES.items():
        cells = [actions[gesture].__doc__ if gesture in actions else "" for gesture in gestures]
        assert [situation.capitalize(), *cells] in rows


def another_game(table):
    table.hold("undo")
    table.hold("roll")


def test_another_game_keeps_the_names_and_the_number_of_players(table):
    table.start("tipsy-tower", "Ann", "Bo", "Cy")
    another_game(table)
    table.press("undo", "roll")
    assert table.said[-1] == "3 players? Ann, Bo, Cy. Roll for yes, Undo for no."

    table.press("roll", "roll")
    assert (table.state.game, table.state.players) == ("teeter-tower", ("Ann", "Bo", "Cy"))


@pytest.mark.parametrize(
    ("seats", "names"),
    [
        ("2 players", ("Ann", "Player 4")),
        ("3 players", ("Ann", "Bo", "Player 4")),
        ("4 players", ("Ann", "Bo", "Player 4", "Player 5")),
    ],
)
def test_seats_go_to_those_at_the_table_then_to_those_who_left_then_to_newcomers(table, seats, names):
    table.start("tipsy-tower", "Ann", "Bo", "Player 4")
    table.by_phone(Leave(player="Bo"))
    another_game(table)
    choose(table, "Teeter Tower", seats, "Novice")

    assert table.state.players == names


def test_a_game_with_fewer_seats_offers_all_that_it_has(table):
    table.start("tipsy-tower", *"ABCDEF")
    another_game(table)
    table.press("undo", "roll", "roll", "roll")

    assert table.state.players == tuple("ABCD")


@pytest.mark.parametrize("game", ["tipsy-tower", "teeter-tower", "tower-of-power"])
def test_a_seat_is_passed_by_left_and_taken_again(table, game):
    table.start(game, "Ann", "Bo", "Cy")
    for choice, turn, absent in [("Skip Ann's turn", "Bo", ()), ("Bo has left", "Cy", ("Bo",))]:
        table.hold("roll")
        table.choose(choice)
        assert (table.state.turn, table.state.absent) == (turn, absent)

    table.hold("roll")
    table.choose("Bo is back")
    assert table.state.present == ("Ann", "Bo", "Cy")


def test_the_kit_goes_round_the_list_to_an_answer_that_was_passed(table):
    table.start("tipsy-tower", "Ann", "Bo", "Cy")
    table.hold("roll")
    while table.view.question.choices[table.view.question.selected] != "Ann has left":
        table.press("undo")

    table.choose("Skip Ann's turn")

    assert (table.state.turn, table.state.absent) == ("Bo", ())


def test_holding_undo_leaves_the_list(table):
    before = table.start("tipsy-tower", "Red", "Blue")
    table.hold("roll")
    table.hold("undo")

    assert table.view == before


def test_a_piece_that_waited_behind_the_list_is_called_after_a_restart(table):
    table.start("tipsy-tower", "Red", "Blue")
    table.wait(2)
    table.press("roll")
    table.hold("roll")
    table.do("place")
    table.restart()
    table.wait(2)

    assert (table.state.on_tower, table.state.turn) == (1, "Blue")


def test_a_box_that_has_lost_pieces_is_remembered_by_the_config(set_up):
    table = set_up(Config(boxes={"tipsy-tower": {"pawns": 10}, "teeter-tower": {"dice": 40}}))
    choose(table, "Tipsy Tower", "12 players", "Standard")
    assert table.state is None
    assert re.match(r"[^?]*\b10\b.*Share the 10 pawns", table.said[-1])

    table.hold("undo")
    table.press("undo", "roll", "roll")
    assert table.state.piles == {"Player 1": 5, "Player 2": 5}
    assert table.start("teeter-tower", "Red").state.bag == 40
    assert table.start("teeter-tower", "Red", dice=41).state.bag == 41


def test_a_press_that_means_nothing_has_the_rig_say_again_what_to_do(table):
    table.start("tipsy-tower", "Red", "Blue")
    table.press("roll", "roll")

    assert table.said[-1] == f"Not now. {table.view.prompt}"


def test_a_rig_without_sound_does_not_speak(set_up):
    table = set_up(Config(table=TableSection(sound=False)))
    table.press("roll", "roll", "roll", "roll", "roll")

    assert (table.state.phase, list(table.said)) == ("place", [])
