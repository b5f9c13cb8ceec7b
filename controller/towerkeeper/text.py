"""Internal: text that other people wrote. It is decoded, and made fit for a terminal or the log."""

import io
import json
import re
from collections.abc import Iterable, Mapping
from typing import IO

# Controls drive the terminal, and the marks of direction would reverse the rest of the line.
_UNFIT = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
UNNAMED_DRINK = "drink"
"""Stands for a drink's name that players typed, which may hold a person's."""


def plain(text: str) -> str:
    return _UNFIT.sub(lambda found: ascii(found[0])[1:-1], text)


def replace_names(text: str, replacements: Mapping[str, str]) -> str:
    """Replaces each name that stands as a whole word. Of two that overlap, the longer counts."""
    names = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda found: replacements[found[0]], text) if names else text


def seat_names(players: Iterable[str]) -> dict[str, str]:
    """What the log calls each player. Nothing could erase a name from there."""
    return {name: f"Seat {seat}" for seat, name in enumerate(players, start=1)}


def decoded(stream: IO[bytes], start: bytes, errors: str) -> io.TextIOWrapper:
    """UTF-8 or UTF-16, as the stream's `start` shows, with any line ends."""
    return io.TextIOWrapper(stream, json.detect_encoding(start), errors)
