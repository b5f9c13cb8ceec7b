"""Games that were under way in a journal of each release. That of 0.1 has no ledger."""

import shutil
from pathlib import Path

import pytest

from towerkeeper.detect import Event
from towerkeeper.games import installed_games
from towerkeeper.referee.commands import Play, Resume, TakeBack
from towerkeeper.referee.session import Session
from towerkeeper.rules import Roll
from towerkeeper.service.journal_writer import InlineExecutor, JournalWriter
from towerkeeper.store.journal import Journal
from towerkeeper.store.journal_file import FILE_NAME


@pytest.fixture(params=["0.1", "0.2"])
def resume(request, tmp_path):
    def resume(game, calls_lost=0):
        shutil.copy(
            Path(__file__).with_name("saved") / request.param / f"{game}.sqlite3", tmp_path / FILE_NAME
        )
        session = Session({name: each.judge(each.grams) for name, each in installed_games().items()})
        session.weighing = True
        calls, snapshot = JournalWriter(Journal(tmp_path), InlineExecutor(), float).resume()
        assert session.restore(calls[: len(calls) - calls_lost], snapshot, now=0.0).level_counts is not None
        return session

    return resume


def lift(session, grams):
    session.see(Event(event="removed", at=9.0, known_at=9.0, grams=-grams, touched=True), 9.0)


def test_a_paused_game_goes_on_and_an_undo_knows_the_pawns_weight(resume):
    session = resume("tipsy-tower")
    assert (session.situation, session.view().state.on_tower) == ("paused", 3)
    session.execute(Resume(), 1.0)
    assert session.situation == "playing"

    session.execute(TakeBack(), 2.0)
    assert "a pawn more" in session.view().mismatch
    lift(session, 2.0)
    assert session.situation == "playing"


def test_a_question_about_a_fall_is_still_open(resume):
    assert resume("teeter-tower").question.text.startswith("Did a die fall?")


def test_the_drinks_keep_their_weights(resume):
    session = resume("tower-of-power")
    session.execute(Play(Roll(face=6)), 1.0)
    lift(session, 80 + 15)

    assert "coaster came up" in session.view().mismatch


def test_a_game_whose_last_calls_were_lost_to_damage_goes_on(resume):
    session = resume("tipsy-tower", calls_lost=2)
    session.execute(TakeBack(), 2.0)

    assert (session.view().state.on_tower, bool(session.view().mismatch)) == (1, True)
