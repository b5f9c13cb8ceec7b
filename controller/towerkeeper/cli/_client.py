"""How a command reaches the rig: through the service that is running, or through one that it starts."""

import json
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from towerkeeper.config import Config
from towerkeeper.errors import UserError
from towerkeeper.guided.runner import Runner
from towerkeeper.rules import Refused
from towerkeeper.service.app import Service, Simulation
from towerkeeper.service.journal_writer import InlineExecutor
from towerkeeper.service.settings import Settings
from towerkeeper.service.speaker import Speaker
from towerkeeper.store.folder import sole_writer
from towerkeeper.web.addresses import ADDRESS_FILE
from towerkeeper.web.key import read_key
from towerkeeper_hw.clock import Clock, VirtualClock
from towerkeeper_hw.errors import PinsBusy
from towerkeeper_hw.ports import real_ports

WAIT_S = 0.2
TIMEOUT_S = 30.0
LONGEST_STEP_S = 0.015


class RunningService:
    """Reached over HTTP."""

    def __init__(self, host: str, port: int, key: str | None) -> None:
        self._host, self._port = host, port
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    def ask(self, route: str, **fields: Any) -> Any:
        """The JSON answer of /api/ROUTE. A route with a slash is a POST. Raises UserError."""
        method, body = ("POST", json.dumps(fields)) if "/" in route else ("GET", None)
        try:
            with closing(HTTPConnection(self._host, self._port, timeout=TIMEOUT_S)) as connection:
                connection.request(method, f"/api/{route}", body, self._headers)
                response = connection.getresponse()
                answer = json.load(response)
        except (OSError, HTTPException, ValueError) as error:
            raise UserError(f"The service on port {self._port} does not answer: {error}.") from error
        if response.status != HTTPStatus.OK:
            raise UserError(answer.get("refused") or answer.get("error"))
        return answer

    def wait(self) -> None:
        time.sleep(WAIT_S)


class OwnService:
    """Asked in the same way. It has no page and no thread for its core, which runs only in `wait`."""

    def __init__(self, service: Service, clock: Clock) -> None:
        self._service, self._runner, self._clock = service, Runner(service), clock
        if not isinstance(clock, VirtualClock):
            service.rig.start()
        while not service.rig.ready:
            self.wait()

    def ask(self, route: str, **fields: Any) -> Any:
        kind: Any
        kind, _, name = route.partition("/")
        self._service.step()
        try:
            if kind == "recording":
                answer = self._service.sample_feed.read(self._runner.game(fields["game"]), fields["after"])
            else:
                answer = self._runner.command(kind, name, **fields) if name else self._runner.look(kind)
        except Refused as refusal:
            raise UserError(str(refusal)) from refusal
        return msgspec.to_builtins(answer)

    def wait(self) -> None:
        clock, until = self._clock, self._clock.now() + WAIT_S
        while clock.now() < until:
            if isinstance(clock, VirtualClock):
                clock.sleep(min(self._service.rig.poll() - clock.now(), LONGEST_STEP_S))
            self._service.step(0.0 if isinstance(clock, VirtualClock) else LONGEST_STEP_S)


Client = RunningService | OwnService


def simulated(
    config: Config, fault: str | None = None, venue: int | None = None
) -> tuple[Config, Simulation]:
    """A mock rig on a virtual clock, and its config. A real rig never loads the simulator."""
    from towerkeeper.sim import Venue
    from towerkeeper.sim.mock import simulation
    from towerkeeper_hw.mock.faults import with_part_for

    config = with_part_for(fault, config) if fault else config
    mock = simulation.Simulation(config, VirtualClock(), venue=None if venue is None else Venue.draw(venue))
    if fault:
        mock.chips.inject(fault)
    return config, mock


@contextmanager
def connect(
    config: Config, folder: Path, simulation: Simulation | None = None, own: bool = False
) -> Iterator[Client]:
    """With a `simulation` it never reaches a real rig. With `own` it never uses a running service."""
    try:
        with sole_writer(folder):
            running = None
    except UserError as taken:
        if own or not (running := _find(folder)) or (simulation and not running.ask("drill")["mock"]):
            raise taken from None
    if running:
        yield running
        return
    with ExitStack() as opened:
        ports = simulation.ports if simulation else real_ports(config)
        virtual, speech = isinstance(ports.clock, VirtualClock), Settings(config, folder).config.speech
        try:
            service = Service(
                config,
                folder,
                simulation or ports,
                # This service referees nothing, so it must not resume the table's game.
                games_folder=Path(opened.enter_context(TemporaryDirectory())),
                writer=InlineExecutor() if virtual else None,
                shut_down=lambda: False,
                say=(lambda _: None) if virtual else opened.enter_context(Speaker(lambda: speech)).say,
            )
        except PinsBusy as error:
            raise UserError(f"{error.detail} If that is the service, use sudo, or its --state.") from error
        yield OwnService(opened.enter_context(service), ports.clock)


def _find(folder: Path) -> RunningService | None:
    with suppress(OSError, ValueError):
        host, port = (folder / ADDRESS_FILE).read_text().split()
        return RunningService(host, int(port), read_key(folder))
    return None
