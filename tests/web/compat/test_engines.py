"""A game in WebKit, and in the oldest Chromium that is supported."""

import json

import pytest

from tests.web.compat.engines import chromium_87, patiently, webkit

LAPTOP = {"width": 1280, "height": 800}
FIND = """[...document.querySelectorAll("button, a")]
    .filter((control) => control.textContent === %s && control.getAttribute("aria-disabled") === "false")
    .map((control) => control.getBoundingClientRect())
    .filter((box) => box.width)
    .map((box) => [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)])[0]"""
# The page stops a click on a control that has just changed, so only those that it hears get this far.
WATCH = """void (window.errors = [], window.heard = [],
    addEventListener("click", (click) => heard.push(click.target.textContent)),
    ["error", "unhandledrejection"].forEach((kind) =>
        addEventListener(kind, (event) => errors.push(String(event.message || event.reason)))))"""


@pytest.mark.parametrize("engine", [webkit, chromium_87])
def test_a_game_is_set_up_played_across_an_outage_and_won(served, program, tmp_path, engine):
    with engine(program, tmp_path, LAPTOP) as browser:

        def tap(label):
            def is_heard():
                browser.click(*patiently(lambda: browser.evaluate(FIND % json.dumps(label))))
                return label in browser.evaluate("heard.splice(0)")

            patiently(is_heard)

        def sees(words):
            patiently(lambda: words in browser.evaluate("document.body ? document.body.innerText : ''"))

        def takes_a_turn():
            tap("Roll")
            sees("Stand a pawn")
            tap("Place a pawn gently")

        browser.open(served.url)
        sees("Set up your rig")
        browser.evaluate(WATCH)
        tap("Not now")
        sees("Pawns you have")
        browser.evaluate('document.querySelector("input[type=number]").value = 4')
        tap("Start the game")
        sees("0 on the tower")
        takes_a_turn()
        sees("1 on the tower")

        served.shut()
        sees("Out of touch")
        served.open()

        takes_a_turn()
        sees("2 on the tower")
        takes_a_turn()
        sees("Player 1 wins!")
        tap("History")
        sees("1 of 1")
        assert browser.evaluate("errors") == []
