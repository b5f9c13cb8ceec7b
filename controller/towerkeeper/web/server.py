"""The HTTP server: it sets up the routes and access control, and turns errors into JSON."""

import asyncio
import contextlib
import errno
import logging
import os
import socket
from collections.abc import AsyncIterator

from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from towerkeeper.errors import UserError
from towerkeeper.guided.runner import Runner
from towerkeeper.rules import Malformed, Refused
from towerkeeper.service.app import Service
from towerkeeper.web.access import Access, add_headers
from towerkeeper.web.addresses import announced, is_loopback, url
from towerkeeper.web.api import mock_routes, play_routes
from towerkeeper.web.games import game_routes
from towerkeeper.web.guided import guided_routes
from towerkeeper.web.json_io import reply
from towerkeeper.web.key import ensure_key
from towerkeeper.web.limits import BODY_BYTES, PATIENCE_S, ConnectionLimiter
from towerkeeper.web.live import LiveFeed
from towerkeeper.web.names import name_routes
from towerkeeper.web.recordings import download_routes, recording_routes
from towerkeeper.web.settings import settings_routes
from towerkeeper.web.static_files import file_routes

log = logging.getLogger(__name__)
# aiohttp quotes a request that it cannot parse, key and all. That must stay out of the log.
log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


@contextlib.asynccontextmanager
async def serve(service: Service, host: str, port: int, *, keyed: bool | None = None) -> AsyncIterator[str]:
    """Yields the page's address. Unless `keyed` says otherwise, a key is needed beyond loopback."""

    def new_handler() -> web.RequestHandler:
        assert runner.server
        return runner.server()

    limiter = ConnectionLimiter(new_handler)
    listener = await _listen(limiter, host, port)
    addresses = [bound.getsockname() for bound in listener.sockets]
    if keyed is None:
        keyed = not all(is_loopback(address[0]) for address in addresses)
    runner = web.AppRunner(
        _make_app(service, limiter, keyed),
        logger=log,
        access_log=None,
        auto_decompress=False,
        keepalive_timeout=3 * PATIENCE_S,
        shutdown_timeout=1,
    )
    try:
        await runner.setup()
        await listener.start_serving()
        with announced(service.folder, *addresses[0][:2]):
            yield url(*addresses[0][:2])
    finally:
        listener.close()
        await runner.cleanup()


def _make_app(service: Service, limiter: ConnectionLimiter, keyed: bool) -> web.Application:
    if keyed:
        try:
            ensure_key(service.folder)
        except UserError as error:  # The rig plays without a page, so this must not stop the service.
            log.error("The page is locked until `towerkeeper link` has made a key. %s", error)
    access = Access(service, service.folder if keyed else None)
    live, guided = LiveFeed(service, access), Runner(service)
    middlewares = [_errors_as_json, access.guard, limiter.receive]
    app = web.Application(middlewares=middlewares, client_max_size=BODY_BYTES)
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(live.close)
    app.on_cleanup.append(lambda _: asyncio.to_thread(guided.close))
    app.add_routes(
        [
            web.get("/api/live", live.socket, allow_head=False),
            *play_routes(service),
            *access.routes(),
            *name_routes(service),
            *download_routes(service),
            *settings_routes(service),
            *file_routes(service.core.games),
            *guided_routes(service, guided),
            *recording_routes(service, guided),
            *(mock_routes(service, service.simulation) if service.simulation else ()),
            *game_routes(service),  # Last, so that no game can take over a route of the service's.
        ]
    )
    return app


async def _listen(limiter: ConnectionLimiter, host: str, port: int) -> asyncio.Server:
    try:
        return await asyncio.get_running_loop().create_server(
            lambda: limiter, host, port, start_serving=False
        )
    except (socket.gaierror, UnicodeError) as error:
        raise UserError(f"Cannot listen on {host!r}: it is no address. Try 127.0.0.1 or 0.0.0.0.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"Port {port} is in use. Stop what has it, or give another --port.") from error
        reason = os.strerror(error.errno) if error.errno else "it is not this machine's"
        raise UserError(f"Cannot listen on {host} port {port}: {reason}. Check --host and --port.") from error


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refused as refusal:
        return reply({"refused": str(refusal)}, 409)
    except (Malformed, UserError) as error:
        return reply({"error": str(error)}, 400)
    except web.HTTPError as error:
        kept = {name: error.headers[name] for name in (hdrs.ALLOW, hdrs.RETRY_AFTER) if name in error.headers}
        return reply({"error": error.text}, error.status, kept)
