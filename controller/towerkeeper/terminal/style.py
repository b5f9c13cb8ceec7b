"""Colours, as the terminal takes them."""

from functools import lru_cache

from rich.color import Color
from rich.style import Style

from towerkeeper_hw.outputs import Rgb


@lru_cache(maxsize=4096)
def style(colour: Rgb, on: Rgb | None = None, bold: bool | None = None) -> Style:
    return Style(color=Color.from_rgb(*colour), bgcolor=Color.from_rgb(*on) if on else None, bold=bold)
