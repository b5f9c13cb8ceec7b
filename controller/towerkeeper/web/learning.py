"""Internal: the routes of the drill, of the profiles and of the disputes."""

import asyncio
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from towerkeeper.drill.findings import learnt
from towerkeeper.drill.run import Drill
from towerkeeper.drill.steps import preparation
from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.service.app import Service
from towerkeeper.service.coach import Coach
from towerkeeper.store.disputes import dispute_ids, read_dispute, zip_dispute
from towerkeeper.web.calibration import Nothing
from towerkeeper.web.json_io import checked, read_object, reply

SAVING_S = 5.0
"""Long enough for a dispute, and less than a page waits for an answer."""

T = TypeVar("T")


class OneGame(Struct, forbid_unknown_fields=True):
    game: str


class SeenDrillStep(Struct, forbid_unknown_fields=True):
    step: int


class Acting(SeenDrillStep, forbid_unknown_fields=True):
    all: bool = False


def learning_routes(service: Service, coach: Coach) -> list[web.RouteDef]:
    parts = DrillRoutes(service, coach), ProfileRoutes(service), DisputeRoutes(service)
    return [route for part in parts for route in part.routes()]


class DrillRoutes:
    def __init__(self, service: Service, coach: Coach) -> None:
        self._service, self._coach = service, coach

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/drill", self.look),
            web.post("/api/drill/start", self.start),
            web.post("/api/drill/skip", self.skip),
            web.post("/api/drill/strike", self.strike),
            web.post("/api/drill/cancel", self.cancel),
            *([web.post("/api/drill/act", self.act)] if self._service.simulation else []),
        ]

    async def look(self, _: web.Request) -> web.Response:
        games = [
            {"game": name, "title": game.rules.title, "preparation": preparation(game)}
            for name, game in self._service.core.games.items()
        ]
        return reply(self._coach.as_json() | {"games": games, "mock": self._service.simulation is not None})

    async def start(self, request: web.Request) -> web.Response:
        game = _game(self._service, checked(await read_object(request), OneGame))
        await _done(self._coach.hold_table())
        self._coach.begin(game)
        return await self.look(request)

    async def skip(self, request: web.Request) -> web.Response:
        self._coach.steer(checked(await read_object(request), SeenDrillStep).step, Drill.skip)
        return await self.look(request)

    async def strike(self, request: web.Request) -> web.Response:
        self._coach.steer(checked(await read_object(request), SeenDrillStep).step, Drill.strike)
        return await self.look(request)

    async def act(self, request: web.Request) -> web.Response:
        act = checked(await read_object(request), Acting)
        self._coach.steer(act.step, partial(self._coach.act, act.all))
        return await self.look(request)

    async def cancel(self, request: web.Request) -> web.Response:
        checked(await read_object(request), Nothing)
        if ending := self._coach.end():
            await _done(ending)
        return await self.look(request)


class ProfileRoutes:
    def __init__(self, service: Service) -> None:
        self._service, self._tutor = service, service.tutor

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/profiles", self.look),
            web.post("/api/profiles/forget", self.forget),
        ]

    async def look(self, _: web.Request) -> web.Response:
        return reply({"profiles": [self._describe(game) for game in self._service.core.games.values()]})

    async def forget(self, request: web.Request) -> web.Response:
        game = _game(self._service, checked(await read_object(request), OneGame))
        await _done(self._tutor.forget(game.rules.name))
        return await self.look(request)

    def _describe(self, game: Game) -> dict[str, Any]:
        name, profiles = game.rules.name, self._tutor.profiles
        profile = profiles.in_force[name]
        grams = self._service.core.tuning.learnt_grams(game, profile)
        return {
            "game": name,
            "title": game.rules.title,
            "learnt": learnt(replace(profile, grams=grams, piece_grams=None)),
            "problem": profiles.problems.get(name),
        }


class DisputeRoutes:
    def __init__(self, service: Service) -> None:
        self._folder, self._aside = service.folder, service.aside

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/disputes", self.all),
            web.get("/api/disputes/{id}.zip", self.zipped),
            web.get("/api/disputes/{id}", self.one),
        ]

    async def all(self, _: web.Request) -> web.Response:
        def read() -> list[dict[str, Any]]:
            found = (read_dispute(self._folder, name) for name in dispute_ids(self._folder))
            return [{key: value for key, value in each.items() if key != "points"} for each in found]

        # A correction that has been acknowledged may still be on its way to the disk.
        await asyncio.wait([asyncio.wrap_future(self._aside.thread.submit(int))], timeout=SAVING_S)
        return reply({"disputes": await asyncio.to_thread(read)})

    async def one(self, request: web.Request) -> web.Response:
        return reply(await asyncio.to_thread(read_dispute, self._folder, await self._name(request)))

    async def zipped(self, request: web.Request) -> web.Response:
        name = await self._name(request)
        try:
            body = await asyncio.to_thread(zip_dispute, self._folder, name)
        except OSError as error:
            raise web.HTTPNotFound(text=f"Cannot read that dispute: {error.strerror}.") from error
        headers = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
        return web.Response(body=body, content_type="application/zip", headers=headers)

    async def _name(self, request: web.Request) -> str:
        if (name := request.match_info["id"]) not in await asyncio.to_thread(dispute_ids, self._folder):
            raise web.HTTPNotFound(text="There is no such dispute. GET /api/disputes lists them.")
        return name


def _game(service: Service, named: OneGame) -> Game:
    games = service.core.games
    if named.game not in games:
        raise UserError(f"There is no game {named.game[:64]!r}. The games are {', '.join(games)}.")
    return games[named.game]


async def _done(work: Future[T]) -> T:
    """Shielded, since a cancelled future would blow up in the thread that completes it."""
    return await asyncio.shield(asyncio.wrap_future(work))
