"""Internal: bytes, as any editor, logger or spreadsheet saved them, become lines of text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from towerkeeper.errors import UserError

MAX_LINE_CHARACTERS = 4096
MAX_GZIP_RATIO = 100
"""Sensor readings pack about 5 to 1, and a stuck sensor's about 20 to 1. A bomb packs 1000 to 1."""
MAX_SETTINGS_CHARACTERS = 1 << 20

_BLOCK_CHARACTERS = 1 << 16
_OTHER_FILES = {b"PK\x03\x04": "a workbook or a zip archive", b"\xd0\xcf\x11\xe0": "a workbook"}


class Block(NamedTuple):
    first_line: int
    lines: list[str]
    unfinished: bool = False
    """It is the file's last line, and has no line end."""


class TextFile:
    """Reads in blocks, so memory is flat whatever the file holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes_read = 0
        self._line = 1

    def error(self, line: int, problem: str) -> UserError:
        return UserError(f"{self.path}, line {line}: {problem}")

    def blocks(self) -> Iterator[Block]:
        try:
            with self.path.open("rb", buffering=0) as raw:
                yield from self._split(self._decoded(io.BufferedReader(_Counted(raw, self))))
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise self.error(self._line, f"the gzip file is damaged from here on ({error}).") from error
        except OSError as error:
            raise UserError(f"Cannot read {self.path}: {error.strerror}.") from error

    def _decoded(self, saved: io.BufferedReader) -> io.TextIOWrapper:
        stream = gzip.GzipFile(fileobj=saved) if saved.peek(2).startswith(b"\x1f\x8b") else saved
        start = stream.peek(4)[:4]
        if start in _OTHER_FILES:
            raise UserError(f"{self.path} is {_OTHER_FILES[start]}. Unpack it, or save it as CSV.")
        # A byte that is no text is harmless in boot messages, and is reported by its line anywhere else.
        return io.TextIOWrapper(stream, encoding=_encoding(start), errors="replace")

    def _split(self, text: io.TextIOWrapper) -> Iterator[Block]:
        rest, characters = "", 0
        while read := text.read(_BLOCK_CHARACTERS):
            *lines, rest = (rest + read).split("\n")
            characters += len(read)
            self._check_limits([*lines, rest], characters)
            if lines:
                yield Block(self._line, lines)
            self._line += len(lines)
        if rest:
            yield Block(self._line, [rest], unfinished=True)

    def _check_limits(self, lines: list[str], characters: int) -> None:
        if max(map(len, lines)) > MAX_LINE_CHARACTERS:
            long = next(index for index, line in enumerate(lines) if len(line) > MAX_LINE_CHARACTERS)
            raise self.error(self._line + long, f"longer than the limit of {MAX_LINE_CHARACTERS} characters.")
        if characters > MAX_GZIP_RATIO * self.bytes_read:
            raise self.error(self._line, f"it unpacks to over {MAX_GZIP_RATIO} times its size, the limit.")


class _Counted(io.RawIOBase):
    """Counts bytes as they pass, since a pipe has no position to ask for."""

    def __init__(self, raw: io.FileIO, file: TextFile) -> None:
        self._raw = raw
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._raw.readinto(buffer)
        self._file.bytes_read += count
        return count


def _encoding(start: bytes) -> str:
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    # Without its byte-order mark, UTF-16 shows in the zero that comes with each ASCII character.
    zeros = [byte == 0 for byte in start]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else "utf-8-sig"


def read_text(path: Path) -> str:
    """The whole of a file of settings."""
    text = ""
    for block in TextFile(path).blocks():
        text += "\n".join(block.lines) + "\n"
        if len(text) > MAX_SETTINGS_CHARACTERS:
            raise UserError(f"{path} is longer than the limit of {MAX_SETTINGS_CHARACTERS} characters.")
    return text
