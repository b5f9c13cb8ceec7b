"""Reads a logger's text file, gzipped or not, in blocks of lines, so that memory stays flat."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from towerkeeper.errors import UserError
from towerkeeper.text import decoded

MAX_LINE_CHARACTERS = 4096
MAX_GZIP_RATIO = 100
"""Sensor readings pack about 5 to 1, and a stuck sensor's about 20 to 1. A bomb packs 1000 to 1."""

_BLOCK_CHARACTERS = 1 << 17
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class TextFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def error(self, line: int, problem: str) -> UserError:
        return UserError(f"{self.path}, line {line}: {problem}")

    def blocks(self) -> Iterator[tuple[int, list[str]]]:
        """Lines with their line ends, and the number of the first."""
        number, unpacked, rest = 1, 0, ""
        try:
            with self.path.open("rb") as saved:
                stream: Any = gzip.GzipFile(fileobj=saved) if saved.peek(2).startswith(b"\x1f\x8b") else saved
                if (start := stream.peek(4)).startswith(_WORKBOOKS):
                    raise UserError(f"{self.path} is a workbook or a zip. Unpack it, or save it as CSV.")
                text = decoded(stream, start.replace(b"\0", b""), "replace")
                while block := text.read(_BLOCK_CHARACTERS):
                    unpacked += len(block) * saved.seekable()  # A pipe has no size.
                    if unpacked > MAX_GZIP_RATIO * self.path.stat().st_size:
                        raise self.error(
                            number, f"unpacks to over {MAX_GZIP_RATIO} times its size, the limit."
                        )
                    # A reset or a power cut leaves zeros, or the 0xFF of erased flash at the end.
                    *lines, rest = io.StringIO(rest + block.replace("\0", "").rstrip("\ufffd") + "\n")
                    if len(longest := max([*lines, rest], key=len)) > MAX_LINE_CHARACTERS + 1:
                        number += [*lines, rest].index(longest)
                        raise self.error(number, f"over {MAX_LINE_CHARACTERS} characters, the limit.")
                    yield number, lines
                    number, rest = number + len(lines), rest[:-1]
                yield number, [rest] if rest else []
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise self.error(number, f"the gzip file is damaged from here on ({error}).") from error
        except OSError as error:
            raise UserError(f"Cannot read {self.path}: {error.strerror}.") from error
