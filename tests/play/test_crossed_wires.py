"""Players and sensors speak at the same time, and the game must hear each thing once."""

import pytest

from towerkeeper.rules import Roll


@pytest.fixture
def tipsy(table):
    table.start("tipsy-tower", "Red", "Blue", seed=1)
    table.wait(2)
    table.take_turns(3)
    return table


@pytest.fixture
def teeter(table):
    table.start("teeter-tower", "Red", "Blue")
    table.wait(2)
    table.do("place", piece="tile")
    return table


@pytest.fixture
def power(table):
    table.start("tower-of-power", "Red", "Blue", "Green")
    table.wait(2)
    for _ in range(3):
        table.by_phone(Roll(face=6))
        table.do("place")
    return table


def until_the_weight_changes_by(table, grams):
    before = table.core.reading.grams
    while (table.core.reading.grams - before) / grams < 1:
        table.step()


@pytest.mark.parametrize("button", ["roll", "undo"])
def test_a_press_for_a_question_that_tidying_has_answered_does_nothing_more(tipsy, button):
    tipsy.do("drop")
    tipsy.simulation.do({"do": "pick-up"})
    until_the_weight_changes_by(tipsy, -1.2)
    tipsy.tap(button)
    tipsy.wait(3)

    assert (tipsy.state.phase, tipsy.state.on_tower, tipsy.view.question) == ("roll", 2, None)


def test_a_press_for_a_rebuilt_tower_that_the_scale_has_seen_uses_no_turn(power):
    whole = power.core.reading.grams
    power.do("knock")
    power.wait(2)
    turn = power.state.turn
    power.simulation.do({"do": "rebuild"})
    until_the_weight_changes_by(power, whole - power.core.reading.grams - 8)
    power.press("roll")
    power.wait(3)

    assert (power.view.call.kind, power.state.turn) == ("rebuilt", turn)


def test_a_die_that_is_both_weighed_and_called_by_hand_counts_once(teeter):
    teeter.hold("roll")
    teeter.do("place", piece="die")
    teeter.press("roll")
    teeter.wait(2)

    assert teeter.state.stack == (1,)


def test_a_fall_that_is_both_weighed_and_called_by_hand_counts_once(tipsy):
    tipsy.hold("roll")
    tipsy.choose("Something fell")
    tipsy.do("knock")
    tipsy.choose("A pawn fell")
    tipsy.wait(2)

    assert tipsy.state.on_tower == 2


def test_calling_nothing_by_hand_leaves_a_mismatch_open(tipsy):
    tipsy.do("place")
    tipsy.hold("roll")
    tipsy.choose("Nothing")

    assert tipsy.view.question is None
    assert "before the roll" in tipsy.view.mismatch


def test_a_pawn_that_lies_on_the_plate_is_not_the_next_players_placement(tipsy):
    tipsy.do("drop")
    tipsy.press("roll")
    tipsy.by_phone(Roll())
    tipsy.wait(1)
    assert (tipsy.state.phase, tipsy.view.mismatch) == ("place", "Take the fallen pawn off the plate.")

    tipsy.do("pick-up")
    tipsy.do("place")
    assert (tipsy.state.phase, tipsy.state.on_tower, tipsy.view.mismatch) == ("roll", 3, None)


def test_a_roll_from_a_phone_loses_no_fall_that_was_being_asked_about(tipsy):
    tipsy.do("drop")
    tipsy.do("knock")
    tipsy.by_phone(Roll())
    assert "fall" in tipsy.view.question.text

    tipsy.press("roll")
    assert tipsy.state.on_tower == 2


def test_a_question_about_a_fall_outlasts_a_restart(teeter):
    teeter.do("place", piece="die", count=2)
    teeter.do("drop")
    asked = teeter.view.question.text
    teeter.restart()
    teeter.wait(5)
    assert teeter.view.question.text == asked

    teeter.press("undo")
    teeter.restart()
    teeter.wait(5)
    assert (teeter.view.question, teeter.state.over) == (None, False)


def test_a_tower_that_is_rebuilt_after_a_pause_is_known_by_its_weight(power):
    power.do("knock")
    power.wait(2)
    power.hold("undo")
    power.press("roll")
    power.do("load", grams=100)
    power.do("pick-up")
    assert power.state.phase == "rebuild"

    power.do("rebuild")
    assert power.state.phase == "roll"


def test_a_press_rebuilds_a_tower_whose_drinks_were_spilt_but_not_one_that_lacks_a_level(power):
    power.do("knock")
    power.press("roll")
    power.wait(4)
    assert "3 levels, and the tower weighs less" in power.view.mismatch

    power.press("undo")
    power.do("place", grams=40)
    power.press("roll")
    power.wait(4)
    assert (power.state.phase, power.view.mismatch) == ("roll", None)
