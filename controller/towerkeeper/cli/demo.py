import asyncio
import socket
from functools import partial
from math import isnan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from rich.console import Console
from rich.live import Live
from typer import Argument, Option

from towerkeeper.cli._network import network
from towerkeeper.config import Web
from towerkeeper.errors import UserError
from towerkeeper.service.runner import run_service
from towerkeeper.terminal.runner import DemoRunner
from towerkeeper.terminal.schedule import schedule
from towerkeeper.terminal.screen import Screen
from towerkeeper.text import plain
from towerkeeper_hw.clock import SystemClock

LOOPBACK = "127.0.0.1"
FRAME_S = 0.05
WATCHED_SPEED = 3.0
PIPED_SPEED = 12.0


def demo(
    game: Annotated[str | None, Argument(metavar="[GAME]", help="Just this game, not all three.")] = None,
    speed: Annotated[
        float | None, Option(metavar="X", min=0.1, help="Times real time: 3, or 12 into a file or a pipe.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="S", help="Play other games than the usual ones.")] = None,
    port: Annotated[
        int | None, Option(metavar="P", min=0, max=65535, help="The usual one if it is free, or else any.")
    ] = None,
) -> None:
    """Watch bots play on mock hardware. It ends by itself, and keeps nothing."""
    console = Console()
    speed = speed or (WATCHED_SPEED if console.is_terminal else PIPED_SPEED)
    if isnan(speed):
        raise UserError("--speed takes a number, such as 3.")
    pictures = console.is_interactive and console.color_system and not console.no_color
    with TemporaryDirectory(prefix="towerkeeper-demo-") as folder:
        runner = DemoRunner(Path(folder), schedule(game, seed), speed, SystemClock())
        show = partial(_draw, console, runner) if pictures else partial(_narrate, runner)
        service = runner.harness.service
        run_service(
            service, network(service, LOOPBACK, _free_port() if port is None else port), show, runner.step
        )
    print(*map(plain, runner.observer.results.values()), sep="\n")
    print("To play yourself, run `towerkeeper run --mock` and open its page.")


def _free_port() -> int:
    try:
        socket.create_server((LOOPBACK, Web().port)).close()
    except OSError:
        return 0
    return Web().port


async def _draw(console: Console, runner: DemoRunner, url: str) -> None:
    with Live(Screen(runner, url), console=console, screen=True, auto_refresh=False) as live:
        while not runner.finished:
            live.refresh()
            await asyncio.sleep(FRAME_S)


async def _narrate(runner: DemoRunner, url: str) -> None:
    print(f"Bots play on mock hardware, at {runner.speed:g} times real time.")
    print(f"Watch or join in at {url}", flush=True)
    unprinted = runner.observer.unprinted
    while unprinted or not runner.finished:
        await asyncio.sleep(FRAME_S)
        while unprinted:
            line = unprinted.popleft()
            print("\n" * (line.kind == "start") + f"{line.time:>6}  {plain(line.text)}", flush=True)
    print()
