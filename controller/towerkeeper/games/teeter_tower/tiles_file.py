"""Reads the faces of Teeter Tower's tiles: the owner's file if there is one, else the project's own."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from towerkeeper.games import UserError, read_toml
from towerkeeper.games.teeter_tower.tiles import COLOURS, TILES_PER_COLOUR, Tile

SHIPPED = Path(__file__).with_name("tiles.toml")
OWNERS_FILE = "teeter-tiles.toml"
FORMAT = 1

_COLOURS = ", ".join(COLOURS)
_SPACES = f"a list of 1 to 12 spaces, each a number from 1 to 6 or one of {_COLOURS}"
_KEYS = {
    "name": "text of 1 to 32 letters",
    "colour": f"one of {_COLOURS}",
    "spaces": _SPACES,
    "twist_degrees": "a number between 0 and 90",
    "twisted_spaces": _SPACES,
}


def load_tiles(folder: Path | None = None) -> tuple[Tile, ...]:
    """`folder` is the state folder. A file that is there but wrong raises UserError."""
    path = folder / OWNERS_FILE if folder and (folder / OWNERS_FILE).exists() else SHIPPED
    try:
        return _tiles(read_toml(path))
    except OSError as error:
        raise UserError(f"Cannot read the tile faces {path}: {error.strerror}.") from error
    except ValueError as error:
        problem = str(error).rstrip(".")
        raise UserError(
            f"{path}: {problem}. Mend it, or delete it to use the project's own tiles."
        ) from error


def _tiles(tables: dict[str, Any]) -> tuple[Tile, ...]:
    if tables.get("format") != FORMAT:
        raise ValueError(f"this version reads only files that begin with `format = {FORMAT}`")
    if tables.keys() != {"format", "tile"} or not isinstance(tables["tile"], list):
        raise ValueError("after `format` it must hold a [[tile]] table for each tile, and nothing else")
    tiles = tuple(_tile(fields, number) for number, fields in enumerate(tables["tile"], start=1))
    for name, count in Counter(tile.name for tile in tiles).items():
        if count > 1:
            raise ValueError(f"{count} tiles are called {name!r}")
    for colour in COLOURS:
        if (count := sum(tile.colour == colour for tile in tiles)) != TILES_PER_COLOUR:
            raise ValueError(f"it has {count} {colour} tiles, and the game needs {TILES_PER_COLOUR}")
    return tiles


def _tile(fields: object, number: int) -> Tile:
    if not isinstance(fields, dict):
        raise ValueError(f"tile {number} is no [[tile]] table")
    place = f"tile {number} ({fields['name']!r})" if "name" in fields else f"tile {number}"
    if unknown := [key for key in fields if key not in _KEYS]:
        raise ValueError(f"{place} has the unknown key {unknown[0]!r}. The keys are {', '.join(_KEYS)}")
    try:
        return msgspec.convert(fields, Tile)
    except msgspec.ValidationError as error:
        key = next(word for word in reversed(re.findall(r"\w+", str(error))) if word in _KEYS)
        raise ValueError(f"{place} needs `{key}` to be {_KEYS[key]}") from error
