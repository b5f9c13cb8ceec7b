import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.store.games import files, moves, stored, tipsy, whole_game
from towerkeeper.games import installed_games, registry
from towerkeeper.store.history import load_history
from towerkeeper.store.journal import Journal
from towerkeeper.store.journal_file import transaction


def test_a_new_journal_has_nothing_to_resume(folder):
    journal = Journal(folder)
    assert (journal.resume(), journal.problem, journal.notice) == (None, None, None)


@pytest.mark.parametrize("seed", range(3))
def test_the_latest_game_comes_back_exactly_without_a_close(folder, seed):
    journal = Journal(folder)
    assert journal.append(tipsy(), {"old": 1})
    assert journal.append(whole_game(seed), {"zero": 1.5})
    assert Journal(folder).resume() == (whole_game(seed), {"zero": 1.5})


def test_a_game_goes_on_across_any_number_of_restarts(folder):
    for entry in tipsy():
        assert Journal(folder).append([entry])
    assert stored(folder) == moves(tipsy())
    assert load_history(folder).games == 1


def test_notes_stay_until_replaced_and_belong_to_one_game(folder):
    journal = Journal(folder)
    journal.append(tipsy()[:1], {"level": 1})
    journal.append([], {"level": 2})
    journal.append(tipsy()[1:])
    assert Journal(folder).resume().notes == {"level": 2}
    journal.append(tipsy())
    assert Journal(folder).resume().notes == {}


def test_nothing_is_written_while_nothing_happens(folder):
    Journal(folder).append(tipsy(), {"level": 1})
    before = {path: path.stat().st_mtime_ns for path in (folder, *folder.iterdir())}, files(folder)
    journal = Journal(folder)
    assert journal.append([])
    assert journal.append([], {"level": 1})
    load_history(folder)
    journal.close()
    assert ({path: path.stat().st_mtime_ns for path in (folder, *folder.iterdir())}, files(folder)) == before


def test_another_thread_may_write(folder):
    with ThreadPoolExecutor(1) as writer:
        assert writer.submit(Journal(folder).append, tipsy()).result()


def test_any_folder_name_will_do(tmp_path):
    folder = tmp_path / "a b?mode=ro#%41\xe9"
    assert Journal(folder).append(tipsy())
    assert stored(folder) == moves(tipsy())


def test_a_commit_waits_for_the_disk(folder, path):
    Journal(folder)
    with transaction(path, write=True, wait_s=0) as db:
        assert db.execute("PRAGMA synchronous").fetchone() == (2,)


@pytest.mark.parametrize("torn", [b"", bytes(512)], ids=["whole pages", "a torn first page"])
def test_a_power_cut_in_mid_write_costs_only_that_write(folder, path, tmp_path, torn):
    Journal(folder).append(tipsy())
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM moves; CREATE TABLE spill (bytes)")
        db.execute("INSERT INTO spill VALUES (zeroblob(200000))")
        after_cut = shutil.copytree(folder, tmp_path / "cut")
    assert files(after_cut)[path.name] != path.read_bytes()
    with (after_cut / path.name).open("r+b") as file:
        file.write(torn)
    journal = Journal(after_cut)
    assert (journal.resume().entries, journal.notice) == (tipsy(), None)


def test_two_services_on_one_folder_lose_neither_game(folder):
    Journal(folder).append(tipsy(1))
    one, other = Journal(folder), Journal(folder)
    assert one.append(tipsy(3)[3:])
    assert other.append(tipsy(2)[3:])
    assert stored(folder) == moves(tipsy(3), tipsy(2))


@pytest.mark.parametrize("mode", ["DELETE", "WAL", "WAL, still open"])
def test_a_newer_file_is_left_byte_for_byte(folder, path, towerkeeper, mode):
    Journal(folder).append(tipsy())
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA journal_mode = {mode.split(',')[0]}; PRAGMA user_version = 2")
        if "open" not in mode:
            db.close()
        before = files(folder)
        journal = Journal(folder)
        assert journal.resume() is None
        assert not journal.append(tipsy())
        journal.close()
        assert "newer Towerkeeper (format 2" in journal.problem
        # The index of a write-ahead log is memory that its readers share.
        assert {name for name, _ in files(folder).items() ^ before.items()} <= {f"{path.name}-shm"}
        ran = towerkeeper("history")
        assert (ran.status, path.read_bytes()) == (2, before[path.name])
        assert "Upgrade" in ran.err


def test_a_game_whose_plug_in_is_gone_stays_in_the_history_and_blocks_nothing(folder, monkeypatch):
    Journal(folder).append(whole_game(1))
    without = {name: game for name, game in installed_games().items() if name != "teeter-tower"}
    monkeypatch.setattr(registry, "installed_games", lambda: without)
    journal = Journal(folder)
    assert (journal.resume(), journal.problem) == (None, None)
    assert "Teeter Tower" in journal.notice
    assert journal.append(tipsy())
    assert [(past.title, past.over) for past in load_history(folder).recent] == [
        ("Tipsy Tower", False),
        ("Teeter Tower", True),
    ]
