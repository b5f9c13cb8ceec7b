"""The game goes on unsaved, and the journal catches up."""

import os
import resource
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.store.games import moves, stored, tipsy, whole_game
from towerkeeper.store import journal_file
from towerkeeper.store.history import load_history
from towerkeeper.store.journal import Journal

NOBODY = 65534


@pytest.fixture
def folder():
    """One that a user other than root can reach."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@contextmanager
def locked(folder):
    with closing(sqlite3.connect(folder / "journal.sqlite3", isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def being_read(folder):
    with closing(sqlite3.connect(folder / "journal.sqlite3", isolation_level=None)) as db:
        db.executescript("BEGIN; SELECT * FROM moves")
        yield


@contextmanager
def full(_, room=0):
    """The kernel refuses to write past `room` bytes of any file. Unlike a small disk, that needs no root."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.iterdir())}
    for path in modes:
        path.chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or NOBODY)  # Modes do not bind root.
    try:
        yield
    finally:
        os.seteuid(user)
        for path, mode in modes.items():
            path.chmod(mode)


troubles = pytest.mark.parametrize(
    ("trouble", "told"),
    [(locked, "locked"), (being_read, "locked"), (full, "room"), (read_only, "read-only")],
)


@troubles
def test_moves_made_meanwhile_are_saved_afterwards_in_order(folder, trouble, told):
    game, next_game = tipsy(5), whole_game(1)
    journal = Journal(folder)
    assert journal.append(game[:3])
    with trouble(folder):
        saved = [journal.append([entry], {"call": entry.call}) for entry in game[3:] + next_game[:3]]
        saved.append(journal.append([]))
    assert not any(saved)
    assert "not being saved" in journal.problem
    assert told in journal.problem
    assert journal.append([])
    assert (journal.problem, journal.notice) == (None, None)
    assert Journal(folder).resume() == (next_game[:3], {"call": 2})
    assert journal.append(next_game[3:])
    assert stored(folder) == moves(game, next_game)


@troubles
def test_a_start_in_such_trouble_still_resumes_the_game(folder, trouble, told):
    Journal(folder).append(tipsy(2), {"zero": 1})
    with trouble(folder):
        journal = Journal(folder)
        resumed, saved = journal.resume(), journal.append(tipsy(3)[5:])
    assert (saved, resumed) == (False, (tipsy(2), {"zero": 1}))
    assert told in journal.problem
    journal.close()
    assert stored(folder) == moves(tipsy(3))


@pytest.mark.parametrize("trouble", [full, read_only])
def test_a_first_start_in_such_trouble_makes_the_journal_later(folder, trouble):
    with trouble(folder):
        journal = Journal(folder)
        problem = journal.problem
        journal.append(tipsy())
    assert "not being saved" in problem
    assert journal.append([])
    assert stored(folder) == moves(tipsy())


def test_a_read_only_disk_is_told_of_before_the_first_move(folder):
    Journal(folder).append(tipsy())
    with read_only(folder):
        journal = Journal(folder)
        saved = journal.append([])
    assert not saved


def test_wherever_in_a_write_the_disk_fills_no_move_is_lost_or_doubled(folder, path):
    journal, games = Journal(folder), [whole_game(1)] * 20
    refused = 0
    for step, game in enumerate(games):
        with full(folder, room=path.stat().st_size * step // 15):
            refused += not journal.append(game)
    assert refused > 10
    assert journal.append([])
    assert (stored(folder), journal.notice) == (moves(*games), None)


def test_sqlites_own_word_for_a_full_disk_is_put_plainly(folder, monkeypatch):
    journal, connect = Journal(folder), journal_file.connect

    def cramped(*arguments):
        db = connect(*arguments)
        db.execute("PRAGMA max_page_count = 1")
        return db

    monkeypatch.setattr(journal_file, "connect", cramped)
    assert not journal.append(whole_game(2))
    assert "is full. Free some space." in journal.problem


def test_a_commit_that_landed_though_it_reported_an_error_is_not_made_twice(folder, monkeypatch):
    journal, transaction = Journal(folder), journal_file.transaction

    @contextmanager
    def failing_at_the_last_sync(*arguments, **options):
        with transaction(*arguments, **options) as db:
            yield db
        raise sqlite3.OperationalError("disk I/O error")

    with monkeypatch.context() as patch:
        patch.setattr(journal_file, "transaction", failing_at_the_last_sync)
        assert not journal.append(tipsy(2) + tipsy(1))
    assert journal.append(tipsy(3)[3:])
    assert stored(folder) == moves(tipsy(2), tipsy(3))
    assert load_history(folder).by_game[0].faces == {"green": 5}


@pytest.mark.parametrize("trouble", [full, read_only])
def test_a_damaged_file_stays_in_place_until_there_is_room_to_rescue_it(folder, path, trouble):
    Journal(folder).append(tipsy(3))
    path.write_bytes(damaged := path.read_bytes().replace(b'"height":3', b'"height":9'))
    with trouble(folder):
        journal = Journal(folder)
    assert (journal.resume().entries, path.read_bytes()) == (tipsy(3), damaged)
    assert journal.append(tipsy(4)[7:])
    assert stored(folder) == moves(tipsy(4))


def test_a_state_folder_that_is_a_file_stops_nothing(folder):
    (folder / "file").touch()
    journal = Journal(folder / "file")
    assert not journal.append(tipsy())
    assert str(folder / "file") in journal.problem


def test_history_says_when_the_journal_is_locked(folder, towerkeeper):
    Journal(folder)
    with locked(folder):
        ran = towerkeeper("history", "--state", folder)
    assert ran.status == 2
    assert "locked" in ran.err
