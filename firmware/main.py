"""Towerkeeper's Pico: sends an HX711's readings to the host, and shows the host's colours on a strip."""

import sys
import time

import machine
from messages import Messages
from scale import Scale
from strip import Strip

VERSION = 1
SEQUENCE_MASK = 0x3FFFFFFF
# The host speaks four times a second, but a busy one may miss a few.
HOST_SILENCE_MS = 3000
# A pass sends two lines at most, and USB can hold up each for 500 ms.
WATCHDOG_MS = 2000
IDLE_US = 100

WATCHDOG_CTRL = 0x400D8000 if "RP2350" in sys.implementation._machine else 0x40058000
WATCHDOG_ENABLE = 1 << 30
CLEAR_BITS = 0x3000


class Board:
    def __init__(self) -> None:
        self._messages = Messages()
        self._scale = Scale()
        self.strip = Strip()
        self._session: int | None = None
        self._sequence = self._heard_ms = 0

    def step(self) -> None:
        reading = self._scale.poll()
        if reading and self._session is not None:
            conversions, ticks_us, counts = reading
            self._sequence = (self._sequence + conversions) & SEQUENCE_MASK
            self._messages.send("LOAD", self._session, self._sequence, ticks_us, counts)
        if message := self._messages.poll():
            self._obey(*message)
        if self._session is not None and time.ticks_diff(time.ticks_ms(), self._heard_ms) > HOST_SILENCE_MS:
            self._session = None
            self.strip.show([])

    def _obey(self, word: str, numbers: list[int]) -> None:
        if word == "HELLO" and numbers and numbers[0] != VERSION:
            self._messages.send("READY", VERSION)
        elif word == "HELLO" and len(numbers) == 4:
            self._begin(*numbers[1:])
        elif word == "SHOW" and len(numbers) >= 2 and numbers[0] == self._session:
            self._heard_ms = time.ticks_ms()
            self.strip.show(numbers[2:])
            self._messages.send("SHOWN", numbers[0], numbers[1], time.ticks_us())

    def _begin(self, session: int, leds: int, milliamps: int) -> None:
        if session != self._session:  # the host may repeat itself
            self._session, self._sequence = session, 0
            self.strip.show([])
            self.strip.fit(leds, milliamps)
        self._heard_ms = time.ticks_ms()
        self._messages.send("READY", VERSION, session, time.ticks_us())


def main() -> None:
    """A hang or an exception leaves the watchdog unfed, and it restarts the board."""
    board = Board()
    watchdog = machine.WDT(timeout=WATCHDOG_MS)
    try:
        while True:
            board.step()
            watchdog.feed()
            time.sleep_us(IDLE_US)
    except KeyboardInterrupt:
        # That is mpremote, which must not be cut off while it flashes. machine.WDT has no way to stop.
        machine.mem32[WATCHDOG_CTRL + CLEAR_BITS] = WATCHDOG_ENABLE
        board.strip.show([])


main()
