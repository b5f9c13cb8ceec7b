"""The demo's whole screen. It fits 80 by 24, and spreads out if there is more room."""

from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.layout import Layout
from rich.padding import Padding
from rich.styled import Styled
from rich.table import Column, Table
from rich.text import Text

from towerkeeper.games import find_game
from towerkeeper.sim.palette import CYAN, GREEN, INK, MUTED, NIGHT, TRACK, YELLOW
from towerkeeper.terminal import panels
from towerkeeper.terminal.canvas import style
from towerkeeper.terminal.observer import Frame, minutes
from towerkeeper.terminal.panels import heading, line
from towerkeeper.terminal.runner import DemoRunner
from towerkeeper.terminal.side_view import SideView
from towerkeeper.text import plain

LIGHTS_WIDTH, LIGHTS_ROWS = 13, 6
PANELS_WIDTHS = (44, 72)
GUTTER = 2


class Screen:
    """Draws the observer's latest frame."""

    def __init__(self, runner: DemoRunner, url: str) -> None:
        self._runner, self._url = runner, url

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        frame = self._runner.observer.frame
        columns, rows = options.max_width, options.height or console.height
        width = min(max(columns // 2, PANELS_WIDTHS[0]), PANELS_WIDTHS[1], columns)
        beside = Padding(_panels(frame, max(width - GUTTER - 1, 2), rows), (0, 1, 0, GUTTER))
        body = Layout()
        body.split_row(Layout(SideView(frame)), Layout(beside, size=width))
        screen = Layout()
        screen.split_column(
            Layout(self._title(frame), size=1),
            body,
            Layout(_prompt(frame), size=1),
            Layout(self._footer(), size=1),
        )
        yield Styled(screen, style(INK, NIGHT))

    def _title(self, frame: Frame) -> Table:
        runner = self._runner
        title = line(Text(" Towerkeeper  ", style(YELLOW, bold=True)), (frame.view.title, INK))
        place = f"game {runner.game} of {runner.games} · " * (runner.games > 1)
        pace = f"simulated · {place}speed {runner.speed:g} · {minutes(frame.now - frame.began_at)} "
        return _apart(title, line((pace, MUTED)))

    def _footer(self) -> Table:
        if guest_s := self._runner.guest_s:
            note = line((f" The table is yours. Left alone, the demo goes on in {guest_s:.0f} s.", CYAN))
        else:
            note = line((" Watch or join in at ", MUTED), (self._url, CYAN))
        return _apart(note, line(("Ctrl-C ends it ", MUTED)))


def _panels(frame: Frame, width: int, rows: int) -> Layout:
    state = frame.view.state
    score_rows = max(LIGHTS_ROWS, rows // 5)
    score = panels.score(state, score_rows) if state else []
    players_width = max(width - LIGHTS_WIDTH - 1, 1)
    top = Table.grid(Column(width=players_width), Column(width=LIGHTS_WIDTH), padding=(0, 1))
    top.add_row(
        Group(heading("Players", players_width), *score),
        Group(heading("Console", LIGHTS_WIDTH), *panels.lights(frame.outputs)),
    )
    gap = [line()] * (rows >= 30)
    sensors = panels.weight_trace(frame, width, max(rows // 7, 1))
    if state and find_game(state.game).tower.rocks:
        sensors = [*panels.tilt_gauge(frame, width), *gap, *sensors]
    layout = Layout()
    layout.split_column(
        Layout(Group(*gap, top), size=1 + max(len(score), LIGHTS_ROWS) + 2 * len(gap)),
        Layout(Group(*sensors), size=len(sensors) + len(gap)),
        Layout(panels.CallsPanel(frame)),
    )
    return layout


def _prompt(frame: Frame) -> Padding:
    view, state = frame.view, frame.view.state
    text, colours = view.prompt, style(INK, TRACK, bold=True)
    if view.question:
        text, colours = f"{text}  {' / '.join(view.question.choices)}", style(NIGHT, CYAN, bold=True)
    elif view.mismatch or view.paused or view.calibrating:
        colours = style(NIGHT, YELLOW, bold=True)
    elif state and state.over and not view.menu:
        text, colours = find_game(state.game).judge({}).result(state), style(NIGHT, GREEN, bold=True)
    return Padding(line(plain(text)), (0, 1), style=colours)


def _apart(left: Text, right: Text) -> Table:
    row = Table.grid(Column(ratio=1), Column(), expand=True)
    row.add_row(left, right)
    return row
