"""Four seven-segment digits on an HT16K33, wired as on Adafruit's backpack."""

import math
import re

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.drivers.source import NOTHING, Source, Waits
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.i2c import check_sda
from towerkeeper_hw.ports import Bus
from towerkeeper_hw.samples import Batch

_OSCILLATOR_ON = 0x21
_DISPLAY_ON = 0x81
_FULL_BRIGHTNESS = 0xEF

DOT = 0x80
DIGIT_ADDRESSES = (0, 2, 6, 8)  # The colon sits at 4.
_SEGMENTS = {
    " ": "", "0": "abcdef", "1": "bc", "2": "abdeg", "3": "abcdg", "4": "bcfg", "5": "acdfg", "6": "acdefg",
    "7": "abc", "8": "abcdefg", "9": "abcdfg", "-": "g", "_": "d", "=": "dg", "?": "abeg", "A": "abcefg",
    "b": "cdefg", "C": "adef", "c": "deg", "d": "bcdeg", "E": "adefg", "F": "aefg", "G": "acdef",
    "H": "bcefg", "h": "cefg", "I": "ef", "i": "e", "J": "bcde", "K": "acefg", "L": "def", "M": "ace",
    "n": "ceg", "O": "abcdef", "o": "cdeg", "P": "abefg", "q": "abcfg", "r": "eg", "S": "acdfg", "t": "defg",
    "U": "bcdef", "u": "cde", "V": "bfg", "W": "bdf", "X": "adg", "y": "bcdfg", "Z": "abdeg",
}  # fmt: skip
FONT = {sign: sum(1 << "abcdefg".index(segment) for segment in lit) for sign, lit in _SEGMENTS.items()}

# The chip cannot say that it lost power, so everything is sent again this often.
_REFRESH_S = 1.0


def display_ram(text: str) -> bytes:
    """A letter is drawn in whichever case seven segments can show, and an unknown sign as a dash."""
    ram = bytearray(16)
    for address, (sign, dot) in zip(DIGIT_ADDRESSES, re.findall(r"([^.]|(?=\.))(\.?)", text), strict=False):
        glyph = FONT.get(sign or " ", FONT.get(sign.swapcase(), FONT["-"]))
        ram[address] = glyph | (DOT if dot else 0)
    return bytes(ram)


class Ht16k33(Source):
    """A source of no samples, so that the sampler keeps it connected as it does the sensors."""

    def __init__(self, config: RigConfig, bus: Bus, clock: Clock) -> None:
        self._bus, self._clock = bus, clock
        self._address, self._bus_number = config.display.address, config.i2c.bus
        self.text = ""
        """What to show. Any thread may set it."""
        self._shown = ""
        self._refresh_at = 0.0

    @property
    def due_at(self) -> float:
        return self._refresh_at if self.text == self._shown else -math.inf

    def connect(self) -> Waits:
        check_sda(self._bus)
        try:
            self._bus.write(self._address, bytes([_OSCILLATOR_ON]))
        except OSError as error:
            raise HardwareError(
                f"No display at {self._address:#04x} on I2C bus {self._bus_number}.",
                "Check its four wires and its address jumpers, or set display.fitted = false.",
            ) from error
        self._refresh_at = self._clock.now()
        yield 0.001

    def read(self) -> Batch:
        text, now = self.text, self._clock.now()
        self._bus.write(self._address, b"\0" + display_ram(text))
        self._shown = text
        if now >= self._refresh_at:  # After the RAM, which holds noise at power-up.
            check_sda(self._bus)  # Writes alone would all seem to succeed.
            for command in (_OSCILLATOR_ON, _FULL_BRIGHTNESS, _DISPLAY_ON):
                self._bus.write(self._address, bytes([command]))
            self._refresh_at = now + _REFRESH_S
        return NOTHING
