"""The connection to the broker. This is the only module that needs the `mqtt` extra."""

import asyncio
import logging
import ssl
import time
from contextlib import suppress

import msgspec
from aiomqtt import Client, MqttError, Will

from towerkeeper.config import Config
from towerkeeper.mqtt.outbox import Outbox
from towerkeeper.mqtt.topics import discovery, root_topic, table_id

log = logging.getLogger(__name__)
# The client would log each failed try. One line for each outage is enough.
_client_log = logging.Logger("aiomqtt", logging.CRITICAL)

# A broker that takes longer over one message counts as gone.
TIMEOUT_S = 5.0
# The broker tells the last will after one and a half times this much silence.
KEEPALIVE_S = 15
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 15.0
# A broker ends a connection when another table connects under the same name. That one is back within
# a second, so a connection this short has met it. The newcomer gives way.
CLASH_WITHIN_S, CLASH_RETRY_S = 5.0, 60.0
# A broker that stops drops its clients a moment before it closes its port. That is no clash.
STOPPING_S = 0.25
_CLASH = (
    "The MQTT broker at %s is up, but ended the connection. It does so when another table is also "
    "named %r. Give each table its own table.name."
)
_OUTAGE = "Out of touch with the MQTT broker at %s (%s). Check the broker, and [mqtt] in the config."


class _ConnectionLost(Exception):
    """The broker had accepted the connection, and then it ended."""


async def keep_publishing(outbox: Outbox, config: Config) -> None:
    """Until the outbox closes."""
    broker = f"{config.mqtt.host}:{config.mqtt.port}"
    retry_s, logged = FIRST_RETRY_S, None
    while not outbox.closed.is_set():
        began_at, warning = time.monotonic(), None
        try:
            async with _client(config) as client:
                log.info(
                    "Publishing to the MQTT broker at %s, under %s.", broker, root_topic(config.table.name)
                )
                retry_s, logged = FIRST_RETRY_S, None
                await _session(client, outbox, config)
        except* (_ConnectionLost, MqttError, OSError) as failures:
            warning = _OUTAGE % (broker, failures.exceptions[0])
            if failures.subgroup(_ConnectionLost) and await _is_up(config):
                warning = _CLASH % (broker, config.table.name)
                retry_s = CLASH_RETRY_S if time.monotonic() - began_at < CLASH_WITHIN_S else retry_s
        if warning not in (None, logged):
            log.warning("%s", logged := warning)
        with suppress(TimeoutError):
            await asyncio.wait_for(outbox.closed.wait(), retry_s)
        retry_s = min(2 * retry_s, LONGEST_RETRY_S)


async def _is_up(config: Config) -> bool:
    await asyncio.sleep(STOPPING_S)
    with suppress(OSError):
        _, writer = await asyncio.wait_for(
            asyncio.open_connection(config.mqtt.host, config.mqtt.port), TIMEOUT_S
        )
        writer.close()
        return True
    return False


def _client(config: Config) -> Client:
    """A new one for each try, since an old one would send again what it could not deliver."""
    mqtt = config.mqtt
    return Client(
        mqtt.host or "",
        mqtt.port,
        username=mqtt.username,
        password=mqtt.password,
        # Always the same, so that the broker ends a dead connection now and does not tell its will later.
        identifier=f"towerkeeper-{table_id(config.table.name)}",
        will=Will(f"{root_topic(config.table.name)}/status", "offline", qos=1, retain=True),
        tls_context=ssl.create_default_context() if mqtt.tls else None,
        keepalive=KEEPALIVE_S,
        timeout=TIMEOUT_S,
        logger=_client_log,
    )


async def _session(client: Client, outbox: Outbox, config: Config) -> None:
    root = root_topic(config.table.name)
    outbox.reset()
    try:
        async with asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(_until_lost(client))
            for topic, entity in discovery(config.table.name, config.mqtt.discovery_prefix).items():
                await client.publish(topic, msgspec.json.encode(entity), qos=1, retain=True)
            await client.publish(f"{root}/status", "online", qos=1, retain=True)
            # Each waits for the broker's receipt, so that a backlog stays in the outbox, where it expires.
            while message := await outbox.take():
                payload = msgspec.json.encode(message.fields)
                await client.publish(f"{root}/{message.topic}", payload, qos=1, retain=message.retain)
            watching.cancel()
    finally:
        with suppress(MqttError):  # An orderly disconnection voids the will.
            await client.publish(f"{root}/status", "offline", retain=True)


async def _until_lost(client: Client) -> None:
    """Nothing is subscribed to, but this raises as soon as the connection is lost."""
    try:
        await anext(client.messages)
    except MqttError as error:
        raise _ConnectionLost("the connection was lost") from error
