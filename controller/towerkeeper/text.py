"""Internal: text that other people wrote. It is read from their files, and made fit for a terminal."""

import io
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO, Any

MAX_SETTINGS_BYTES = 1 << 20
MAX_SETTINGS_DEPTH = 32

# Controls drive the terminal, and the marks of direction would reverse the rest of the line.
_UNFIT = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A dotted key nests without brackets, and costs tomllib the square of its length.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){100}""")
_TOO_DEEP = f"it nests more than {MAX_SETTINGS_DEPTH} deep, the limit"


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


def read_toml(path: Path, errors: str = "replace") -> dict[str, Any]:
    """Raises OSError, or a ValueError that says what is wrong. `errors` is for bytes that are no text."""
    text = _read(path, errors)
    if _ENDLESS_KEY.search(text):
        raise ValueError(_TOO_DEEP)
    try:
        tables: dict[str, Any] = _parsed(tomllib.loads, text)
    except tomllib.TOMLDecodeError as error:
        # The line is quoted, since the fault may be an invisible character. A password stays out of the log.
        line = re.search(r"at line (\d+), column \d+\)$", str(error))
        quoted = ": " + ascii(text.split("\n")[int(line[1]) - 1][:80]) if line else ""
        raise ValueError(str(error) + ("" if "password" in quoted.lower() else quoted)) from error
    return tables


def read_json(path: Path) -> Any:
    """Raises as `read_toml` does."""
    return _parsed(json.loads, _read(path, "replace"))


def nests_beyond(room: int, value: object) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return room == 0 or any(nests_beyond(room - 1, item) for item in inner)


def _read(path: Path, errors: str) -> str:
    with path.open("rb") as file:
        saved = file.read(MAX_SETTINGS_BYTES + 1)
    if len(saved) > MAX_SETTINGS_BYTES:
        raise ValueError(f"it is longer than {MAX_SETTINGS_BYTES} bytes, the limit")
    try:
        return decoded(io.BytesIO(saved), saved, errors).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8. Save the file as UTF-8") from error


def _parsed(parse: Callable[[str], Any], text: str) -> Any:
    try:
        value = parse(text)
    except RecursionError as error:
        raise ValueError(_TOO_DEEP) from error
    if nests_beyond(MAX_SETTINGS_DEPTH, value):
        raise ValueError(_TOO_DEEP)
    return value
