import pytest

from towerkeeper.config import Config
from towerkeeper.games.tipsy_tower.rules import TipsyAmend
from towerkeeper.referee.commands import Pause
from towerkeeper.rules import Roll
from towerkeeper.store.journal import Journal
from towerkeeper_hw.config import ScaleSection
from towerkeeper_hw.mock.faults import FAULTS

PICO = Config(scale=ScaleSection(chip="hx711"))
IN_PLAY = sorted(FAULTS.keys() - {"gpio-busy"})  # That one stops a second copy from starting.


def two_turns_in(table):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(2)
    return table


@pytest.fixture
def game(table):
    return two_turns_in(table)


@pytest.mark.parametrize("fault", IN_PLAY)
def test_a_fault_in_play_calls_nothing_and_the_sensors_are_back_two_seconds_after_repair(set_up, fault):
    table = two_turns_in(set_up(PICO if fault.startswith("pico") else None))
    table.press("roll")
    before = table.view

    table.do("fault", name=fault)
    table.wait(6)
    table.do("repair")
    table.wait(2)
    health = table.core.health()
    assert (health["imu"]["ok"], health["scale"]["ok"]) == (True, True)

    table.wait(2)
    assert table.view == before
    table.do("place")
    assert table.state.on_tower == 3


def test_a_scale_that_drifts_across_a_restart_is_named_and_calls_nothing(game):
    """It may ask: what drifted before the first steady reading cannot be told from a piece."""
    game.restart(meanwhile=lambda: game.simulation.chips.inject("scale-drifting"))
    game.wait(9)

    assert (game.view.moves, "drifting" in game.core.health()["scale"]["detail"]) == (5, True)


@pytest.mark.parametrize("fault", ["imu-missing", "scale-missing", "scale-stuck", "pico-unplugged"])
def test_a_fault_at_boot_calls_nothing_and_is_got_over(set_up, fault):
    table = two_turns_in(set_up(PICO if fault.startswith("pico") else None))
    table.restart(meanwhile=lambda: table.simulation.chips.inject(fault))
    table.wait(6)
    table.do("repair")
    table.wait(5)
    assert (table.view.moves, table.view.question) == (5, None)

    table.take_turns(1)
    assert table.state.on_tower == 3


@pytest.mark.parametrize(
    "fault", ["imu-missing", "imu-substitute", "scale-slow", "scale-spikes", "button-bounce"]
)
def test_the_game_goes_on_with_what_still_works(game, fault):
    game.do("fault", name=fault)
    game.wait(3)
    game.take_turns(1)

    assert (game.view.moves, game.state.on_tower) == (7, 3)


def test_a_missing_sensor_winks_red(game):
    game.do("fault", name="scale-missing")

    assert {each.colour for each in game.watch(seconds=8)} == {None, "red"}
    assert game.core.health()["status"] == "sensor-missing"


def test_what_changed_while_the_scale_was_away_is_a_question(game):
    game.press("roll")
    game.do("fault", name="scale-missing")
    game.do("place")
    game.do("repair")
    game.wait(4)
    assert (game.view.question.text, game.state.on_tower) == ("Did Red place a pawn?", 2)

    game.press("roll")
    assert game.state.on_tower == 3


def test_what_was_called_by_hand_meanwhile_is_not_asked_again(game):
    game.do("fault", name="scale-missing")
    game.wait(1)
    game.take_turns(1)
    game.press("roll")
    game.do("repair")
    game.wait(5)

    assert (game.view.question, game.view.mismatch, game.state.on_tower) == (None, None, 3)


def test_a_fall_among_calls_by_hand_is_asked_about_once_the_scale_is_back(game):
    game.do("fault", name="scale-missing")
    game.wait(1)
    game.take_turns(1)
    assert game.view.prompt.endswith('Then press Roll for "Pawn placed".')
    game.press("roll")
    game.do("knock", count=2)
    game.do("repair")
    game.wait(4)

    assert game.view.question.text == "Did 2 pawns fall?"


def test_a_press_while_the_scale_starts_up_places_no_pawn(game):
    game.press("roll")
    game.restart()
    game.press("roll")

    assert (game.state.phase, game.state.on_tower) == ("place", 2)


def test_a_restart_resumes_the_same_turn_with_its_ring_lit_and_can_still_undo(game):
    game.press("roll")
    before = game.view.as_json()
    game.restart()
    game.wait(4)
    assert game.view.as_json() == before
    assert game.lights.rings == (game.state.face,)

    game.press("undo", "undo")
    assert (game.state.turn, game.state.phase) == ("Blue", "place")


def test_a_pawn_that_fell_while_the_power_was_off_is_a_question(game):
    game.restart(meanwhile=lambda: game.simulation.do({"do": "knock"}))
    game.wait(4)
    assert game.view.question.text == "Did a pawn fall?"

    game.press("roll")
    assert game.state.piles == {"Red": 11, "Blue": 12}


@pytest.mark.parametrize(("notes", "matches"), [({}, True), ({"version": 3, "ledger": "torn"}, False)])
def test_if_the_saved_zero_is_lost_players_are_asked_whether_the_game_matches(game, tmp_path, notes, matches):
    game.restart(meanwhile=lambda: Journal(tmp_path).append([], notes))
    game.wait(4)
    assert game.view.question.text == "Does the game still match the table?"

    game.press("roll" if matches else "undo")
    if not matches:
        assert game.view.mismatch == "Make the table match the game."
        game.by_phone(TipsyAmend(piles={"Red": 10}, on_tower=3))
    game.take_turns(1)
    assert (game.view.mismatch, game.state.on_tower) == (None, 3 if matches else 4)


def test_a_dispute_outlives_a_restart(game):
    game.do("place")
    game.restart()
    game.wait(4)

    assert "before the roll" in game.view.mismatch


def test_a_pause_outlives_a_restart(game):
    game.order(Pause())
    game.restart()

    assert game.view.paused


def test_the_weights_of_the_drinks_outlive_a_restart(table):
    table.start("tower-of-power", "Red", "Blue")
    for _ in range(7):
        table.by_phone(Roll(face=6))
        table.do("place")
    table.restart()
    table.wait(4)
    table.by_phone(Roll(face=6))
    table.do("wet-coaster")

    assert "coaster came up" in table.view.mismatch
