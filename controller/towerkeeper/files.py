"""Internal: reads TOML and JSON within limits, checks it against a type, and says what is wrong with it."""

import difflib
import io
import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from towerkeeper.errors import UserError
from towerkeeper.text import decoded, plain

T = TypeVar("T")

MAX_SETTINGS_BYTES = 1 << 20
MAX_SETTINGS_DEPTH = 32

# A dotted key nests without brackets, and costs tomllib the square of its length.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){100}""")
_TOO_DEEP = "it nests more than {} deep, the limit"


class NewerFormat(UserError):
    """A later version wrote the file, so this one must leave it alone."""


@contextmanager
def reading(path: Path, remedy: str = "") -> Iterator[None]:
    """Turns an OSError or a ValueError into a UserError. A file that no person edits needs a `remedy`."""
    try:
        yield
    except OSError as error:
        sudo = " Try again with sudo." if isinstance(error, PermissionError) else ""
        raise UserError(f"Cannot read {path}: {error.strerror}.{sudo}") from error
    except ValueError as error:
        problem = str(error).rstrip(".") + "."
        raise UserError(
            f"{path} is damaged: {problem} {remedy}" if remedy else f"{path}: {problem}"
        ) from error


def unless_damaged(load: Callable[[Path], T], path: Path) -> T | None:
    """None for a file that cannot be read, which may be replaced. A later version's still raises."""
    try:
        return load(path)
    except NewerFormat:
        raise
    except UserError:
        return None


def read_toml(path: Path, errors: str = "replace") -> dict[str, Any]:
    """Raises OSError, or a ValueError that says what is wrong. `errors` is for bytes that are no text."""
    text = _read(path, errors)
    if _ENDLESS_KEY.search(text):
        raise ValueError(_TOO_DEEP.format(MAX_SETTINGS_DEPTH))
    try:
        return parse_shallow(tomllib.loads, text)
    except tomllib.TOMLDecodeError as error:
        # The line is quoted, since the fault may be an invisible character. A password stays out of the log.
        line = re.search(r"at line (\d+), column \d+\)$", str(error))
        quoted = ": " + ascii(text.split("\n")[int(line[1]) - 1][:80]) if line else ""
        raise ValueError(str(error) + ("" if "password" in quoted.lower() else quoted)) from error


def read_json(path: Path, known_format: int | None = None) -> Any:
    """Raises as `read_toml` does, or NewerFormat."""
    fields = parse_shallow(json.loads, _read(path, "replace"))
    return check_format(path, fields, known_format) if known_format else fields


def pretty_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def parse_shallow(parse: Callable[[Any], T], text: str | bytes, depth: int = MAX_SETTINGS_DEPTH) -> T:
    """Raises a ValueError if the result nests deeper than `depth`."""
    with suppress(RecursionError):
        if not _nests_beyond(depth, value := parse(text)):
            return value
    raise ValueError(_TOO_DEEP.format(depth))


def check_format(path: Path, fields: T, known: int) -> T:
    version = fields.get("format", known) if isinstance(fields, dict) else known
    if isinstance(version, int | float) and version > known:
        raise NewerFormat(
            f"{path} is in format {version}, and this version reads format {known}. Upgrade Towerkeeper."
        )
    return fields


def convert(value: object, kind: type[T], place: str = "", strict: bool = True) -> T:
    """Raises a ValueError that names the key at fault, or else `place`. Without `strict`, "4" is a number."""
    _check_keys(value, kind, prefix="")
    try:
        return msgspec.convert(value, kind, strict=strict)
    except msgspec.ValidationError as error:
        problem, _, within = str(error).partition(" - at `$.")
        place = place or within.rstrip("`")
        raise ValueError(f"{place}: {problem}." if place else problem) from error


def check_key(key: str, known: Collection[str], prefix: str) -> None:
    if key not in known:
        near = difflib.get_close_matches(key.lower(), known, n=1)
        hint = f"Did you mean {prefix}{near[0]}?" if near else f"The keys here are {', '.join(known)}."
        raise ValueError(f"unknown key {prefix}{plain(key[:64])}. {hint}")


def _check_keys(table: object, kind: Any, prefix: str) -> None:
    """msgspec would refuse the same, but without naming what is allowed."""
    config = getattr(kind, "__struct_config__", None)
    if not (isinstance(table, dict) and config and config.forbid_unknown_fields):
        return
    types = {each.name: each.type for each in msgspec.structs.fields(kind)}
    for key, value in table.items():
        check_key(key, types, prefix)
        if get_origin(types[key]) is Literal and value not in (choices := get_args(types[key])):
            raise ValueError(f"{prefix}{key} is one of {', '.join(map(repr, choices))}, not {value!r}.")
        _check_keys(value, types[key], f"{prefix}{key}.")


def _nests_beyond(room: int, value: object) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return room == 0 or any(_nests_beyond(room - 1, item) for item in inner)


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
