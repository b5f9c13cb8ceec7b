"""Internal: tells an MQTT broker what happens at the table. It takes no orders from there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from towerkeeper.config import Config, Mqtt
from towerkeeper.detect import Event
from towerkeeper.errors import UserError
from towerkeeper.mqtt.outbox import Outbox
from towerkeeper.referee.view import View
from towerkeeper.service.core import Core

__all__ = ["bridge"]

# Ample for a broker on the same network to take a goodbye. Past it, the last will says the same.
GOODBYE_S = 1.0


@asynccontextmanager
async def bridge(core: Core, config: Config) -> AsyncIterator[None]:
    """Enters at once, and connects in the background for as long as it takes."""
    _check(config.mqtt)
    from towerkeeper.mqtt.broker import keep_publishing

    outbox = Outbox(core.view)
    stop_listening = core.subscribe(outbox.hear, View, Event)
    publishing = asyncio.create_task(keep_publishing(outbox, config))
    try:
        yield
    finally:
        stop_listening()
        outbox.close()
        await asyncio.wait([publishing], timeout=GOODBYE_S)
        publishing.cancel()


def _check(mqtt: Mqtt) -> None:
    if find_spec("aiomqtt") is None:
        raise UserError(
            "mqtt.host is set, but the `mqtt` extra is not installed. "
            "In the checkout run `.venv/bin/pip install '.[mqtt]'`, or take mqtt.host out of the config."
        )
    if not _is_host(mqtt.host or ""):
        raise UserError(
            f"mqtt.host: {mqtt.host!r} is no host. Give a bare name or address, and mqtt.port apart."
        )
    if not mqtt.port:
        raise UserError("mqtt.port: 0 is no broker's port. It is usually 1883, or 8883 with TLS.")
    if mqtt.password and not mqtt.username:
        raise UserError("mqtt.password is set without mqtt.username. Set both.")
    if not mqtt.discovery_prefix.isprintable() or set(mqtt.discovery_prefix) & set("+#"):
        raise UserError("mqtt.discovery_prefix cannot hold +, # or a control character.")


def _is_host(text: str) -> bool:
    try:
        return bool(text.encode("idna")) and text.count(":") != 1 and not set(text) & set("/ \0")
    except UnicodeError:
        return False
