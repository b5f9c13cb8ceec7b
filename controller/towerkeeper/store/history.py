"""Internal: reads the journal, in transactions short enough that a running service need not wait."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from towerkeeper.errors import UserError
from towerkeeper.store import journal_file as file
from towerkeeper.store.journal_file import Damaged, Newer
from towerkeeper.store.journal_rescue import damage_report
from towerkeeper.store.journal_summary import Summary
from towerkeeper.store.names import Forget, Names, load_names

# Far longer than any commit takes, even on an SD card.
PATIENCE_S = 3.0
MOST_PLAYERS = 20
MOST_RECORDS = 3
GAMES_AT_A_TIME = 50
UNNAMED = re.compile(r"Player \d+")
"""What a seat is called that was given no name. It is someone else in each game."""


class Past(Summary, frozen=True, kw_only=True):
    id: int


class Standing(Struct, frozen=True):
    name: str
    played: int
    """Finished games."""
    won: int


class Totals(Struct, frozen=True, kw_only=True):
    games: int = 0
    finished: int = 0
    calls: int = 0
    corrected: int = 0
    questions: int = 0


class GameTotals(Totals, frozen=True, kw_only=True):
    """All games of one title."""

    game: str
    title: str
    height_unit: str
    faces: dict[str, int]
    tallest: tuple[Past, ...]


class History(Totals, frozen=True, kw_only=True):
    players: tuple[Standing, ...] = ()
    podium: tuple[Standing, ...] = ()
    """The best who have a name and a win."""
    by_game: tuple[GameTotals, ...] = ()
    recent: tuple[Past, ...] = ()


def load_history(folder: Path, limit: int = 20) -> History:
    """The totals, and the `limit` latest games. Its cost does not grow with the journal."""
    names = load_names(folder)
    with reading(folder) as db:
        totals = db.execute("SELECT * FROM totals ORDER BY games DESC, game").fetchall()
        kinds, players = tuple(_kind(db, names, *row) for row in totals), _standings(db, names)
        return History(
            **{name: sum(getattr(kind, name) for kind in kinds) for name in Totals.__struct_fields__},
            players=players[:MOST_PLAYERS],
            podium=tuple(each for each in players if each.won and not UNNAMED.fullmatch(each.name))[
                :MOST_RECORDS
            ],
            by_game=kinds,
            recent=_games(db, names, "ORDER BY id DESC LIMIT ?", limit),
        )


def read_history(folder: Path, limit: int = 20) -> dict[str, Any]:
    """`load_history`, ready for JSON."""
    fields: dict[str, Any] = msgspec.to_builtins(load_history(folder, limit))
    return fields


def every_game(folder: Path) -> Iterator[Past]:
    """Oldest first. No lock is held while the caller works, or waits for a pager."""
    last, names = 0, load_names(folder)
    while True:
        with reading(folder) as db:
            games = _games(db, names, "WHERE id > ? ORDER BY id LIMIT ?", last, GAMES_AT_A_TIME)
        if not games:
            return
        yield from games
        last = games[-1].id


def moves_of(folder: Path, game_id: int) -> list[str]:
    """Lines that `replay` reads, with the names as they were typed."""
    with reading(folder) as db:
        if game_id > file.latest_id(db) or not _games(db, Names(), "WHERE id = ?", game_id):
            raise UserError(f"There is no game {game_id}. `towerkeeper history` lists their numbers.")
        rows, _, _ = file.read_game(db, game_id)
    return [row.move for row in rows]


def known_names(folder: Path) -> Counter[str]:
    """In how many games each name stands, finished or not."""
    return Counter(
        name for past in every_game(folder) for name in past.players if not UNNAMED.fullmatch(name)
    )


def forgetting(folder: Path, name: str) -> Forget:
    """The change that takes a name out of all games so far."""
    with reading(folder) as db:
        players = _standings(db, load_names(folder))
        found = next((each for each in players if each.name == name), Standing(name, 0, 0))
        return Forget(name, file.latest_id(db), found.played, found.won)


def _standings(db: sqlite3.Connection, names: Names) -> tuple[Standing, ...]:
    played, won = Counter[str](), Counter[str]()
    for row in db.execute("SELECT name, played, won FROM players"):
        name, played[name], won[name] = _checked(row, tuple[str, int, int])
    names.recount(played, won)
    standings = (Standing(name, count, max(won[name], 0)) for name, count in (+played).items())
    return tuple(sorted(standings, key=lambda each: (-each.won, each.played, each.name)))


def _kind(db: sqlite3.Connection, names: Names, *totals: object) -> GameTotals:
    game, games, finished, calls, corrected = _checked(totals, tuple[str, int, int, int, int])
    tallest = _games(db, names, "WHERE game = ? ORDER BY height DESC, id LIMIT ?", game, MOST_RECORDS)
    if not tallest:
        raise Damaged("its totals and its games disagree")
    faces = db.execute("SELECT face, count FROM faces WHERE game = ? AND count ORDER BY face", (game,))
    return GameTotals(
        game=game,
        title=tallest[0].title,
        games=games,
        finished=finished,
        calls=calls,
        corrected=corrected,
        questions=_checked(file.count_questions(db, game), int),
        height_unit=tallest[0].height_unit,
        faces=_checked(dict(faces), dict[str, int]),
        tallest=tuple(past for past in tallest if past.height),
    )


def _games(db: sqlite3.Connection, names: Names, which: str, *values: object) -> tuple[Past, ...]:
    ids = [game_id for (game_id,) in db.execute(f"SELECT id FROM games {which}", values)]
    return tuple(_past(each, file.read_summary(db, each)[0], names) for each in ids)


def _past(game_id: int, summary: Summary, names: Names) -> Past:
    """A player who is forgotten leaves an unnamed seat."""
    shown = {
        name: names.shown(name, game_id) or f"Player {seat}" for seat, name in enumerate(summary.players, 1)
    }
    sides: dict[str, Any] = {
        side: tuple(shown.get(name, name) for name in getattr(summary, side))
        for side in ("players", "winners", "losers")
    }
    return Past(id=game_id, **msgspec.structs.asdict(summary) | sides)


T = TypeVar("T")


def _checked(found: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(found, shape)
    except msgspec.ValidationError as error:
        raise Damaged("its totals are garbled") from error


@contextmanager
def reading(folder: Path, patience: int = 1) -> Iterator[sqlite3.Connection]:
    """One transaction, for which it waits `patience` times as long as usual. Raises UserError."""
    path = folder / file.FILE_NAME
    try:
        wait_s = patience * PATIENCE_S
        with file.transaction(path, write=False, wait_s=wait_s) if path.exists() else file.empty() as db:
            yield db
    except Newer as error:
        raise UserError(str(error)) from error
    except Damaged as error:
        with suppress(OSError):
            damage_report(path).touch()
        raise UserError(
            f"{path} is damaged ({error}). At its next move or start, `towerkeeper run` will set it aside "
            "and carry over what can be read."
        ) from error
    except (sqlite3.Error, OSError) as error:
        raise UserError(f"Cannot read {path}: {_explain(error)}") from error


def _explain(error: Exception) -> str:
    match file.error_name(error):
        case "BUSY" | "LOCKED":
            return "another program has locked it. Close that program."
        case "READONLY":
            return "a crash cut its last write short. Start `towerkeeper run`, which mends that."
        case _:
            reason = error.strerror if isinstance(error, OSError) else error
            return f"{reason}. Run this as the user that the service runs as."
