"""Limits on a client's requests and connections."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from aiohttp import web

from towerkeeper.service.token_bucket import Bucket
from towerkeeper.web.addresses import is_loopback

# The longest honest body, twelve names of 64 escaped emoji, is under 10 KiB.
BODY_BYTES = 16 * 1024
# A move nests three deep. The rest is room for a plug-in's options.
NESTING = 8
# More addresses than a table's network holds; beyond it the one that has been silent longest is dropped.
REMEMBERED_ADDRESSES = 1024


@dataclass(frozen=True, kw_only=True)
class Limits:
    requests_per_s: float = 30
    """From one address, with `burst_s` seconds' worth at once: a few loads of the page."""
    loopback_requests_per_s: float = 5000
    """Far more moves than a disk can commit, so a script on this machine never has to wait."""
    burst_s: float = 10
    connections: int = 512
    connections_per_address: int = 32
    """Not for loopback. A browser opens up to six, and one for each live page."""
    pages: int = 128
    patience_s: float = 10
    """For a request to arrive, and for a page to take a message."""


class Throttle:
    """A token bucket for each address."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._bucket_of = lru_cache(REMEMBERED_ADDRESSES)(lambda _: Bucket())

    def allows(self, address: str | None, now: float) -> bool:
        limits = self._limits
        rate = limits.loopback_requests_per_s if is_loopback(address) else limits.requests_per_s
        return self._bucket_of(address).take(now, per_s=rate, burst=rate * limits.burst_s)


class ConnectionLimiter(asyncio.Protocol):
    """Counts connections before aiohttp sees them, and closes those that never ask for anything."""

    def __init__(self, limits: Limits, new_handler: Callable[[], web.RequestHandler]) -> None:
        self._limits = limits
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
        self._silent[transport] = asyncio.get_running_loop().call_later(
            self._limits.patience_s, transport.abort
        )
        handler = self._new_handler()
        transport.set_protocol(handler)
        handler.connection_made(transport)

    def got_request(self, transport: asyncio.Transport | None) -> None:
        """From its first request on, aiohttp's keep-alive timeout watches over a connection."""
        if transport and (timer := self._silent.pop(transport, None)):
            timer.cancel()

    def _has_room(self, address: str) -> bool:
        for closed in [transport for transport in self._addresses if transport.is_closing()]:
            self.got_request(closed)
            del self._addresses[closed]
        from_there = 0 if is_loopback(address) else list(self._addresses.values()).count(address)
        limits = self._limits
        return len(self._addresses) < limits.connections and from_there < limits.connections_per_address
