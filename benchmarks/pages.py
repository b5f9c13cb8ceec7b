"""From a move to the pages, in real time, with 50 pages open and one that never reads.

The time runs from the order, through its commit, to its state's arrival in another process. The baseline is
the usual broadcast, which awaits each socket in turn, on the same service and with the same socket buffers.
The black box takes 80 s to fill. It is cut to its lead-in of 20 s, so that it is full before memory counts.
"""

import asyncio
import math
import multiprocessing
import resource
import select
import socket
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
from aiohttp import ClientSession, ClientWebSocketResponse, web

from towerkeeper.cli._network import network
from towerkeeper.config import Config
from towerkeeper.detect import Event
from towerkeeper.referee.commands import Play
from towerkeeper.referee.view import View
from towerkeeper.rules import Move, Placed, Roll, Start, Undo
from towerkeeper.service.app import Service
from towerkeeper.service.runner import run_service
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.web.client import bound_buffer, message
from towerkeeper_hw.clock import SystemClock

PAGES = 50
TARGET_MS = 100
# About half of what the deaf page alone would leave queued, were nothing dropped.
FLAT_MIB = 1.0
MOVES_PER_S = 10
# The longest names in the widest letters, which make the largest states.
PLAYERS = tuple(chr(0x1F600 + seat) * 64 for seat in range(12))
HANDSHAKE = (
    b"GET /api/live HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dG93ZXJrZWVwZXIgcGFnZQ==\r\n\r\n"
)


class State(msgspec.Struct):
    moves: int = 0


class Heard(msgspec.Struct):
    state: State | None = None


class Room:
    """The pages. They have a process of their own, so that they share no lock with the service."""

    def __init__(self, url: str, pipe: Connection) -> None:
        self._url, self._pipe = url, pipe
        self._arrivals: list[tuple[int, float]] = []
        self._cut_offs = 0

    def run(self) -> None:
        asyncio.run(self._sensing())

    async def _sensing(self) -> None:
        async with ClientSession() as session:
            sockets = [await session.ws_connect(self._url + "api/live") for _ in range(PAGES)]
            pages = [asyncio.create_task(each) for each in (self._never_read(), *map(self._read, sockets))]
            self._pipe.send("seated")
            await asyncio.to_thread(self._pipe.recv)
            self._pipe.send((self._arrivals, self._cut_offs))
            for page in pages:
                page.cancel()

    async def _read(self, page: ClientWebSocketResponse) -> None:
        async for frame in page:
            if state := msgspec.json.decode(frame.data, type=Heard).state:
                self._arrivals.append((state.moves, time.monotonic()))

    async def _never_read(self) -> None:
        """It comes back whenever it is cut off, so that there is always one."""
        while True:
            with socket.socket() as deaf:
                deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                deaf.connect(("127.0.0.1", urlsplit(self._url).port))
                deaf.sendall(HANDSHAKE)
                ending = select.poll()
                ending.register(deaf, select.POLLHUP)
                while not ending.poll(0):
                    await asyncio.sleep(0.1)
            self._cut_offs += 1


