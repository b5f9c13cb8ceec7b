"""Internal: writes a new journal file: an empty one, or one with all that can be read of an old one."""

import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from towerkeeper.store import journal_file as file
from towerkeeper.store.folder import dated, replacing, sync
from towerkeeper.store.journal_file import Damaged, Row, StoredGame
from towerkeeper.store.journal_summary import Tally

# A damaged file may not tell where its games end. This many unreadable ones in a row are taken as the end.
LONGEST_GAP = 20_000
UNREADABLE = (Damaged, sqlite3.DatabaseError, UnicodeDecodeError)
PATIENCE_S = 3.0


def damage_report(path: Path) -> Path:
    """A reader that finds damage makes this empty file, since only the service may replace the journal."""
    return Path(f"{path}.suspect")


def side_files(path: Path) -> list[Path]:
    """SQLite applies these to whichever file has that path, so they must go before it is replaced."""
    sides = (Path(f"{path}{ending}") for ending in ("-journal", "-wal", "-shm"))
    return [side for side in sides if side.exists() and side.stat().st_size]


def create(path: Path) -> None:
    """The journal appears whole or not at all, so that an empty file is always a damaged one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    set_aside(path)
    sync(path.absolute().parent.parent)  # The folder itself may be new.


def set_aside(path: Path) -> tuple[Path, int]:
    """Returns the damaged file's new name, and how many games were carried over.

    It is copied, and stays in place until the new file replaces it, so a crash at any point loses nothing.
    """
    aside = dated(path.with_stem(f"{path.stem}-damaged"))
    with replacing(path, 0o644) as draft:
        games = _fill(Path(draft.name), readable_games(path))
        if path.exists():
            with path.open("rb") as damaged, replacing(aside, 0o644) as copy:
                shutil.copyfileobj(damaged, copy)
        for side in side_files(path):
            side.rename(side.with_name(side.name.replace(path.name, aside.name)))
    damage_report(path).unlink(missing_ok=True)
    return aside, games


def rewrite(path: Path, edit: Callable[[StoredGame], StoredGame] = lambda game: game) -> Damaged | None:
    """Replaces the file with one that has its games, and none of its other bytes. Returns any damage."""
    try:
        file.check_header(path)
        with replacing(path, 0o644) as draft, file.transaction(path, write=True, wait_s=PATIENCE_S) as db:
            ids = db.execute("SELECT id FROM games UNION SELECT DISTINCT game_id FROM moves").fetchall()
            _fill(Path(draft.name), (edit(file.read_game(db, game_id)) for (game_id,) in ids))
    except Damaged as damage:
        with replacing(path, 0o644) as draft:
            _fill(Path(draft.name), map(edit, readable_games(path)))
            for side in side_files(path):
                side.unlink()
        return damage
    return None


def readable_games(path: Path) -> Iterator[StoredGame]:
    """Each game up to its first bad move."""
    with suppress(*UNREADABLE), file.unlocked(path) as db:
        for game_id in _ids(db):
            rows: list[Row] = []
            with suppress(*UNREADABLE):
                rows.extend(file.read_rows(db, game_id))
            if rows and (game := _rescue(db, game_id, rows)):
                yield game


def _ids(db: sqlite3.Connection) -> Iterator[int]:
    """Every number that may be a game's. A scan would end at the first bad page; look-ups get past it."""
    last = 0
    for game_id in count(1):
        with suppress(*UNREADABLE):
            if db.execute("SELECT 1 FROM moves WHERE game_id = ? LIMIT 1", (game_id,)).fetchone():
                yield (last := game_id)
        if game_id - last > LONGEST_GAP:
            return


def _rescue(db: sqlite3.Connection, game_id: int, rows: list[Row]) -> StoredGame | None:
    with suppress(*UNREADABLE):
        summary, notes = file.read_summary(db, game_id)
        if summary.moves == len(rows):
            return StoredGame(game_id, rows, summary, notes)
    # The notes describe the table after the last move. If that is lost, they would mislead.
    with suppress(Exception, SystemExit):  # A game's own code may raise anything.
        game = Tally(rows[0].entry(None)).summary().game
        return StoredGame(game_id, rows, Tally(*(row.entry(game) for row in rows)).summary(), "{}")
    return None


def _fill(draft: Path, games: Iterable[StoredGame]) -> int:
    with closing(file.connect(draft, "mode=rw")) as db:
        db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; {file.SCHEMA}")
        for game in games:
            file.write_game(db, game)
        db.execute("COMMIT")
        return int(db.execute("SELECT count(*) FROM games").fetchone()[0])
