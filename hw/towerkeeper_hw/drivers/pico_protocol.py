"""The Pico's serial protocol, without any I/O. docs/firmware.md describes it."""

import math
import re
from binascii import crc32
from collections.abc import Sequence
from typing import NamedTuple

from towerkeeper_hw.outputs import Rgb

VERSION = 1
USB_ID = (0x2E8A, 0x0005)
"""MicroPython on any Pico."""
WRAP = 1 << 30
"""MicroPython's ticks wrap here, and so do the protocol's counters."""
MAX_BANDS = 32
"""The Pico reads a byte at a time, so a line is kept short enough not to delay a sample."""
MAX_LINE_BYTES = 400

_FRAME = re.compile(rb"\$([A-Z]+(?: -?[0-9]{1,10})*)\*([0-9a-f]{8})\n")


class Message(NamedTuple):
    word: str
    numbers: tuple[int, ...]


def encode(word: str, *numbers: int) -> bytes:
    body = " ".join([word, *map(str, numbers)]).encode()
    return b"$%s*%08x\n" % (body, crc32(body))


class Decoder:
    """Finds the whole, unharmed messages in a stream, however it is cut up and whatever lies between."""

    def __init__(self) -> None:
        self.garbage_bytes = 0
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        stream = self._unfinished + data
        self._unfinished = stream[max(stream.rfind(b"\n") + 1, len(stream) - MAX_LINE_BYTES) :]
        frames = [frame for frame in _FRAME.finditer(stream) if crc32(frame[1]) == int(frame[2], 16)]
        self.garbage_bytes += len(stream) - len(self._unfinished) - sum(len(frame[0]) for frame in frames)
        bodies = (frame[1].split() for frame in frames)
        return [Message(word.decode(), tuple(map(int, numbers))) for word, *numbers in bodies]


def ahead(later: int, earlier: int) -> int:
    """How far one wrapping count is past another. Negative if it is behind."""
    return (later - earlier + WRAP // 2) % WRAP - WRAP // 2


def pack(bands: Sequence[Rgb]) -> list[int]:
    """Each band as 0xRRGGBB. Of too many, an even choice is kept."""
    kept = min(len(bands), MAX_BANDS)
    return [int.from_bytes(bands[index * len(bands) // kept]) for index in range(kept)]


class TickClock:
    """Turns the Pico's ticks into the host's time.

    A message can come late but never early, so the promptest one tells how the two clocks stand.
    """

    DRIFT = 600e-6
    """How fast they can part: NTP slews the host by up to 500 ppm, and each crystal is good to 50."""

    def __init__(self, ticks_us: int, arrived_at: float) -> None:
        self._ticks_us = ticks_us
        self._time_s = arrived_at

    def learn(self, ticks_us: int, arrived_at: float) -> None:
        """Must be told of some tick every few minutes, or it misses a wrap."""
        elapsed_s = ahead(ticks_us, self._ticks_us) * 1e-6
        self._ticks_us = ticks_us
        self._time_s = min(self._time_s + elapsed_s * (1 + self.DRIFT), arrived_at)

    def host_time(self, ticks_us: int) -> float:
        return self._time_s + ahead(ticks_us, self._ticks_us) * 1e-6


class Session:
    """One connection, from the Pico's READY on. It ignores repeated messages, and those of other sessions."""

    def __init__(self, number: int, ticks_us: int, now: float) -> None:
        self._number, self._clock = number, TickClock(ticks_us, now)
        self._sequence = self._request = self.unanswered = self.lost = 0
        self._sent_bands: list[int] | None = None
        self.sent_at = -math.inf

    def receive(self, messages: list[Message], now: float) -> list[tuple[float, int]]:
        """The new readings, each as the host's time and the counts."""
        readings = []
        for message in messages:
            match message:
                case "LOAD", (self._number, sequence, ticks_us, counts):
                    if (step := ahead(sequence, self._sequence)) > 0:
                        self._sequence, self.lost = sequence, self.lost + step - 1
                        self._clock.learn(ticks_us, now)
                        readings.append((ticks_us, counts))
                case "SHOWN", (self._number, self._request, ticks_us) if self.unanswered:
                    self._clock.learn(ticks_us, now)
                    self.unanswered = 0
        return [(self._clock.host_time(ticks_us), counts) for ticks_us, counts in readings]

    def has_news(self, bands: list[int]) -> bool:
        """One request goes at a time, so that a fast animation cannot outrun the Pico."""
        return bands != self._sent_bands and not self.unanswered

    def show(self, bands: list[int], now: float) -> bytes:
        self._request = (self._request + 1) % WRAP
        self.unanswered += 1
        self._sent_bands, self.sent_at = bands, now
        return encode("SHOW", self._number, self._request, *bands)
