"""Internal: what waits for the broker: the latest state, and a few fresh events."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from towerkeeper.detect import Event
from towerkeeper.mqtt.events import Moments
from towerkeeper.referee.view import View

# Lights that flash later than this no longer seem to answer the fall.
FRESH_S = 2.0
# Several times what the wildest tumble sets off within that time.
MOST_EVENTS = 64


class Message(NamedTuple):
    topic: str
    """Its last level."""
    fields: object
    retain: bool = False


class Outbox:
    """`hear` is for the core's thread, and all else for the event loop."""

    def __init__(self, view: View, clock: Callable[[], float] = time.monotonic) -> None:
        self.closed = asyncio.Event()
        self._clock = clock
        self._loop = asyncio.get_running_loop()
        self._moments = Moments(view)
        self._sent: View | None = None
        self._events: deque[tuple[float, Message]] = deque(maxlen=MOST_EVENTS)
        self._stirred = asyncio.Event()

    def hear(self, news: View | Event) -> None:
        with suppress(RuntimeError):  # The loop may close just as the core makes its last call.
            self._loop.call_soon_threadsafe(self._post, news, self._clock())

    def begin_afresh(self) -> None:
        """A new connection gets the state as it is, and nothing of what it missed."""
        self._events.clear()
        self._sent = None

    def close(self) -> None:
        self.closed.set()
        self._stirred.set()

    async def take(self) -> Message | None:
        """None once it is closed. The state goes first, so that whoever acts on an event finds it current."""
        while True:
            if (view := self._moments.view) is not self._sent:
                self._sent = view
                height = {"height": view.state.height} if view.state else {}
                return Message("state", view.as_json() | height, retain=True)
            while self._events:
                heard_at, letter = self._events.popleft()
                if self._clock() - heard_at <= FRESH_S:
                    return letter
            if self.closed.is_set():
                return None
            self._stirred.clear()
            await self._stirred.wait()

    def _post(self, news: View | Event, heard_at: float) -> None:
        for moment in self._moments.of(news):
            self._events.append((heard_at, Message("event", moment | {"time": round(time.time(), 3)})))
        if isinstance(news, Event):
            self._events.append((heard_at, Message("sensor", news)))
        self._stirred.set()
