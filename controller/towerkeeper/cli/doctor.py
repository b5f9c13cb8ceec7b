from functools import partial
from typing import Annotated

import msgspec
import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from typer import Option

from towerkeeper.cli._client import RunningService
from towerkeeper.cli._options import AsJson, ConfigFile, Mock, StateFolder, check_mock_only
from towerkeeper.config import load_config, state_folder
from towerkeeper.doctor.check import Check
from towerkeeper.doctor.run import examine
from towerkeeper.doctor.walk import Signal
from towerkeeper.errors import UserError
from towerkeeper.service.settings import Settings
from towerkeeper.web.guided import Checklist
from towerkeeper.web.key import read_key
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.mock.faults import FAULTS, with_part_for
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.ports import real_ports
from towerkeeper_hw.world import StillWorld


def doctor(
    mock: Mock = False,
    faults: Annotated[
        list[str] | None, Option("--fault", metavar="NAME", help=f"With --mock: {', '.join(FAULTS)}.")
    ] = None,
    walk: Annotated[bool, Option("--walk", help="Go through every light and button with you.")] = False,
    config_file: ConfigFile = None,
    state: StateFolder = None,
    port: Annotated[
        int | None, Option(min=1, max=65535, metavar="P", help="Where the service listens, if it is running.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check the rig, and say how to mend what is wrong. Keep the table still."""
    folder, faults = state_folder(state), faults or []
    config = Settings(load_config(config_file), folder).config
    loopback = "::1" if config.web.host in ("::", "::1") else "127.0.0.1"
    ask = partial(_checks_of, RunningService(loopback, port or config.web.port, read_key(folder)))
    check_mock_only(mock, fault=faults or None)
    if mock:
        for fault in faults:
            config = with_part_for(fault, config)
        rig = MockRig(config, StillWorld(), VirtualClock())
        for fault in faults:
            rig.inject(fault)
        tester, gain = MockTester(rig), rig.counts_per_gram
        checks = examine(config, rig.ports, folder, ask if port else None, tester, gain)
    else:
        checks = examine(config, real_ports(config), folder, ask, _TerminalTester() if walk else None)

    console, failed = Console(highlight=False), 0
    for check in checks:
        failed += not check.ok
        if as_json:
            print(msgspec.json.encode(check).decode(), flush=True)
        else:
            console.print(_line(check))
    if not as_json:
        console.print(_verdict(failed, walked=mock or walk))
    raise typer.Exit(1 if failed else 0)


def _checks_of(service: RunningService) -> list[Check]:
    try:
        return msgspec.convert(service.ask("checklist"), Checklist).checks
    except msgspec.ValidationError as error:
        raise UserError("What answers on that port is not Towerkeeper.") from error


class MockTester:
    """Looks at the mock's pins, and presses its buttons."""

    def __init__(self, mock: MockRig) -> None:
        self._mock = mock

    def press(self, button: str) -> None:
        self._mock.press(button)

    def sees(self, signal: Signal) -> bool:
        return _as_seen(self._mock.outputs()) == _as_seen(signal.outputs)


def _as_seen(outputs: Outputs) -> tuple[Outputs, set[tuple[bool, ...]]]:
    """The eye tells a strip's colours, and neither its length nor how far its current is limited."""
    return outputs._replace(strip=()), {tuple(map(bool, led)) for led in outputs.strip}


class _TerminalTester:
    """Whoever is at the terminal. Prompts go to stderr, and so leave --json clean."""

    def sees(self, signal: Signal) -> bool:
        return typer.confirm(signal.question, default=True, err=True)

    def press(self, button: str) -> None:
        typer.echo(f"Press the {button} button once.", err=True)


def _line(check: Check) -> Table:
    mark = "FAIL" if not check.ok else "note" if check.remedy else "ok"
    colour = {"FAIL": "red", "note": "yellow", "ok": "green"}[mark]
    words = Text(check.detail)
    if check.remedy:
        words.append(f"\n{check.remedy}", style=colour)
    line = Table.grid(Column(width=4), Column(width=17), Column(overflow="fold"), padding=(0, 1))
    line.add_row(Text(mark, style=f"bold {colour}"), Text(check.check), words)
    return line


def _verdict(failed: int, walked: bool) -> str:
    if failed:
        return f"\n{failed} failed." + " Mend the first one first: it may cause the others." * (failed > 1)
    return "\nAll is well." + ("" if walked else " To try each light and button too, add --walk.")
