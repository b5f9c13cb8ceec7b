"""The routes that read the game and send commands to the core."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta, Struct, defstruct

from towerkeeper.errors import UserError
from towerkeeper.games import read_move
from towerkeeper.referee.commands import Answer, Command, Matches, Pause, Play, Reassign, Resume, TakeBack
from towerkeeper.rules import Join, Name, Start, Tare, Undo
from towerkeeper.rules.names import check_new_names
from towerkeeper.service.app import Service, Simulation
from towerkeeper.service.idle import IdleMode
from towerkeeper.store.history import History, load_history
from towerkeeper.web.json_io import checked, json_route, reply
from towerkeeper.web.openapi import openapi

After = Annotated[int, Meta(ge=0)] | None
"""How many moves the sender has seen. If the game has gone on since, the command is refused."""


class AfterBody(Struct, forbid_unknown_fields=True):
    after: After = None


class TakeBackBody(AfterBody):
    earlier: bool = False
    """Take back the call that `undoes_earlier` names, and keep the racers' rolls since."""


class CallBody(AfterBody, kw_only=True):
    moves: Annotated[list[Any], Meta(min_length=1, max_length=8)]


class ReassignBody(AfterBody, kw_only=True):
    player: Name


class AnswerBody(Struct, forbid_unknown_fields=True):
    question: int
    choice: Annotated[int, Meta(ge=0)]


class HistoryQuery(Struct):
    limit: Annotated[int, Meta(ge=1, le=500)] = 50


class Api:
    def __init__(self, service: Service) -> None:
        self._core, self._idle = service.core, service.idle
        self._folder = service.folder

    def routes(self) -> list[web.RouteDef]:
        simple: dict[str, Any] = {"pause": Pause, "resume": Resume, "matches": Matches}
        return [
            web.get("/api/state", self.state),
            web.get("/api/health", self.health),
            web.get("/api/openapi.json", openapi),
            json_route("GET /api/history", HistoryQuery, self.history, gives=History),
            json_route("POST /api/moves", dict[str, Any], self.move, one_of=self._move_bodies()),
            json_route("POST /api/calls", CallBody, self.call),
            json_route("POST /api/take-back", TakeBackBody, self.take_back),
            json_route("POST /api/reassign", ReassignBody, self.reassign),
            json_route("POST /api/answers", AnswerBody, self.answer),
            *(
                json_route(f"POST /api/{name}", AfterBody, partial(self.simple, simple[name]))
                for name in simple
            ),
        ]

    def _move_bodies(self) -> list[type]:
        """Each move of each game, with `after`. Two games may each have an `amend` of their own."""
        kinds: set[Any] = {Start, Undo, Tare}.union(
            *(game.rules.vocabulary for game in self._core.games.values())
        )
        fields = [("after", After, None)]
        return [
            defstruct(
                kind.__name__, fields, bases=(kind,), module=kind.__module__, tag=kind.word(), kw_only=True
            )
            for kind in sorted(kinds, key=repr)
        ]

    async def state(self, _: web.Request) -> web.Response:
        return reply(self._core.view.as_json())

    async def health(self, _: web.Request) -> web.Response:
        return reply(self._core.health())

    async def history(self, _: web.Request, query: HistoryQuery) -> History:
        return await asyncio.to_thread(load_history, self._folder, query.limit)

    async def move(self, _: web.Request, fields: dict[str, Any]) -> object:
        after = checked({"after": fields.pop("after", None)}, AfterBody).after
        return await self._submit(Play(read_move(fields, self._core.view.as_json()["game"]), after))

    async def call(self, _: web.Request, body: CallBody) -> object:
        first, *then = (read_move(fields, self._core.view.as_json()["game"]) for fields in body.moves)
        if then and any(isinstance(move, Start | Undo) for move in (first, *then)):
            raise UserError("A `start` or an `undo` is a call of its own.")
        return await self._submit(Play(first, body.after, tuple(then)))

    async def take_back(self, _: web.Request, body: TakeBackBody) -> object:
        return await self._submit(TakeBack(body.after, body.earlier))

    async def reassign(self, _: web.Request, body: ReassignBody) -> object:
        return await self._submit(Reassign(body.player, body.after))

    async def answer(self, _: web.Request, body: AnswerBody) -> object:
        return await self._submit(Answer(body.question, body.choice))

    async def simple(
        self, command: Callable[[int | None], Command], _: web.Request, body: AfterBody
    ) -> object:
        return await self._submit(command(body.after))

    async def _submit(self, command: Command) -> object:
        state = self._core.view.state
        seated = list(state.players) if state else []
        for move in (command.move, *command.then) if isinstance(command, Play) else ():
            check_new_names(move, seated)
            seated += [move.player] if isinstance(move, Join) else []
        self._idle.stay_awake()
        # Shielded, since a cancelled future would blow up in the core that completes it.
        view = await asyncio.shield(asyncio.wrap_future(self._core.submit(command)))
        return view.as_json()


def mock_routes(simulation: Simulation, idle: IdleMode) -> list[web.RouteDef]:
    async def look(_: web.Request) -> web.Response:
        return reply(simulation.look())

    async def act(_: web.Request, fields: dict[str, Any]) -> object:
        simulation.do(fields)
        idle.stay_awake()
        return simulation.look()

    return [web.get("/api/mock", look), json_route("POST /api/mock", dict[str, Any], act)]
