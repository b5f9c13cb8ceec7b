"""/api/live."""

import asyncio
import select
import socket
from types import SimpleNamespace

import pytest

from tests.web.listener import Listener
from towerkeeper.detect.events import Event
from towerkeeper.recordings.buffer import LEAD_IN_S
from towerkeeper.web import client
from towerkeeper.web.client import BACKLOG, Client
from towerkeeper.web.live import LiveFeed

HANDSHAKE = (
    b"GET /api/live HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dG93ZXJrZWVwZXIgcGFnZQ==\r\n\r\n"
)


def test_a_page_hears_where_things_stand_and_then_every_move_in_order(served):
    served.start("tower-of-power", "Red", "Blue")
    with Listener(served) as page:
        for _ in range(20):
            served.move("roll", face=1)
        page.wait_for("state", 21)

        assert page.heard[0] == {"type": "hello", "table": "towerkeeper", "mock": True, "fall": None}
        assert [message["state"]["moves"] for message in page.of("state")] == list(range(1, 22))
        assert page.wait_for("health")["health"]["scale"]["ok"]


def test_a_fall_comes_with_its_replay_and_is_kept_until_the_next_game(served):
    served.start("tipsy-tower", "Red", "Blue")
    with Listener(served) as page:
        served.move("roll")
        served.act("place")
        served.until(lambda: any(told["grams"] == pytest.approx(2, abs=0.4) for told in page.of("reading")))
        served.act("wait", seconds=LEAD_IN_S)
        served.act("knock")
        fall = page.wait_for("fall")["fall"]

        assert page.of("event")[0]["event"] == "placed"
    assert fall["grams"] == pytest.approx(-2, abs=0.4)
    assert fall["points"][0][1] - fall["points"][-1][1] == pytest.approx(2, abs=0.6)
    assert fall["why"]
    with Listener(served) as late:
        assert late.wait_for("hello")["fall"] == fall
    served.start("tipsy-tower", "Red", "Blue")
    with Listener(served) as later:
        assert later.wait_for("hello")["fall"] is None


def test_clearing_away_does_not_replace_the_replay_of_the_fall_that_ended_the_game(served):
    served.start("teeter-tower", "Red")
    with Listener(served) as page:
        served.sensed("place", piece="tile")
        served.sensed("place", piece="die", count=3)
        served.sensed("knock")
        fall = page.wait_for("fall")["fall"]
        assert served.state["over"]

        served.act("knock")
        served.until(lambda: sum(told["event"] == "fell" and told["final"] for told in page.of("event")) == 2)

    with Listener(served) as late:
        assert late.wait_for("hello")["fall"] == fall


def test_a_fall_that_a_new_game_cut_short_is_no_part_of_the_next_replay(served):
    served.start("tipsy-tower", "Red", "Blue")
    with Listener(served) as page:
        page.wait_for("state")
        served.harness.core.notify(Event(event="fell", at=-100, known_at=-100, grams=-9, final=False))
        served.start("tipsy-tower", "Red", "Blue")
        served.move("roll")
        served.sensed("place")
        served.act("knock")
        fall = page.wait_for("fall")["fall"]

    assert fall["grams"] == pytest.approx(-2, abs=0.4)
    assert fall["points"]


def test_with_no_page_open_the_cores_news_does_not_wake_the_server(served, monkeypatch):
    broadcasts = []
    monkeypatch.setattr(LiveFeed, "_broadcast", lambda _, news: broadcasts.append(news))

    served.start("tipsy-tower", "Red", "Blue")
    assert broadcasts == []
    with Listener(served) as page:
        page.wait_for("reading", 2)
        served.move("roll")
        served.until(lambda: broadcasts)


def test_a_service_that_stops_says_goodbye(served):
    with Listener(served) as page:
        served.shut()

        assert page.close_code() == 1001


def test_a_page_that_never_reads_is_reset_and_costs_the_others_no_move(served, monkeypatch):
    monkeypatch.setattr(client, "PATIENCE_S", 2)
    served.start("tower-of-power", *(chr(0x1F600 + seat) * 64 for seat in range(12)))
    with socket.socket() as deaf, Listener(served) as page:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        deaf.connect(("127.0.0.1", served.port))
        deaf.sendall(HANDSHAKE)
        assert deaf.recv(12) == b"HTTP/1.1 101"
        ending = select.poll()
        ending.register(deaf, select.POLLHUP)

        for _ in range(200):
            served.move("roll", face=1)

        served.until(lambda: ending.poll(0))
        page.wait_for("state", 201)
        assert [message["state"]["moves"] for message in page.of("state")] == list(range(1, 202))


class Clogged:
    """A socket whose far end takes nothing until it is told to."""

    closed = False

    def __init__(self):
        self.sent, self.reading, self.aborted = [], asyncio.Event(), asyncio.Event()
        transport = SimpleNamespace(abort=self.aborted.set, is_closing=lambda: True)
        self.page = Client(SimpleNamespace(transport=transport), self)
        self.writer = asyncio.create_task(self.page.write())

    async def send_frame(self, text, _):
        await self.reading.wait()
        self.sent.append(text)


def test_a_slow_page_gets_every_state_but_only_the_newest_reading():
    async def scenario():
        far_end = Clogged()
        for number in b"123":
            far_end.page.send(bytes([number]))
            far_end.page.send_latest("reading", b"reading %c" % number)
            await asyncio.sleep(0)
        far_end.reading.set()
        await asyncio.sleep(0)
        return far_end.sent

    assert asyncio.run(scenario()) == [b"1", b"2", b"3", b"reading 3"]


def test_a_page_that_never_reads_is_cut_off_by_time_or_by_backlog(monkeypatch):
    monkeypatch.setattr(client, "PATIENCE_S", 0.01)

    async def scenario():
        silent, flooded = Clogged(), Clogged()
        silent.page.send(b"state")
        await silent.writer
        for _ in range(BACKLOG):
            flooded.page.send(b"state")
        spared = not flooded.aborted.is_set()
        flooded.page.send(b"one more")
        return silent.aborted.is_set(), spared, flooded.aborted.is_set()

    assert asyncio.run(scenario()) == (True, True, True)
