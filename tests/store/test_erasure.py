"""A forgotten name is erased from every file, and the games stay."""

import re
import sqlite3
from contextlib import closing
from unicodedata import normalize

import pytest

from tests.store.games import entries, files_holding, stored, tipsy, whole_game
from tests.store.kill import after_each_kill
from towerkeeper.games import read_move
from towerkeeper.rules import Join, Leave, Placed, Roll, Start, Undo
from towerkeeper.store.backup import write_backup
from towerkeeper.store.folder import sole_writer
from towerkeeper.store.history import every_game, load_history
from towerkeeper.store.journal import Journal
from towerkeeper.store.journal_summary import Tally
from towerkeeper.store.names import Forget, Hide, Merge, load_names, save_names
from towerkeeper.store.restore import restore_backup

ZOE = "Zoë Quill"
SPELLINGS = (ZOE, normalize("NFD", ZOE), "zoe quil")


def erase(folder):
    """As a start does."""
    with sole_writer(folder):
        journal = Journal(folder)
        if journal.anonymise_latest():
            journal.erase()
    return journal


def forget(folder, name):
    save_names(folder, *load_names(folder).changes, Forget(name))
    return erase(folder)


@pytest.fixture
def lived_in(folder, path, tmp_path):
    """It has been damaged, backed up and restored, and has a mock's games and freed pages."""
    for each in (folder, folder / "mock"):
        for name in SPELLINGS:
            Journal(each).append(tipsy(2, ("Bo", name)), {"text": f"{name} dropped it."})
        save_names(each, Merge("bo", "Bo"), Merge("zoe quil", ZOE))
    path.write_bytes(path.read_bytes().replace(b'"height":2', b'"height":9'))
    Journal(folder)
    write_backup(tmp_path / "table.zip", folder, None)
    restore_backup(tmp_path / "table.zip", folder, tmp_path / "unused.toml")
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            f"PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT '{ZOE * 999}'; DROP TABLE old;"
            f"PRAGMA journal_mode = WAL; CREATE TABLE players AS SELECT '{ZOE}'"
        )
    (folder / "journal-damaged-0-1.sqlite3-wal").write_text(ZOE)
    (folder / "mock/.draft-abcd1234").write_text(ZOE)
    (folder / ".speech").mkdir()
    (folder / ".speech/1.wav").write_text(ZOE)
    assert len(files_holding(folder, *SPELLINGS)) == 12
    return folder


def test_no_file_holds_the_name_and_a_kill_at_any_point_loses_no_game(lived_in):
    save_names(lived_in, *load_names(lived_in).changes, Forget(ZOE))
    (aside,) = lived_in.glob("before-restore-*")
    expected = [[entry.move for entry in tipsy(2, ("Bo", "Player 2"))]] * 3

    for kill in after_each_kill(lived_in, lambda: erase(lived_in)):
        assert [past.players for past in every_game(lived_in)] == [("Bo", "Player 2")] * 3
        erase(lived_in)
        assert files_holding(lived_in, *SPELLINGS) == [], kill
        for each in (lived_in, lived_in / "mock", aside):
            assert (stored(each), load_names(each).changes) == (expected, (Merge("bo", "Bo"),))
    assert kill > 8


@pytest.mark.parametrize("seed", range(3))
def test_each_game_replays_to_the_same_end_and_the_wins_go(folder, seed):
    Journal(folder).append(whole_game(seed))
    (before,) = every_game(folder)
    for name in before.players:
        journal = forget(folder, name)

    replayed = Tally(*journal.resume().entries).summary()
    assert replayed.players == tuple(f"Player {seat + 1}" for seat in range(len(before.players)))
    assert (next(every_game(folder)).results, replayed.height) == (before.results, before.height)
    assert [name in replayed.winners for name in replayed.players] == [r == "won" for r in before.results]
    assert load_history(folder).players == ()


def test_a_name_that_is_also_a_word_of_the_game_changes_nothing_else(folder):
    Journal(folder).append(tipsy(2, ("green", "pawn", "pawn shop", "Player 1")), {"text": "pawn shop: green"})
    forget(folder, "green")

    resumed = forget(folder, "pawn").resume()

    assert resumed == (
        tipsy(2, ("Player 2", "Player 3", "pawn shop", "Player 1")),
        {"text": "pawn shop: Player 2"},
    )


def test_it_goes_from_house_moves_even_if_they_were_undone(folder):
    amend = read_move({"move": "amend", "piles": {"Bo": 11, ZOE: 13}, "turn": ZOE}, "tipsy-tower")
    Journal(folder).append(entries(Start("tipsy-tower", ("Bo", ZOE), ZOE, 1), amend))
    Journal(folder).append(entries(tipsy()[0].move, Join(ZOE), Leave(ZOE), Undo(), Undo()))

    journal = forget(folder, ZOE)

    assert (files_holding(folder, ZOE), len(journal.resume().entries)) == ([], 5)
    assert stored(folder)[0][1].piles == {"Bo": 11, "Player 2": 13}


def test_it_goes_from_the_name_of_a_drink(folder):
    start = Start("tower-of-power", ("Bo", ZOE), ZOE, 1)
    Journal(folder).append(entries(start, Roll(face=6), Placed(drink=f"{ZOE}'s lemonade")))

    forget(folder, ZOE)

    assert (files_holding(folder, ZOE), stored(folder)[0][-1].drink) == ([], "drink")


@pytest.mark.parametrize("players", [("Bo", ZOE), ("Bo", "Al")], ids=["playing", "watching"])
@pytest.mark.parametrize("drink", [f"{ZOE}s Bier", f"给{ZOE}的茶", "ZOË QUILL", *SPELLINGS[1:]], ids=ascii)
def test_a_drink_that_holds_it_in_any_form_loses_its_name(folder, players, drink):
    moves = (Start("tower-of-power", players, "Bo", 1), Roll(face=6), Placed(drink=drink))
    Journal(folder).append(entries(*moves), {"text": f"That is not the {drink}."})
    Journal(folder).append(entries(*moves[:2], Placed(drink="Bo's tea")))
    save_names(folder, Merge("zoe quil", ZOE))

    forget(folder, ZOE)

    assert files_holding(folder, drink) == []
    assert [game[-1].drink for game in stored(folder)] == ["drink", "Bo's tea"]


def test_a_name_that_0_2_0_hid_stays_hidden_and_is_erased_only_when_it_is_forgotten(folder):
    Journal(folder).append(tipsy(1, (ZOE, "Al")) * 2)
    save_names(folder, Hide(ZOE, last_game=1))

    forget(folder, "Al")

    assert [past.players[0] for past in every_game(folder)] == ["Player 1", ZOE]
    assert [game[0].players for game in stored(folder)] == [(ZOE, "Player 2")] * 2
    forget(folder, ZOE)
    assert files_holding(folder, ZOE) == []


def test_what_cannot_be_erased_now_stays_hidden_and_is_erased_later(folder):
    for each in (folder, folder / "mock"):
        Journal(each).append(tipsy(1, ("Bo", ZOE)) * 2)
    with closing(sqlite3.connect(folder / "mock/journal.sqlite3")) as db:
        db.execute("PRAGMA user_version = 2")
        assert re.search(r"not erased.*newer Towerkeeper", forget(folder, ZOE).notice)
        db.execute("PRAGMA user_version = 1")
    assert {past.players[1] for past in every_game(folder)} == {"Player 2"}

    erase(folder)

    assert files_holding(folder, ZOE) == []
