"""Internal: the connection to the broker. The only module that needs the `mqtt` extra."""

import asyncio
import logging
import ssl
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
PATIENCE_S = 5.0
# The broker tells the last will after one and a half times this much silence.
KEEPALIVE_S = 15
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 15.0


async def keep_publishing(outbox: Outbox, config: Config) -> None:
    """Until the outbox closes."""
    broker = f"{config.mqtt.host}:{config.mqtt.port}"
    retry_s, told = FIRST_RETRY_S, None
    while not outbox.closed.is_set():
        try:
            async with _client(config) as client:
                log.info(
                    "Publishing to the MQTT broker at %s, under %s.", broker, root_topic(config.table.name)
                )
                retry_s, told = FIRST_RETRY_S, None
                await _session(client, outbox, config)
        except* (MqttError, OSError) as failures:
            if (reason := str(failures.exceptions[0])) != told:
                told = reason
                log.warning(
                    "Out of touch with the MQTT broker at %s (%s). The game goes on, and so do the tries. "
                    "Check the broker, and [mqtt] in the config.",
                    broker,
                    reason,
                )
        with suppress(TimeoutError):
            await asyncio.wait_for(outbox.closed.wait(), retry_s)
        retry_s = min(2 * retry_s, LONGEST_RETRY_S)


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
        timeout=PATIENCE_S,
        logger=_client_log,
    )


async def _session(client: Client, outbox: Outbox, config: Config) -> None:
    root = root_topic(config.table.name)
    outbox.begin_afresh()
    try:
        async with asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(_sensing(client))
            for topic, entity in discovery(config.table.name, config.mqtt.discovery_prefix).items():
                await client.publish(topic, msgspec.json.encode(entity), qos=1, retain=True)
            await client.publish(f"{root}/status", "online", qos=1, retain=True)
            # Each waits for the broker's receipt, so that a backlog stays in the outbox, where it expires.
            while letter := await outbox.take():
                payload = msgspec.json.encode(letter.fields)
                await client.publish(f"{root}/{letter.topic}", payload, qos=1, retain=letter.retain)
            watching.cancel()
    finally:
        with suppress(MqttError):  # An orderly disconnection voids the will.
            await client.publish(f"{root}/status", "offline", retain=True)


async def _sensing(client: Client) -> None:
    """Nothing is subscribed to, but this raises as soon as the connection is lost."""
    try:
        await anext(client.messages)
    except MqttError as error:
        raise MqttError("the connection was lost") from error
