"""Publishes what happens at the table to an MQTT broker. It subscribes to nothing."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from towerkeeper.config import Config, Mqtt
from towerkeeper.detect import Event
from towerkeeper.errors import UserError
from towerkeeper.mqtt.outbox import Outbox
from towerkeeper.referee.view import View
from towerkeeper.service.core import Core

# Ample for a broker on the same network to take a goodbye. Past it, the last will says the same.
GOODBYE_S = 1.0
# A name or an IPv4 address, or else an IPv6 address.
_HOST = re.compile(r"(?:[\w-]{1,63}(?:\.|\Z))+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*(?:%\w+)?")


@asynccontextmanager
async def bridge(core: Core, config: Config) -> AsyncIterator[None]:
    """Enters at once, and connects in the background for as long as it takes."""
    if problem := settings_problem(config.mqtt):
        raise UserError(problem)
    from towerkeeper.mqtt.broker import keep_publishing

    outbox = Outbox(core.view)
    stop_listening = core.subscribe(outbox.add, View, Event)
    publishing = asyncio.create_task(keep_publishing(outbox, config))
    try:
        yield
    finally:
        stop_listening()
        outbox.close()
        await asyncio.wait([publishing], timeout=GOODBYE_S)
        publishing.cancel()


def settings_problem(mqtt: Mqtt) -> str | None:
    """Names the key at fault, if these settings cannot work."""
    if not _HOST.fullmatch(mqtt.host or ""):
        # The value is not shown, since a URL may hold a password.
        return "mqtt.host is no host. Give a bare name or address, not a URL, and the port as mqtt.port."
    if find_spec("aiomqtt") is None:
        return "mqtt.host is set, but the `mqtt` extra is missing. In the checkout: pip install '.[mqtt]'"
    if not mqtt.port:
        return "mqtt.port: 0 is no broker's port. It is usually 1883, or 8883 with TLS."
    if mqtt.password and not mqtt.username:
        return "mqtt.password is set without mqtt.username. Set both."
    if not mqtt.discovery_prefix.isprintable() or set(mqtt.discovery_prefix) & set("+#"):
        return "mqtt.discovery_prefix cannot hold +, # or a control character."
    return None
