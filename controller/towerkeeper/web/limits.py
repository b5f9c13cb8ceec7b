"""Limits on a client's requests and connections."""

import asyncio
from collections.abc import Callable
from functools import lru_cache
from typing import cast

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from towerkeeper.service.token_bucket import Bucket
from towerkeeper.web.addresses import is_loopback

# The longest honest body, twelve names of 64 escaped emoji, is under 10 KiB.
BODY_BYTES = 16 * 1024
# A move nests three deep. The rest is room for a plug-in's options.
NESTING = 8
# More addresses than a table's network holds; beyond it the one that has been silent longest is dropped.
REMEMBERED_ADDRESSES = 1024
REQUESTS_PER_S = 30
"""From one address, with `BURST_S` seconds' worth at once: a few loads of the page."""
LOOPBACK_REQUESTS_PER_S = 5000
"""Far more moves than a disk can commit, so a script on this machine never has to wait."""
BURST_S = 10
CONNECTIONS = 512
CONNECTIONS_PER_ADDRESS = 32
"""Not for loopback. A browser opens up to six, and one for each live page."""
PAGES = 128
PATIENCE_S = 10
"""For a request to arrive, and for a page to take a message."""


class Throttle:
    """A token bucket for each address."""

    def __init__(self) -> None:
        self._bucket_of = lru_cache(REMEMBERED_ADDRESSES)(lambda _: Bucket())

    def allows(self, address: str | None, now: float) -> bool:
        rate = LOOPBACK_REQUESTS_PER_S if is_loopback(address) else REQUESTS_PER_S
        return self._bucket_of(address).take(now, per_s=rate, burst=rate * BURST_S)


class ConnectionLimiter(asyncio.Protocol):
    """Counts connections before aiohttp sees them, and closes those that never ask for anything."""

    def __init__(self, new_handler: Callable[[], web.RequestHandler]) -> None:
        self._new_handler = new_handler
        self._addresses: dict[asyncio.Transport, str] = {}
        self._silent: dict[asyncio.Transport, asyncio.TimerHandle] = {}

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport = cast(asyncio.Transport, transport)
        address = (transport.get_extra_info("peername") or [""])[0]
        if not self._has_room(address):
            transport.abort()
            return
        self._addresses[transport] = address
        self._silent[transport] = asyncio.get_running_loop().call_later(PATIENCE_S, transport.abort)
        handler = self._new_handler()
        transport.set_protocol(handler)
        handler.connection_made(transport)

    @web.middleware
    async def receive(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Takes in the whole request before any route sees it, so that none can be made to wait."""
        self._stop_waiting(request.transport)
        try:
            async with asyncio.timeout(PATIENCE_S):
                await request.read()
        except TimeoutError as error:
            raise web.HTTPRequestTimeout(text="The body did not arrive.") from error
        except (ConnectionError, HttpProcessingError, web.RequestPayloadError) as error:
            raise web.HTTPBadRequest(text="The body broke off.") from error
        return await handler(request)

    def _stop_waiting(self, transport: asyncio.Transport | None) -> None:
        """From its first request on, aiohttp's keep-alive timeout watches over a connection."""
        if transport and (timer := self._silent.pop(transport, None)):
            timer.cancel()

    def _has_room(self, address: str) -> bool:
        for closed in [transport for transport in self._addresses if transport.is_closing()]:
            self._stop_waiting(closed)
            del self._addresses[closed]
        from_there = 0 if is_loopback(address) else list(self._addresses.values()).count(address)
        return len(self._addresses) < CONNECTIONS and from_there < CONNECTIONS_PER_ADDRESS
