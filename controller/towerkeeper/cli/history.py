import csv
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec
from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text
from typer import Option

from towerkeeper.cli._options import AsJson, MockState, StateFolder
from towerkeeper.config import state_folder
from towerkeeper.errors import UserError
from towerkeeper.store.folder import recover
from towerkeeper.store.history import GameTotals, History, PastGame, every_game, load_history, moves_of
from towerkeeper.text import plain

BAR_WIDTH = 30
CSV_COLUMNS = ("id", "game", "started", "seat", "player", "result", "height", "moves", "calls", "corrected")


def history(
    state: StateFolder = None,
    mock: MockState = False,
    limit: Annotated[int, Option(min=1, max=100_000, metavar="N", help="How many games to list.")] = 10,
    export: Annotated[
        str | None, Option(metavar="GAME", help="Print moves for `replay`: a game's number, `last` or `all`.")
    ] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print every game as CSV, one row a player.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show past games, wins, the tallest towers and the die's faces."""
    folder = recover(state_folder(state, mock))
    if state and not state.is_dir():
        raise UserError(f"There is no folder {state}. Give the --state that `towerkeeper run` has.")
    if as_csv and (as_json or export):
        raise UserError("--csv goes with neither --json nor --export. Choose one.")
    if export is not None:
        for game_id in _game_ids(folder, export):
            print("\n".join(moves_of(folder, game_id)))
    elif as_csv:
        _write_csv(every_game(folder))
    elif as_json:
        print(msgspec.json.encode(load_history(folder, limit)).decode())
    elif (found := load_history(folder, limit)).games:
        console = Console(markup=False, emoji=False, highlight=False)
        for part in _report(found):
            console.print(part)
    else:
        print(f"No game has been played yet. The journal will be in {folder}.")
        if not (state or mock) and state_folder(None, mock=True).exists():
            print("For the games of `run --mock`, add --mock.")


def _game_ids(folder: Path, which: str) -> Iterable[int]:
    if which == "all":
        return (past.id for past in every_game(folder))
    if which == "last":
        return [past.id for past in load_history(folder, limit=1).recent]
    if which.isdecimal():
        return [int(which)]
    raise UserError(f"--export takes a game's number, `last` or `all`, not {which!r}.")


def _write_csv(games: Iterable[PastGame]) -> None:
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(CSV_COLUMNS)
    for past in games:
        started = datetime.fromtimestamp(past.started, UTC).astimezone().isoformat(timespec="seconds")
        for seat, (player, result) in enumerate(zip(past.players, past.results, strict=True), start=1):
            who = (past.id, _as_text(past.game), started, seat, _as_text(player), result)
            writer.writerow((*who, past.height, past.moves, past.calls, past.corrected))


def _as_text(name: str) -> str:
    """Quotes alone do not stop a spreadsheet from running a formula. Some trim spaces, or fold wide signs."""
    return f"'{name}" if unicodedata.normalize("NFKC", name).lstrip().startswith(tuple("=+-@")) else name


def _report(found: History) -> Iterator[RenderableType]:
    yield _heading("Latest games", f"{found.games:,} played, {found.finished:,} to the end")
    yield _table(
        (
            _figures("No."),
            Column("Started", no_wrap=True),
            Column("Game", no_wrap=True),
            Column("Height", no_wrap=True),
            Column("Result", overflow="fold"),
        ),
        ((past.id, _when(past), past.title, _height(past), _result(past)) for past in found.recent),
    )
    if found.players:
        yield _heading("\nWins")
        yield _table(
            (Column("Player", overflow="fold"), _figures("Won"), _figures("Played"), _figures("Steadiest")),
            ((each.name, each.won, each.played, each.steadiest) for each in found.players),
        )
    for kind in found.by_game:
        yield _heading(f"\n{kind.title}", f"{kind.games:,} played, {kind.finished:,} to the end")
        yield from _records(kind)


def _records(kind: GameTotals) -> Iterator[RenderableType]:
    facts = Table.grid(Column(style="dim", width=9), padding=(0, 2))
    for rank, past in enumerate(kind.tallest):
        facts.add_row("" if rank else "Tallest", f"{_height(past)} in game {past.id}, {_when(past)}")
    if kind.calls:
        share = kind.corrected / kind.calls
        facts.add_row("Corrected", f"{kind.corrected:,} of the referee's {kind.calls:,} calls ({share:.1%})")
    if kind.questions:
        facts.add_row("Questions", f"{kind.questions:,}")
    if kind.faces:
        facts.add_row("Die", _bars(kind.faces))
    if facts.row_count:
        yield facts


def _bars(faces: dict[str, int]) -> Table:
    bars = Table.grid(Column(), Column(justify="right"), padding=(0, 1))
    for face, count in faces.items():
        bar = "▇" * max(1, round(BAR_WIDTH * count / max(faces.values())))
        bars.add_row(plain(face), f"{count:,}", Text(bar, "cyan"))
    return bars


def _heading(title: str, aside: str = "") -> Text:
    return Text.assemble((title, "bold"), (f"  {aside}" if aside else "", "dim"))


def _table(columns: Iterable[Column], rows: Iterable[Iterable[object]]) -> Table:
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, header_style="dim", padding=(0, 1, 0, 0))
    for row in rows:
        table.add_row(*("" if cell is None else plain(str(cell)) for cell in row))
    return table


def _figures(header: str) -> Column:
    return Column(header, justify="right", no_wrap=True)


def _when(past: PastGame) -> str:
    return f"{datetime.fromtimestamp(past.started):%Y-%m-%d %H:%M}"


def _height(past: PastGame) -> str:
    return f"{past.height} {past.height_unit.removesuffix('s') if past.height == 1 else past.height_unit}"


def _result(past: PastGame) -> str:
    if not past.over:
        return "unfinished"
    if past.winners and not 0 < len(past.losers) < len(past.winners):
        return f"{', '.join(past.winners)} won"
    return f"{', '.join(past.losers)} lost"
