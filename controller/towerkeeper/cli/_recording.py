"""What the commands for recordings and calibration share."""

import sys
import time
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from towerkeeper.errors import UserError
from towerkeeper.games import Game, find_game
from towerkeeper.recordings.layout import Hints
from towerkeeper.recordings.reader import Recording
from towerkeeper.rules import Refused
from towerkeeper_hw.samples import Sample


class TimeUnit(StrEnum):
    s = "s"
    ms = "ms"
    us = "us"
    ns = "ns"


class Decimal(StrEnum):
    point = "point"
    comma = "comma"


_BARE, _DOUBT = "For a bare CSV, or to override recording.toml", "Where a file is ambiguous"

Source = Annotated[Path, Argument(metavar="RECORDING", help="A recording's folder, or one CSV file.")]
GameName = Annotated[str | None, Option("--game", metavar="GAME", help="The game.", rich_help_panel=_BARE)]
PieceGrams = Annotated[
    float | None, Option(metavar="GRAMS", help="The lightest piece.", rich_help_panel=_BARE)
]
CountsPerGram = Annotated[
    float | None, Option(metavar="COUNTS", help="If the file holds raw counts.", rich_help_panel=_BARE)
]
TipDegrees = Annotated[
    float | None, Option(metavar="DEGREES", help="The tilt that is a tip.", rich_help_panel=_BARE)
]
ColumnNames = Annotated[
    str | None,
    Option(
        "--columns", metavar="NAMES", help="As in time_ms,-,counts. - ignores one.", rich_help_panel=_DOUBT
    ),
]
TimeUnitOption = Annotated[TimeUnit | None, Option(help="The unit of the times.", rich_help_panel=_DOUBT)]
DecimalOption = Annotated[Decimal | None, Option(help="The decimal mark.", rich_help_panel=_DOUBT)]

Fault = Annotated[str | None, Option(metavar="NAME", help="With --mock: a fault of the hardware.")]

_PROGRESS_EVERY_S = 2.0


def named_game(name: str) -> Game:
    try:
        return find_game(name)
    except Refused as refusal:
        raise UserError(str(refusal)) from refusal


def hints(columns: str | None, time_unit: TimeUnit | None, decimal: Decimal | None) -> Hints:
    return Hints(columns, time_unit, {None: None, Decimal.point: ".", Decimal.comma: ","}[decimal])


def given(
    game: str | None, piece_grams: float | None, counts_per_gram: float | None, tip_degrees: float | None
) -> dict[str, object]:
    """The options that stand for keys of recording.toml."""
    return {
        "game": game,
        "piece_grams": piece_grams,
        "counts_per_gram": counts_per_gram,
        "tip_degrees": tip_degrees,
    }


class Progress:
    """A line on stderr now and then, so that a short run prints none."""

    def __init__(self) -> None:
        self._told_at = time.monotonic()

    def tell(self, text: str) -> None:
        if time.monotonic() - self._told_at >= _PROGRESS_EVERY_S:
            self._told_at = time.monotonic()
            print(text, file=sys.stderr)


def with_progress(recording: Recording) -> Iterator[list[Sample]]:
    """The recording's batches. Tells stderr how far a long run has come, and at the end what was skipped."""
    progress = Progress()
    for batch in recording.batches():
        yield batch
        share = f"{recording.bytes_read / recording.size_bytes:.0%}, " if recording.size_bytes else ""
        progress.tell(f"{recording.path.name}: {share}at minute {batch[-1].time_s / 60:.0f}")
    for note in recording.notes:
        print(note, file=sys.stderr)
