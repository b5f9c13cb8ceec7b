"""Who is let in, and how much they may ask. Every server here listens on loopback."""

import logging
import socket
import stat

import pytest
from aiohttp import WSServerHandshakeError

from tests.web.listener import Listener
from towerkeeper.config import Config, Web
from towerkeeper.web import limits, live
from towerkeeper.web.access import COOKIE
from towerkeeper.web.addresses import is_loopback, local_name
from towerkeeper.web.client import KEY_REPLACED
from towerkeeper.web.key import ensure_key, read_key
from towerkeeper.web.limits import REMEMBERED_ADDRESSES, Throttle

PATHS = ["/", "/static/main.js", "/api/state", "/api/health", "/api/mock", "/api/live", "/api/nothing"]


def handshake(served, **headers):
    try:
        Listener(served, **headers).close()
    except WSServerHandshakeError as refusal:
        return refusal.status
    return 101


def connect(served):
    return socket.create_connection(("127.0.0.1", served.port), timeout=30)


def last_words(connection):
    with connection:
        try:
            return connection.recv(4096)
        except ConnectionResetError:
            return b""


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "table.local", None])
def test_only_loopback_counts_as_loopback(host):
    assert not is_loopback(host)
    assert all(map(is_loopback, ["127.0.0.1", "127.8.8.8", "::1", "localhost"]))


def test_on_loopback_no_key_is_asked_for_or_made(served):
    assert served.get("/").status == 200
    assert read_key(served.folder) is None


def test_with_a_key_nothing_opens_without_it(serving):
    served = serving(keyed=True)
    key = read_key(served.folder)

    assert stat.S_IMODE((served.folder / "key").stat().st_mode) == 0o600
    for wrong in ("", "Bearer ", f"Bearer {key[:-1]}", f"Basic {key}", "Bearer \xe9"):
        assert {served.get(path, Authorization=wrong).status for path in PATHS} == {401}
    assert served.post("/api/moves", {"move": "undo"}).status == handshake(served) == 401
    assert served.get("/api/state", Authorization=f"Bearer {key}").status == 200


def test_the_link_trades_its_key_for_a_cookie(serving):
    served = serving(keyed=True)
    key = read_key(served.folder)

    answer = served.get(f"/?key={key}", Cookie=f"{COOKIE}=an-old-one")

    assert (answer.status, answer.headers["Location"]) == (303, "/")
    cookie, *flags = answer.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Lax"} <= set(flags)
    assert (served.get("/", Cookie=cookie).status, handshake(served, Cookie=cookie)) == (200, 101)


def test_a_new_key_shuts_out_the_old_one_and_its_sockets(serving, towerkeeper):
    served = serving(keyed=True)
    old = f"Bearer {read_key(served.folder)}"
    with Listener(served, Authorization=old) as page:
        assert towerkeeper("link", "--new-key", "--state", served.folder).status == 0

        assert page.close_code() == KEY_REPLACED
    assert served.get("/api/state", Authorization=old).status == 401
    assert served.get("/api/state", Authorization=f"Bearer {read_key(served.folder)}").status == 200


@pytest.mark.parametrize("damaged", ["", "abc"])
def test_a_damaged_key_opens_nothing_and_is_replaced(serving, damaged):
    served = serving(keyed=True)
    (served.folder / "key").write_text(damaged)

    assert served.get("/api/state", Authorization=f"Bearer {damaged}").status == 401
    assert served.get("/api/state", Authorization=f"Bearer {ensure_key(served.folder)}").status == 200


def test_a_key_that_cannot_be_kept_shuts_the_page_and_stops_nothing(serving, tmp_path, caplog):
    (tmp_path / "state" / "key").mkdir(parents=True)

    assert serving(keyed=True).get("/api/state").status == 401
    assert "Cannot keep the key" in caplog.text


def test_the_key_is_never_logged(serving, caplog):
    caplog.set_level(logging.DEBUG)
    served = serving(keyed=True)
    key = read_key(served.folder)

    served.get(f"/?key={key}")
    for garbled in (f"GET /?key={key} HTTP/9.x", f"GET / HTTP/1.1\r\nCookie: {COOKIE}={key}\0"):
        connection = connect(served)
        connection.sendall(f"{garbled}\r\n\r\n".encode())
        assert b" 400 " in last_words(connection)

    assert key not in caplog.text


def test_a_foreign_origin_is_refused_on_the_socket_too(served):
    own = served.url.rstrip("/")
    for origin in ("http://elsewhere.example", "null", "http://127.0.0.1:1", own + ".elsewhere.example"):
        assert served.post("/api/mock", {"do": "bump"}, Origin=origin).status == 403
        assert handshake(served, Origin=origin) == 403
    assert (served.get("/api/state", Origin=own).status, handshake(served, Origin=own)) == (200, 101)


def test_a_foreign_host_is_refused_on_the_socket_too(serving):
    served = serving(Config(web=Web(names=("Table.example",))))
    for host in ("elsewhere.example", "192.0.2.77", "127.0.0.1.elsewhere.example", "[", ""):
        assert served.get("/api/state", Host=host).status == 403
    assert handshake(served, Host="elsewhere.example", Origin="http://elsewhere.example") == 403
    for host in ("localhost:1", "[::1]:1", local_name(), "table.EXAMPLE.:80"):
        assert served.get("/api/state", Host=host).status == 200


def test_every_answer_carries_the_content_policy(served):
    for path in PATHS:
        policy = served.get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy


def test_an_address_gets_its_burst_and_then_its_rate(monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_PER_S", 5)
    monkeypatch.setattr(limits, "BURST_S", 2)
    throttle = Throttle()

    def allowed(address, now):
        return sum(throttle.allows(address, now) for _ in range(100))

    assert [allowed("192.0.2.1", now) for now in (0, 0, 1, 1000)] == [10, 0, 5, 10]
    assert (allowed("192.0.2.2", 1000), allowed("127.0.0.1", 1000)) == (10, 100)
    for stranger in range(REMEMBERED_ADDRESSES):
        throttle.allows(f"2001:db8::{stranger:x}", 1000)
    assert allowed("192.0.2.1", 1000) == 10


def test_too_many_requests_get_429(served, monkeypatch):
    monkeypatch.setattr(limits, "LOOPBACK_REQUESTS_PER_S", 0.001)
    monkeypatch.setattr(limits, "BURST_S", 3000)

    answers = [served.get("/api/state") for _ in range(4)]

    assert [answer.status for answer in answers] == [200, 200, 200, 429]
    assert "Retry-After" in answers[-1].headers


def test_one_page_too_many_gets_503_until_another_leaves(served, monkeypatch):
    monkeypatch.setattr(live, "PAGES", 1)
    with Listener(served):
        assert handshake(served) == 503
    served.until(lambda: handshake(served) == 101)


def test_one_connection_too_many_is_closed(served, monkeypatch):
    monkeypatch.setattr(limits, "CONNECTIONS", 2)
    monkeypatch.setattr(limits, "PATIENCE_S", 600)
    first, second, third = (connect(served) for _ in range(3))

    assert last_words(third) == b""
    for connection in (first, second):
        connection.sendall(b"GET /api/state HTTP/1.0\r\n\r\n")
        assert b" 200 " in last_words(connection)


def test_a_client_that_stalls_is_not_waited_for(served, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE_S", 0.5)
    stalled = connect(served)
    stalled.sendall(b"POST /api/moves HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")

    assert last_words(connect(served)) == b""
    assert b" 408 " in last_words(stalled)
