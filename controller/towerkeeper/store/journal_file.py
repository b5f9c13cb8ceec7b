"""Internal: the journal's SQLite file: its format, and how one game is read and written.

It uses a rollback journal and not a write-ahead log. That costs two more syncs a move, and buys one file
that holds every commit: it can be copied, it can be read on a read-only disk, and truncation shows.
"""

import errno
import sqlite3
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from towerkeeper.errors import UserError
from towerkeeper.files import NewerFormat
from towerkeeper.games import read_move
from towerkeeper.store.journal_summary import Entry, Summary

FILE_NAME = "journal.sqlite3"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"TwrK")
SQLITE_MAGIC = b"SQLite format 3\0"
ROLLBACK_MAGIC = bytes.fromhex("d9d505f920a163d7")

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE games (
    id INTEGER PRIMARY KEY, game TEXT NOT NULL, height INTEGER NOT NULL,
    summary TEXT NOT NULL, notes TEXT NOT NULL, crc INTEGER NOT NULL
);
CREATE TABLE moves (
    game_id INTEGER, number INTEGER, call INTEGER NOT NULL, source TEXT NOT NULL, time REAL NOT NULL,
    move TEXT NOT NULL, crc INTEGER NOT NULL, PRIMARY KEY (game_id, number)
) WITHOUT ROWID;
"""
# Versions up to 0.2.0 kept running totals in these. If one of them finds the tables gone, it makes them anew.
OLD_TOTALS = ("totals", "faces", "players", "questions")


class Damaged(Exception):
    """The file is not as it was written."""


TROUBLE = (UserError, Damaged, sqlite3.Error, OSError)


class Row(NamedTuple):
    """An entry as it is stored, which can be read without its game's plug-in."""

    number: int
    call: int
    source: str
    time: float
    move: str

    @classmethod
    def of(cls, number: int, entry: Entry) -> Self:
        return cls(number, entry.call, entry.source, float(entry.time), to_json(entry.move.as_json()))

    def entry(self, game: str | None) -> Entry:
        return Entry(read_move(msgspec.json.decode(self.move), game), self.call, self.source, self.time)


class StoredGame(NamedTuple):
    id: int
    rows: Sequence[Row]
    summary: Summary
    notes: str
    """As JSON."""


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


@contextmanager
def transaction(path: Path, *, write: bool, wait_s: float) -> Iterator[sqlite3.Connection]:
    """Opens the file anew each time, so that one which was replaced or harmed meanwhile is noticed."""
    with _raising_damaged(), closing(connect(path, "mode=rw" if write else "mode=ro", wait_s)) as db:
        _check_format(path, db.execute("PRAGMA user_version").fetchone()[0])
        if write:
            db.executescript("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL")
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        _check_length(db, path)
        yield db
        db.execute("COMMIT")


@contextmanager
def unlocked(path: Path) -> Iterator[sqlite3.Connection]:
    """Reads a file even if it is locked or truncated, and changes nothing."""
    with _raising_damaged(), closing(connect(path, "mode=ro&immutable=1")) as db:
        db.execute("PRAGMA writable_schema = ON")  # Without it SQLite refuses a file that is too short.
        yield db


def connect(path: Path, query: str, wait_s: float = 0) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.absolute().as_uri()}?{query}", wait_s, uri=True, isolation_level=None)
    db.text_factory = lambda text: text.decode(errors="replace")  # The checksum then finds it out.
    db.execute("PRAGMA cell_size_check = ON")
    return db


def check_header(path: Path) -> None:
    """Judges what it can without SQLite, which may repair, convert or delete what it opens.

    Only the writer may call it, between transactions: closing a file drops all of the process's locks on it.
    """
    with path.open("rb") as file:
        header = file.read(100)
    if len(header) < 100 or not header.startswith(SQLITE_MAGIC):
        if _was_being_written(path):
            return  # A power cut may garble the very page that it interrupts. SQLite has a copy.
        raise Damaged("it is no SQLite file")
    version, _, application = struct.unpack_from(">iii", header, 60)
    if application not in (APPLICATION_ID, 0):
        raise Damaged("it is no Towerkeeper journal")
    _check_format(path, version)
    if header[18] not in (1, 2):  # SQLite would take any other write version as a reason to only read.
        raise Damaged("its header is garbled")
    if Path(f"{path}-wal").exists():
        # A later version may have turned to a write-ahead log, and its number may still lie in there.
        with transaction(path, write=False, wait_s=0):
            pass


def _was_being_written(path: Path) -> bool:
    return (rollback := Path(f"{path}-journal")).exists() and rollback.read_bytes().startswith(ROLLBACK_MAGIC)


def _check_format(path: Path, version: int) -> None:
    if version > FORMAT:
        raise NewerFormat(
            f"{path} is from a newer Towerkeeper (format {version}; this one reads {FORMAT}), "
            "and is left untouched. Upgrade first, or move the file away."
        )
    if version != FORMAT:
        raise Damaged("it is no Towerkeeper journal")


def _check_length(db: sqlite3.Connection, path: Path) -> None:
    """SQLite notices missing pages, but fills half a page with zeros."""
    pages, page_size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    if path.stat().st_size < pages * page_size:
        raise Damaged("it is cut off")


