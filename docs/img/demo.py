"""Draws demo.svg: the demo's screen as a pawn goes on. Run `.venv/bin/python docs/img/demo.py`.

Rich's own export fetches a font, and leaves seams between block characters. Here they become boxes.
"""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.style import Style

from towerkeeper.config import Web
from towerkeeper.terminal.canvas import ACROSS, BLOCKS, DOTS, UP
from towerkeeper.terminal.observer import Frame
from towerkeeper.terminal.runner import DemoRunner
from towerkeeper.terminal.schedule import ALL_THREE
from towerkeeper.terminal.screen import Screen
from towerkeeper.web.addresses import url
from towerkeeper_hw.clock import VirtualClock

DOT = 2
CELL_WIDTH, CELL_HEIGHT = ACROSS * DOT, UP * DOT
INKED = BLOCKS | {"█": 2**DOTS - 1, "▀": ~BLOCKS["▄"]}


def svg(runner: DemoRunner, columns: int, rows: int) -> str:
    console = Console(width=columns, height=rows)
    screen = Screen(runner, url(Web().host, Web().port))
    boxes, words = {}, []
    for row, segments in enumerate(console.render_lines(screen, console.options.update(height=rows))):
        cells = [(letter, style) for text, style, _ in segments for letter in text]
        for colour, path in _boxes(cells, row):
            boxes[colour] = boxes.get(colour, "") + path
        words += _words(cells, row)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {columns * CELL_WIDTH} {rows * CELL_HEIGHT}" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13" shape-rendering="crispEdges">'
        + "".join(f'\n<path fill="{colour}" d="{path}"/>' for (_, colour), path in sorted(boxes.items()))
        + "".join(words)
        + "\n</svg>\n"
    )


def _boxes(cells: list[tuple[str, Style]], row: int) -> Iterator[tuple[tuple[int, str], str]]:
    """Each with its layer and colour: first the backgrounds, then the blocks."""
    backgrounds = [("█", style.bgcolor) for _, style in cells]
    blocks = [(letter, style.color) for letter, style in cells]
    for layer, fills in enumerate((backgrounds, blocks)):
        column = 0
        for (letter, colour), run in groupby(fills):
            repeats = len(list(run))
            if dots := [divmod(bit, UP) for bit in range(DOTS) if INKED.get(letter, 0) >> bit & 1]:
                (left, bottom), (right, top) = dots[0], dots[-1]
                width, height = (right + 1 - left) * DOT, (top + 1 - bottom) * DOT
                y = (row * UP + UP - 1 - top) * DOT
                joined = width == CELL_WIDTH
                width *= repeats if joined else 1
                for each in range(column, column + (1 if joined else repeats)):
                    x = each * CELL_WIDTH + left * DOT
                    yield (layer, colour.name), f"M{x} {y}h{width}v{height}h-{width}z"
            column += repeats


def _words(cells: list[tuple[str, Style]], row: int) -> Iterator[str]:
    """Each letter is given its place, so that any font keeps to the grid."""
    letters = [(column, *cell) for column, cell in enumerate(cells) if cell[0] not in INKED]
    for style, run in groupby(letters, key=lambda letter: letter[2]):
        columns, text, _ = zip(*run, strict=True)
        place = f'x="{" ".join(str(column * CELL_WIDTH) for column in columns)}" y="{row * CELL_HEIGHT + 12}"'
        bold = ' font-weight="bold"' if style.bold else ""
        yield f'\n<text {place} fill="{style.color.name}"{bold}>{escape("".join(text))}</text>'


def _worth_showing(frame: Frame) -> bool:
    return len(frame.picture["pieces"]) >= 9 and frame.picture["hand"] and bool(frame.outputs.rings)


def main() -> None:
    with TemporaryDirectory() as folder:
        runner = DemoRunner(Path(folder), ALL_THREE, 3.0, VirtualClock())
        with runner.harness:
            while not _worth_showing(runner.observer.frame):
                if runner.finished:
                    raise SystemExit("No tower grew tall. Choose other seeds in terminal/schedule.py.")
                runner.step()
            Path(__file__).with_suffix(".svg").write_text(svg(runner, 104, 30), encoding="utf-8")


if __name__ == "__main__":
    main()
