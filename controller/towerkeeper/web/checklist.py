"""GET /api/checklist: how far a new rig is from its first game."""

import asyncio

from aiohttp import web
from msgspec import Struct

from towerkeeper.doctor.check import Check
from towerkeeper.doctor.service import ServiceChecks
from towerkeeper.guided.runner import Runner
from towerkeeper.service.app import Service
from towerkeeper.store.history import every_game
from towerkeeper.web.json_io import json_route


class Checklist(Struct):
    checks: list[Check]
    self_test: list[Check]
    played: bool


def checklist_route(service: Service, runner: Runner) -> web.RouteDef:
    checks = ServiceChecks(service)

    async def look() -> Checklist:
        played = bool(service.core.view.state) or await asyncio.to_thread(any, every_game(service.folder))
        return Checklist(list(checks), runner.tested, played)

    return json_route("GET /api/checklist", look, gives=Checklist)