@contextmanager
def _raising_damaged() -> Iterator[None]:
    """Only temporary trouble stays an `sqlite3.Error`: a lock, or a full, read-only or failing disk."""
    try:
        yield
    except UnicodeDecodeError as error:  # SQLite's complaint quotes a garbled schema.
        raise Damaged("its schema is garbled") from error
    except sqlite3.DatabaseError as error:
        # The statements are fixed, so a missing table (ERROR) or a clash of keys is the file's fault.
        if error_name(error) in ("CORRUPT", "NOTADB", "ERROR", "CONSTRAINT", "MISMATCH", "TOOBIG"):
            raise Damaged(str(error)) from error
        raise


def error_name(error: Exception) -> str:
    """SQLite's primary result code: `BUSY` for SQLITE_BUSY_RECOVERY."""
    return str(getattr(error, "sqlite_errorname", "SQLITE_")).split("_")[1]


def explain(error: Exception, path: Path) -> str:
    """Gives the cause and the remedy for any `TROUBLE`."""
    name = errno.errorcode.get(error.errno or 0) if isinstance(error, OSError) else error_name(error)
    if isinstance(error, UserError):
        return str(error)
    if name in ("BUSY", "LOCKED", "EAGAIN"):
        return f"another program has locked {path}. Close that program."
    if name in ("FULL", "ENOSPC", "EDQUOT"):
        return f"the disk that holds {path} is full. Free some space."
    if name in ("READONLY", "CANTOPEN", "PERM", "EROFS", "EACCES", "EPERM"):
        return f"{path} cannot be opened. Check its folder's owner, and whether the disk is read-only."
    reason = error.strerror if isinstance(error, OSError) else error
    return f"using {path} failed ({reason}). Check that the disk has room, and is sound."


def _crc(*fields: object) -> int:
    """SQLite checks its own structure, but not what a row says."""
    return zlib.crc32(msgspec.json.encode(fields))


def latest_id(db: sqlite3.Connection) -> int:
    """0 in an empty journal."""
    (by_games,) = db.execute("SELECT max(id) FROM games").fetchone()
    (by_moves,) = db.execute("SELECT max(game_id) FROM moves").fetchone()
    if by_games != by_moves:
        raise Damaged("its games and its moves disagree")
    return by_games or 0


def read_rows(db: sqlite3.Connection, game_id: int) -> Iterator[Row]:
    """Yields a game's rows up to the first bad one, and then raises `Damaged`."""
    query = "SELECT number, call, source, time, move, crc FROM moves WHERE game_id = ? ORDER BY number"
    for number, (*fields, crc) in enumerate(db.execute(query, (game_id,)), start=1):
        if fields[0] != number or crc != _crc(game_id, *fields):
            raise Damaged(f"move {number} of game {game_id} is missing or garbled")
        yield Row(*fields)


def read_summary(db: sqlite3.Connection, game_id: int) -> tuple[Summary, str]:
    """Returns the game's notes too, as JSON."""
    found = db.execute("SELECT summary, notes, crc FROM games WHERE id = ?", (game_id,)).fetchone()
    return _checked_summary(game_id, *found or ("", "", None)), found[1]


def read_summaries(db: sqlite3.Connection, after: int, limit: int) -> list[tuple[int, Summary]]:
    query = "SELECT id, summary, notes, crc FROM games WHERE id > ? ORDER BY id LIMIT ?"
    latest_id(db)  # This notices a last game that has lost its summary.
    return [(row[0], _checked_summary(*row)) for row in db.execute(query, (after, limit))]


def _checked_summary(game_id: int, summary: str, notes: str, crc: object) -> Summary:
    if crc != _crc(game_id, summary, notes):
        raise Damaged(f"game {game_id} is missing or garbled")
    return msgspec.json.decode(summary, type=Summary)


def read_game(db: sqlite3.Connection, game_id: int) -> StoredGame:
    summary, notes = read_summary(db, game_id)
    rows = list(read_rows(db, game_id))
    if len(rows) != summary.moves:
        raise Damaged(f"game {game_id} has {len(rows)} of its {summary.moves} moves")
    return StoredGame(game_id, rows, summary, notes)


def stored_count(db: sqlite3.Connection, game_id: int, rows: Sequence[Row]) -> int:
    """How many of `rows` the file has as that game. 0 if that game is another, or went another way."""
    query = "SELECT number, crc FROM moves WHERE game_id = ? ORDER BY number DESC LIMIT 1"
    last: Any = db.execute(query, (game_id,)).fetchone()
    same = last and last[0] in range(1, len(rows) + 1) and last[1] == _crc(game_id, *rows[last[0] - 1])
    return int(last[0]) if same else 0


def write_game(db: sqlite3.Connection, game: StoredGame) -> None:
    """Stores the game's summary and notes, and those of its rows that are given."""
    checked = [(game.id, *row, _crc(game.id, *row)) for row in game.rows]
    db.executemany("REPLACE INTO moves VALUES (?, ?, ?, ?, ?, ?, ?)", checked)
    text = to_json(game.summary)
    db.execute(
        "REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?)",
        (game.id, game.summary.game, game.summary.height, text, game.notes, _crc(game.id, text, game.notes)),
    )
