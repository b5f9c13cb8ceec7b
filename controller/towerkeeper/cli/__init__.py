"""Internal: the `towerkeeper` command. Each module here holds one subcommand, in a function of its name."""

import gc
import io
import os
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from towerkeeper.errors import UserError
from towerkeeper.rules import Refused
from towerkeeper.text import plain
from towerkeeper_hw.errors import HardwareError

COMMANDS = {
    "Playing": ("run", "demo", "autoplay", "link"),
    "Past games": ("history", "replay", "backup", "restore"),
    "The rig": ("calibrate", "drill", "doctor"),
    "Recordings": ("record", "detect", "plot", "score", "learn"),
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"towerkeeper {version('towerkeeper')}")
        raise typer.Exit


def _towerkeeper(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Referees tabletop tower games."""


def load(name: str) -> Callable[..., None]:
    """Imports a command with the garbage collector off, since nothing that an import creates is garbage."""
    gc.disable()
    try:
        command: Callable[..., None] = getattr(import_module(f"{__name__}.{name}"), name)
    finally:
        gc.freeze()
        gc.enable()
    return command


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Our matrices are small, and NumPy's spare threads would spin on other cores after each product.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Names and JSON are UTF-8, whatever the locale says.
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_towerkeeper)
    # Importing only the command that was asked for saves seconds on a Pi Zero.
    topics = {name: topic for topic, names in COMMANDS.items() for name in names}
    asked = [word for word in arguments[:1] if word in topics]
    for name in asked or (() if arguments == ["--version"] else topics):
        app.command(name, rich_help_panel=topics[name])(load(name))
    try:
        app(arguments, prog_name="towerkeeper")
    except (UserError, HardwareError, Refused) as error:
        # It may quote a file, or a file's name.
        print(*map(plain, str(error).split("\n")), sep="\n", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Keep Python from flushing into the closed pipe at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
