"""The queue for the broker, which holds the latest state and a few recent events."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from towerkeeper.detect import Event
from towerkeeper.mqtt.events import GameEvents
from towerkeeper.referee.view import View

# Lights that flash later than this no longer seem to answer the fall.
FRESH_S = 2.0
# Several times what the wildest tumble sets off within that time.
MAX_EVENTS = 64


class Message(NamedTuple):
    topic: str
    """Its last level."""
    fields: object
    retain: bool = False


class Outbox:
    """`add` is for the core's thread, and all else for the event loop."""

    def __init__(self, view: View, clock: Callable[[], float] = time.monotonic) -> None:
        self.closed = asyncio.Event()
        self._clock = clock
        self._loop = asyncio.get_running_loop()
        self._game_events = GameEvents(view)
        self._sent: View | None = None
        self._events: deque[tuple[float, Message]] = deque(maxlen=MAX_EVENTS)
        self._wake = asyncio.Event()

    def add(self, update: View | Event) -> None:
        with suppress(RuntimeError):  # The loop may close just as the core makes its last call.
            self._loop.call_soon_threadsafe(self._post, update, self._clock())

    def reset(self) -> None:
        """A new connection gets the state as it is, and nothing of what it missed."""
        self._events.clear()
        self._sent = None

    def close(self) -> None:
        self.closed.set()
        self._wake.set()

    async def take(self) -> Message | None:
        """None once it is closed. The state goes first, so that whoever acts on an event finds it current."""
        while True:
            if (view := self._game_events.view) is not self._sent:
                self._sent = view
                height = {"height": view.state.height} if view.state else {}
                return Message("state", view.as_json() | height, retain=True)
            while self._events:
                added_at, message = self._events.popleft()
                if self._clock() - added_at <= FRESH_S:
                    return message
            if self.closed.is_set():
                return None
            self._wake.clear()
            await self._wake.wait()

    def _post(self, update: View | Event, added_at: float) -> None:
        for fields in self._game_events.of(update):
            self._events.append((added_at, Message("event", fields | {"time": round(time.time(), 3)})))
        if isinstance(update, Event):
            self._events.append((added_at, Message("sensor", update)))
        self._wake.set()
