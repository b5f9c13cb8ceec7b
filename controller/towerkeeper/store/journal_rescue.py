"""Internal: makes a new journal, from what can still be read of the old one if there is one."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from towerkeeper.store import journal_file as file
from towerkeeper.store.folder import sync_folder
from towerkeeper.store.journal_file import Damaged, Row
from towerkeeper.store.journal_summary import Summary, Tally

SIDE_FILES = ("-journal", "-wal", "-shm")
# A damaged file may not tell where its games end. This many unreadable ones in a row are taken as the end.
LONGEST_GAP = 20_000
UNREADABLE = (Damaged, sqlite3.DatabaseError, UnicodeDecodeError)


class Rescued(NamedTuple):
    id: int
    rows: list[Row]
    summary: Summary
    notes: str


def damage_report(path: Path) -> Path:
    """A reader that finds damage makes this empty file, since only the service may replace the journal."""
    return _beside(path, ".suspect")


def create(path: Path) -> None:
    """The journal appears whole or not at all, so that an empty file is always a damaged one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not _beside(path, ".ready").exists():  # If it does, a crash came in the middle of `set_aside`.
        _build(path, ())
    if any(side.exists() and side.stat().st_size for side in (_beside(path, end) for end in SIDE_FILES)):
        _move_away(path)  # SQLite would apply them to the new file.
    _put_in_place(path)


def set_aside(path: Path) -> tuple[Path, int]:
    """Returns the damaged file's new name, and how many games were carried over."""
    games = _build(path, readable_games(path))
    aside = _move_away(path)
    _put_in_place(path)
    return aside, games


def readable_games(path: Path) -> Iterator[Rescued]:
    """Each game up to its first bad move."""
    with suppress(*UNREADABLE), file.as_it_lies(path) as db:
        for game_id in _ids(db):
            rows: list[Row] = []
            with suppress(*UNREADABLE):
                rows.extend(file.read_rows(db, game_id))
            if rows and (game := _rescue(db, game_id, rows)):
                yield game


def _ids(db: sqlite3.Connection) -> Iterator[int]:
    """Every number that may be a game's. A scan would end at the first bad page; look-ups get past it."""
    gap = 0
    for game_id in count(1):
        try:
            found = db.execute("SELECT 1 FROM moves WHERE game_id = ? LIMIT 1", (game_id,)).fetchone()
        except UNREADABLE:
            found = None
        gap = 0 if found else gap + 1
        if found:
            yield game_id
        elif gap > LONGEST_GAP:
            return


def _rescue(db: sqlite3.Connection, game_id: int, rows: list[Row]) -> Rescued | None:
    with suppress(*UNREADABLE):
        summary, notes = file.read_summary(db, game_id)
        if summary.moves == len(rows):
            return Rescued(game_id, rows, summary, notes)
    # The notes describe the table after the last move. If that is lost, they would mislead.
    with suppress(Exception, SystemExit):  # A game's own code may raise anything.
        tally = Tally(rows[0].entry(None))
        game = tally.summary().game
        for row in rows[1:]:
            tally.add(row.entry(game))
        return Rescued(game_id, rows, tally.summary(), "{}")
    return None


def _build(path: Path, games: Iterable[Rescued]) -> int:
    draft = _beside(path, ".draft")
    draft.unlink(missing_ok=True)
    written = 0
    try:
        with closing(file.connect(draft, "mode=rwc")) as db:
            db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = FULL; BEGIN; {file.SCHEMA}")
            for game in games:
                file.write_game(db, *game)
                written += 1
            db.execute("COMMIT")
        draft.replace(_beside(path, ".ready"))
    finally:
        draft.unlink(missing_ok=True)
    return written


def _move_away(path: Path) -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = (path.with_stem(f"{path.stem}-damaged-{stamp}-{number}") for number in count(1))
    aside = next(name for name in names if not any(_beside(name, end).exists() for end in ("", *SIDE_FILES)))
    for end in (*SIDE_FILES, ""):
        with suppress(FileNotFoundError):
            _beside(path, end).rename(_beside(aside, end))
    return aside


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def _put_in_place(path: Path) -> None:
    _beside(path, ".ready").replace(path)
    damage_report(path).unlink(missing_ok=True)
    for folder in path.absolute().parents[:2]:  # The folder itself may be new.
        sync_folder(folder)