@asynccontextmanager
async def usual_broadcast(service: Service) -> AsyncIterator[str]:
    pages: list[web.WebSocketResponse] = []
    heard: asyncio.Queue[object] = asyncio.Queue()

    async def live(request: web.Request) -> web.WebSocketResponse:
        bound_buffer(request)
        await (page := web.WebSocketResponse()).prepare(request)
        pages.append(page)
        await page.receive()
        return page

    async def broadcast() -> None:
        while True:
            if isinstance(news := await heard.get(), View):
                text = message("state", state=news.as_json())
                for page in pages:
                    with suppress(ConnectionError):
                        await page.send_bytes(text)

    loop, app = asyncio.get_running_loop(), web.Application()
    app.router.add_get("/api/live", live)
    await (runner := web.AppRunner(app, shutdown_timeout=0.1)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    stop_listening = service.core.subscribe(
        lambda news: loop.call_soon_threadsafe(heard.put_nowait, news), View, Event
    )
    broadcasting = asyncio.create_task(broadcast())
    yield f"http://127.0.0.1:{runner.addresses[0][1]}/"
    stop_listening()
    broadcasting.cancel()
    await runner.cleanup()


class Result(NamedTuple):
    delays_ms: list[float]
    """Sorted, one for each move and page. It is infinite if the move never came."""
    commits_ms: list[float]
    """Sorted too: the part of each delay that went by before the journal had the move."""
    cut_offs: int
    lost: int
    grown_mib: float


class Trial:
    def __init__(self, folder: Path, usual: bool, seconds: float) -> None:
        self.simulation = Simulation(Config(), SystemClock())
        self.service = Service(Config(), folder, self.simulation)
        self._usual, self._seconds = usual, seconds
        self._ordered_at: dict[int, float] = {}
        self._commits_ms: list[float] = []

    async def run(self, url: str) -> None:
        await self._play(Start("tipsy-tower", PLAYERS))
        opening = (await self._play(Roll())).moves
        async with usual_broadcast(self.service) if self._usual else nullcontext(url) as url:
            context = multiprocessing.get_context("spawn")
            pipe, far_end = context.Pipe()
            room = context.Process(target=Room(url, far_end).run, daemon=True)
            room.start()
            far_end.close()
            await asyncio.to_thread(pipe.recv)
            lost = self._lost()
            # In the first half the buffers fill that are meant to.
            await self._keep_playing(self._seconds / 2)
            warm_mib = resident_mib()
            await self._keep_playing(self._seconds / 2)
            await asyncio.sleep(1)
            grown_mib, lost = resident_mib() - warm_mib, self._lost() - lost
            pipe.send("done")
            arrivals, cut_offs = await asyncio.to_thread(pipe.recv)
            await asyncio.to_thread(room.join)
        delays_ms = sorted(1000 * (at - self._ordered_at[nth]) for nth, at in arrivals if nth > opening)
        delays_ms += [math.inf] * (PAGES * len(self._ordered_at) - len(delays_ms))
        self.result = Result(delays_ms, sorted(self._commits_ms), cut_offs, lost, grown_mib)

    async def _keep_playing(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            if not self.simulation.table.busy:
                self.simulation.do(
                    {"do": "bump"}
                )  # A tower that rocks gives the pages a new picture every frame.
            # Not a roll: on a shaken table the referee holds that back until it knows that nothing fell.
            for move in (Placed(), Undo()):
                began = time.monotonic()
                self._ordered_at[(await self._play(move)).moves] = began
                self._commits_ms.append(1000 * (self._committed_at - began))
                await asyncio.sleep(began + 1 / MOVES_PER_S - time.monotonic())

    async def _play(self, move: Move) -> View:
        reply = self.service.core.submit(Play(move))
        reply.add_done_callback(self._note_commit)
        return await asyncio.wrap_future(reply)

    def _note_commit(self, _: object) -> None:
        self._committed_at = time.monotonic()

    def _lost(self) -> int:
        health = self.service.rig.health()
        return health.imu.lost + health.scale.lost


def percentile(ordered: list[float], share: float) -> float:
    return ordered[int(share * len(ordered))]


def resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def measure(name: str, usual: bool, seconds: float) -> Result:
    with TemporaryDirectory() as folder:
        trial = Trial(Path(folder), usual, seconds)
        run_service(trial.service, network(trial.service, "127.0.0.1", 0), trial.run)
    result = trial.result
    median, p99 = (percentile(result.delays_ms, share) for share in (0.5, 0.99))
    print(
        f"{name}: {len(result.delays_ms) // PAGES} moves to {PAGES} pages: median {median:.1f} ms, "
        f"p99 {p99:.1f} ms (the commit alone: {percentile(result.commits_ms, 0.5):.1f} and "
        f"{percentile(result.commits_ms, 0.99):.1f} ms), "
        f"{result.delays_ms.count(math.inf)} of {len(result.delays_ms)} never came, "
        f"{result.lost} samples lost, memory {result.grown_mib:+.2f} MiB, "
        f"the deaf page was cut off {result.cut_offs} times"
    )
    return result


def main() -> None:
    measure("baseline", usual=True, seconds=8)
    result = measure("towerkeeper", usual=False, seconds=50)
    print(f"target: p99 under {TARGET_MS} ms, no move or sample lost, and under {FLAT_MIB:g} MiB of growth")
    late = percentile(result.delays_ms, 0.99) >= TARGET_MS or math.inf in result.delays_ms
    sys.exit(late or result.lost > 0 or result.grown_mib >= FLAT_MIB)


if __name__ == "__main__":
    main()
