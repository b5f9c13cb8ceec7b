"""Internal: the one TOML file, with its defaults."""

import difflib
import logging
import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct, field

from towerkeeper.cues.speech import Level
from towerkeeper.errors import UserError
from towerkeeper.games import installed_games
from towerkeeper.rules import Refused, check_name
from towerkeeper.text import plain, read_toml
from towerkeeper_hw.config import RigConfig, Section

log = logging.getLogger(__name__)

Port = Annotated[int, Meta(ge=0, le=65535)]
Grams = Annotated[float, Meta(gt=0, le=5000)]

SYSTEM_CONFIG = Path("/etc/towerkeeper/config.toml")
SETTINGS = {
    "table": ("name", "sound", "hidden_games"),
    "speech": ("enabled", "level", "volume", "words_per_minute", "voice", "piper_voice"),
    "imu": ("fitted",),
    "scale": ("fitted", "chip"),
    "display": ("fitted",),
    "pico": ("strip_leds",),
    "pins": ("pips", "die_rgb", "rings", "buzzer"),
}
"""The keys that the page may set, beside all of `boxes`. None of them names a file, a device or a host."""


class TableSection(Section, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=64)] = "towerkeeper"
    sound: bool = True
    hidden_games: tuple[str, ...] = ()
    """Left out of the menus. One that is under way goes on."""


class Speech(Section, frozen=True):
    enabled: bool = True
    device: Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+\Z")] | None = None
    """As `aplay -L` names it. Left out, it is a USB speaker, or else ALSA's default."""
    voice: Annotated[str, Meta(pattern=r"^\w[\w+/-]*\Z")] = "en"
    words_per_minute: Annotated[int, Meta(ge=80, le=450)] = 165
    volume: Annotated[int, Meta(ge=0, le=100)] = 100
    level: Level = "normal"
    piper_folder: str = "/opt/towerkeeper/piper"
    """It holds `bin/piper`, and the voices in `voices/`."""
    piper_voice: str | None = None
    """Left out, it is the one that was installed last. Empty, Piper is not used."""


class Thresholds(Section, frozen=True):
    settle_s: Annotated[float, Meta(ge=0.5, le=60)] = 3.0
    tip_degrees: Annotated[float, Meta(ge=4, le=80)] | None = None
    """Overrides the calibrated angle."""


class Web(Section, frozen=True):
    host: Annotated[str, Meta(min_length=1)] = "127.0.0.1"
    port: Port = 8470
    names: tuple[str, ...] = ()
    """Host names to answer to, beside this machine's own."""


class Mqtt(Section, frozen=True):
    host: str | None = None
    port: Port = 1883
    username: str | None = None
    password: str | None = None
    tls: bool = False
    discovery_prefix: str = "homeassistant"


class Config(RigConfig, frozen=True):
    table: TableSection = TableSection()
    speech: Speech = Speech()
    thresholds: Thresholds = Thresholds()
    weights: dict[str, dict[str, Grams]] = field(default_factory=dict)
    """Grams by game and piece. They override the calibrated ones."""
    boxes: dict[str, dict[str, int]] = field(default_factory=dict)
    """By game, the options that count its pieces. They hold unless a `start` gives its own."""
    web: Web = Web()
    mqtt: Mqtt = Mqtt()


def state_folder(given: Path | None, mock: bool = False) -> Path:
    """Where the journal, the calibration, the key and saved recordings are."""
    if given:
        return given
    if mock:  # Its games must not mix with real ones.
        return state_folder(None) / "mock"
    if named := os.environ.get("STATE_DIRECTORY"):
        return Path(named)
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "towerkeeper"


def config_file(given: Path | None) -> Path | None:
    return given or (SYSTEM_CONFIG if SYSTEM_CONFIG.exists() else None)


def load_config(path: Path | None) -> Config:
    """Reads `path`, or else the system's file if there is one."""
    if (path := config_file(path)) is None:
        return Config()
    try:
        tables = read_toml(path, errors="strict")  # A password must not be garbled in silence.
        _check_keys(tables, Config(), prefix="")
        _check_weights(tables.get("weights"), path)
        _check_boxes(tables.get("boxes"), path)
        config = msgspec.convert(tables, Config)
        _check_hidden(config.table.hidden_games, path)
        return config
    except OSError as error:
        remedy = " Try again with sudo." if isinstance(error, PermissionError) else ""
        raise UserError(f"Cannot read the config {path}: {error.strerror}.{remedy}") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise UserError(f"{path}: {_place_first(str(error))}") from error


