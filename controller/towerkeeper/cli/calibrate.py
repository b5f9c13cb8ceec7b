import io
import select
import sys
from pathlib import Path
from typing import Annotated

import msgspec
from rich.console import Console
from rich.padding import Padding
from rich.text import Text
from typer import Option

from towerkeeper.calibrate import Step, findings
from towerkeeper.calibrate.bench import Bench
from towerkeeper.cli._options import AsJson, ConfigFile, Mock, StateFolder
from towerkeeper.cli._recording import Fault, named_game
from towerkeeper.config import load_config, state_folder
from towerkeeper.doctor.storage import writable_bytes
from towerkeeper.errors import UserError
from towerkeeper.games import Game, installed_games
from towerkeeper.mock.person import Person
from towerkeeper.recordings.setup import NewerFormat
from towerkeeper.service.wiring import mock_stage
from towerkeeper.store.calibration import (
    FILE_NAME,
    Calibration,
    calibration_folder,
    load_calibration,
    save_calibration,
)
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.errors import PinsBusy
from towerkeeper_hw.mock.faults import with_part_for
from towerkeeper_hw.ports import real_ports
from towerkeeper_hw.rig import Rig

_UNCHANGED = "The calibration is as it was."
_COLOURS = {"good": "green", "marginal": "yellow", "unfit": "red"}


def calibrate(
    names: Annotated[
        list[str] | None, Option("--game", metavar="GAME", help="Only this game's pieces. May be repeated.")
    ] = None,
    mock: Mock = False,
    fault: Fault = None,
    config_file: ConfigFile = None,
    state: StateFolder = None,
    as_json: AsJson = False,
) -> None:
    """Learn the scale, the pieces' weights and the tip angle, step by step."""
    config, folder = load_config(config_file), calibration_folder(state_folder(state), mock=mock)
    games = list(map(named_game, dict.fromkeys(names or installed_games())))
    out = Console(stderr=as_json, markup=False, highlight=False)
    if fault and not mock:
        raise UserError("--fault is for --mock only.")
    config = with_part_for(fault, config) if fault else config
    writable_bytes(folder)  # Better found out now than after all the weighing.
    previous = _previous(folder, out)
    stage = mock_stage(config, VirtualClock()) if mock else None
    if fault and stage:
        stage.do({"do": "fault", "name": fault})
    ports = stage.chips.ports if stage else real_ports(config)
    try:
        with Rig(config, ports) as rig:
            if not stage:
                rig.start()
            bench = Bench(rig, ports.clock, games, previous)
            _walk(bench, Person(stage) if stage else None, out)
    except PinsBusy as error:
        raise UserError(
            f"{error.detail} If that is the service, calibrate on its page, under Rig (`towerkeeper link` "
            "has the address), or stop it first: sudo systemctl stop towerkeeper"
        ) from error
    except (KeyboardInterrupt, EOFError) as error:
        raise UserError(f"\nStopped. {_UNCHANGED}") from error
    result = bench.procedure.result
    _report(result, games, out)
    if bench.procedure.changed:
        save_calibration(folder, result)
    out.print(
        f"\nSaved in {folder / FILE_NAME}" if bench.procedure.changed else f"\n{_UNCHANGED}", soft_wrap=True
    )
    if as_json:
        print(msgspec.json.encode({"calibration": result, "findings": findings(result, games)}).decode())


def _previous(folder: Path, out: Console) -> Calibration | None:
    try:
        return load_calibration(folder)
    except NewerFormat:
        raise
    except UserError as error:
        out.print(f"Starting afresh, since {error}", style="yellow")
        return None


def _walk(bench: Bench, person: Person | None, out: Console) -> None:
    procedure = bench.procedure
    if person:
        out.print("A simulated person calibrates a simulated rig.")
    else:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")  # A stray byte is a wrong answer like any other.
        out.print("Do each step, then press Enter. `s` skips it and keeps the earlier value.")
        out.print("Ctrl-C stops, and saves nothing.")
    while step := procedure.step:
        number = f"\n{len(procedure.outcomes) + 1}/{len(procedure.steps)}  "
        out.print(Text.assemble((number, "dim"), (step.title, "bold")), f"\n{step.instruction}", sep="")
        if person:
            _watch(bench, person, step, out)
        else:
            _guide(bench, step, out)


def _watch(bench: Bench, person: Person, step: Step, out: Console) -> None:
    answer = bench.let(person, step)
    out.print(_question(step) + answer, style="dim")
    try:
        out.print(bench.measure(step, answer), style="green")
    except UserError as refusal:
        raise UserError(f"{refusal} {_UNCHANGED}") from refusal


def _guide(bench: Bench, step: Step, out: Console) -> None:
    while (answer := _ask(bench, step, out)).lower() not in ("s", "skip"):
        try:
            with out.status("Measuring"):
                found = bench.measure(step, answer)
        except UserError as refusal:
            out.print(str(refusal), style="red")
            if bench.procedure.step != step:
                return
        else:
            out.print(found, style="green")
            return
    bench.procedure.skip()
    out.print("Skipped.", style="dim")


def _ask(bench: Bench, step: Step, out: Console) -> str:
    out.print(_question(step), end="")
    if sys.stdin.isatty():
        # Sampling goes on meanwhile, so that the zero's drift is followed.
        bench.wait_until(lambda: bool(select.select([sys.stdin], [], [], 0)[0]))
    return input().strip()


def _question(step: Step) -> str:
    if step.kind == "mass":
        return "Grams, or coins such as 12 x euro-1: "
    return f"How many [{step.suggested}]? " if step.suggested else "Press Enter. "


def _report(result: Calibration, games: list[Game], out: Console) -> None:
    for finding in findings(result, games):
        out.print(
            Text.assemble((f"\n{finding.title}: ", "bold"), (finding.verdict, _COLOURS[finding.verdict]))
        )
        out.print(Padding("\n".join(finding.notes), (0, 0, 0, 2), expand=False))
