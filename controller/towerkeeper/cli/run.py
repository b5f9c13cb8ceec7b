import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from towerkeeper.cli._network import network
from towerkeeper.cli._options import ConfigFile, Mock, StateFolder, check_mock_only
from towerkeeper.config import Config, config_file, load_config, state_folder
from towerkeeper.service.app import Service, Simulation
from towerkeeper.service.fault_log import FaultLog
from towerkeeper.service.logs import configure_logging
from towerkeeper.service.runner import run_service
from towerkeeper.service.speaker import Speaker
from towerkeeper.store.folder import recover
from towerkeeper_hw.clock import SystemClock
from towerkeeper_hw.ports import real_ports

log = logging.getLogger(__name__)


def run(
    mock: Mock = False,
    recording: Annotated[
        Path | None, Option(metavar="FOLDER", help="With --mock: the chips play it, from each game's start.")
    ] = None,
    config: ConfigFile = None,
    state: StateFolder = None,
    host: Annotated[
        str | None, Option(metavar="H", help="Beyond loopback, everything needs the key.")
    ] = None,
    port: Annotated[int | None, Option(metavar="P", min=0, max=65535)] = None,
) -> None:
    """Referee games, and serve the page."""
    check_mock_only(mock, recording=recording)
    configure_logging()
    folder = recover(state_folder(state, mock))
    settings = load_config(config)
    settings, hardware = _simulation(settings, recording) if mock else (settings, real_ports(settings))
    speaker = Speaker(lambda: service.config.speech, folder / ".speech")
    service: Service = Service(
        settings, folder, hardware, say=speaker.say, prepare=speaker.prepare, config_file=config_file(config)
    )

    async def announce(url: str) -> None:
        log.info("Ready%s. The page is at %s", " on mock hardware" if mock else "", url)
        if not service.core.health()["calibrated"] and service.config.scale.fitted:
            log.warning("The scale is not calibrated, so calls are by hand. Run `towerkeeper calibrate`.")
        await FaultLog(service.rig).run()

    host = host or ("127.0.0.1" if mock else settings.web.host)
    with speaker:
        run_service(service, network(service, host, settings.web.port if port is None else port), announce)


def _simulation(settings: Config, recording: Path | None) -> tuple[Config, Simulation]:
    # A real run has no use for the simulator.
    from towerkeeper.sim.mock import simulation
    from towerkeeper.sim.mock.playback import LoadedRecording, Playback

    if recording is None:
        return settings, simulation.Simulation(settings, SystemClock())
    loaded = LoadedRecording(recording)
    log.info("Each game that starts plays the %.0f s of %s.", loaded.seconds, recording)
    settings = loaded.config(settings)
    return settings, Playback(loaded, settings, SystemClock())
