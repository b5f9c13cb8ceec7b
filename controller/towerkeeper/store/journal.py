"""Internal: every move of every game, kept so that neither a pulled plug nor a bad disk stops play."""

import errno
import logging
import os
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from towerkeeper.errors import UserError
from towerkeeper.rules import Refused, Start
from towerkeeper.store import journal_file as file
from towerkeeper.store import journal_rescue as rescue
from towerkeeper.store.erasure import anonymised, erase_forgotten
from towerkeeper.store.journal_file import TROUBLE, Damaged, Row, StoredGame
from towerkeeper.store.journal_summary import Entry, Tally
from towerkeeper.store.names import load_names
from towerkeeper.text import replace_names, seat_names

__all__ = ["Entry", "Journal", "Saved"]

log = logging.getLogger(__name__)

# A move waits this long for a lock: enough for `history` on a Pi Zero, and short enough to play on.
PATIENCE_S = 1.0
# Once the journal is known to be locked, no move should wait for it noticeably.
RETRY_PATIENCE_S = 0.02


class Saved(NamedTuple):
    entries: list[Entry]
    notes: dict[str, Any]


@dataclass(eq=False)
class _Game:
    """It is kept in memory in full, so that it can be written again to a file that has lost it."""

    rows: list[Row]
    tally: Tally
    notes: str = "{}"
    id: int = 0


class Journal:
    """Its methods block, are for one thread at a time, and never raise for trouble with the disk."""

    def __init__(self, folder: Path) -> None:
        self.problem: str | None = None
        """Why moves are not being saved, and the remedy."""
        self.notice: str | None = None
        """What became of a damaged file, or of a game that could not be resumed."""
        self._path = folder / file.FILE_NAME
        self._game: _Game | None = None
        self._unsaved: dict[_Game, None] = {}  # In order, and each once.
        if not self._attempt(self._load) and self._game is None:
            self._load_unlocked()

    def resume(self) -> Saved | None:
        """The latest game, if it can be played on."""
        if not (game := self._game):
            return None
        name = game.tally.summary().game
        return Saved([row.entry(name) for row in game.rows], msgspec.json.decode(game.notes))

    def append(
        self,
        entries: Iterable[Entry],
        notes: dict[str, Any] | None = None,
        asked: bool = False,
        steadiness: tuple[int | None, ...] = (),
    ) -> bool:
        """Takes legal moves, and the last game's notes. True once they and all before them are durable.

        `asked` counts a new question in that game, and `steadiness` is for its summary after these moves.
        """
        for entry in entries:
            if isinstance(entry.move, Start):
                self._game = _Game([], Tally(entry))
            elif self._game:
                self._game.tally.add(entry)
            else:
                raise Refused("A game's first entry is its `start`.")
            self._game.tally.steadiness = steadiness
            self._game.rows.append(Row.of(len(self._game.rows) + 1, entry))
            self._unsaved[self._game] = None
        if self._game and notes is not None and (text := file.to_json(notes)) != self._game.notes:
            self._game.notes = text
            self._unsaved[self._game] = None
        if self._game and asked:
            self._game.tally.questions += 1
            self._unsaved[self._game] = None
        return self._attempt(self._write) if self._unsaved or self.problem else True

    def anonymise_latest(self) -> bool:
        """Takes forgotten names out of the latest game, which is quick. True if `erase` must follow.

        The game in memory and the one in the file change together, or not at all.
        """
        try:
            names = load_names(self._path.parent)
        except UserError as error:
            self._notify(str(error))
            return False
        latest: list[StoredGame] = []

        def rename(db: sqlite3.Connection) -> None:
            self._write(db)
            if game_id := file.latest_id(db):
                latest[:] = [anonymised(file.read_game(db, game_id), names)]
                file.write_game(db, *latest)

        if not (names.to_erase and self._attempt(rename)):
            return False
        for game in latest:
            self._adopt(game)
        return True

    def erase(self) -> bool:
        """Takes forgotten names out of every other game and file. Returns what `append` would."""
        try:
            erase_forgotten(self._path.parent)
        except TROUBLE as error:
            why = file.explain(error, self._path.parent)
            self._notify(f"A forgotten name is hidden, but not erased until the next start: {why}")
        return self.problem is None

    def close(self) -> None:
        """Tries once more to catch up. The file is open only while it is written."""
        if self._unsaved and not self.append([]):
            log.error("The latest moves were never saved. %s", self.problem)

    def _attempt(self, work: Callable[[sqlite3.Connection], None]) -> bool:
        try:
            try:
                self._transact(work)
            except Damaged as damage:
                aside, games = rescue.set_aside(self._path)
                self._notify(
                    f"The journal was damaged ({damage}), and is kept as {aside}. "
                    f"Games carried over: {games}."
                )
                self._transact(work)
        except TROUBLE as error:
            problem = f"The game is not being saved: {file.explain(error, self._path)}"
            if problem != self.problem:
                log.warning("%s", problem)
            self.problem = problem
            return False
        if self.problem:
            log.info("The journal has caught up.")
        self.problem = None
        self._unsaved.clear()
        return True

    def _transact(self, work: Callable[[sqlite3.Connection], None]) -> None:
        if not self._path.exists():
            rescue.create(self._path)
        file.check_header(self._path)
        if rescue.damage_report(self._path).exists():
            raise Damaged("`history` could not read it")
        if not os.access(self._path, os.W_OK, effective_ids=True):  # SQLite would not say until a move.
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        wait_s = RETRY_PATIENCE_S if self.problem else PATIENCE_S
        with file.transaction(self._path, write=True, wait_s=wait_s) as db:
            work(db)

    def _write(self, db: sqlite3.Connection) -> None:
        for table in file.OLD_TOTALS:
            db.execute(f"DROP TABLE IF EXISTS {table}")
        for game in self._unsaved:
            # The file is asked what it has, because a commit that reported an error may have landed.
            stored = file.stored_count(db, game.id, game.rows)
            if not stored:
                game.id = file.latest_id(db) + 1
            file.write_game(db, StoredGame(game.id, game.rows[stored:], game.tally.summary(), game.notes))

    def _load(self, db: sqlite3.Connection) -> None:
        if game_id := file.latest_id(db):
            self._adopt(file.read_game(db, game_id))

    def _load_unlocked(self) -> None:
        """A file that cannot be written, or even locked, may still tell whose turn it is."""
        with suppress(*TROUBLE):
            file.check_header(self._path)
            for game in deque(rescue.readable_games(self._path), maxlen=1):
                self._adopt(game)

    def _adopt(self, game: StoredGame) -> None:
        summary, self._game = game.summary, None
        try:
            tally = Tally(*(row.entry(summary.game) for row in game.rows))
        except (Exception, SystemExit) as error:  # noqa: BLE001 (a game's own code may raise anything)
            why = replace_names(str(error), seat_names(summary.players))
            self._notify(
                f"The last game, of {summary.title}, stays in the history but cannot be resumed. "
                f"Was its plug-in, {summary.game}, removed or changed? {why}"
            )
        else:
            tally.questions, tally.forgotten = summary.questions, summary.forgotten
            tally.steadiness = summary.steadiness
            self._game = _Game(list(game.rows), tally, game.notes, game.id)

    def _notify(self, notice: str) -> None:
        log.warning("%s", notice)
        self.notice = notice
