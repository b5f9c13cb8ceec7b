"""What the rig says, and how it shows a question."""

import pytest
from msgspec.structs import replace

from tests.cues.test_show import Front, lengths
from towerkeeper.detect import Event
from towerkeeper.referee.commands import Pause
from towerkeeper.referee.presses import press
from towerkeeper.rules import Fell, Placed, Roll, Undo


def unsure(front, event, grams, confidence=0.3):
    front.session.see(
        Event(event=event, at=1, known_at=1, grams=grams, sure=False, confidence=confidence), front.now
    )
    front.look()
    return front


def on_a_tile():
    return Front("teeter-tower", Placed(), Placed())


def shown(front):
    frames = front.watch(3)
    return {
        "pips": {frame.pips for frame in frames},
        "colours": {frame.colour for frame in frames},
        "rings": len({frame.rings for frame in frames}),
        "display": {frame.display for frame in frames},
        "tones": [round(length, 1) for length in lengths(frame.buzzer for frame in frames)][:1],
    }


def test_a_question_about_a_count_and_one_about_a_fall_share_no_sign():
    count, fall = unsure(on_a_tile(), "placed", 7.2), unsure(on_a_tile(), "fell", 0.0)

    assert count.said[-1] == "2 dice placed? Roll for yes, Undo for no."
    assert fall.said[-1].startswith("Did a die fall?")
    counted, fallen = shown(count), shown(fall)
    assert [sign for sign in counted if counted[sign] == fallen[sign]] == []
    assert (counted["pips"], counted["display"], fallen["colours"]) == ({2}, {"C? 2"}, {"red"})


def test_without_a_display_a_questions_number_is_beeped_out():
    front = Front("tipsy-tower", *[Roll(), Placed()] * 4)
    front.show.counting = True
    frames = unsure(front, "fell", -6.0, confidence=0.01).watch(3)

    assert {frame.pips for frame in frames} == {3}
    assert len(lengths(frame.buzzer for frame in frames)) == 2 + 3


def test_a_question_between_two_counts_shows_and_says_which_button_is_which():
    front = unsure(Front("teeter-tower", Placed()), "placed", 9.0)

    assert (
        front.said[-1]
        == "Which was it? Roll for: 3 dice placed. Undo for: 2 dice placed. For neither, hold Roll."
    )
    assert shown(front)["display"] == {"3or2"}


def test_a_list_is_said_a_choice_at_a_time_and_coloured_by_kind():
    front, seen = Front("tipsy-tower", *[Roll(), Placed()] * 2, players=3), []
    for gesture in ("hold roll", "undo", "undo", "undo", "undo"):
        press(front.session, gesture, front.now, front.now)
        front.look()
        seen.append((front.said[-1], *front.watch(0.01)[0][:2]))

    assert seen == [
        ("What happened? Roll? Roll for yes, Undo for no.", 1, "cyan"),
        ("Something fell?", 1, "red"),
        ("Skip P3's turn?", 1, "purple"),
        ("P3 has left?", 2, "purple"),
        ("Nothing?", 0, "white"),
    ]


def test_a_call_is_followed_by_what_to_do_and_an_undo_says_what_went():
    front = Front()
    front.play(Roll(face="green"), Undo())

    assert front.said[-2:] == [
        "P1 rolled green. P1, stand a pawn on the green ring.",
        "Taken back: P1 rolled green. P1, roll.",
    ]


def test_the_result_is_said_once():
    front = on_a_tile()
    front.play(Fell())

    assert front.said[-1].count("The game is lost.") == 1


def test_a_pause_is_said_in_place_of_its_open_question():
    front = unsure(on_a_tile(), "placed", 7.2)
    front.session.execute(Pause(), front.now)
    front.look()

    assert front.said[-1].startswith("Paused.")


@pytest.mark.parametrize("game", [None, "tipsy-tower"])
def test_a_view_with_no_news_cuts_nothing_off(game):
    front = Front(game)
    front.said.clear()
    front.look()

    assert front.said == []


def test_a_disk_that_fails_is_announced():
    front = Front()
    front.look(replace(front.session.view(), saved=False))

    assert front.said[-1] == "The game is not being saved. P1, roll."
