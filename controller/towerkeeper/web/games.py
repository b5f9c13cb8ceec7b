"""The routes that run a game's own code. Its bug is one refusal, and the game on the table goes on."""

import asyncio
from collections.abc import Callable
from functools import partial

from aiohttp import web

from towerkeeper.games import Request
from towerkeeper.games.routes import Route
from towerkeeper.service.app import Service
from towerkeeper.service.plugin_guard import ANSWERS
from towerkeeper.web.json_io import parse_object, read_object, reply


def game_routes(service: Service) -> list[web.RouteDef]:
    """Of two games that want one route, the first in the menu has it."""
    own = {
        line: partial(_answer, service, name, route)
        for name, game in reversed(service.core.games.items())
        for line, route in game.routes.items()
    }
    return [
        web.get("/api/games", partial(_describe, service)),
        web.get("/api/games/{game}/steps", partial(_steps, service)),
        *(web.route(line.split()[0], line.split()[1], answer) for line, answer in own.items()),
    ]


async def _describe(service: Service, _: web.Request) -> web.Response:
    games = [game.describe() for game in service.core.games.values()]
    for game in games:
        game["hidden"] = game["name"] in service.config.table.hidden_games
        for option, count in service.config.boxes.get(game["name"], {}).items():
            game["options"]["properties"][option]["default"] = count
    return reply({"games": games})


async def _steps(service: Service, request: web.Request) -> web.Response:
    games, name = service.core.games, request.match_info["game"]
    if name not in games:
        raise web.HTTPNotFound(text=f"There is no such game. The games are {', '.join(games)}.")
    options = parse_object(request.query.get("options", "").encode(errors="replace"))
    options = service.config.boxes.get(name, {}) | options
    return await _guarded(service, name, lambda: {"steps": games[name].setup_steps(options)})


async def _answer(service: Service, game: str, route: Route, request: web.Request) -> web.Response:
    fields = await read_object(request) if request.method == "POST" else dict(request.query)
    return await _guarded(service, game, lambda: route(Request(service.folder, fields)))


async def _guarded(service: Service, game: str, work: Callable[[], object]) -> web.Response:
    """It runs on a thread, so that a game that hangs cannot stop the server."""
    guarded = service.core.plugin_guard.around(game, allowing=ANSWERS)(lambda: reply(work()))
    return await asyncio.to_thread(guarded)
