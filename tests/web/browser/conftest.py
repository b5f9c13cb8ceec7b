import os
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.web.browser.screen import CHROMIUM_ARGS, PHONE, Screen
from towerkeeper.web import live

AXE = Path(__file__).resolve().parents[3] / "node_modules" / "axe-core" / "axe.min.js"


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser(program):
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_ARGS)


@pytest.fixture
def screens(browser, serving, monkeypatch):
    """Opens the page on a device of its own. Anything that it logs as an error fails the test."""
    monkeypatch.setattr(live, "FRAMES_PER_S", 4)  # With no GPU, painting is most of what a test costs.
    opened = []

    def open_screen(url, size=PHONE, motion=False, script=None, touch=False, view="#play"):
        context = browser.new_context(
            viewport=size, has_touch=touch, reduced_motion="no-preference" if motion else "reduce"
        )
        if script:
            context.add_init_script(script)
        opened.append(Screen(context.new_page(), url, view))
        return opened[-1]

    yield open_screen
    errors = [error for screen in opened for error in screen.faults]
    for screen in opened:
        screen.page.context.close()
    assert errors == []


@pytest.fixture(scope="session")
def axe():
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is missing: run `npm install`")
    return AXE.read_text()
