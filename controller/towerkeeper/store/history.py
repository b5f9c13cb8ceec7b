"""Internal: reads past games and adds them up, in transactions so short that the service need not wait."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from heapq import nlargest
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from towerkeeper.errors import UserError
from towerkeeper.store import journal_file as file
from towerkeeper.store.erasure import anonymised, joined
from towerkeeper.store.journal_file import Damaged
from towerkeeper.store.journal_rescue import damage_report
from towerkeeper.store.journal_summary import Summary
from towerkeeper.store.names import Names, load_names

# Far longer than any commit takes, even on an SD card.
PATIENCE_S = 3.0
MOST_PLAYERS = 20
MOST_RECORDS = 3
TREND_GAMES = 10
GAMES_AT_A_TIME = 500
UNNAMED = re.compile(r"Player \d+")
"""What a seat is called that was given no name. It is someone else in each game."""


class PastGame(Summary, frozen=True, kw_only=True):
    id: int
    results: tuple[str, ...]
    """By seat: `won`, `lost`, `left` or `unfinished`. After a merge, two seats may have one name."""


class Standing(Struct, frozen=True):
    name: str
    played: int
    """Finished games."""
    won: int
    steadiest: int | None = None
    """Their best mean steadiness in one game."""
    trend: tuple[int, ...] = ()
    """Their mean steadiness in each of their latest games, the oldest first."""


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
    tallest: tuple[PastGame, ...]


class History(Totals, frozen=True, kw_only=True):
    players: tuple[Standing, ...] = ()
    podium: tuple[Standing, ...] = ()
    """The best of the players who have a name and a win."""
    by_game: tuple[GameTotals, ...] = ()
    recent: tuple[PastGame, ...] = ()


def load_history(folder: Path, limit: int = 20) -> History:
    """The totals, and the `limit` latest games."""
    games, by_name = list(every_game(folder)), defaultdict(list)
    for past in games:
        by_name[past.game].append(past)
    players = _standings(games)
    podium = [each for each in players if each.won and not UNNAMED.fullmatch(each.name)]
    return History(
        **_totals(games),
        players=tuple(players[:MOST_PLAYERS]),
        podium=tuple(podium[:MOST_RECORDS]),
        by_game=tuple(sorted(map(_game_totals, by_name.values()), key=lambda each: (-each.games, each.game))),
        recent=tuple(games[::-1][:limit]),
    )


def every_game(folder: Path) -> Iterator[PastGame]:
    """Oldest first. No lock is held while the caller works, or waits for a pager."""
    last, names = 0, load_names(folder)
    while (folder / file.FILE_NAME).exists():
        with reading(folder) as db:
            games = file.read_summaries(db, last, GAMES_AT_A_TIME)
        yield from (_past_game(game_id, summary, names) for game_id, summary in games)
        if len(games) < GAMES_AT_A_TIME:
            return
        last = games[-1][0]


def moves_of(folder: Path, game_id: int) -> list[str]:
    """Lines that `replay` reads. Merged and hidden names are as they were typed."""
    names = load_names(folder)
    if 0 < game_id < 2**63 and (folder / file.FILE_NAME).exists():
        with reading(folder) as db:
            if db.execute("SELECT 1 FROM games WHERE id = ?", (game_id,)).fetchone():
                return [row.move for row in anonymised(file.read_game(db, game_id), names).rows]
    raise UserError(f"There is no game {game_id}. `towerkeeper history` lists their numbers.")


def known_names(folder: Path) -> Counter[str]:
    """In how many games each name stands, even if that game is unfinished or the `join` was undone."""
    names, games = load_names(folder), {past.id: set(past.players) for past in every_game(folder)}
    query = "SELECT game_id, move FROM moves WHERE game_id >= ? AND game_id < ? AND move LIKE '%join%'"
    for first in range(1, max(games, default=0) + 1, GAMES_AT_A_TIME):
        with reading(folder) as db:
            for game_id, move in db.execute(query, (first, first + GAMES_AT_A_TIME)):
                with suppress(KeyError, msgspec.DecodeError):  # A damaged row must not hide the other names.
                    games[game_id].update(filter(None, (names.shown(n, game_id) for n in joined([move]))))
    return Counter(name for players in games.values() for name in players if not UNNAMED.fullmatch(name))


def _past_game(game_id: int, summary: Summary, names: Names) -> PastGame:
    seats = names.seat_labels(summary.players, game_id)
    shown = {name: seats.get(name) or names.shown(name, game_id) or name for name in summary.players}
    results = dict.fromkeys(summary.winners, "won") | dict.fromkeys(summary.losers, "lost")
    fields = msgspec.structs.asdict(summary)
    for side in ("players", "winners", "losers") if tuple(shown.values()) != summary.players else ():
        fields[side] = tuple(shown.get(name, name) for name in fields[side])
    fields["forgotten"] += tuple(seats.values())
    by_seat = (results.get(name, "left" if summary.over else "unfinished") for name in summary.players)
    return PastGame(id=game_id, results=tuple(by_seat), **fields)


def _totals(games: Sequence[PastGame]) -> dict[str, Any]:
    sums = {name: sum(getattr(past, name) for past in games) for name in ("calls", "corrected", "questions")}
    return {"games": len(games), "finished": sum(past.over for past in games), **sums}


def _standings(games: Sequence[PastGame]) -> list[Standing]:
    won = Counter(name for past in games for name in past.winners if name not in past.forgotten)
    lost = Counter(name for past in games for name in past.losers if name not in past.forgotten)
    scores = defaultdict(list)
    for past in games:
        for name, score in zip(past.players, past.steadiness, strict=False):
            if score is not None and name not in past.forgotten:
                scores[name].append(score)
    standings = (
        Standing(name, played, won[name], max(scores[name], default=None), tuple(scores[name][-TREND_GAMES:]))
        for name, played in (won + lost).items()
    )
    return sorted(standings, key=lambda each: (-each.won, each.played, each.name))


def _game_totals(games: Sequence[PastGame]) -> GameTotals:
    faces = Counter[str]()
    for past in games:
        faces.update(past.faces)
    tallest = nlargest(MOST_RECORDS, games, key=lambda past: past.height)
    return GameTotals(
        **_totals(games),
        game=games[-1].game,
        title=games[-1].title,
        height_unit=games[-1].height_unit,
        faces=dict(sorted(faces.items())),
        tallest=tuple(past for past in tallest if past.height),
    )


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """One transaction. Raises UserError."""
    path = folder / file.FILE_NAME
    try:
        with file.transaction(path, write=False, wait_s=PATIENCE_S) as db:
            yield db
    except Damaged as error:
        with suppress(OSError):
            damage_report(path).touch()
        raise UserError(
            f"{path} is damaged ({error}). At its next move or start, `towerkeeper run` will set it aside "
            "and carry over what can be read."
        ) from error
    except file.TROUBLE as error:
        crashed = "a crash cut the last write short. Start `towerkeeper run`, which mends that."
        why = crashed if file.error_name(error) == "READONLY" else file.explain(error, path)
        raise UserError(f"The games cannot be read: {why}") from error
