"""Internal: the journal's SQLite file: its format, and one game read or written.

It uses a rollback journal and not a write-ahead log. That costs two more syncs a move, and buys one file
that holds every commit: it can be copied, it can be read on a read-only disk, and a cut shows.
"""

import sqlite3
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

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
CREATE INDEX tallest ON games (game, height DESC, id);
CREATE TABLE moves (
    game_id INTEGER, number INTEGER, call INTEGER NOT NULL, source TEXT NOT NULL, time REAL NOT NULL,
    move TEXT NOT NULL, crc INTEGER NOT NULL, PRIMARY KEY (game_id, number)
) WITHOUT ROWID;
CREATE TABLE totals (
    game TEXT PRIMARY KEY, games INTEGER, finished INTEGER, calls INTEGER, corrected INTEGER
) WITHOUT ROWID;
CREATE TABLE faces (game TEXT, face TEXT, count INTEGER, PRIMARY KEY (game, face)) WITHOUT ROWID;
CREATE TABLE players (name TEXT PRIMARY KEY, played INTEGER, won INTEGER) WITHOUT ROWID;
CREATE INDEX standings ON players (won DESC, played, name);
"""
# The first question makes this table. Version 0.1 never looks at it, so the format is the same.
QUESTIONS = "CREATE TABLE IF NOT EXISTS questions (game TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID"


class Damaged(Exception):
    """The file is not as it was written."""


class Newer(Exception):
    """A later version wrote the file. The message is for the user."""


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


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


@contextmanager
def transaction(path: Path, *, write: bool, wait_s: float) -> Iterator[sqlite3.Connection]:
    """Opens the file anew each time, so that one which was replaced or harmed meanwhile is noticed."""
    with _naming_damage(), closing(connect(path, "mode=rw" if write else "mode=ro", wait_s)) as db:
        _check_format(path, db.execute("PRAGMA user_version").fetchone()[0])
        if write:
            db.executescript("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL")
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        _check_length(db, path)
        yield db
        db.execute("COMMIT")


@contextmanager
def as_it_lies(path: Path) -> Iterator[sqlite3.Connection]:
    """Reads past locks and past a cut, and changes nothing."""
    with _naming_damage(), closing(connect(path, "mode=ro&immutable=1")) as db:
        db.execute("PRAGMA writable_schema = ON")  # Without it SQLite refuses a file that is too short.
        yield db


def empty() -> AbstractContextManager[sqlite3.Connection]:
    """Reads as a journal with no games."""
    db = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    return closing(db)


def connect(path: Path, query: str, wait_s: float = 0) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.absolute().as_uri()}?{query}", wait_s, uri=True, isolation_level=None)
    db.text_factory = lambda text: text.decode(errors="replace")  # The checksum then finds it out.
    db.execute("PRAGMA cell_size_check = ON")
    return db


def check_header(path: Path) -> None:
    """Judges what it can without SQLite, which may repair, convert or delete what it opens.

    For the writer only, between transactions: closing a file drops all of the process's locks on it.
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
    if path.with_name(f"{path.name}-wal").exists():
        # A later version may have turned to a write-ahead log, and its number may still lie in there.
        with transaction(path, write=False, wait_s=0):
            pass


def _was_being_written(path: Path) -> bool:
    try:
        with path.with_name(f"{path.name}-journal").open("rb") as rollback:
            return rollback.read(len(ROLLBACK_MAGIC)) == ROLLBACK_MAGIC
    except FileNotFoundError:
        return False


def _check_format(path: Path, version: int) -> None:
    if version > FORMAT:
        raise Newer(
            f"{path} is from a newer Towerkeeper (format {version}; this one reads {FORMAT}), "
            "and is left untouched. Upgrade Towerkeeper, or move the file away."
        )
    if version != FORMAT:
        raise Damaged("it is no Towerkeeper journal")


def _check_length(db: sqlite3.Connection, path: Path) -> None:
    """SQLite notices missing pages, but fills half a page with zeros."""
    pages, page_size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    if path.stat().st_size < pages * page_size:
        raise Damaged("it is cut off")


@contextmanager
def _naming_damage() -> Iterator[None]:
    """Leaves as `sqlite3.Error` only what may pass: a lock, or a disk that is full, read-only or failing."""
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
    """With the game's notes, as JSON."""
    found = db.execute("SELECT summary, notes, crc FROM games WHERE id = ?", (game_id,)).fetchone()
    if not found or found[2] != _crc(game_id, *found[:2]):
        raise Damaged(f"game {game_id} is missing or garbled")
    return msgspec.json.decode(found[0], type=Summary), found[1]


def read_game(db: sqlite3.Connection, game_id: int) -> tuple[list[Row], Summary, str]:
    summary, notes = read_summary(db, game_id)
    rows = list(read_rows(db, game_id))
    if len(rows) != summary.moves:
        raise Damaged(f"game {game_id} has {len(rows)} of its {summary.moves} moves")
    return rows, summary, notes


def count_questions(db: sqlite3.Connection, game: str) -> object:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'questions'").fetchone():
        return 0
    return (db.execute("SELECT count FROM questions WHERE game = ?", (game,)).fetchone() or (0,))[0]


def stored_count(db: sqlite3.Connection, game_id: int, rows: Sequence[Row]) -> int:
    """How many of `rows` the file has as that game. 0 if that game is another, or went another way."""
    query = "SELECT number, crc FROM moves WHERE game_id = ? ORDER BY number DESC LIMIT 1"
    last: Any = db.execute(query, (game_id,)).fetchone()
    same = last and last[0] in range(1, len(rows) + 1) and last[1] == _crc(game_id, *rows[last[0] - 1])
    return int(last[0]) if same else 0


def write_game(
    db: sqlite3.Connection, game_id: int, rows: Sequence[Row], summary: Summary, notes: str
) -> None:
    """Adds `rows` to a game, and brings its summary and the totals up to date."""
    if not rows or rows[0].number > 1:
        _count(db, read_summary(db, game_id)[0], -1)
    _count(db, summary, 1)
    checked = [(game_id, *row, _crc(game_id, *row)) for row in rows]
    db.executemany("INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?)", checked)
    text = to_json(summary)
    db.execute(
        "REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?)",
        (game_id, summary.game, summary.height, text, notes, _crc(game_id, text, notes)),
    )


def _count(db: sqlite3.Connection, game: Summary, sign: int) -> None:
    """Running totals spare `history` from reading every game."""
    db.execute(
        "INSERT INTO totals VALUES (?, ?, ?, ?, ?) ON CONFLICT (game) DO UPDATE SET "
        "games = games + excluded.games, finished = finished + excluded.finished, "
        "calls = calls + excluded.calls, corrected = corrected + excluded.corrected",
        (game.game, sign, sign * game.over, sign * game.calls, sign * game.corrected),
    )
    if game.questions:
        db.execute(QUESTIONS)
        db.execute(
            "INSERT INTO questions VALUES (?, ?) ON CONFLICT (game) DO UPDATE SET "
            "count = count + excluded.count",
            (game.game, sign * game.questions),
        )
    db.executemany(
        "INSERT INTO faces VALUES (?, ?, ?) ON CONFLICT (game, face) DO UPDATE SET "
        "count = count + excluded.count",
        [(game.game, face, sign * count) for face, count in game.faces.items()],
    )
    db.executemany(
        "INSERT INTO players VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE SET "
        "played = played + excluded.played, won = won + excluded.won",
        [(name, sign, sign * (name in game.winners)) for name in game.winners + game.losers],
    )
