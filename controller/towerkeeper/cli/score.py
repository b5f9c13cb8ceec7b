import json
import sys
from pathlib import Path
from typing import Annotated

from rich import box
from rich.console import Console
from rich.table import Table
from typer import Argument, Option

from towerkeeper.cli._options import AsJson
from towerkeeper.cli._recording import ProfileFile, Progress
from towerkeeper.recordings.score import Score
from towerkeeper.text import plain

_DELAYS = {"place": "Placed or lifted", "fall": "Fell", "tip": "Tipped"}


def score(
    recordings: Annotated[list[Path], Argument(metavar="RECORDING...", help="Folders with a truth.jsonl.")],
    misses: Annotated[bool, Option("--misses", help="List each call that was not right.")] = False,
    as_json: AsJson = False,
    profile: ProfileFile = None,
) -> None:
    """Compare the detector's calls with the truth."""
    total, progress = Score(), Progress()
    for done, recording in enumerate(recordings, 1):
        total.add_recording(recording, profile)
        progress.report(f"{done} of {len(recordings)} recordings")
    for miss in total.misses if misses else ():
        print(plain(miss), file=sys.stderr if as_json else sys.stdout)
    if as_json:
        print(json.dumps(total.figures()))
    else:
        Console().print(_counts(total.figures()), _delays(total.figures()))


def _counts(figures: dict[str, int]) -> Table:
    table = Table.grid(padding=(0, 2))
    for label, name, out_of in (
        ("Calls right", "right", "calls"),
        ("Asked", "asked", "calls"),
        ("Wrong without asking", "wrong", "calls"),
        ("Falls caught", "falls_caught", "falls"),
        ("False falls", "false_falls", None),
        ("Tips caught", "tips_caught", "tips"),
        ("False tips", "false_tips", None),
    ):
        count, whole = figures[name], figures[out_of] if out_of else 0
        table.add_row(label, *((f"{count} of {whole}", f"{count / whole:6.1%}") if whole else (str(count),)))
    return table


def _delays(figures: dict[str, int]) -> Table:
    table = Table("Told within, ms", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, title=" ")
    table.add_column("median", justify="right")
    table.add_column("p95", justify="right")
    for name, label in _DELAYS.items():
        table.add_row(label, *(str(figures.get(f"{name}_ms_{share}", "-")) for share in ("median", "p95")))
    return table
