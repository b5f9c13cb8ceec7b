"""The routes that run a game's own code. Its bug is one refusal, and the game on the table goes on."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from aiohttp import web
from msgspec import Raw, Struct, json

from towerkeeper.games import Request
from towerkeeper.games.routes import Route
from towerkeeper.service.app import Service
from towerkeeper.service.plugin_guard import ANSWERS
from towerkeeper.web.json_io import json_route, parse_object


class StepsQuery(Struct):
    options: str = "{}"


def game_routes(service: Service) -> list[web.RouteDef]:
    """Of two games that want one route, the first in the menu has it."""
    own = {
        line: partial(_answer, service, name, route)
        for name, game in reversed(service.core.games.items())
        for line, route in game.routes.items()
    }
    return [
        json_route("GET /api/games", partial(_describe, service)),
        json_route("GET /api/games/{game}/steps", partial(_steps, service), StepsQuery),
        *(json_route(line, answer, dict) for line, answer in own.items()),
    ]


def _describe(service: Service) -> object:
    games = [game.describe() for game in service.core.games.values()]
    for game in games:
        game["hidden"] = game["name"] in service.config.table.hidden_games
        for option, count in service.config.boxes.get(game["name"], {}).items():
            game["options"]["properties"][option]["default"] = count
    return {"games": games}


async def _steps(service: Service, query: StepsQuery, game: str) -> object:
    if game not in (games := service.core.games):
        raise web.HTTPNotFound(text=f"There is no such game. The games are {', '.join(games)}.")
    options = service.config.boxes.get(game, {}) | parse_object(query.options.encode(errors="replace"))
    return await _guarded(service, game, lambda: {"steps": games[game].setup_steps(options)})


async def _answer(service: Service, game: str, route: Route, fields: dict[str, Any], /, **_: str) -> object:
    return await _guarded(service, game, lambda: route(Request(service.folder, fields)))


async def _guarded(service: Service, game: str, work: Callable[[], object]) -> Raw:
    """It runs on a thread, so that a game that hangs cannot stop the server."""
    guarded = service.core.plugin_guard.around(game, allowing=ANSWERS)(lambda: Raw(json.encode(work())))
    return await asyncio.to_thread(guarded)
