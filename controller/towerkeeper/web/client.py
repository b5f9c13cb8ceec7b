"""One open page, which may be slow or never read at all."""

import asyncio
import struct
from collections import deque
from socket import SO_LINGER, SO_SNDBUF, SOL_SOCKET

import msgspec
from aiohttp import WSMsgType, web

# Seconds of a game played by a script. A page further behind does better to reconnect.
BACKLOG = 512
# Left alone, the kernel grows it to megabytes for a page that does not read: minutes of stale readings.
SEND_BUFFER_BYTES = 64 * 1024
KEY_REPLACED = 4401


def message(kind: str, **fields: object) -> bytes:
    return msgspec.json.encode({"type": kind, **fields})


def bound_buffer(request: web.Request) -> None:
    _set_option(request, SO_SNDBUF, struct.pack("i", SEND_BUFFER_BYTES))


def _set_option(request: web.Request, option: int, value: bytes) -> None:
    if (transport := request.transport) and not transport.is_closing():
        transport.get_extra_info("socket").setsockopt(SOL_SOCKET, option, value)


class Page:
    def __init__(self, request: web.Request, socket: web.WebSocketResponse, patience_s: float) -> None:
        self.request = request
        self._socket = socket
        self._patience_s = patience_s
        self._news: deque[bytes] = deque()
        self._gauges: dict[str, bytes] = {}
        self._farewell: int | None = None
        self._waiting = asyncio.Event()

    def tell(self, news: bytes) -> None:
        """Every state and event arrives, in order, or the page is cut off."""
        if len(self._news) >= BACKLOG:
            self._cut_off()
            return
        self._news.append(news)
        self._waiting.set()

    def show(self, gauge: str, value: bytes) -> None:
        """Only a gauge's newest value is worth sending."""
        self._gauges[gauge] = value
        self._waiting.set()

    def dismiss(self, code: int) -> None:
        self._farewell = code
        self._waiting.set()

    async def write(self) -> None:
        """Runs for as long as the page is there."""
        try:
            while not self._socket.closed:
                await self._waiting.wait()
                self._waiting.clear()
                async with asyncio.timeout(self._patience_s):
                    await self._flush()
        except (TimeoutError, ConnectionError):
            self._cut_off()

    async def _flush(self) -> None:
        while self._farewell is None and (self._news or self._gauges):
            text = self._news.popleft() if self._news else self._gauges.popitem()[1]
            await self._socket.send_frame(text, WSMsgType.TEXT)
        if self._farewell is not None:
            await self._socket.close(code=self._farewell)

    def _cut_off(self) -> None:
        # A polite close would wait behind the very bytes that it does not read, in the kernel too.
        _set_option(self.request, SO_LINGER, struct.pack("ii", 1, 0))
        if transport := self.request.transport:
            transport.abort()