def override(config: Config, changes: dict[str, Any], path: Path | None) -> Config:
    """The config with the page's settings laid over it. Raises ValueError, which names the key.

    A game that is not installed is an error, or only a warning in changes that were saved at `path`.
    """
    for section, keys in changes.items():
        _check_key(section, Config.__struct_fields__, "")
        if section != "boxes" and section not in SETTINGS:
            raise ValueError(f"{section} can be set only in the config file.")
        for key in keys if section in SETTINGS and isinstance(keys, dict) else ():
            _check_key(key, getattr(config, section).__struct_fields__, f"{section}.")
            if key not in SETTINGS[section]:
                raise ValueError(f"{section}.{key} can be set only in the config file.")
    changes = merged({}, changes)  # Without its nulls.
    try:
        _check_keys(changes, config, prefix="")
        _check_boxes(changes.get("boxes"), path)
        changed = msgspec.convert(merged(msgspec.to_builtins(config), changes), Config)
        if "hidden_games" in changes.get("table", ()):
            _check_hidden(changed.table.hidden_games, path)
        if "name" in changes.get("table", ()):
            check_name(changed.table.name)
    except Refused as error:
        raise ValueError(f"table.name: {error}") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise ValueError(_place_first(str(error))) from error
    return changed


def merged(tables: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    """A JSON merge patch: tables are merged key by key, and a null removes its key."""
    result = dict(tables)
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict):
            result[key] = merged(old if isinstance(old := result.get(key), dict) else {}, value)
        else:
            result[key] = value
    return result


def _check_keys(table: dict[str, Any], defaults: Struct, prefix: str) -> None:
    types = {each.name: each.type for each in msgspec.structs.fields(defaults)}
    for key, value in table.items():
        _check_key(key, types, prefix)
        if get_origin(types[key]) is Literal and value not in (choices := get_args(types[key])):
            raise ValueError(f"{prefix}{key} is one of {', '.join(map(repr, choices))}, not {value!r}.")
        if isinstance(value, dict) and isinstance(section := getattr(defaults, key), Struct):
            _check_keys(value, section, f"{prefix}{key}.")


def _check_game(game: str, path: Path | None, key: str, outcome: str) -> None:
    if game in installed_games():
        return
    problem = f"{key}: there is no game {game[:64]!r}. The games are {', '.join(installed_games())}"
    if path is None:
        raise ValueError(problem)
    # Its plug-in may have been removed, or fail to load. That must not keep the other games off.
    log.warning("%s: %s, so %s.", path, problem, outcome)


def _check_hidden(hidden: tuple[str, ...], path: Path | None) -> None:
    for game in hidden:
        _check_game(game, path, "table.hidden_games", "it hides nothing")
    if hidden and set(hidden) >= installed_games().keys():
        raise ValueError("table.hidden_games hides every game. Leave at least one")


def _check_weights(weights: object, path: Path) -> None:
    """Only the installed games know which keys these may have."""
    for game, pieces in weights.items() if isinstance(weights, dict) else ():
        _check_game(game, path, "weights", "its weights are not used")
        for piece, grams in pieces.items() if isinstance(pieces, dict) else ():
            if game in installed_games():
                _check_key(piece, installed_games()[game].grams, f"weights.{game}.")
            try:
                msgspec.convert(grams, Grams)
            except msgspec.ValidationError as error:
                raise ValueError(f"weights.{game}.{piece}: {error}.") from error


def _check_boxes(boxes: object, path: Path | None) -> None:
    for game, counts in boxes.items() if isinstance(boxes, dict) else ():
        if not isinstance(counts, dict):
            raise ValueError(f"boxes.{plain(game[:64])}: give each game a table of its counts")
        _check_game(game, path, "boxes", "its box is not used")
        if game not in installed_games():
            continue
        options = msgspec.structs.fields(installed_games()[game].rules.options)
        types = {each.encode_name: each.type for each in options if type(each.default) is int}
        for option, count in counts.items():
            if not types:
                raise ValueError(f"boxes.{game}: this game has no option that counts its pieces")
            _check_key(option, types, f"boxes.{game}.")
            try:
                msgspec.convert(count, types[option])
            except msgspec.ValidationError as error:
                raise ValueError(f"boxes.{game}.{option}: {error}.") from error


def _check_key(key: str, known: Collection[str], prefix: str) -> None:
    if key not in known:
        near = difflib.get_close_matches(key.lower(), known, n=1)
        hint = f"Did you mean {prefix}{near[0]}?" if near else f"The keys here are {', '.join(known)}."
        raise ValueError(f"unknown key {prefix}{plain(key[:64])}. {hint}")


def _place_first(message: str) -> str:
    problem, _, place = message.partition(" - at `$.")
    return f"{place.rstrip('`')}: {problem}." if place else message.rstrip(".") + "."
