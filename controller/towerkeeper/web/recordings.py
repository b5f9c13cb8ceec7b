"""The routes of what the rig has recorded and measured: the game's recording, disputes and profiles."""

import asyncio
from concurrent.futures import wait
from functools import partial
from pathlib import Path

from aiohttp import web

from towerkeeper.guided.runner import Runner
from towerkeeper.service.app import Service
from towerkeeper.store.disputes import dispute_ids, read_dispute
from towerkeeper.web.guided import OneGame
from towerkeeper.web.json_io import json_route, result_of

SAVING_S = 5.0
"""Long enough to save a dispute, and less than a page waits for an answer."""


class SamplesWanted(OneGame):
    after: float | None = None


def recording_routes(service: Service, runner: Runner) -> list[web.RouteDef]:
    folder, learner = service.folder, service.learner

    def recording() -> object:
        latest = service.recorder.latest
        return {"name": latest and latest.name, "calls": len(latest.truths()) if latest else 0}

    def samples(wanted: SamplesWanted) -> object:
        return service.sample_feed.read(runner.game(wanted.game), wanted.after)

    def disputes() -> object:
        # A correction that has been acknowledged may still be on its way to the disk.
        wait([service.worker.thread.submit(int)], timeout=SAVING_S)
        found = (read_dispute(folder, name) for name in dispute_ids(folder))
        return {"disputes": [{key: each[key] for key in each if key != "points"} for each in found]}

    async def dispute(id: str) -> object:
        return await asyncio.to_thread(lambda: read_dispute(folder, known_dispute(folder, id)))

    def profiles() -> object:
        problems = learner.profiles.problems
        described = [
            {
                "game": name,
                "title": game.rules.title,
                "learnt": learner.describe(game),
                "problem": problems.get(name),
            }
            for name, game in service.core.games.items()
        ]
        return {"profiles": described}

    async def forget(named: OneGame) -> object:
        await result_of(learner.forget(runner.game(named.game).rules.name))
        return profiles()

    return [
        json_route("GET /api/recording", recording),
        json_route("POST /api/recording/samples", samples, SamplesWanted),
        json_route("GET /api/disputes", partial(asyncio.to_thread, disputes)),
        json_route("GET /api/disputes/{id}", dispute),
        json_route("GET /api/profiles", profiles),
        json_route("POST /api/profiles/forget", forget, OneGame),
    ]


def known_dispute(folder: Path, name: str) -> str:
    if name not in dispute_ids(folder):
        raise web.HTTPNotFound(text="There is no such dispute. GET /api/disputes lists them.")
    return name
