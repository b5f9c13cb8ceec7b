"""SIGKILLs the real service at random moments, under moves, and checks the journal after each.

Usage: python -m benchmarks.kills [KILLS]
"""

import http.client
import json
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from tests.store.games import stored, whole_game
from towerkeeper.games import advance
from towerkeeper.rules import Match, Move, Start

TOWERKEEPER = (sys.executable, "-c", "from towerkeeper.cli import main; main()")
LONGEST_LIFE_S = 0.5
GIVE_UP_S = 60


class Outcome(NamedTuple):
    acknowledged: int
    landed_unacknowledged: int
    """The kill came between a move's commit and its answer."""
    in_mid_write: int
    """The kill left a rollback journal behind."""


class Broken(Exception):
    """A move was lost, repeated or changed."""


class Running:
    def __init__(self, process: subprocess.Popen[bytes], port: int) -> None:
        self.process = process
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=GIVE_UP_S)

    def ask(self, route: str, body: object = None) -> dict[str, Any]:
        headers = {"Content-Type": "application/json"}
        self.connection.request("POST" if body else "GET", route, json.dumps(body) if body else None, headers)
        return dict(json.load(self.connection.getresponse()))


@contextmanager
def running(folder: Path) -> Iterator[Running]:
    """`run --mock`, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "config.toml").touch()
    options = ["--state", str(folder), "--config", str(folder / "config.toml"), "--port", str(port)]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([*TOWERKEEPER, "run", "--mock", *options], stdout=log, stderr=log)
    service, deadline = Running(process, port), time.monotonic() + GIVE_UP_S
    try:
        while service.connection.sock is None:
            if process.poll() is not None or time.monotonic() > deadline:
                raise Broken(f"The service did not start:\n{(folder / 'log').read_text()}")
            time.sleep(0.005)
            with suppress(ConnectionRefusedError):
                service.connection.connect()
        yield service
    finally:
        service.connection.close()
        process.kill()
        process.wait()


def script() -> Iterator[tuple[Move, Match[Any]]]:
    """Games without end. Each stops short of `settle`, where the referee would make a move of its own."""
    for seed in count():
        yield from takewhile(lambda step: step[1].state.phase != "settle", _steps(seed))


def _steps(seed: int) -> Iterator[tuple[Move, Match[Any]]]:
    match = None
    for entry in whole_game(seed):
        match = advance(match, entry.move)
        yield entry.move, match


def kill_repeatedly(folder: Path, kills: int, seed: int = 0) -> Outcome:
    """Raises `Broken`. The one move that was on its way at a kill may have landed or not."""
    rng, steps = random.Random(seed), script()
    done: list[tuple[Move, Match[Any]]] = []
    on_its_way = next(steps)
    landed = in_mid_write = 0
    for kill in range(kills + 1):
        with running(folder) as service:
            journalled = [move for game in stored(folder) for move in game]
            if len(journalled) > len(done):
                done.append(on_its_way)
                on_its_way, landed = next(steps), landed + 1
            check(done, journalled, service.ask("/api/state"), folder)
            if kill == kills:
                break
            killer = threading.Timer(rng.uniform(0, LONGEST_LIFE_S), service.process.kill)
            with suppress(ConnectionError, http.client.HTTPException):
                while (answer := service.ask("/api/moves", on_its_way[0].as_json())).get("saved"):
                    done.append(on_its_way)
                    on_its_way = next(steps)
                    if killer.ident is None:  # Every life has an acknowledged move to lose.
                        killer.start()
                raise Broken(f"{on_its_way[0]} was answered with {answer}.")
        in_mid_write += any(side.stat().st_size for side in folder.glob("*-journal"))
    return Outcome(len(done) - landed, landed, in_mid_write)


def check(
    done: list[tuple[Move, Match[Any]]], journalled: list[Move], state: dict[str, Any], folder: Path
) -> None:
    moves = [move for move, _ in done]
    if journalled != moves or any(folder.glob("*damaged*")):
        raise Broken(
            f"The journal has {len(journalled)} moves, which are not the {len(moves)} that were made."
        )
    if done:
        this_game = 1 + sum(1 for _ in takewhile(lambda move: not isinstance(move, Start), reversed(moves)))
        expected = json.loads(json.dumps(done[-1][1].state.as_json())) | {"moves": this_game}
        if not expected.items() <= state.items():
            raise Broken(f"The service resumed {state}, not {expected}.")


def main() -> None:
    kills = int(sys.argv[1]) if sys.argv[1:] else 100
    with tempfile.TemporaryDirectory() as folder:
        try:
            outcome = kill_repeatedly(Path(folder), kills)
        except Broken as error:
            sys.exit(f"MISS: {error}")
    print(f"{kills} kills, {outcome.in_mid_write} of them in mid-write")
    print(f"{outcome.acknowledged:,} moves acknowledged; none lost, none repeated (target: none)")
    print(f"{outcome.landed_unacknowledged} more landed just before a kill took their answer")


if __name__ == "__main__":
    main()
