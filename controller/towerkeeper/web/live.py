"""GET /api/live: states, events and readings, to every open page."""

import asyncio
import contextlib
from collections.abc import Iterator
from itertools import count
from typing import get_args

import msgspec
from aiohttp import WSCloseCode, web

from towerkeeper.config import Config
from towerkeeper.detect.events import Event
from towerkeeper.referee.view import View
from towerkeeper.service.app import Service
from towerkeeper.service.fall_replay import Fall
from towerkeeper.service.messages import Say
from towerkeeper.service.recorder import TracePoint
from towerkeeper.web.access import Access
from towerkeeper.web.client import KEY_REPLACED, Client, bound_buffer, message
from towerkeeper.web.limits import PAGES

# Enough for a tower that rocks twice a second; the page eases between them.
FRAMES_PER_S = 20
PING_S = 20
MESSAGE_BYTES = 1024
"""The most that a client may send at once. aiohttp refuses a message that reaches its own limit."""

News = View | Event | Fall | Say | Config


class LiveFeed:
    """Passes on the core's news. With no page open, it never wakes the event loop."""

    def __init__(self, service: Service, access: Access) -> None:
        self._service = service
        self._core = service.core
        self._access = access
        self._loop = asyncio.get_running_loop()
        self._pages: set[Client] = set()
        self._frames: asyncio.Task[None] | None = None
        self._gauges: dict[str, bytes] = {}
        self._unsubscribe = self._core.subscribe(self._on_core_thread, *get_args(News))

    async def socket(self, request: web.Request) -> web.StreamResponse:
        if len(self._pages) >= PAGES:
            raise web.HTTPServiceUnavailable(text=f"{PAGES} pages are open already. Close one.")
        socket = web.WebSocketResponse(
            heartbeat=PING_S, compress=False, max_msg_size=MESSAGE_BYTES + 1, timeout=1
        )
        _check_handshake(request, socket)
        bound_buffer(request)
        page = Client(request, socket)
        with self._connected(page):
            await socket.prepare(request)
            writer = asyncio.create_task(page.write())
            try:
                # The socket takes no commands. Reading it answers pings and notices the end.
                async for _ in socket:
                    if not self._access.within_rate(request):
                        page.close(WSCloseCode.POLICY_VIOLATION)
            finally:
                page.close(WSCloseCode.OK)
                await writer
        return socket

    async def close(self, _: web.Application) -> None:
        self._unsubscribe()
        for page in self._pages:
            page.close(WSCloseCode.GOING_AWAY)
        if self._frames:
            self._frames.cancel()
            await asyncio.wait([self._frames])

    @contextlib.contextmanager
    def _connected(self, page: Client) -> Iterator[None]:
        if self._frames is None or self._frames.done():
            self._gauges.clear()
            self._frames = asyncio.create_task(self._send_frames())
        self._pages.add(page)  # Before the state is read, so that no later one is missed.
        table, mock = self._service.config.table.name, self._service.simulation is not None
        page.send(message("hello", table=table, mock=mock, fall=self._service.fall_replay.last))
        page.send(_state_message(self._core.view))
        for gauge, value in self._gauges.items():
            page.send_latest(gauge, value)
        try:
            yield
        finally:
            self._pages.remove(page)

    async def _send_frames(self) -> None:
        for frame in count():
            if not self._pages:
                return
            if frame % FRAMES_PER_S == 0:
                self._service.idle.stay_awake()
                for page in self._pages:
                    if not self._access.role(page.request):
                        page.close(KEY_REPLACED)
                # Sent even if unchanged: a page that hears nothing knows that it is out of touch.
                self._gauges.pop("health", None)
                self._show("health", health=self._core.health(), tip_degrees=self._core.tip_degrees)
            self._show("reading", **TracePoint.of(self._core.stepped_at, self._core.reading)._asdict())
            if simulation := self._service.simulation:
                self._show("mock", mock=simulation.look())
            await asyncio.sleep(1 / FRAMES_PER_S)

    def _show(self, gauge: str, **fields: object) -> None:
        value = message(gauge, **fields)
        if value != self._gauges.get(gauge):
            self._gauges[gauge] = value
            for page in self._pages:
                page.send_latest(gauge, value)

    def _on_core_thread(self, news: News) -> None:
        if self._pages:
            # The loop may close just as the core makes its last call.
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._broadcast, news)

    def _broadcast(self, news: News) -> None:
        if isinstance(news, Event):
            text = message("event", **msgspec.structs.asdict(news))
        elif isinstance(news, Fall):
            text = message("fall", fall=news)
        elif isinstance(news, Say):
            text = message("speech", text=news.text)
        elif isinstance(news, Config):
            text = message("settings", table=news.table.name)
        else:
            text = _state_message(news)
        for page in self._pages:
            page.send(text)


def _state_message(view: View) -> bytes:
    """With the height, which is all that the page knows of a plug-in's tower."""
    height = {"height": view.state.height} if view.state else {}
    return message("state", state=view.as_json() | height)


def _check_handshake(request: web.Request, socket: web.WebSocketResponse) -> None:
    try:
        sound = socket.can_prepare(request).ok
    except ValueError:  # aiohttp trips over a header that is not ASCII.
        sound = False
    if not sound:
        raise web.HTTPBadRequest(text="This route is a WebSocket. For one answer, GET /api/state.")
