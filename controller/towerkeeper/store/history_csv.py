"""Internal: past games for a spreadsheet, one row for each player of each game."""

import csv
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TextIO

from towerkeeper.store.history import PastGame

COLUMNS = ("id", "game", "started", "seat", "player", "result", "height", "moves", "calls", "corrected")


def write_csv(games: Iterable[PastGame], out: TextIO) -> None:
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for past in games:
        started = datetime.fromtimestamp(past.started, UTC).astimezone().isoformat(timespec="seconds")
        for seat, (player, result) in enumerate(zip(past.players, past.results, strict=True), start=1):
            who = (past.id, _as_text(past.game), started, seat, _as_text(player), result)
            writer.writerow((*who, past.height, past.moves, past.calls, past.corrected))


def _as_text(name: str) -> str:
    """Quotes alone do not stop a spreadsheet from running a formula. Some trim spaces, or fold wide signs."""
    return f"'{name}" if unicodedata.normalize("NFKC", name).lstrip().startswith(tuple("=+-@")) else name
