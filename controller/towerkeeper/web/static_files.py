"""The page's files. They are read once, so no request reaches the disk, and no upgrade mixes two pages."""

import hashlib
import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import msgspec
from aiohttp import hdrs, web

from towerkeeper.games import Game

log = logging.getLogger(__name__)

STATIC = Path(__file__).with_name("static")
LOOK_FILES = ("look.js", "look.css")
CONTENT_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}


def file_routes(games: Mapping[str, Game]) -> list[web.RouteDef]:
    folders = {name: game.page for name, game in games.items() if game.page}
    looks = {
        name: [f"/static/games/{name}/{file}" for file in LOOK_FILES if (page / file).exists()]
        for name, page in folders.items()
    }
    for name in (name for name, files in looks.items() if not files):
        log.warning("The game %s is drawn plainly: there is no look.js in %s.", name, folders[name])
    return [
        _route("/", (STATIC / "index.html").read_bytes(), "text/html"),
        _route("/static/games/looks.json", msgspec.json.encode(looks), "application/json"),
        *_folder_routes("/static", STATIC),
        *(route for name, page in folders.items() for route in _folder_routes(f"/static/games/{name}", page)),
    ]


def _folder_routes(address: str, folder: Path) -> list[web.RouteDef]:
    return [
        _route(f"{address}/{path.relative_to(folder)}", path.read_bytes(), CONTENT_TYPES[path.suffix])
        for path in folder.rglob("*")
        if path.suffix in CONTENT_TYPES
    ]


def _route(address: str, body: bytes, content_type: str) -> web.RouteDef:
    tag = f'"{hashlib.blake2s(body, digest_size=8).hexdigest()}"'
    return web.get(address, partial(_send, body, content_type, tag))


async def _send(body: bytes, content_type: str, tag: str, request: web.Request) -> web.Response:
    if tag in request.headers.get(hdrs.IF_NONE_MATCH, ""):
        return web.Response(status=304, headers={hdrs.ETAG: tag})
    return web.Response(body=body, content_type=content_type, charset="utf-8", headers={hdrs.ETAG: tag})
