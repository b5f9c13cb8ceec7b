"""The routes of what the rig has kept: recordings, disputes and profiles, and the zips to download."""

import asyncio
import io
import logging
import zipfile
from collections.abc import Callable
from concurrent.futures import wait
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from urllib.parse import quote

from aiohttp import hdrs, web

from towerkeeper.errors import os_error_as
from towerkeeper.guided.runner import Runner
from towerkeeper.recordings.buffer import Files
from towerkeeper.service.app import Service
from towerkeeper.store.backup import write_backup
from towerkeeper.store.disputes import dispute_files, dispute_ids, read_dispute
from towerkeeper.web.guided import OneGame
from towerkeeper.web.json_io import json_route, result_of

log = logging.getLogger(__name__)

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
        return await asyncio.to_thread(lambda: read_dispute(folder, _known_dispute(folder, id)))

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


def download_routes(service: Service) -> list[web.RouteDef]:
    one_at_a_time = asyncio.Lock()

    def backup() -> tuple[str, BinaryIO]:
        """The file is already deleted, so it lasts only until it has been sent."""
        with TemporaryDirectory() as scratch:
            path = Path(scratch, "backup.zip")
            for warning in write_backup(path, service.folder, service.config_file):
                log.warning("%s", warning)
            return f"towerkeeper-{date.today()}", path.open("rb")

    def recording() -> tuple[str, BinaryIO]:
        if not ((latest := service.recorder.latest) and (files := latest.files())):
            raise web.HTTPNotFound(text="No game or drill has been recorded since the service started.")
        return (name := quote(latest.name, safe="")), zipped(name, files)

    def dispute(id: str) -> tuple[str, BinaryIO]:
        with os_error_as("Cannot read that dispute"):
            return id, zipped(id, dispute_files(service.folder, _known_dispute(service.folder, id)))

    def route(path: str, make: Callable[..., tuple[str, BinaryIO]]) -> web.RouteDef:
        async def send(request: web.Request) -> web.Response:
            async with one_at_a_time:
                name, file = await asyncio.to_thread(make, **request.match_info)
            headers = {hdrs.CONTENT_DISPOSITION: f'attachment; filename="{name}.zip"'}
            return web.Response(body=file, content_type="application/zip", headers=headers)

        return web.get(path, send, allow_head=False)

    return [
        route("/api/backup.zip", backup),
        route("/api/recording.zip", recording),
        route("/api/disputes/{id}.zip", dispute),
    ]


def zipped(name: str, files: Files) -> io.BytesIO:
    """A zip file that holds the folder `name`. The large files are compressed already."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for file_name, pieces in files.items():
            member = zipfile.ZipInfo(f"{name}/{file_name}")
            member.external_attr = 0o644 << 16
            with archive.open(member, "w") as file:
                file.writelines(pieces)
    stream.seek(0)
    return stream


def _known_dispute(folder: Path, name: str) -> str:
    if name not in dispute_ids(folder):
        raise web.HTTPNotFound(text="There is no such dispute. GET /api/disputes lists them.")
    return name
