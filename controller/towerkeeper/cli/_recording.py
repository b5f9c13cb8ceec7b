"""What the commands for recordings share."""

import inspect
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from towerkeeper.errors import UserError
from towerkeeper.recordings.columns import Hints, Rows
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.signals import MAX_RATE_HZ
from towerkeeper.text import plain

_bare = partial(Option, rich_help_panel="For a bare CSV, or to override recording.toml")
_hint = partial(Option, rich_help_panel="Where a file is ambiguous")

ProfileFile = Annotated[Path | None, Option(metavar="FILE", help="What `learn` has learnt of this rig.")]

_PROGRESS_EVERY_S = 2.0


def _open_recording(
    source: Annotated[Path, Argument(metavar="RECORDING", help="A recording's folder, or one CSV file.")],
    *,
    profile: ProfileFile = None,
    game: Annotated[str | None, _bare(metavar="NAME", help="The game.")] = None,
    piece_grams: Annotated[float | None, _bare(metavar="GRAMS", help="The lightest piece.")] = None,
    counts_per_gram: Annotated[
        float | None, _bare(metavar="COUNTS", help="If the file holds raw counts.")
    ] = None,
    tip_degrees: Annotated[float | None, _bare(metavar="DEGREES", help="The tilt that is a tip.")] = None,
    rate: Annotated[
        float | None, _hint(metavar="HZ", help="Samples a second, in place of the file's times.")
    ] = None,
    columns: Annotated[
        str | None, _hint(metavar="NAMES", help="As in time_ms,-,counts. - ignores one.")
    ] = None,
    time_unit: Annotated[Literal["s", "ms", "us", "ns"] | None, _hint(help="The unit of the times.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, _hint(help="The decimal mark.")] = None,
) -> Recording:
    if rate is not None and not 1 <= rate <= MAX_RATE_HZ:
        raise UserError(f"--rate takes from 1 to {MAX_RATE_HZ} samples a second, not {rate:g}.")
    given = {
        "game": game,
        "piece_grams": piece_grams,
        "counts_per_gram": counts_per_gram,
        "tip_degrees": tip_degrees,
    }
    mark = {None: None, "point": ".", "comma": ","}[decimal]
    return Recording(source, given, Hints(columns, time_unit, mark, rate), profile)


def takes_a_recording(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the argument and the options of `_open_recording`, in place of its first parameter."""
    source, *options = inspect.signature(_open_recording).parameters.values()
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def opened(**given: Any) -> None:
        recording = _open_recording(**{each.name: given.pop(each.name) for each in (source, *options)})
        command(recording, **given)

    vars(opened)["__signature__"] = inspect.Signature([source, *own, *options])
    opened.__annotations__ = _open_recording.__annotations__ | command.__annotations__
    return opened


class Progress:
    """A line on stderr now and then, so that a short run prints none."""

    def __init__(self) -> None:
        self._reported_at = time.monotonic()

    def report(self, text: str) -> None:
        if time.monotonic() - self._reported_at >= _PROGRESS_EVERY_S:
            self._reported_at = time.monotonic()
            print(plain(text), file=sys.stderr)


def with_progress(recording: Recording) -> Iterator[tuple[Rows, Rows]]:
    """The recording's arrays. Prints a long run's progress to stderr, and at the end what was skipped."""
    progress = Progress()
    for imu, load in recording.arrays():
        yield imu, load
        minute = max(rows[-1, 0] for rows in (imu, load) if len(rows)) / 60
        progress.report(f"{recording.path.name}: at minute {minute:.0f}")
    for note in recording.notes:
        print(plain(note), file=sys.stderr)
