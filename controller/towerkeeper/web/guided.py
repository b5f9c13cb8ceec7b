"""The routes that set a rig up: the checklist, calibration, the drill and the self-test."""

import asyncio
from functools import partial
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct
from msgspec.structs import asdict

from towerkeeper.doctor.check import Check
from towerkeeper.doctor.service import ServiceChecks
from towerkeeper.guided.procedure import Kind
from towerkeeper.guided.runner import Runner
from towerkeeper.service.app import Service
from towerkeeper.store.history import every_game
from towerkeeper.web.json_io import json_route, result_of


class Nothing(Struct, forbid_unknown_fields=True):
    pass


class SomeGames(Nothing):
    games: list[str] = []


class OneGame(Nothing):
    game: str


class SeenStep(Nothing):
    step: int
    """The number of the step that the sender saw, so that a double tap counts once."""


class Answer(SeenStep):
    answer: Annotated[str, Meta(max_length=64)] | float = ""


class Again(SeenStep):
    to: int


class Sighting(SeenStep):
    seen: bool


class Act(Answer):
    all: bool = False


class Checklist(Struct):
    """How far a new rig is from its first game."""

    checks: list[Check]
    self_test: list[Check]
    played: bool


_SHARED: dict[str, type[Struct]] = {"skip": Answer, "cancel": Nothing, "act": Act}
COMMANDS: dict[Kind, dict[str, type[Struct]]] = {
    "calibration": _SHARED | {"start": SomeGames, "measure": Answer, "again": Again, "save": Nothing},
    "drill": _SHARED | {"start": OneGame, "strike": SeenStep},
    "self-test": {"start": Nothing, "answer": Sighting, "skip": SeenStep, "cancel": Nothing},
}


def guided_routes(service: Service, runner: Runner) -> list[web.RouteDef]:
    """The runner is called on a thread, since it may wait for the core or for the disk."""
    checks = ServiceChecks(service)

    async def checklist() -> Checklist:
        played = bool(service.core.view.state) or await asyncio.to_thread(any, every_game(service.folder))
        return Checklist(list(checks), runner.tested, played)

    async def command(kind: Kind, name: str, body: Struct) -> object:
        answer = await asyncio.to_thread(runner.command, kind, name, **asdict(body))
        if runner.settled:
            await result_of(runner.settled)
        return answer

    routes = [json_route("GET /api/checklist", checklist, gives=Checklist)]
    for kind, commands in COMMANDS.items():
        routes.append(json_route(f"GET /api/{kind}", partial(asyncio.to_thread, runner.look, kind)))
        for name, takes in commands.items():
            if service.simulation or name != "act":
                routes.append(json_route(f"POST /api/{kind}/{name}", partial(command, kind, name), takes))
    return routes
