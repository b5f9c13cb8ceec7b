"""An HT16K33's commands and display RAM."""

from towerkeeper_hw.drivers.ht16k33 import DIGIT_ADDRESSES, DOT, FONT

# Where a letter looks like a digit, the digit is read.
_SIGNS = {glyph: sign for sign, glyph in reversed(FONT.items())}


class MockHt16k33:
    missing_with: tuple[str, ...] = ("display-missing",)

    def __init__(self) -> None:
        self._ram = bytearray(b"\xa5" * 16)  # It is not cleared at power-up.
        self._oscillating = self._lit = False

    def write(self, data: bytes) -> None:
        command, argument = divmod(data[0], 16)
        if command == 0x0:
            for address, value in enumerate(data[1:], start=argument):
                self._ram[address % 16] = value
        elif command == 0x2:
            self._oscillating = bool(argument & 1)
        elif command == 0x8:
            self._lit = bool(argument & 1)

    def read(self, register: int, length: int) -> bytes:
        return bytes(self._ram[(register + offset) % 16] for offset in range(length))

    def text(self) -> str:
        """What a person would read."""
        if not (self._oscillating and self._lit):
            return ""
        glyphs = [self._ram[address] for address in DIGIT_ADDRESSES]
        return "".join(_SIGNS.get(glyph & ~DOT, "#") + "." * (glyph >= DOT) for glyph in glyphs).rstrip()
