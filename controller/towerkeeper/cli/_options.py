"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from towerkeeper.errors import UserError

AsJson = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
Mock = Annotated[bool, Option("--mock", help="Use emulated chips on a virtual table.")]
MockState = Annotated[bool, Option("--mock", help="Use the state folder of `run --mock`.")]
Fault = Annotated[str | None, Option(metavar="NAME", help="With --mock: a fault of the hardware.")]
ConfigFile = Annotated[Path | None, Option("--config", metavar="FILE", help="The TOML config.")]
StateFolder = Annotated[
    Path | None, Option("--state", metavar="DIR", help="Where games, calibration and the key are kept.")
]


def check_mock_only(mock: bool, **options: object) -> None:
    for name, value in options.items():
        if value is not None and not mock:
            raise UserError(f"--{name} is for --mock only. Add --mock.")
