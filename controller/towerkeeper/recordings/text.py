"""Internal: a logger's file, packed or not, line by line. Memory is flat whatever it holds."""

import gzip
import zlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from towerkeeper.errors import UserError
from towerkeeper.text import decoded

MAX_LINE_CHARACTERS = 4096
MAX_GZIP_RATIO = 100
"""Sensor readings pack about 5 to 1, and a stuck sensor's about 20 to 1. A bomb packs 1000 to 1."""

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class TextFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes_read = 0

    def error(self, line: int, problem: str) -> UserError:
        return UserError(f"{self.path}, line {line}: {problem}")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered, and with their line ends."""
        number = 1
        try:
            with self.path.open("rb") as saved:
                stream: Any = gzip.GzipFile(fileobj=saved) if saved.peek(2).startswith(b"\x1f\x8b") else saved
                if (start := stream.peek(4)).startswith(_WORKBOOKS):
                    raise UserError(f"{self.path} is a workbook or a zip. Unpack it, or save it as CSV.")
                # A serial line's reset and a power cut both leave zeros, which stand for nothing.
                text = decoded(stream, start.replace(b"\0", b""), "replace")
                for number in count(1):
                    line = text.readline(MAX_LINE_CHARACTERS + 1)
                    if len(line) > MAX_LINE_CHARACTERS and not line.endswith("\n"):
                        raise self.error(number, f"over {MAX_LINE_CHARACTERS} characters, the limit.")
                    if not (number % 256 and line) and saved.seekable():  # A pipe has no size.
                        self.bytes_read = saved.tell()
                        if stream.tell() > MAX_GZIP_RATIO * self.path.stat().st_size:
                            raise self.error(
                                number, f"unpacks to over {MAX_GZIP_RATIO} times its size, the limit."
                            )
                    if not line:
                        return
                    yield number, line.replace("\0", "")
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise self.error(number, f"the gzip file is damaged from here on ({error}).") from error
        except OSError as error:
            raise UserError(f"Cannot read {self.path}: {error.strerror}.") from error
