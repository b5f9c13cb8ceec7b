"""Games that were under way in a journal of each release. That of 0.1 has no ledger."""

import shutil
from pathlib import Path

import pytest

from towerkeeper.detect import Event
from towerkeeper.games import installed_games
from towerkeeper.referee.desk import Desk
from towerkeeper.referee.orders import Play, Resume, TakeBack
from towerkeeper.rules import Roll
from towerkeeper.service.notes import restore
from towerkeeper.service.scribe import AtOnce, Scribe
from towerkeeper.store.journal import Journal
from towerkeeper.store.journal_file import FILE_NAME


@pytest.fixture(params=["0.1", "0.2"])
def resume(request, tmp_path):
    def resume(game, calls_lost=0):
        shutil.copy(
            Path(__file__).with_name("saved") / request.param / f"{game}.sqlite3", tmp_path / FILE_NAME
        )
        desk = Desk({name: each.judge(each.grams) for name, each in installed_games().items()})
        desk.weighing = True
        calls, notes = Scribe(Journal(tmp_path), AtOnce(), float).resume()
        assert restore(desk, calls[: len(calls) - calls_lost], notes, now=0.0).level_counts is not None
        return desk

    return resume


def lift(desk, grams):
    desk.see(Event(event="removed", at=9.0, known_at=9.0, grams=-grams, touched=True), 9.0)


def test_a_paused_game_goes_on_and_an_undo_knows_the_pawns_weight(resume):
    desk = resume("tipsy-tower")
    assert (desk.situation, desk.view().state.on_tower) == ("paused", 3)
    desk.obey(Resume(), 1.0)
    assert desk.situation == "playing"

    desk.obey(TakeBack(), 2.0)
    assert "a pawn more" in desk.view().mismatch
    lift(desk, 2.0)
    assert desk.situation == "playing"


def test_a_question_about_a_fall_is_still_open(resume):
    assert resume("teeter-tower").question.text.startswith("Did a die fall?")


def test_the_drinks_keep_their_weights(resume):
    desk = resume("tower-of-power")
    desk.obey(Play(Roll(face=6)), 1.0)
    lift(desk, 80 + 15)

    assert "coaster came up" in desk.view().mismatch


def test_a_game_whose_last_calls_were_lost_to_damage_goes_on(resume):
    desk = resume("tipsy-tower", calls_lost=2)
    desk.obey(TakeBack(), 2.0)

    assert (desk.view().state.on_tower, bool(desk.view().mismatch)) == (1, True)
