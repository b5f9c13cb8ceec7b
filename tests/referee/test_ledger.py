"""What the ledger must get right over a long game, and what it hands on about corrections."""

from random import Random

import pytest

from tests.referee.test_referee import DIE, PAWN, TILE, Story
from towerkeeper.detect import Reading
from towerkeeper.referee.orders import Pause, Play, Resume, TakeBack
from towerkeeper.rules import Fell, Placed, Roll


def do(desk, *orders):
    for order in orders:
        desk.obey(order, desk.now)


def rest(desk):
    desk.now += 5
    desk.wait(Reading(grams=0.0, still_s=5.0), 3.0, desk.now)
    return desk.situation


def test_errors_that_all_lean_one_way_never_add_up_to_a_mismatch():
    desk = Story("tipsy-tower")
    for _ in range(100):
        do(desk, Play(Roll()))
        desk.see("placed", 1.15 * PAWN)
        do(desk, TakeBack())
        desk.see("removed", -0.9 * PAWN)
        do(desk, Play(Placed()))
        desk.see("placed", 1.15 * PAWN)
        desk.see("fell", -0.95 * PAWN)
        assert (rest(desk), desk.state.on_tower) == ("playing", 0)


def test_a_tall_tower_that_was_called_by_hand_in_an_outage_can_be_undone_piece_by_piece():
    desk, rng = Story("teeter-tower"), Random(1)
    desk.weighing, weights = False, []
    for _ in range(12):
        do(desk, Play(Placed()), Play(Placed(count=3)))
        do(desk, Play(desk.referee.judge.press(desk.state, True).moves[0]))
        weights += [TILE * rng.uniform(0.97, 1.03), 3 * DIE * rng.uniform(0.97, 1.03), 0]
    desk.weighing = True
    desk.see("placed", sum(weights), sure=False, unseen=True)
    for grams in reversed(weights):
        assert rest(desk) == "playing"
        do(desk, TakeBack())
        if grams:
            assert desk.situation == "mismatch"
            desk.see("removed", -grams)


def test_among_pawns_that_differ_a_fall_that_could_be_two_counts_is_asked_about():
    desk = Story("tipsy-tower")
    for grams in (2.6, 2.6, 2.6, *[PAWN] * 6):
        do(desk, Play(Roll()))
        desk.see("placed", grams)
    desk.see("fell", -8.2)

    assert (desk.situation, desk.state.on_tower) == ("question", 9)


def test_a_drink_called_in_a_pause_is_not_given_the_weight_of_one_that_has_gone():
    desk = Story("tower-of-power")
    desk.see("placed", 400)
    do(desk, Pause())
    desk.see("removed", -400)
    do(desk, Play(Roll(face=6)), Play(Placed()), Resume())

    assert rest(desk) == "mismatch"


def test_each_correction_has_the_events_that_it_was_about():
    desk = Story("tipsy-tower", Roll())
    desk.see("placed", PAWN, sure=False)
    desk.reply("Yes")
    desk.see("fell", -PAWN)
    do(desk, TakeBack(), Play(Fell()))

    answer, undo, call = desk.referee.hand_over()[1]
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
    desk = Story("tipsy-tower")
    desk.weighing = False
    do(desk, *[Play(Roll()), Play(Placed())] * 5)
    desk.see("fell", 0, sure=False)
    assert desk.question.text.startswith("Did a pawn fall?")
    if answer:
        desk.reply(answer)

    desk.weighing = True
    desk.see("placed", 3 * PAWN, sure=False, unseen=True)
    assert desk.question.text == asked
