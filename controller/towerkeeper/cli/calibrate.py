import io
import re
import select
import sys
from pathlib import Path
from typing import Annotated

import msgspec
from rich.console import Console
from rich.padding import Padding
from rich.text import Text
from typer import Option

from towerkeeper.calibrate import Procedure, Step, findings
from towerkeeper.calibrate.bench import Bench
from towerkeeper.cli._options import AsJson, ConfigFile, Mock, StateFolder
from towerkeeper.cli._recording import Fault, named_game
from towerkeeper.config import Config, load_config, state_folder
from towerkeeper.doctor.storage import writable_bytes
from towerkeeper.errors import UserError
from towerkeeper.games import Game, installed_games
from towerkeeper.recordings.setup import NewerFormat
from towerkeeper.sim.mock.person import Person
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import (
    FILE_NAME,
    Calibration,
    calibration_folder,
    load_calibration,
    save_calibration,
)
from towerkeeper.store.folder import sole_writer
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.errors import PinsBusy
from towerkeeper_hw.mock.faults import with_part_for
from towerkeeper_hw.ports import real_ports
from towerkeeper_hw.rig import Rig

_UNCHANGED = "The calibration is as it was."
_BACK = re.compile(r"(?:b|back)(?: ?([0-9]{1,4}))?")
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
    with sole_writer(
        state_folder(state), "calibrate on its page, under Rig (`towerkeeper link` has the address)"
    ):
        result = _calibrate(config, folder, games, mock, fault, out)
    if as_json:
        print(msgspec.json.encode({"calibration": result, "findings": findings(result, games)}).decode())


def _calibrate(
    config: Config, folder: Path, games: list[Game], mock: bool, fault: str | None, out: Console
) -> Calibration:
    previous = _previous(folder, out)
    simulation = Simulation(config, VirtualClock()) if mock else None
    if fault and simulation:
        simulation.do({"do": "fault", "name": fault})
    ports = simulation.chips.ports if simulation else real_ports(config)
    try:
        with Rig(config, ports) as rig:
            if not simulation:
                rig.start()
            bench = Bench(rig, ports.clock, games, previous)
            if simulation:
                _sensing(bench, Person(simulation), out)
            else:
                _guide(bench, out)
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
    if bench.procedure.changed and result.counts_per_gram:
        command = f"towerkeeper drill{' --mock' * mock} --game {games[0].rules.name}"
        out.print(f"Next, let the rig learn this table, for each game that you play: {command}")
    return result


def _previous(folder: Path, out: Console) -> Calibration | None:
    try:
        return load_calibration(folder)
    except NewerFormat:
        raise
    except UserError as error:
        out.print(f"Starting afresh, since {error}", style="yellow")
        return None


def _sensing(bench: Bench, person: Person, out: Console) -> None:
    out.print("A simulated person calibrates a simulated rig.")
    while step := bench.procedure.step:
        _announce(bench.procedure, step, out)
        answer = bench.let(person, step)
        out.print(_question(step) + answer, style="dim")
        try:
            out.print(bench.measure(step, answer), style="green")
        except UserError as refusal:
            raise UserError(f"{refusal} {_UNCHANGED}") from refusal


def _guide(bench: Bench, out: Console) -> None:
    """Returns when there is a result to save. Raises KeyboardInterrupt or EOFError to discard it."""
    procedure = bench.procedure
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # A stray byte is a wrong answer like any other.
    out.print("Do each step, then press Enter. `s` skips it and keeps the earlier value.")
    out.print("`b` goes back to the last step, and `b 2` to step 2. Ctrl-C stops.")
    announced = None
    while True:
        step = procedure.step
        if step and procedure.number != announced:
            _announce(procedure, step, out)
        announced = procedure.number
        try:
            if not step and _is_final(bench, out):
                return
            if step:
                _obey(bench, step, _ask(bench, _question(step), out), out)
        except UserError as refusal:
            out.print(str(refusal), style="red")
        except KeyboardInterrupt:
            procedure.stop_measuring()
            if _stops_and_saves(bench, out):
                return
            announced = None


def _announce(procedure: Procedure, step: Step, out: Console) -> None:
    number = f"\n{procedure.number + 1}/{len(procedure.steps)}  "
    out.print(Text.assemble((number, "dim"), (step.title, "bold")), f"\n{step.instruction}", sep="")


def _obey(bench: Bench, step: Step, answer: str, out: Console) -> None:
    if answer in ("s", "skip"):
        bench.procedure.skip()
        out.print("Skipped.", style="dim")
    elif not _goes_back(bench.procedure, answer):
        with out.status("Measuring"):
            found = bench.measure(step, answer)
        out.print(found, style="green")


def _goes_back(procedure: Procedure, answer: str) -> bool:
    if not (back := _BACK.fullmatch(answer)):
        return False
    if (number := int(back[1]) - 1 if back[1] else procedure.last) is None:
        raise UserError("This is the first step.")
    procedure.redo(number)
    return True


def _is_final(bench: Bench, out: Console) -> bool:
    try:
        answer = _ask(bench, "\nThat was the last step. Press Enter to finish, or `b` to go back. ", out)
    except EOFError:  # Answers from a file may end with the steps.
        return True
    return not _goes_back(bench.procedure, answer)


def _stops_and_saves(bench: Bench, out: Console) -> bool:
    if not bench.procedure.changed:
        raise KeyboardInterrupt
    answer = _ask(bench, "\nType `save` or `discard` for what has been measured, or Enter to go on. ", out)
    if answer in ("d", "discard"):
        raise KeyboardInterrupt
    return answer in ("s", "save")


def _ask(bench: Bench, question: str, out: Console) -> str:
    out.print(question, end="")
    if sys.stdin.isatty():
        # Sampling goes on meanwhile, so that the zero's drift is followed.
        bench.wait_until(lambda: bool(select.select([sys.stdin], [], [], 0)[0]))
    return input().strip().lower()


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
