"""The routes that read the game and send commands to the core."""

import asyncio
from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta, Struct, defstruct

from towerkeeper.errors import UserError
from towerkeeper.games import read_move
from towerkeeper.referee.commands import Answer, Command, Matches, Pause, Play, Reassign, Resume, TakeBack
from towerkeeper.rules import Join, Name, Start, Tare, Undo
from towerkeeper.rules.names import check_new_names
from towerkeeper.service.app import Service, Simulation
from towerkeeper.store.history import History, load_history
from towerkeeper.web.json_io import checked, json_route, result_of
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


def play_routes(service: Service) -> list[web.RouteDef]:
    core = service.core

    async def submit(command: Command) -> object:
        seated = list(core.view.state.players) if core.view.state else []
        for move in (command.move, *command.then) if isinstance(command, Play) else ():
            check_new_names(move, seated)
            seated += [move.player] if isinstance(move, Join) else []
        service.idle.stay_awake()
        return (await result_of(core.submit(command))).as_json()

    async def move(fields: dict[str, Any]) -> object:
        after = checked({"after": fields.pop("after", None)}, AfterBody).after
        return await call(CallBody(moves=[fields], after=after))

    async def call(body: CallBody) -> object:
        first, *then = (read_move(fields, core.view.as_json()["game"]) for fields in body.moves)
        if then and any(isinstance(move, Start | Undo) for move in (first, *then)):
            raise UserError("A `start` or an `undo` is a call of its own.")
        return await submit(Play(first, body.after, tuple(then)))

    async def history(query: HistoryQuery) -> History:
        return await asyncio.to_thread(load_history, service.folder, query.limit)

    return [
        web.get("/api/openapi.json", openapi),
        json_route("GET /api/state", lambda: core.view.as_json()),
        json_route("GET /api/health", core.health),
        json_route("GET /api/history", history, HistoryQuery, gives=History),
        json_route("POST /api/moves", move, dict, one_of=_move_bodies(service)),
        json_route("POST /api/calls", call, CallBody),
        json_route("POST /api/take-back", lambda b: submit(TakeBack(b.after, b.earlier)), TakeBackBody),
        json_route("POST /api/reassign", lambda b: submit(Reassign(b.player, b.after)), ReassignBody),
        json_route("POST /api/answers", lambda b: submit(Answer(b.question, b.choice)), AnswerBody),
        json_route("POST /api/pause", lambda b: submit(Pause(b.after)), AfterBody),
        json_route("POST /api/resume", lambda b: submit(Resume(b.after)), AfterBody),
        json_route("POST /api/matches", lambda b: submit(Matches(b.after)), AfterBody),
    ]


def mock_routes(service: Service, simulation: Simulation) -> list[web.RouteDef]:
    def act(fields: dict[str, Any]) -> object:
        simulation.do(fields)
        service.idle.stay_awake()
        return simulation.look()

    return [json_route("GET /api/mock", simulation.look), json_route("POST /api/mock", act, dict)]


def _move_bodies(service: Service) -> list[type]:
    """Each move of each game, with `after`. Two games may each have an `amend` of their own."""
    vocabularies = (game.rules.vocabulary for game in service.core.games.values())
    kinds: set[Any] = {Start, Undo, Tare}.union(*vocabularies)
    fields = [("after", After, None)]
    return [
        defstruct(kind.__name__, fields, bases=(kind,), module=kind.__module__, tag=kind.word(), kw_only=True)
        for kind in sorted(kinds, key=repr)
    ]
