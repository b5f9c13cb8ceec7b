"""GET and POST /api/settings."""

import asyncio
from typing import Any

import msgspec
from aiohttp import web

from towerkeeper.config import SETTINGS, Config, override
from towerkeeper.errors import UserError
from towerkeeper.games import installed_games
from towerkeeper.rules import Refused
from towerkeeper.service.app import Service
from towerkeeper.service.piper import installed_voices
from towerkeeper.service.speaker import espeak_lacks
from towerkeeper.web.json_io import json_route, result_of


def settings_routes(service: Service) -> list[web.RouteDef]:
    async def change(patch: dict[str, Any]) -> object:
        """Sets the keys that it is given. A null gives a key back to the config file."""
        await asyncio.to_thread(_check, service.config, service.settings.from_file, patch)
        return _as_json(await result_of(service.configure(patch)))

    return [
        json_route("GET /api/settings", lambda: _as_json(service.config)),
        json_route("POST /api/settings", change, dict),
        json_route("GET /api/settings/voices", lambda: {"piper": installed_voices(service.config.speech)}),
    ]


def _as_json(config: Config) -> dict[str, Any]:
    """The settings in force, under the config's own sections and keys."""
    tables = msgspec.to_builtins(config)
    chosen = {name: {key: tables[name][key] for key in keys} for name, keys in SETTINGS.items()}
    return chosen | {"boxes": config.boxes}


def _check(config: Config, from_file: Config, patch: dict[str, Any]) -> None:
    """A saved setting may name a game or a voice that has since been removed. A new one may not."""
    changed = override(config, patch, None)
    # A pin or a bus that cannot be opened stops the service, and then no page could put the setting right.
    if changed.pins.outputs().items() - from_file.pins.outputs().items() - config.pins.outputs().items():
        raise UserError(
            "pins: a light or a buzzer can be left out here, but only the config file gives pins."
        )
    if changed.needs_i2c and not from_file.needs_i2c:
        raise UserError("The config file has no part on the I2C bus, so the first one must be added there.")
    for game in installed_games().keys() & (patch.get("boxes") or ()):
        try:
            installed_games()[game].setup_steps(changed.boxes.get(game, {}))
        except Refused as refusal:
            raise UserError(f"boxes.{game}: {refusal}") from refusal
    speech = changed.speech
    if speech.voice != config.speech.voice and espeak_lacks(speech.voice):
        raise UserError(f"speech.voice: espeak-ng has no voice {speech.voice!r}. Try en or en-us.")
    if speech.piper_voice not in (config.speech.piper_voice, "", *installed_voices(speech)):
        raise UserError(f"speech.piper_voice: no voice {speech.piper_voice!r} is installed for Piper.")
