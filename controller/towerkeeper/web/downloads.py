"""The zip files that an owner can download: a backup, the game's recording, and a dispute."""

import asyncio
import logging
from collections.abc import Callable
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from urllib.parse import quote

from aiohttp import hdrs, web

from towerkeeper.errors import os_error_as
from towerkeeper.service.app import Service
from towerkeeper.store.backup import write_backup
from towerkeeper.store.disputes import dispute_files
from towerkeeper.store.recordings import zipped
from towerkeeper.web.recordings import known_dispute

log = logging.getLogger(__name__)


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
            return id, zipped(id, dispute_files(service.folder, known_dispute(service.folder, id)))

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
