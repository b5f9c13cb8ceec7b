"""The routes that read the game and give the core its orders."""

import asyncio
from functools import partial
from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta, Struct

from towerkeeper.errors import UserError
from towerkeeper.games import read_move
from towerkeeper.referee.commands import Answer, Command, Matches, Pause, Play, Reassign, Resume, TakeBack
from towerkeeper.rules import Join, Name, Start, Undo
from towerkeeper.rules.names import check_new_names
from towerkeeper.service.app import Service, Simulation
from towerkeeper.service.idle import Rest
from towerkeeper.store.history import load_history
from towerkeeper.web.json_io import checked, read_object, reply


class SeenMoves(Struct, forbid_unknown_fields=True):
    after: Annotated[int, Meta(ge=0)] | None = None


class Calling(SeenMoves, kw_only=True):
    moves: Annotated[list[Any], Meta(min_length=1, max_length=8)]


class Really(SeenMoves, kw_only=True):
    player: Name


class Answering(Struct, forbid_unknown_fields=True):
    question: int
    choice: Annotated[int, Meta(ge=0)]


class HistoryQuery(Struct):
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class Api:
    def __init__(self, service: Service) -> None:
        self._core, self._rest = service.core, service.rest
        self._folder = service.folder

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/state", self.state),
            web.get("/api/health", self.health),
            web.get("/api/history", self.history),
            web.post("/api/moves", self.move),
            web.post("/api/take-back", partial(self.plain, TakeBack)),
            web.post("/api/calls", self.call),
            web.post("/api/reassign", self.reassign),
            web.post("/api/answers", self.answer),
            web.post("/api/pause", partial(self.plain, Pause)),
            web.post("/api/resume", partial(self.plain, Resume)),
            web.post("/api/matches", partial(self.plain, Matches)),
        ]

    async def state(self, _: web.Request) -> web.Response:
        return reply(self._core.view.as_json())

    async def health(self, _: web.Request) -> web.Response:
        return reply(self._core.health())

    async def history(self, request: web.Request) -> web.Response:
        query = checked(dict(request.query), HistoryQuery, strict=False)
        return reply(await asyncio.to_thread(load_history, self._folder, query.limit))

    async def move(self, request: web.Request) -> web.Response:
        fields = await read_object(request)
        after = checked({"after": fields.pop("after", None)}, SeenMoves).after
        return await self._order(Play(read_move(fields, self._core.view.as_json()["game"]), after))

    async def call(self, request: web.Request) -> web.Response:
        call, game = checked(await read_object(request), Calling), self._core.view.as_json()["game"]
        first, *then = (read_move(fields, game) for fields in call.moves)
        if then and any(isinstance(move, Start | Undo) for move in (first, *then)):
            raise UserError("A `start` or an `undo` is a call of its own.")
        return await self._order(Play(first, call.after, tuple(then)))

    async def reassign(self, request: web.Request) -> web.Response:
        really = checked(await read_object(request), Really)
        return await self._order(Reassign(really.player, really.after))

    async def answer(self, request: web.Request) -> web.Response:
        choice = checked(await read_object(request), Answering)
        return await self._order(Answer(choice.question, choice.choice))

    async def plain(
        self, kind: type[TakeBack | Pause | Resume | Matches], request: web.Request
    ) -> web.Response:
        return await self._order(kind(checked(await read_object(request), SeenMoves).after))

    async def _order(self, order: Command) -> web.Response:
        state = self._core.view.state
        seated = list(state.players) if state else []
        for move in (order.move, *order.then) if isinstance(order, Play) else ():
            check_new_names(move, seated)
            seated += [move.player] if isinstance(move, Join) else []
        self._rest.stay_awake()
        # Shielded, since a cancelled future would blow up in the core that completes it.
        view = await asyncio.shield(asyncio.wrap_future(self._core.submit(order)))
        return reply(view.as_json())


def mock_routes(simulation: Simulation, rest: Rest) -> list[web.RouteDef]:
    async def look(_: web.Request) -> web.Response:
        return reply(simulation.look())

    async def act(request: web.Request) -> web.Response:
        simulation.do(await read_object(request))
        rest.stay_awake()
        return reply(simulation.look())

    return [web.get("/api/mock", look), web.post("/api/mock", act)]
