"""Pictures in a terminal. Shapes are drawn in fine dots, and each cell gets the block that fits them best."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise, product

from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from towerkeeper.sim.shapes import Shape, standing
from towerkeeper_hw.outputs import Rgb

# Dots to a cell. A cell is twice as tall as it is wide, so they are square.
ACROSS, UP = 4, 8
DOTS = ACROSS * UP


def _dots(columns: range, rows: range) -> int:
    """As a mask, whose bits go up each column in turn."""
    return sum(1 << (x * UP + y) for x, y in product(columns, rows))


_LEFT, _RIGHT, _LOWER, _UPPER = range(2), range(2, 4), range(4), range(4, 8)
# The dots that each block inks. Swapping its two colours gives the blocks that are not here.
BLOCKS = {
    **{block: _dots(range(ACROSS), range(rows)) for rows, block in enumerate(" ▁▂▃▄▅▆▇")},
    "▌": _dots(_LEFT, range(UP)),
    "▖": _dots(_LEFT, _LOWER),
    "▗": _dots(_RIGHT, _LOWER),
    "▘": _dots(_LEFT, _UPPER),
    "▝": _dots(_RIGHT, _UPPER),
}


@lru_cache(maxsize=4096)
def style(colour: Rgb, on: Rgb | None = None, bold: bool | None = None) -> Style:
    return Style(color=Color.from_rgb(*colour), bgcolor=Color.from_rgb(*on) if on else None, bold=bold)


class Canvas:
    """Measured in dots from the bottom left corner. It takes up to 256 colours."""

    def __init__(self, columns: int, rows: int, colour: Rgb) -> None:
        self.width, self.height = columns * ACROSS, rows * UP
        self._inks = {colour: 0}
        # Laid out so that each cell's dots lie together, in the order of a mask's bits.
        self._rows = [bytearray(columns * DOTS) for _ in range(rows)]

    def draw(self, shape: Shape) -> None:
        ink = bytes([self._inks.setdefault(shape.colour, len(self._inks))])
        for y, crossings in self._crossings(_on_the_grid(shape).outline()).items():
            left, right = max(round(min(crossings)), 0), min(round(max(crossings)), self.width)
            if left < right:
                self._rows[y // UP][left * UP + y % UP : right * UP : UP] = ink * (right - left)

    def segments(self) -> Iterator[Segment]:
        colours = list(self._inks)
        for row in map(bytes, reversed(self._rows)):
            cells = (_best_block(row[start : start + DOTS]) for start in range(0, len(row), DOTS))
            for (block, ink, paper), run in groupby(cells):
                yield Segment(block * len(list(run)), style(colours[ink], colours[paper]))
            yield Segment.line()

    def _crossings(self, outline: list[complex]) -> dict[int, list[float]]:
        """Where the outline crosses the middle of each row of dots."""
        crossings: dict[int, list[float]] = {}
        for start, end in pairwise([*outline, outline[0]]):
            low, high = sorted((start.imag - 0.5, end.imag - 0.5))
            for y in range(max(math.ceil(low), 0), min(math.ceil(high), self.height)):
                share = (y + 0.5 - start.imag) / (end.imag - start.imag)
                crossings.setdefault(y, []).append(start.real + share * (end.real - start.real))
        return crossings


def _on_the_grid(shape: Shape) -> Shape:
    """An upright box fills whole half cells. Two colours can always show those, so its edges are clean."""
    if shape.turn or shape.radius or shape.taper:
        return shape
    width = ACROSS * max(round(shape.width / ACROSS), 1)
    left = ACROSS * round((shape.centre.real - width / 2) / ACROSS)
    bottom, top = (UP // 2 * round(2 * y / UP) for y in (shape.top - shape.height, shape.top))
    return standing(left + width / 2, bottom, width, max(top - bottom, UP // 2), shape.colour)


@lru_cache(maxsize=8192)
def _best_block(dots: bytes) -> tuple[str, int, int]:
    """The block, its ink and its paper, that get the most dots right."""
    masks = {ink: sum(1 << bit for bit, dot in enumerate(dots) if dot == ink) for ink in set(dots)}
    best, most = (" ", 0, 0), -1
    for block, inked in BLOCKS.items():
        on, ink = max(((mask & inked).bit_count(), ink) for ink, mask in masks.items())
        off, paper = max(((mask & ~inked).bit_count(), ink) for ink, mask in masks.items())
        if on + off > most:
            best, most = (block, ink, paper), on + off
    return best
