"""Internal: past games for a spreadsheet, one row for each player of each game."""

import csv
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TextIO

from towerkeeper.store.history import Past

COLUMNS = ("id", "game", "started", "seat", "player", "result", "height", "moves", "calls", "corrected")


def write_csv(games: Iterable[Past], out: TextIO) -> None:
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for past in games:
        started = datetime.fromtimestamp(past.started, UTC).astimezone().isoformat(timespec="seconds")
        for seat, player in enumerate(past.players, start=1):
            who = (past.id, _as_text(past.game), started, seat, _as_text(player), _result(past, player))
            writer.writerow((*who, past.height, past.moves, past.calls, past.corrected))


def _result(past: Past, player: str) -> str:
    if not past.over:
        return "unfinished"
    return "won" if player in past.winners else "lost" if player in past.losers else "left"


def _as_text(name: str) -> str:
    """Quotes alone do not stop a spreadsheet from running a formula. Some trim spaces, or fold wide signs."""
    return f"'{name}" if unicodedata.normalize("NFKC", name).lstrip().startswith(tuple("=+-@")) else name
