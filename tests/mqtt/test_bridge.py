"""The whole service on a virtual table, and a real mosquitto."""

import asyncio
import math
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from towerkeeper.config import Config, Mqtt, TableSection
from towerkeeper.errors import UserError
from towerkeeper.mqtt import bridge, outbox
from towerkeeper.mqtt import broker as broker_module
from towerkeeper.referee.commands import Play
from towerkeeper.rules import Fell, Placed, Roll
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.store.names import Forget, save_names

ODD_NAME = '{{ 1 }}/#+ "<b>'


@pytest.fixture(autouse=True)
def _no_wall_clock(monkeypatch):
    monkeypatch.setattr(outbox, "FRESH_S", math.inf)
    monkeypatch.setattr(broker_module, "FIRST_RETRY_S", 0.05)
    monkeypatch.setattr(broker_module, "LONGEST_RETRY_S", 0.05)


@pytest.fixture
def harness(tmp_path):
    with Harness(tmp_path / "state") as harness:
        yield harness


@contextmanager
def bridged(harness, broker, name="corner", **mqtt):
    """As in the service, the bridge's loop and the core are on different threads."""
    config = Config(table=TableSection(name=name), mqtt=Mqtt(host="127.0.0.1", port=broker.port, **mqtt))
    entered, leave = threading.Event(), threading.Event()

    async def run():
        async with bridge(harness.core, config):
            entered.set()
            await asyncio.to_thread(leave.wait)

    thread = threading.Thread(target=asyncio.run, args=(run(),))
    thread.start()
    try:
        assert entered.wait(30)
        yield
    finally:
        leave.set()
        thread.join()


def play(harness, *moves):
    return [harness.order(Play(move)) for move in moves][-1]


def warning(caplog, text):
    for _ in range(3000):
        if text in caplog.text:
            return True
        threading.Event().wait(0.01)
    return False


def test_a_forgotten_name_leaves_the_retained_state(harness, broker):
    broker.start()
    room = broker.listen()
    with bridged(harness, broker):
        harness.start("tipsy-tower", "Zebedee", "Blue")
        room.until("/state", turn="Zebedee")
        save_names(harness.service.folder, Forget("Zebedee"))
        harness.core.erase_names()
        harness.step()
        room.until("/state", turn="Player 1")

    assert "Zebedee" not in str(broker.listen().until("/state", turn="Player 1"))


def test_a_fall_on_the_table_reaches_the_room(harness, broker):
    broker.start()
    room = broker.listen()
    with bridged(harness, broker):
        room.until("towerkeeper/corner/state", game=None)
        harness.start("tipsy-tower", ODD_NAME, "Blue")
        harness.wait(3)
        play(harness, Roll("green"))
        for act in ({"do": "place", "piece": "pawn"}, {"do": "knock"}):
            harness.simulation.do(act)
            harness.wait(6)
        fell = room.until("towerkeeper/corner/event", event_type="fell")
    room.until("towerkeeper/corner/status", "offline")
    assert [kind for kind in room.events() if kind != "tipped"] == [
        "start",
        "roll",
        "placed",
        "falling",
        "fell",
    ]
    assert (fell["source"], fell["move"]["count"]) == ("sensor", 1)
    assert ODD_NAME in fell["text"]
    assert {payload["event"] for topic, payload in room.heard if topic.endswith("/sensor")} >= {
        "placed",
        "fell",
    }
    assert not any(
        "seed" in payload.get("move", ()) for topic, payload in room.heard if topic.endswith("/event")
    )


def test_a_latecomer_gets_the_state_and_the_entities_but_no_old_event(harness, broker):
    broker.start()
    early = broker.listen()
    with bridged(harness, broker):
        early.until("/status", "online")
        harness.start("tipsy-tower", "Red", "Blue")
        play(harness, Roll(), Placed())
        early.until("/event", event_type="placed")
        late = broker.listen()
        play(harness, Roll())
        late.until("/event", event_type="roll")
    assert late.events() == ["roll"]
    state = next(payload for topic, payload in late.heard if topic.endswith("/state"))
    assert (state["turn"], state["height"]) == ("Blue", 1)
    entities = [payload for topic, payload in late.heard if topic.startswith("homeassistant/")]
    assert len(entities) == 7
    used = {entity[key] for entity in entities for key in ("state_topic", "availability_topic")}
    assert used <= {topic for topic, _ in late.heard}


def test_the_game_goes_on_when_the_broker_stops_and_no_stale_fall_follows(
    harness, broker, caplog, monkeypatch
):
    broker.start()
    room = broker.listen()
    with bridged(harness, broker):
        room.until("/status", "online")
        harness.start("tipsy-tower", "Red", "Blue")
        room.until("/event", event_type="start")
        broker.stop()
        assert warning(caplog, "Out of touch")
        assert play(harness, Roll(), Placed(), Fell()).moves == 4
        # The bridge is kept out until the listener is in, or a replayed fall could pass unheard.
        client, listening = broker_module._client, threading.Event()
        monkeypatch.setattr(broker_module, "_client", lambda config: listening.wait() and client(config))
        broker.start()
        room = broker.listen()
        listening.set()
        room.until("/state", moves=4)
        play(harness, Roll())
        room.until("/event", event_type="roll")
    assert room.events() == ["roll"]
    assert any(topic.startswith("homeassistant/") for topic, _ in room.heard)


