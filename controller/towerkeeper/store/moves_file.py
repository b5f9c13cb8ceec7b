"""Internal: a file of moves, one JSON object a line, however an editor or a shell saved it."""

import io
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from towerkeeper.games import advance, read_move
from towerkeeper.rules import Malformed, Match, Move, Refused

# A start with twelve of the longest names, every letter escaped, takes a sixth of this.
LONGEST_LINE = 65_536
# Beside white space: the byte order marks of files that were joined, and the end mark of DOS.
PADDING = " \t\r\n\xa0\ufeff\x1a"


class Played(NamedTuple):
    line: int
    move: Move
    match: Match[Any]


class Refusal(NamedTuple):
    line: int
    why: str


def play_file(source: io.BufferedReader) -> Iterator[Played | Refusal]:
    """Streams, and goes on after a refusal. Blank lines yield nothing."""
    match: Match[Any] | None = None
    for number, line in enumerate(_lines(source), start=1):
        if len(line) <= LONGEST_LINE and not (line := line.strip(PADDING)):
            continue
        try:
            move = read_move(_decode(line), match.rules.name if match else None)
            match = advance(match, move)
        except (Malformed, Refused) as error:
            yield Refusal(number, str(error))
        else:
            yield Played(number, move, match)


def _lines(source: io.BufferedReader) -> Iterator[str]:
    """A line that is too long is cut short, so that no file can fill the memory."""
    encoding = json.detect_encoding(source.peek(4)[:4])
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(source, encoding, errors)
    while line := text.readline(LONGEST_LINE + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(LONGEST_LINE)
        yield line.removesuffix("\n")


def _decode(line: str) -> object:
    if len(line) > LONGEST_LINE:
        raise Malformed(
            f"It is longer than {LONGEST_LINE:,} characters, the limit. Put each move on a line of its own."
        )
    try:
        return msgspec.json.decode(line)
    except UnicodeError as error:
        raise Malformed("It is not UTF-8. Save the file as UTF-8.") from error
    except (msgspec.DecodeError, RecursionError) as error:
        problem = "nested too deep" if isinstance(error, RecursionError) else str(error).split(": ")[-1]
        raise Malformed(
            f'It is not JSON: {problem}. Write one move a line, such as {{"move": "roll"}}.'
        ) from error
