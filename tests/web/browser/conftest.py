"""Loading the page afresh costs more than most tests, so they share a browser, its tabs and its cache."""

import os
import re
import socket
from collections import defaultdict
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.web.browser.screen import CHROMIUM_ARGS, PHONE, SHORTEN_TAP_GUARD, Screen
from towerkeeper.web import access, live, server

AXE = Path(__file__).resolve().parents[3] / "node_modules" / "axe-core" / "axe.min.js"


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="package")
def browser(program):
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_ARGS)


@pytest.fixture(scope="package")
def spare_tabs(browser):
    """By whether they have a touch screen. Each has a context of its own."""
    return defaultdict(list)


@pytest.fixture(scope="package")
def port():
    """The cache goes by the address. This socket never listens, and only keeps others off the port."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture
def serving(serving, port, monkeypatch):
    async def add_headers(request, response):
        await access.add_headers(request, response)
        # The list of looks, and a plug-in's look, differ from test to test.
        if request.path.startswith("/static/") and not re.search("looks.json|block-tower", request.path):
            response.headers["Cache-Control"] = "max-age=3600" if response.status == 200 else "no-store"

    monkeypatch.setattr(server, "add_headers", add_headers)
    monkeypatch.setattr(live, "FRAMES_PER_S", 4)  # With no GPU, painting is dear.
    return partial(serving, port=port)


@pytest.fixture
def screens(browser, spare_tabs, serving):
    """Opens the page on a device of its own. Anything that it logs as an error fails the test."""
    opened = []

    def open_screen(url, size=PHONE, motion=False, script=None, touch=False, view="#play", full_guard=False):
        """A `script` cannot be taken out again, so its tab is not shared."""
        spare = spare_tabs[touch] if script is None else []
        device = {"has_touch": touch, "device_scale_factor": 0.25}  # Fewer pixels to paint, laid out alike.
        page = spare.pop() if spare else browser.new_context(**device).new_page()
        page.set_viewport_size(size)
        page.emulate_media(reduced_motion="no-preference" if motion else "reduce")
        if script:
            page.add_init_script(script)
        opened.append((screen := Screen(page, url, view), spare.append if script is None else None))
        if not full_guard:
            page.evaluate(SHORTEN_TAP_GUARD)
        return screen

    yield open_screen
    errors = [error for screen, _ in opened for error in screen.faults]
    for screen, give_back in reversed(opened):
        if give_back:
            screen.wipe()
            give_back(screen.page)
        else:
            screen.page.context.close()
    assert errors == []


@pytest.fixture(scope="session")
def axe():
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is missing: run `npm install`")
    return AXE.read_text()