def test_a_frozen_broker_holds_up_neither_the_game_nor_its_end(harness, broker, caplog, monkeypatch):
    monkeypatch.setattr(broker_module, "TIMEOUT_S", 0.5)
    broker.start()
    room = broker.listen()
    with bridged(harness, broker):
        room.until("/state", game=None)
        broker.freeze()
        harness.start("tipsy-tower", "Red", "Blue")
        assert play(harness, *[Roll(), Placed(), Fell()] * 10).moves == 31
        assert warning(caplog, "timed out")
        broker.thaw()
        room.until("/state", moves=31)
        broker.freeze()
        play(harness, Roll())
    assert "fell" not in room.events()


def test_a_broker_that_comes_late_is_found_and_its_absence_told_once(harness, broker, caplog):
    with bridged(harness, broker):
        harness.start("tipsy-tower", "Red", "Blue")
        assert warning(caplog, f"127.0.0.1:{broker.port}")
        harness.wait(10)
        broker.start()
        assert broker.listen().until("/state", game="tipsy-tower")["moves"] == 1
    assert caplog.text.count("Out of touch") == 1


def test_tables_with_like_names_share_one_broker(harness, broker):
    broker.start()
    room = broker.listen()
    with bridged(harness, broker, "Bar/1"), bridged(harness, broker, "Bar#1", discovery_prefix=""):
        room.until("/state")
        room.until("/state")
    assert len({topic for topic, _ in room.heard if topic.endswith("/state")}) == 2
    assert {payload["device"]["name"] for topic, payload in room.heard if topic.endswith("/config")} == {
        "Bar/1"
    }


def test_of_two_tables_with_one_name_the_newcomer_names_the_clash_and_gives_way(
    harness, broker, caplog, monkeypatch
):
    caplog.set_level("INFO")
    monkeypatch.setattr(broker_module, "CLASH_WITHIN_S", math.inf)
    broker.start()
    room = broker.listen()
    with bridged(harness, broker):
        room.until("/state")
        with bridged(harness, broker):
            assert warning(caplog, "another table is also named 'corner'")
            harness.start("tipsy-tower", "Red", "Blue")
            room.until("/state", game="tipsy-tower")
            time.sleep(10 * broker_module.LONGEST_RETRY_S)
    assert (caplog.text.count("Publishing"), "Check the broker" in caplog.text) == (2, False)


def test_a_password_and_a_certificate_are_checked(harness, broker, program, tmp_path, caplog, monkeypatch):
    passwords, key, certificate = (tmp_path / name for name in ("passwords", "key.pem", "certificate.pem"))
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", passwords, "table", "right"], check=True)
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True)
    broker.start(f"password_file {passwords}\ncertfile {certificate}\nkeyfile {key}")
    with bridged(harness, broker, tls=True, username="table", password="right"):
        assert warning(caplog, "certificate verify failed")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with bridged(harness, broker, tls=True, username="table", password="wrong-guess"):
        assert warning(caplog, "Not authorized")
    assert "wrong-guess" not in caplog.text
    room = broker.listen(
        lambda client: (client.tls_set(certificate), client.username_pw_set("table", "right"))
    )
    with bridged(harness, broker, tls=True, username="table", password="right"):
        room.until("/status", "online")


def test_the_last_will_tells_of_a_service_that_was_killed(broker, tmp_path):
    broker.start()
    room = broker.listen()
    (tmp_path / "config.toml").write_text(f'[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}\n')
    command = [
        sys.executable,
        "-c",
        "from towerkeeper.cli import main; main()",
        "run",
        "--mock",
        "--port",
        "0",
    ]
    with subprocess.Popen([*command, "--config", tmp_path / "config.toml", "--state", tmp_path]) as service:
        try:
            room.until("/state", game=None)
        finally:
            service.kill()
    room.until("/status", "offline")
    assert broker.listen().until("towerkeeper/towerkeeper/status", "offline")


def enter(**mqtt):
    asyncio.run(bridge(None, Config(mqtt=Mqtt(**{"host": "127.0.0.1"} | mqtt))).__aenter__())


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "aiomqtt", None)
    with pytest.raises(UserError, match=r"pip install '\.\[mqtt\]'"):
        enter()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("host", "mqtt://127.0.0.1"),
        ("host", "127.0.0.1:1883"),
        ("host", "127..1"),
        ("host", "table@127.0.0.1"),
        ("port", 0),
        ("password", "alone"),
        ("discovery_prefix", "home/#"),
    ],
)
def test_a_setting_that_cannot_work_is_named(key, value):
    with pytest.raises(UserError, match=f"^mqtt.{key}"):
        enter(**{key: value})
