import json
from typing import Annotated, Any

from rich.console import Console
from rich.table import Column, Table
from typer import Exit, Option

from towerkeeper.cli._client import connect, simulated
from towerkeeper.cli._guided import Guide
from towerkeeper.cli._options import AsJson, ConfigFile, Mock, StateFolder, check_mock_only
from towerkeeper.config import load_config, state_folder
from towerkeeper.doctor.storage import writable_bytes
from towerkeeper.errors import UserError
from towerkeeper.games import find_game
from towerkeeper.guided.drill_steps import preparation
from towerkeeper.store.calibration import calibration_folder
from towerkeeper.store.profiles import Profiles


def drill(
    name: Annotated[str, Option("--game", metavar="GAME", help="The game whose tower is on the plate.")],
    mock: Mock = False,
    venue: Annotated[
        int | None, Option(metavar="N", help="With --mock: that household's table, sensors and hands.")
    ] = None,
    config_file: ConfigFile = None,
    state: StateFolder = None,
    as_json: AsJson = False,
) -> None:
    """Measure the rig on its own table, with up to twenty placements, lifts and knocks."""
    game, config, state = find_game(name), load_config(config_file), state_folder(state, mock=mock)
    name, out = game.rules.name, Console(stderr=as_json, markup=False, highlight=False)
    check_mock_only(mock, venue=venue)
    writable_bytes(calibration_folder(state, mock=mock))  # Better found out now than after all the steps.
    config, simulation = simulated(config, venue=venue) if mock else (config, None)
    with connect(config, state, simulation, own=venue is not None) as client:
        if not mock:
            out.print(preparation(game))
            try:
                out.input("Press Enter to begin. ")
            except (KeyboardInterrupt, EOFError) as error:
                raise UserError("\nStopped. The profile is as it was.") from error
        answer = Guide(client, "drill", out, simulated=mock).lead(game=name)
    profiles = Profiles(calibration_folder(state, mock=answer["mock"]), [name])
    _report(answer, out)
    if answer["card"]["kept"]:
        out.print(f"\nSaved in {profiles.path(name)}", soft_wrap=True)
    if profiles.drill_path(name).exists():
        out.print(f"The recording is in {profiles.drill_path(name)}", soft_wrap=True)
    if as_json:
        print(json.dumps(answer["card"]))
    if name in profiles.problems or not profiles.path(name).exists():
        raise Exit(1)


def _report(answer: dict[str, Any], out: Console) -> None:
    report = answer["card"]
    table = Table("", *(Column(mark, justify="right") for mark in ("Right", "Asked", "Wrong")), box=None)
    for when in ("before", "after"):
        table.add_row(when.title(), *(str(report[when][mark]) for mark in ("right", "asked", "wrong")))
    out.print("\nReport card: how the drill's steps were called", style="bold")
    out.print(table)
    out.print(f"\n{answer['verdict']}", style="green" if report["kept"] else "yellow")
    for line in answer["learnt"]:
        out.print(f"  {line}")
    out.print(
        "\nWhat to change" if report["advice"] else "\nNothing on the rig needs changing.", style="bold"
    )
    for line in report["advice"]:
        out.print(f"  {line}")
