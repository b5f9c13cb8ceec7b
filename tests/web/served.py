"""The whole service behind its real server on loopback, with a virtual clock that outruns the wall's."""

import asyncio
import http.client
import json
import queue
import threading
import time
from contextlib import AsyncExitStack
from typing import Any, NamedTuple

from towerkeeper.sim.mock.harness import Harness
from towerkeeper.web.server import serve

SLICE_S = 0.05
PATIENCE_S = 60


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class Served:
    def __init__(self, folder, config=None, port=0, **serving):
        self.folder = folder
        self.harness = Harness(folder, config)
        self.speed = 10
        """At 0 orders are still obeyed, but the scale never comes to dispute a call by hand."""
        self.port = port
        self._serving = serving
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._server = AsyncExitStack()
        self._commands = queue.SimpleQueue()
        self._running = True
        self._threads = [threading.Thread(target=work) for work in (self._listen, self._tick)]
        for thread in self._threads:
            thread.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    @property
    def state(self):
        return self.harness.view.as_json()

    def open(self):
        server = serve(self.harness.service, "127.0.0.1", self.port, **self._serving)
        url = self.run(self._server.enter_async_context(server))
        self.port = int(url.rstrip("/").rpartition(":")[2])
        return self

    def shut(self):
        self.run(self._server.aclose())

    def as_real_rig(self):
        """Serves anew, without the virtual table."""
        self.shut()
        self.harness.service.simulation = None
        return self.open()

    def reboot(self):
        """Only while the server is shut."""
        done = threading.Event()
        self._commands.put(lambda: (self.harness.restart(), self.harness.wait(2), done.set()))
        assert done.wait(PATIENCE_S)

    def close(self):
        self.shut()
        self._running = False
        self._loop.call_soon_threadsafe(self._loop.stop)
        for thread in self._threads:
            thread.join()

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(PATIENCE_S)

    def ask(self, method, path, body=None, **headers):
        """As the plainest of clients: no Origin, and no content type."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            data = json.dumps(body) if isinstance(body, dict) else body
            connection.request(
                method, path, data, {name.replace("_", "-"): headers[name] for name in headers}
            )
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, **headers):
        return self.ask("GET", path, **headers)

    def post(self, path, body=None, **headers):
        return self.ask("POST", path, body, **headers)

    def move(self, move, **fields):
        answer = self.post("/api/moves", {"move": move, **fields})
        assert answer.status == 200, answer.body
        return answer.json

    def start(self, game, *players, seed=1, **options):
        return self.move("start", game=game, players=players, first=players[0], seed=seed, options=options)

    def act(self, do, **fields):
        answer = self.post("/api/mock", {"do": do, **fields})
        assert answer.status == 200, answer.body

    def sensed(self, do, **fields):
        """Acts on the virtual table, and waits for the call that the rig makes of it."""
        moves = self.state["moves"]
        self.act(do, **fields)
        self.until(lambda: self.state["moves"] > moves)

    def reach_race(self, *players):
        self.start("tower-of-power", *players)
        self.until(lambda: self.harness.core.reading.still_s)
        speed, self.speed = self.speed, 0
        for move in ["placed"] * 7 + ["removed"] * 7:
            self.move("roll", face=6)
            self.move(move, piece="level")
        self.speed = speed

    def wait(self, seconds):
        """Of the table's time."""
        until = self.harness.clock.now() + seconds
        self.until(lambda: self.harness.clock.now() >= until)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, self.state
            time.sleep(0.01)

    def _listen(self):
        with self._runner:
            self._loop.run_forever()

    def _tick(self):
        while self._running:
            began = time.monotonic()
            while not self._commands.empty():
                self._commands.get()()
            if speed := self.speed:
                self.harness.wait(SLICE_S)
                time.sleep(max(SLICE_S / speed - (time.monotonic() - began), 0.001))
            else:
                self.harness.service.step()
                time.sleep(0.005)
        self.harness.close()
