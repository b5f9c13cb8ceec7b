"""What the ledger must get right over a long game, and what it hands on about corrections."""

from random import Random

import pytest

from tests.referee.story import DIE, PAWN, TILE, Story
from towerkeeper.referee.commands import Pause, Play, Resume, TakeBack
from towerkeeper.rules import Fell, Placed, Roll


def test_errors_that_all_lean_one_way_never_add_up_to_a_mismatch():
    session = Story("tipsy-tower")
    for _ in range(100):
        session.do(Play(Roll()))
        session.see("placed", 1.15 * PAWN)
        session.do(TakeBack())
        session.see("removed", -0.9 * PAWN)
        session.do(Play(Placed()))
        session.see("placed", 1.15 * PAWN)
        session.see("fell", -0.95 * PAWN)
        assert (session.rest(), session.state.on_tower) == ("playing", 0)


def test_a_tall_tower_that_was_called_by_hand_in_an_outage_can_be_undone_piece_by_piece():
    session, rng = Story("teeter-tower"), Random(1)
    session.weighing, weights = False, []
    for _ in range(12):
        session.do(Play(Placed()), Play(Placed(count=3)))
        session.do(Play(session.referee.judge.press(session.state, True).moves[0]))
        weights += [TILE * rng.uniform(0.97, 1.03), 3 * DIE * rng.uniform(0.97, 1.03), 0]
    session.weighing = True
    session.see("placed", sum(weights), sure=False, unseen=True)
    for grams in reversed(weights):
        assert session.rest() == "playing"
        session.do(TakeBack())
        if grams:
            assert session.situation == "mismatch"
            session.see("removed", -grams)


def test_an_amend_that_explains_only_noise_keeps_what_each_level_weighed():
    session = Story("tower-of-power")
    session.levels(400, 15, 200, 15, 120, 15, 80, -80, -15, -120, -15)
    session.see("placed", 15)
    session.amend(levels=3)
    session.see("removed", -14.9)
    session.do(Play(Roll(face=6)))
    session.see("removed", -215)

    assert session.view().mismatch == "The coaster came up with the cup. Put the coaster back."


def test_among_pawns_that_differ_a_fall_that_could_be_two_counts_is_asked_about():
    session = Story("tipsy-tower")
    for grams in (2.6, 2.6, 2.6, *[PAWN] * 6):
        session.do(Play(Roll()))
        session.see("placed", grams)
    session.see("fell", -8.2)

    assert (session.situation, session.state.on_tower) == ("question", 9)


def test_a_drink_called_in_a_pause_is_not_given_the_weight_of_one_that_has_gone():
    session = Story("tower-of-power")
    session.see("placed", 400)
    session.do(Pause())
    session.see("removed", -400)
    session.do(Play(Roll(face=6)), Play(Placed()), Resume())

    assert session.rest() == "mismatch"


def test_each_correction_has_the_events_that_it_was_about():
    session = Story("tipsy-tower", Roll())
    session.see("placed", PAWN, sure=False)
    session.reply("Yes")
    session.see("fell", -PAWN)
    session.do(TakeBack(), Play(Fell()))

    answer, undo, call = session.referee.call_log.take_new()[1]
    told = [
        (each.how, [event.event for event in each.events], each.moves[0].word())
        for each in (answer, undo, call)
    ]
    assert told == [("answer", ["placed"], "placed"), ("undo", ["fell"], "fell"), ("call", ["fell"], "fell")]
    assert answer.since != undo.since == call.since


@pytest.mark.parametrize(
    ("answer", "asked"),
    [(None, "Did 2 pawns fall?"), ("Yes", "Did a pawn fall?"), ("No", "Did 2 pawns fall?")],
)
def test_a_fall_that_is_only_felt_gets_its_count_once_the_scale_is_back(answer, asked):
    session = Story("tipsy-tower")
    session.weighing = False
    session.do(*[Play(Roll()), Play(Placed())] * 5)
    session.see("fell", 0, sure=False)
    assert session.question.text.startswith("Did a pawn fall?")
    if answer:
        session.reply(answer)

    session.weighing = True
    session.see("placed", 3 * PAWN, sure=False, unseen=True)
    assert session.question.text == asked
