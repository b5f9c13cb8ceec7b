"""GET /api/backup.zip: what `towerkeeper backup` writes, as a download for the owner."""

import asyncio
import logging
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from aiohttp import hdrs, web

from towerkeeper.service.app import Service
from towerkeeper.store.backup import write_backup

log = logging.getLogger(__name__)


def backup_routes(service: Service) -> list[web.RouteDef]:
    return [web.get("/api/backup.zip", partial(_download, service, asyncio.Lock()), allow_head=False)]


async def _download(service: Service, one_at_a_time: asyncio.Lock, _: web.Request) -> web.Response:
    async with one_at_a_time:
        file = await asyncio.to_thread(_open_backup, service)
    headers = {hdrs.CONTENT_DISPOSITION: f'attachment; filename="towerkeeper-{date.today()}.zip"'}
    return web.Response(body=file, content_type="application/zip", headers=headers)


def _open_backup(service: Service) -> BinaryIO:
    """The file is already deleted, so it lasts only until it has been sent."""
    with TemporaryDirectory() as scratch:
        for warning in write_backup(path := Path(scratch, "backup.zip"), service.folder, service.config_file):
            log.warning("%s", warning)
        return path.open("rb")
