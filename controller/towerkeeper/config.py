"""Internal: the one TOML file, with its defaults."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from towerkeeper.cues.speech import Level
from towerkeeper.errors import UserError
from towerkeeper.files import check_key, convert, read_toml, reading
from towerkeeper.games import Game, installed_games
from towerkeeper.rules import Refused, check_name
from towerkeeper.text import plain
from towerkeeper_hw.config import RigConfig, Section

log = logging.getLogger(__name__)

Port = Annotated[int, Meta(ge=0, le=65535)]
Grams = Annotated[float, Meta(gt=0, le=5000)]

SYSTEM_CONFIG = Path("/etc/towerkeeper/config.toml")
MOCK_FOLDER = "mock"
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
        return state_folder(None) / MOCK_FOLDER
    if named := os.environ.get("STATE_DIRECTORY"):
        return Path(named)
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "towerkeeper"


def config_file(given: Path | None) -> Path | None:
    return given or (SYSTEM_CONFIG if SYSTEM_CONFIG.exists() else None)


def load_config(path: Path | None) -> Config:
    """Reads `path`, or else the system's file if there is one."""
    if (path := config_file(path)) is None:
        return Config()
    with reading(path):  # It is decoded strictly, so that no password is garbled in silence.
        return _checked(Config(), read_toml(path, errors="strict"), path)


def override(config: Config, changes: dict[str, Any], path: Path | None) -> Config:
    """The config with the page's settings laid over it. Raises a UserError that names the key.

    A game that is not installed is an error, or only a warning in changes that were saved at `path`.
    """
    try:
        for section, keys in changes.items():
            _check_settable(config, section, keys)
        changed = _checked(config, merged({}, changes), path)  # Without the nulls.
        if "name" in (changes.get("table") or ()):
            check_name(changed.table.name)
    except Refused as error:
        raise UserError(f"table.name: {error}") from error
    except ValueError as error:
        raise UserError(str(error)) from error
    return changed


def _check_settable(config: Config, section: str, keys: object) -> None:
    check_key(section, Config.__struct_fields__, "")
    if section != "boxes" and section not in SETTINGS:
        raise ValueError(f"{section} can be set only in the config file.")
    for key in keys if section in SETTINGS and isinstance(keys, dict) else ():
        check_key(key, getattr(config, section).__struct_fields__, f"{section}.")
        if key not in SETTINGS[section]:
            raise ValueError(f"{section}.{key} can be set only in the config file.")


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


def _checked(base: Config, tables: dict[str, Any], path: Path | None) -> Config:
    """Raises a ValueError that names the key at fault."""
    _check_by_game(tables, "weights", path, lambda game: dict.fromkeys(game.grams, Grams))
    _check_by_game(tables, "boxes", path, _counting_options)
    config = convert(merged(msgspec.to_builtins(base), tables), Config)
    if hidden := tables.get("table", {}).get("hidden_games"):
        for game in hidden:
            _find_game(game, path, "table.hidden_games")
        if set(hidden) >= installed_games().keys():
            raise ValueError("table.hidden_games hides every game. Leave at least one.")
    return config


def _find_game(name: str, path: Path | None, key: str) -> Game | None:
    if name not in (games := installed_games()):
        problem = f"{key}: there is no game {name[:64]!r}. The games are {', '.join(games)}"
        if path is None:
            raise ValueError(f"{problem}.")
        # Its plug-in may have been removed, or fail to load. That must not keep the other games off.
        log.warning("%s: %s, so that entry is not used.", path, problem)
    return games.get(name)


def _check_by_game(
    tables: dict[str, Any], section: str, path: Path | None, types_of: Callable[[Game], dict[str, Any]]
) -> None:
    """Checks a section that has a table for each game. Only the game knows that table's keys."""
    for name, table in convert(tables.get(section, {}), dict[str, Any], section).items():
        place = f"{section}.{plain(name[:64])}"
        values, game = convert(table, dict[str, Any], place), _find_game(name, path, section)
        if not (game and values):
            continue
        if not (types := types_of(game)):
            raise ValueError(f"{place}: this game has no option that counts its pieces.")
        for key, value in values.items():
            check_key(key, types, f"{place}.")
            convert(value, types[key], f"{place}.{key}")


def _counting_options(game: Game) -> dict[str, Any]:
    options = msgspec.structs.fields(game.rules.options)
    return {each.encode_name: each.type for each in options if type(each.default) is int}
