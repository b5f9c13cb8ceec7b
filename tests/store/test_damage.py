"""A damaged file is set aside whole, and what can be read of it is carried over."""

import random
import shutil
import sqlite3
from contextlib import closing, nullcontext, suppress
from pathlib import Path

import pytest

from tests.store.games import files, moves, stored, tipsy, whole_game
from tests.store.kill import after_each_kill
from towerkeeper.errors import UserError
from towerkeeper.store.backup import write_backup
from towerkeeper.store.history import load_history
from towerkeeper.store.journal import Journal
from towerkeeper.store.journal_rescue import readable_games
from towerkeeper.store.restore import restore_backup

PAGE = 4096
GAMES = [*(whole_game(seed) for seed in range(9)), tipsy(3)]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    journal = Journal(folder)
    for game in GAMES:
        journal.append(game, {"zero": 1})
    return (folder / "journal.sqlite3").read_bytes()


@pytest.fixture
def plant(folder, path):
    folder.mkdir()
    return path.write_bytes


def set_aside(folder):
    (aside,) = folder.glob("journal-damaged-*.sqlite3")
    return aside


def edit(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)


def check_carried_over(folder):
    """Whatever is there is the start of the game of its number, and the totals agree with it."""
    found = load_history(folder)
    games = stored(folder)
    for past, game in zip(reversed(found.recent), games, strict=True):
        assert game == moves(GAMES[past.id - 1])[0][: len(game)]
    assert (found.games, found.calls) == (len(games), sum(past.calls for past in found.recent))
    return games


@pytest.mark.parametrize(("share", "fewest"), [(0, 0), (0.0005, 0), (0.1, 0), (0.7, 4), (0.9999, 9)])
def test_a_cut_off_file(folder, sound, plant, share, fewest):
    plant(cut := sound[: int(len(sound) * share)])
    journal = Journal(folder)
    assert set_aside(folder).read_bytes() == cut
    assert str(set_aside(folder)) in journal.notice
    assert len(check_carried_over(folder)) >= fewest
    assert journal.append(tipsy())


@pytest.mark.parametrize(
    "junk", [bytes(50_000), random.Random(1).randbytes(50_000), b"hello\n"], ids=range(3)
)
def test_an_overwritten_file_goes_aside_with_its_side_files(folder, path, plant, junk):
    plant(junk)
    for end in ("-journal", "-wal", "-shm"):
        Path(f"{path}{end}").write_text(end)
    journal = Journal(folder)
    aside = set_aside(folder).name
    assert (
        files(folder).items()
        >= {aside: junk, f"{aside}-wal": b"-wal", f"{aside}-journal": b"-journal"}.items()
    )
    assert journal.resume() is None
    assert journal.append(tipsy())


@pytest.mark.parametrize("at", [16, 18, 19, 21, 28, 44, 56, 63, 68, 100])
def test_a_garbled_header_does_not_stop_saving(folder, sound, plant, at):
    plant(sound[:at] + (b"\0" if at == 63 else b"\x77") + sound[at + 1 :])
    assert Journal(folder).append(tipsy())


def test_another_programs_database_is_not_written_to(folder, path):
    folder.mkdir()
    edit(path, "CREATE TABLE recipes (name)")
    foreign = path.read_bytes()
    assert Journal(folder).append(tipsy())
    assert set_aside(folder).read_bytes() == foreign


@pytest.mark.parametrize(
    ("statement", "left"),
    [
        ("UPDATE moves SET move = replace(move, 'green', 'blue') WHERE game_id = 10 AND number = 4", 3),
        ("UPDATE moves SET move = x'ff00' WHERE game_id = 10 AND number = 6", 5),
        ("UPDATE moves SET time = 'noon' WHERE game_id = 10 AND number = 6", 5),
        ("DELETE FROM moves WHERE game_id = 10 AND number = 3", 2),
        ("DELETE FROM moves WHERE game_id = 10 AND number = 7", 6),
        ("UPDATE games SET notes = '{'", 7),
        ("DELETE FROM games WHERE id = 10", 7),
        ("DROP TABLE games", 7),
    ],
)
def test_bad_rows_cost_only_the_moves_from_there_on(folder, path, sound, plant, statement, left):
    plant(sound)
    edit(path, statement)
    damaged = path.read_bytes()
    assert Journal(folder).resume() == (tipsy(3)[:left], {})
    assert set_aside(folder).read_bytes() == damaged
    assert check_carried_over(folder)[:-1] == moves(*GAMES[:-1])


