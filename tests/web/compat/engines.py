"""Browsers that Playwright cannot drive: Debian's WebKit, and the Chromium 87 inside Qt 5.

Each can open an address, evaluate an expression and click with the mouse.
"""

import asyncio
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

from aiohttp import ClientSession

from tests.web.browser.screen import CHROMIUM_ARGS

PATIENCE_S = 60
WINDOW = """import QtQuick 2.0
import QtWebEngine 1.8
WebEngineView { width: %(width)d; height: %(height)d; url: "about:blank" }
"""


class WebKit:
    """By WebDriver."""

    def __init__(self, port, size):
        self._address = f"http://127.0.0.1:{port}/session"
        self._address += "/" + _ask(self._address, {"capabilities": {}})["value"]["sessionId"]
        self._do("window/rect", **size)

    def open(self, url):
        self._do("url", url=url)

    def evaluate(self, expression):
        return self._do("execute/sync", script=f"return {expression}", args=[])

    def click(self, x, y):
        steps = [{"type": "pointerMove", "x": x, "y": y}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._do("actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def _do(self, command, **fields):
        return _ask(f"{self._address}/{command}", fields)["value"]


class Chromium87:
    """By the DevTools protocol."""

    def __init__(self, address):
        self._address = address

    def open(self, url):
        self._do("Page.navigate", url=url)

    def evaluate(self, expression):
        answer = self._do("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def click(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self._do("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def _do(self, method, **fields):
        async def exchange():
            async with ClientSession() as session, session.ws_connect(self._address) as line:
                await line.send_json({"id": 1, "method": method, "params": fields})
                return await line.receive_json(timeout=PATIENCE_S)

        return asyncio.run(exchange())["result"]


@contextmanager
def webkit(program, folder, size):
    port = _free_port()
    screen = f"--server-args=-screen 0 {size['width'] + 200}x{size['height'] + 200}x24"
    command = [program("xvfb-run"), "--auto-servernum", screen, program("WebKitWebDriver"), f"--port={port}"]
    with _running(command, folder, WEBKIT_DISABLE_COMPOSITING_MODE="1", NO_AT_BRIDGE="1"):
        patiently(lambda: _ask(f"http://127.0.0.1:{port}/status"))
        yield WebKit(port, size)


@contextmanager
def chromium_87(program, folder, size):
    port = _free_port()
    (folder / "window.qml").write_text(WINDOW % size)
    settings = {
        "QT_SELECT": "qt5",
        "QT_QPA_PLATFORM": "offscreen",
        "QT_QUICK_BACKEND": "software",
        "QTWEBENGINE_REMOTE_DEBUGGING": str(port),
        "QTWEBENGINE_CHROMIUM_FLAGS": " ".join([*CHROMIUM_ARGS, *["--no-sandbox"] * (os.geteuid() == 0)]),
    }
    with _running([program("qmlscene"), folder / "window.qml"], folder, **settings):
        [page] = patiently(lambda: _ask(f"http://127.0.0.1:{port}/json"))
        yield Chromium87(page["webSocketDebuggerUrl"])


def patiently(attempt):
    """Its first answer that is true."""
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(OSError):
            if answer := attempt():
                return answer
        time.sleep(0.05)
    raise TimeoutError("The browser never got there.")


@contextmanager
def _running(command, home, **settings):
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), **settings}
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def _ask(url, body=None):
    request = Request(url, None if body is None else json.dumps(body).encode())
    with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE_S) as answer:
        return json.load(answer)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
