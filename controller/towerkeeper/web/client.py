"""The send queue of one WebSocket client, which may be slow or never read at all."""

import asyncio
import struct
from collections import deque
from socket import SO_LINGER, SO_SNDBUF, SOL_SOCKET

import msgspec
from aiohttp import WSMsgType, web

from towerkeeper.web.limits import PATIENCE_S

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


class Client:
    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self.request = request
        self._socket = socket
        self._queue: deque[bytes] = deque()
        self._latest: dict[str, bytes] = {}
        self._close_code: int | None = None
        self._waiting = asyncio.Event()

    def send(self, text: bytes) -> None:
        """Every state and event arrives, in order, or the page is cut off."""
        if len(self._queue) >= BACKLOG:
            self._abort()
            return
        self._queue.append(text)
        self._waiting.set()

    def send_latest(self, kind: str, value: bytes) -> None:
        """Replaces any value of that kind which has not been sent yet."""
        self._latest[kind] = value
        self._waiting.set()

    def close(self, code: int) -> None:
        self._close_code = code
        self._waiting.set()

    async def write(self) -> None:
        """Runs for as long as the page is there."""
        try:
            while not self._socket.closed:
                await self._waiting.wait()
                self._waiting.clear()
                async with asyncio.timeout(PATIENCE_S):
                    await self._flush()
        except (TimeoutError, ConnectionError):
            self._abort()

    async def _flush(self) -> None:
        while self._close_code is None and (self._queue or self._latest):
            text = self._queue.popleft() if self._queue else self._latest.popitem()[1]
            await self._socket.send_frame(text, WSMsgType.TEXT)
        if self._close_code is not None:
            await self._socket.close(code=self._close_code)

    def _abort(self) -> None:
        # A graceful close would wait behind the very bytes that it does not read, in the kernel too.
        _set_option(self.request, SO_LINGER, struct.pack("ii", 1, 0))
        if transport := self.request.transport:
            transport.abort()
