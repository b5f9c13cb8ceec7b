"""Starts the service's HTTP server and its MQTT bridge."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from towerkeeper.service.app import Service
from towerkeeper.web.server import serve


@asynccontextmanager
async def network(service: Service, address: str, port: int) -> AsyncIterator[str]:
    """MQTT runs only if the config names a broker. Yields the page's address."""
    async with AsyncExitStack() as stack:
        url = await stack.enter_async_context(serve(service, address, port))
        # MQTT keeps the config file's name for the table, so that renaming it on the page moves no topic.
        if service.config.mqtt.host:
            from towerkeeper.mqtt import bridge

            await stack.enter_async_context(bridge(service.core, service.settings.from_file))
        yield url
