"""A Pico with its firmware, as seen through its serial port."""

import errno
import random
from collections.abc import Callable, Container, Iterable

from serial import SerialException
from serial.tools.list_ports_common import ListPortInfo

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.drivers.pico_protocol import USB_ID, VERSION, WRAP, Decoder, Message, encode
from towerkeeper_hw.outputs import Rgb

# These follow the firmware, and a test plays the two side by side.
HOST_SILENCE_S = 3.0
CHANNEL_MILLIAMPS = 20
IDLE_MILLIAMPS = 1

CRYSTAL_ERROR = 30e-6
FIRST_WRAP_S = 20.0
"""A real Pico's ticks wrap after 18 minutes. These do so early, where every game meets it."""
TTY_BYTES = 4096
GARBAGE_EVERY_S = 0.2
BOOT_TEXT = b'MPY: soft reboot\r\nMicroPython on Raspberry Pi Pico with RP2040\r\nType "help()"\r\n>>> '

TakeLoads = Callable[[], Iterable[tuple[float, int]]]


class PortInfo(ListPortInfo):
    def __init__(self, device: str, serial_number: str | None, usb_id: tuple[int, int] = USB_ID) -> None:
        super().__init__(device, skip_link_detection=True)
        self.serial_number, (self.vid, self.pid) = serial_number, usb_id


class MockPort:
    def __init__(self, pico: "MockPico") -> None:
        self.dtr = False
        self.waiting = bytearray()
        self._pico = pico

    def read(self, size: int, /) -> bytes:
        self._pico.catch_up()
        if not self.waiting and self._pico.port is not self:
            raise SerialException("device reports readiness to read but returned no data")
        data = bytes(self.waiting[:size])
        del self.waiting[:size]
        return data

    def write(self, data: bytes, /) -> int:
        self._pico.catch_up()
        if self._pico.port is not self:
            raise SerialException("write failed: [Errno 5] Input/output error")
        self._pico.hear(data)
        return len(data)

    def close(self) -> None:
        if self._pico.port is self:
            self._pico.port = None


class MockPico:
    """`take_loads` gives the HX711's new conversions. Only `strip` may be called from any thread."""

    def __init__(
        self, config: RigConfig, clock: Clock, take_loads: TakeLoads, faults: Container[str]
    ) -> None:
        self._clock, self._take_loads, self._faults = clock, take_loads, faults
        self._serial_number = config.pico.serial_number or "e660c0d1c7000001"
        self._random = random.Random(0)
        self._plugged = True
        self._unpluggings = 0
        self.port: MockPort | None = None
        self._boot()

    def _boot(self) -> None:
        self._booted_at = self._heard_at = self._garbage_due_at = self._clock.now()
        self._decoder = Decoder()
        self._session: int | None = None
        self._sequence = self._leds = self._milliamps = 0
        self._bands: list[Rgb] = []

    def list_serial(self) -> list[PortInfo]:
        self.catch_up()
        return [PortInfo(f"/dev/ttyACM{self._unpluggings}", self._serial_number)] if self._plugged else []

    def open_serial(self, device: str) -> MockPort:
        if device not in [port.device for port in self.list_serial()]:
            raise SerialException(errno.ENOENT, f"could not open port {device}")
        if self.port:
            raise SerialException(errno.EAGAIN, f"Could not exclusively lock port {device}")
        self.port = MockPort(self)
        self._garbage_due_at = 0.0
        return self.port

    def strip(self) -> tuple[Rgb, ...]:
        """Each LED, after the limit on current. Empty if all are dark."""
        bands, count = self._bands, self._leds
        abandoned = self._clock.now() > self._heard_at + HOST_SILENCE_S
        if not bands or abandoned or "pico-unplugged" in self._faults:
            return ()
        leds = [bands[led * len(bands) // count] for led in range(count)]
        wanted = sum(map(sum, leds)) * CHANNEL_MILLIAMPS
        allowed = max(self._milliamps - count * IDLE_MILLIAMPS, 0) * 255
        share = min(allowed * 256 // max(wanted, 1), 256)
        dimmed = tuple((r * share >> 8, g * share >> 8, b * share >> 8) for r, g, b in leds)
        return dimmed if any(map(any, dimmed)) else ()

    def catch_up(self) -> None:
        """Does what the board would have done since it was last looked at."""
        plugged = "pico-unplugged" not in self._faults
        if self._plugged and not plugged:
            self._unplug()
        self._plugged = plugged
        gives_up_at = self._heard_at + HOST_SILENCE_S
        for time_s, counts in self._take_loads():
            self._sequence = (self._sequence + 1) % WRAP
            if self._session is not None and time_s <= gives_up_at:
                self._say(encode("LOAD", self._session, self._sequence, self._ticks_us(time_s), int(counts)))
        if self._clock.now() > gives_up_at:
            self._session, self._bands = None, []

    def hear(self, data: bytes) -> None:
        for message in self._decoder.feed(data):
            self._obey(message, self._clock.now())

    def _obey(self, message: Message, now: float) -> None:
        match message:
            case "HELLO", (version, session, leds, milliamps) if version == VERSION:
                if session != self._session:
                    self._session, self._sequence, self._bands = session, 0, []
                self._leds, self._milliamps, self._heard_at = leds, milliamps, now
                self._say(encode("READY", VERSION, session, self._ticks_us(now)))
            case "SHOW", (session, request, *bands) if session == self._session:
                self._bands = [(band >> 16, band >> 8 & 255, band & 255) for band in bands]
                self._heard_at = now
                self._say(encode("SHOWN", session, request, self._ticks_us(now)))

    def _unplug(self) -> None:
        line = encode("LOAD", self._session or 0, self._sequence + 1, self._ticks_us(self._clock.now()), 0)
        self._say(line[: len(line) // 2])
        self.port = None
        self._unpluggings += 1
        self._boot()

    def _ticks_us(self, time_s: float) -> int:
        return round((time_s - self._booted_at - FIRST_WRAP_S) * (1 + CRYSTAL_ERROR) * 1e6) % WRAP

    def _say(self, line: bytes) -> None:
        if self.port and self.port.dtr and len(self.port.waiting) < TTY_BYTES:
            self.port.waiting += self._garbled(line) if "pico-garbage" in self._faults else line

    def _garbled(self, line: bytes) -> bytes:
        """Now and then boot text and noise come before a line, or, more seldom, in the middle of it."""
        if self._clock.now() < self._garbage_due_at:
            return line
        self._garbage_due_at = self._clock.now() + GARBAGE_EVERY_S
        cut = len(line) // 2 if self._random.random() < 0.1 else 0
        return line[:cut] + BOOT_TEXT + b"\xff\xfe" + self._random.randbytes(12) + line[cut:]