@pytest.mark.parametrize("harm", ["cut", "overwrite", "delete"])
def test_harm_in_mid_game_costs_nothing_of_that_game(folder, path, sound, plant, harm):
    plant(sound)
    journal = Journal(folder)
    if harm == "delete":
        path.unlink()
    else:
        plant(sound[: len(sound) * 3 // 4] if harm == "cut" else bytes(len(sound)))
    assert journal.append(tipsy(4)[7:])
    assert Journal(folder).resume() == (tipsy(4), {"zero": 1})


def test_damage_that_only_history_meets_is_mended_at_the_next_move(folder, path, sound, plant, towerkeeper):
    plant(sound)
    edit(path, "UPDATE games SET summary = '' WHERE id = 2")
    journal = Journal(folder)
    ran = towerkeeper("history")
    assert (ran.status, journal.notice) == (2, None)
    assert "damaged" in ran.err
    assert journal.append(tipsy(4)[7:])
    assert stored(folder) == moves(*GAMES[:-1], tipsy(4))


def test_a_file_set_aside_is_never_replaced_by_the_next(folder, plant):
    for junk in (b"one", b"two", b"three"):
        plant(junk)
        Journal(folder)
    assert {path.read_bytes() for path in folder.glob("*damaged*.sqlite3")} == {b"one", b"two", b"three"}


def test_a_kill_in_mid_rescue_loses_nothing(folder, sound, plant):
    plant(sound[:-1])
    for _ in after_each_kill(folder, lambda: Journal(folder)):
        Journal(folder)
        assert len(check_carried_over(folder)) >= 9
        assert {path.read_bytes() for path in folder.glob("*damaged*")} == {sound[:-1]}


def test_whichever_page_is_damaged_the_backup_on_disk_restores_all_that_can_be_rescued(
    folder, sound, plant, tmp_path
):
    plant(sound)
    write_backup(good := tmp_path / "good.zip", folder, None)
    for at in range(0, len(sound), PAGE):
        work = tmp_path / str(at)
        (state := work / "state").mkdir(parents=True)
        (state / "journal.sqlite3").write_bytes(sound[:at] + bytes(PAGE) + sound[at + PAGE :])
        rescuable = [
            [row.entry(game.summary.game).move for row in game.rows]
            for game in readable_games(state / "journal.sqlite3")
        ]
        table = shutil.copy(good, work / "table.zip")

        with nullcontext() if rescuable else pytest.raises(UserError, match="is kept"):
            assert "is damaged" in write_backup(table, state, None)[0]

        restore_backup(table, work / "new", work / "unused.toml")
        assert stored(work / "new") == (rescuable or moves(*GAMES))
        assert good.read_bytes() in [path.read_bytes() for path in work.glob("*.zip")]


@pytest.mark.parametrize("seed", range(12))
def test_junk_anywhere_stops_nothing_and_changes_no_move(folder, sound, plant, seed):
    rng = random.Random(seed)
    length = rng.choice([1, 16, 512, PAGE])
    at = seed * PAGE % len(sound) + rng.choice([0, 8, rng.randrange(PAGE)])
    plant(sound[:at] + rng.randbytes(length) + sound[at + length :])
    Journal(folder)
    with suppress(UserError):
        load_history(folder)
        stored(folder)
    journal = Journal(folder)
    check_carried_over(folder)
    assert journal.append(tipsy(1))
    assert Journal(folder).resume().entries == tipsy(1)
