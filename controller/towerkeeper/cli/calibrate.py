import json
from typing import Annotated

from rich.console import Console
from rich.padding import Padding
from rich.text import Text
from typer import Option

from towerkeeper.cli._client import connect, simulated
from towerkeeper.cli._guided import Guide
from towerkeeper.cli._options import AsJson, ConfigFile, Fault, Mock, StateFolder, check_mock_only
from towerkeeper.config import load_config, state_folder
from towerkeeper.doctor.storage import writable_bytes
from towerkeeper.files import unless_damaged
from towerkeeper.games import find_game, installed_games
from towerkeeper.store.calibration import FILE_NAME, calibration_folder, load_calibration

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
    """Measure the scale, the pieces' weights and the tip angle, step by step."""
    config, state = load_config(config_file), state_folder(state, mock=mock)
    games = [find_game(name).rules.name for name in names or ()]
    out = Console(stderr=as_json, markup=False, highlight=False)
    check_mock_only(mock, fault=fault)
    config, simulation = simulated(config, fault=fault) if mock else (config, None)
    # Better found out now than after all the weighing.
    writable_bytes(calibration_folder(state, mock=mock))
    unless_damaged(load_calibration, calibration_folder(state, mock=mock))
    with connect(config, state, simulation, own=bool(fault)) as client:
        answer = Guide(client, "calibration", out, simulated=mock).lead(games=games)
    findings = [finding for finding in answer["findings"] if finding["game"] in games or not games]
    for finding in findings:
        verdict = finding["verdict"], _COLOURS[finding["verdict"]]
        out.print(Text.assemble((f"\n{finding['title']}: ", "bold"), verdict))
        out.print(Padding("\n".join(finding["notes"]), (0, 0, 0, 2), expand=False))
    saved, changed = calibration_folder(state, mock=answer["mock"]) / FILE_NAME, answer["changed"]
    out.print(f"\nSaved in {saved}" if changed else "\nThe calibration is as it was.", soft_wrap=True)
    if changed and findings:
        command = f"towerkeeper drill{' --mock' * mock} --game {next(iter(games or installed_games()))}"
        out.print(f"Next, check the rig on this table, for each game that you play:\n  {command}")
    if as_json:
        print(json.dumps({"calibration": answer["calibration"], "findings": findings}))
