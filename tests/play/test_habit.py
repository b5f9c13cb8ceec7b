"""Fingers that go on doing what they have done all evening."""

import pytest

from towerkeeper.config import Config
from towerkeeper.games import read_move
from towerkeeper.referee.habit_guard import NOTICE_S, TAPPING_S
from towerkeeper.rules import Placed
from towerkeeper_hw.config import Pins


@pytest.fixture
def asked(table):
    """Red would pass the bag, and the rig has this instant asked whether a die fell."""
    table.start("teeter-tower", "Red", "Blue")
    table.wait(2)
    table.do("place", piece="tile")
    table.do("place", piece="die", count=2)
    table.simulation.do({"do": "drop"})
    while not table.view.question:
        table.step()
    assert table.view.question.text.startswith("Did a die fall?")
    return table


@pytest.mark.parametrize("button", ["roll", "undo"])
@pytest.mark.parametrize(("after_s", "down_s"), [(0.0, 0.12), (0.5, 0.12), (NOTICE_S - 0.1, 0.6)])
def test_a_press_begun_before_the_question_could_be_noticed_is_no_answer(asked, button, after_s, down_s):
    before, said = asked.view, list(asked.said)
    asked.wait(after_s)
    asked.tap(button, down_s)
    asked.wait(2)

    assert (asked.view, list(asked.said)) == (before, said)


def test_a_finger_that_keeps_tapping_answers_nothing_and_then_wipes_no_result(asked):
    for _ in range(16):
        asked.tap("roll")
    assert asked.view.question

    asked.wait(TAPPING_S)
    for _ in range(16):
        asked.tap("roll")
    assert asked.state.losers == ("Red", "Blue")


def test_the_press_that_resumes_does_not_answer_by_coming_twice(asked):
    asked.hold("undo")
    asked.wait(3)
    asked.tap("roll")
    asked.tap("roll")

    assert (asked.view.paused, asked.state.over, bool(asked.view.question)) == (False, False, True)


def test_a_hand_that_falls_on_both_buttons_calls_nothing(table):
    table.start("teeter-tower", "Red", "Blue")
    table.by_phone(Placed(), Placed())
    before = table.view
    table.tap("both")

    assert table.view == before


def at_the_race(set_up, *players):
    table = set_up(Config(pins=Pins(racers=(23, 24, 25))))
    table.start("tower-of-power", *players)
    table.by_phone(read_move({"move": "amend", "round": 2, "levels": 0}, "tower-of-power"))
    return table


@pytest.mark.parametrize("button", ["roll", "racer-1"])
def test_the_press_that_starts_a_race_of_two_does_not_win_it_by_coming_twice(set_up, button):
    table = at_the_race(set_up, "Red", "Blue")
    table.tap(button)
    table.tap(button)
    assert (table.state.phase, table.state.finished) == ("race", False)

    table.wait(NOTICE_S)
    table.tap(button)
    assert table.state.losers == ("Blue",)


def test_a_racers_button_rolls_on_through_a_question_and_does_not_answer_it(set_up):
    table = at_the_race(set_up, "Red", "Blue", "Green")
    table.wait(2)
    table.tap("roll")
    table.do("load", grams=30)
    question = table.view.question
    table.press("racer-2")

    assert "Has Red finished?" in question.text
    assert (table.view.call.kind, table.view.question) == ("roll", question)
