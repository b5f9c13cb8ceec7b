import math
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from towerkeeper.cli import _recording as options
from towerkeeper.errors import UserError, os_error_as
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import read_truth
from towerkeeper.recordings.setup import TRUTH_FILE
from towerkeeper.recordings.truth import match_calls

_PICTURE = "A .png or .svg file."


@options.takes_a_recording
def plot(
    recording: Recording,
    picture: Annotated[Path | None, Argument(metavar="[PICTURE]", help=_PICTURE, show_default=False)] = None,
    out: Annotated[
        Path | None, Option("--out", "--output", "-o", metavar="FILE", help="The same as PICTURE.")
    ] = None,
    start: Annotated[float | None, Option("--from", metavar="SECONDS", help="Draw from here.")] = None,
    end: Annotated[float | None, Option("--to", metavar="SECONDS", help="Draw up to here.")] = None,
) -> None:
    """Draw a recording's weight, tilt and calls."""
    if find_spec("matplotlib") is None:
        raise UserError(f"Plots need matplotlib. Run: {sys.executable} -m pip install matplotlib")
    from towerkeeper.recordings.plot import Curves, draw

    out = out or picture or Path(f"{recording.path.resolve().name.split('.csv')[0]}.png")
    if out.suffix.lower() not in (".png", ".svg"):
        raise UserError(f"Cannot draw to {out}. Give it a name that ends in .png or .svg.")
    truths = read_truth(recording.path) if (recording.path / TRUTH_FILE).exists() else []
    span_s = -math.inf if start is None else start, math.inf if end is None else end
    curves = Curves(recording, options.with_progress(recording), *span_s)
    if curves.start_s >= curves.end_s:
        raise UserError(f"{recording.path} has too little to draw" + (" there." if start or end else "."))
    calls = list(match_calls(truths, curves.events, recording.setup.piece_grams))
    with os_error_as(f"Cannot write {out}"):
        draw(curves, calls, out)
    print(out)
