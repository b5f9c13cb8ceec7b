"""Teeter Tower's tiles, and whether a roll fits one or may be drawn again."""

from typing import Annotated

from msgspec import Meta, Struct

from towerkeeper.games import Request
from towerkeeper.games.teeter_tower.rules import DRAW
from towerkeeper.games.teeter_tower.tiles import COLOURS, Die, Spaces, Tile, may_redraw, places
from towerkeeper.games.teeter_tower.tiles_file import load_tiles


class Fit(Struct, forbid_unknown_fields=True):
    """It names the spaces and not the tile, so that it serves a box whose tiles nobody has typed in."""

    dice: Annotated[tuple[Die, ...], Meta(min_length=1, max_length=DRAW)]
    spaces: Spaces
    others: Annotated[tuple[Spaces, ...], Meta(max_length=len(COLOURS) - 1)] = ()
    """The spaces of the other tiles on offer."""


def tiles(request: Request) -> object:
    return {"colours": COLOURS, "tiles": load_tiles(request.folder)}


def fit(request: Request) -> object:
    query = request.read(Fit)
    # Only a tile's spaces bear on what fits it.
    offer = [
        Tile(name="asked", colour=COLOURS[0], spaces=spaces, twist_degrees=45)
        for spaces in (query.spaces, *query.others)
    ]
    found = [places(die, offer[0]) for die in query.dice]
    return {"places": found, "may_redraw": may_redraw(query.dice, offer)}
