"""The routes of what the rig has recorded and measured: the game's recording, disputes and profiles."""

import asyncio
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from aiohttp import web

from towerkeeper.guided.runner import Runner
from towerkeeper.recordings.buffer import Files
from towerkeeper.service.app import Service
from towerkeeper.store.disputes import dispute_files, dispute_ids, read_dispute
from towerkeeper.store.recordings import zip_pieces
from towerkeeper.web.guided import OneGame
from towerkeeper.web.json_io import json_route, reply

SAVING_S = 5.0
"""Long enough to save a dispute, and less than a page waits for an answer."""


class SamplesWanted(OneGame):
    after: float | None = None


class RecordingRoutes:
    def __init__(self, service: Service, runner: Runner) -> None:
        self._service, self._folder, self._game = service, service.folder, runner.game

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/recording", self.about_recording),
            web.get("/api/recording.zip", self.recording, allow_head=False),
            json_route("POST /api/recording/samples", SamplesWanted, self.samples),
            web.get("/api/disputes", self.disputes),
            web.get("/api/disputes/{id}.zip", self.dispute_zip, allow_head=False),
            web.get("/api/disputes/{id}", self.dispute),
            web.get("/api/profiles", self.profiles),
            json_route("POST /api/profiles/forget", OneGame, self.forget),
        ]

    async def about_recording(self, _: web.Request) -> web.Response:
        latest = self._service.recorder.latest
        return reply({"name": latest and latest.name, "calls": len(latest.truths()) if latest else 0})

    async def recording(self, request: web.Request) -> web.StreamResponse:
        latest = self._service.recorder.latest
        if not (latest and (files := await asyncio.to_thread(latest.files))):
            raise web.HTTPNotFound(text="No game or drill has been recorded since the service started.")
        return await _send_zip(request, latest.name, files)

    async def samples(self, _: web.Request, wanted: SamplesWanted) -> object:
        return self._service.sample_feed.read(self._game(wanted.game), wanted.after)

    async def disputes(self, _: web.Request) -> web.Response:
        def read() -> list[dict[str, Any]]:
            found = (read_dispute(self._folder, name) for name in dispute_ids(self._folder))
            return [{key: value for key, value in each.items() if key != "points"} for each in found]

        # A correction that has been acknowledged may still be on its way to the disk.
        await asyncio.wait([asyncio.wrap_future(self._service.worker.thread.submit(int))], timeout=SAVING_S)
        return reply({"disputes": await asyncio.to_thread(read)})

    async def dispute(self, request: web.Request) -> web.Response:
        return reply(await asyncio.to_thread(read_dispute, self._folder, await self._dispute_id(request)))

    async def dispute_zip(self, request: web.Request) -> web.StreamResponse:
        name = await self._dispute_id(request)
        try:
            files = await asyncio.to_thread(dispute_files, self._folder, name)
        except OSError as error:
            raise web.HTTPNotFound(text=f"Cannot read that dispute: {error.strerror}.") from error
        return await _send_zip(request, name, files)

    async def profiles(self, _: web.Request) -> web.Response:
        return reply(self._profiles())

    async def forget(self, _: web.Request, named: OneGame) -> object:
        forgotten = self._service.learner.forget(self._game(named.game).rules.name)
        await asyncio.shield(asyncio.wrap_future(forgotten))
        return self._profiles()

    def _profiles(self) -> object:
        learner = self._service.learner
        profiles = [
            {
                "game": name,
                "title": game.rules.title,
                "learnt": learner.describe(game),
                "problem": learner.profiles.problems.get(name),
            }
            for name, game in self._service.core.games.items()
        ]
        return {"profiles": profiles}

    async def _dispute_id(self, request: web.Request) -> str:
        if (name := request.match_info["id"]) not in await asyncio.to_thread(dispute_ids, self._folder):
            raise web.HTTPNotFound(text="There is no such dispute. GET /api/disputes lists them.")
        return name


async def _send_zip(request: web.Request, name: str, files: Files) -> web.StreamResponse:
    """Piece by piece, so that a long game is never in memory twice."""
    pieces = await asyncio.to_thread(zip_pieces, name := quote(name, safe=""), files)
    response = web.StreamResponse(headers={"Content-Disposition": f'attachment; filename="{name}.zip"'})
    response.content_type, response.content_length = "application/zip", sum(map(len, pieces))
    with suppress(ConnectionError):  # The download was cancelled.
        await response.prepare(request)
        for piece in pieces:
            await response.write(piece)
    return response
