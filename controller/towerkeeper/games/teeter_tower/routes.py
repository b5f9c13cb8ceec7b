"""Teeter Tower's tiles, and whether a roll fits one or may be drawn again."""

import asyncio
from pathlib import Path
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from towerkeeper.games.teeter_tower.rules import DRAW
from towerkeeper.games.teeter_tower.tiles import COLOURS, Die, Spaces, Tile, may_redraw, places
from towerkeeper.games.teeter_tower.tiles_file import load_tiles
from towerkeeper.web.wire import checked, read_object, reply


class Fit(Struct, forbid_unknown_fields=True):
    """It names the spaces and not the tile, so that it serves a box whose tiles nobody has typed in."""

    dice: Annotated[tuple[Die, ...], Meta(min_length=1, max_length=DRAW)]
    spaces: Spaces
    others: Annotated[tuple[Spaces, ...], Meta(max_length=len(COLOURS) - 1)] = ()
    """The spaces of the other tiles on offer."""


def tile_routes(folder: Path) -> list[web.RouteDef]:
    async def tiles(_: web.Request) -> web.Response:
        return reply({"colours": COLOURS, "tiles": await asyncio.to_thread(load_tiles, folder)})

    return [web.get("/api/tiles", tiles), web.post("/api/tiles/fit", _fit)]


async def _fit(request: web.Request) -> web.Response:
    query = checked(await read_object(request), Fit)
    # Only a tile's spaces bear on what fits it.
    offer = [
        Tile(name="asked", colour=COLOURS[0], spaces=spaces, twist_degrees=45)
        for spaces in (query.spaces, *query.others)
    ]
    found = [places(die, offer[0]) for die in query.dice]
    return reply({"places": found, "may_redraw": may_redraw(query.dice, offer)})
