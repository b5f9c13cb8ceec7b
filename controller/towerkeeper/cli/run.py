"""`towerkeeper run`."""

import logging
from typing import Annotated

from typer import Option

from towerkeeper.cli._network import network
from towerkeeper.cli._options import ConfigFile, Mock, StateFolder
from towerkeeper.config import Config, load_config, state_folder
from towerkeeper.service.fault_log import FaultLog
from towerkeeper.service.host import host as run_on
from towerkeeper.service.logs import configure_logging
from towerkeeper.service.wiring import Service, Simulation
from towerkeeper_hw.clock import SystemClock
from towerkeeper_hw.ports import real_ports

log = logging.getLogger(__name__)


def run(
    mock: Mock = False,
    config: ConfigFile = None,
    state: StateFolder = None,
    host: Annotated[
        str | None, Option(metavar="H", help="Beyond loopback, everything needs the key.")
    ] = None,
    port: Annotated[int | None, Option(metavar="P", min=0, max=65535)] = None,
) -> None:
    """Referee games, and serve the page."""
    settings = load_config(config)
    configure_logging()
    hardware = _simulation(settings) if mock else real_ports(settings)
    service = Service(settings, state_folder(state), hardware)

    async def announce(url: str) -> None:
        log.info("Ready%s. The page is at %s", " on mock hardware" if mock else "", url)
        if not service.core.health()["calibrated"] and settings.scale.fitted:
            log.warning("The scale is not calibrated, so calls are by hand. Run `towerkeeper calibrate`.")
        await FaultLog(service.rig).run()

    host = host or ("127.0.0.1" if mock else settings.web.host)
    run_on(service, network(service, host, settings.web.port if port is None else port), announce)


def _simulation(settings: Config) -> Simulation:
    from towerkeeper.mock.stage import mock_stage  # A real run has no use for the simulator.

    return mock_stage(settings, SystemClock())
