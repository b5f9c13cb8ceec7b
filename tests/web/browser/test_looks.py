"""Every view, on a small phone and on a TV, for everyone."""

import pytest
from playwright.sync_api import expect

from tests.web.browser.screen import PHONE, TV

LONG_NAMES = [f"{seat} {'W' * 30} of the long name".ljust(64, "m") for seat in range(1, 13)]

STICKING_OUT = """() => [...document.querySelectorAll("main :is(h1, p, li, button, input, select, .die)")]
    .filter((element) => element.getBoundingClientRect().right > innerWidth)
    .map((element) => element.outerHTML.slice(0, 80))"""
CUT_OFF = """() => [...document.querySelectorAll(".view:not([hidden]) .masonry *")]
    .filter((element) => getComputedStyle(element).textOverflow === "ellipsis")
    .filter((element) => element.scrollWidth > element.clientWidth)
    .map((element) => element.textContent)"""
SHOW_STATE = """async (state) => {
    const { now, refresh } = await import("/static/live.js");
    now.state = { ...now.state, ...state };
    refresh();
}"""
SIXES = [*(f"Player {seat} rolled a six" for seat in range(1, 13)), "Nobody"]


def audit(screen, axe):
    """Without `axe`, only the layout is checked."""
    page = screen.page
    if axe:
        if not page.evaluate("'axe' in window"):
            page.evaluate(f"() => {{ {axe} }}")
        found = page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
    assert page.evaluate(STICKING_OUT) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_with_twelve_long_names_every_view_fits_and_passes_axe(served, screens, axe):
    served.speed = 2
    screen = screens(served.url)

    def audit_both(tv_axe=None, on_tv=lambda: None):
        """A TV has the phone's markup, and a little more in the Play view, so axe need see it only once."""
        screen.page.set_viewport_size(TV)
        audit(screen, tv_axe)
        on_tv()
        screen.page.set_viewport_size(PHONE)
        audit(screen, axe)

    def undo_is_legible():
        assert screen.button("Undo").evaluate("(undo) => parseFloat(getComputedStyle(undo).fontSize)") >= 12

    def fits_the_tv():
        undo_is_legible()
        assert screen.page.evaluate("document.documentElement.scrollHeight <= innerHeight")
        expect(screen.page.locator(".seat:visible, .racer button").last).to_be_in_viewport(ratio=1)
        expect(screen.button("Undo")).to_be_in_viewport(ratio=1)

    def audit_play(ready, tv_axe=None):
        expect(screen.page.locator(".play")).to_contain_text(ready)
        audit_both(tv_axe, fits_the_tv)
        screen.page.evaluate("scrollTo(0, 0)")
        call, tabs = screen.call.bounding_box(), screen.page.locator("nav").bounding_box()
        assert call["y"] + call["height"] < tabs["y"]
        undo_is_legible()

    def nothing_is_cut_off():
        assert screen.page.evaluate(CUT_OFF) == []

    served.start("teeter-tower", *LONG_NAMES[:4])
    audit_play("dice in the bag", tv_axe=axe)
    for dialog in ("Does it fit?", "Players", "Bots…", "Mischief…"):
        screen.tap(dialog)
        expect(screen.page.get_by_role("dialog")).to_be_visible()
        audit_both()
        screen.tap("Close")
    for act in ("place", "place", "drop"):
        served.act(act)
    audit_play("Did a die fall?")
    screen.tap("Replay")
    audit_both()
    screen.tap("Close")

    served.start("tipsy-tower", *LONG_NAMES)
    audit_play("on the tower")
    pile, tabs = screen.piles.last.bounding_box(), screen.page.locator("nav").bounding_box()
    assert pile["y"] + pile["height"] < tabs["y"]
    served.speed = 0
    served.move(
        "amend", piles=dict.fromkeys(LONG_NAMES, 1) | {LONG_NAMES[0]: 0}, on_tower=13, turn=LONG_NAMES[0]
    )
    served.move("settled")
    audit_play("wins!")

    served.speed = 10
    served.reach_race(*LONG_NAMES)
    served.move("drinking")
    screen.page.get_by_label("Whose phone is this?").select_option(LONG_NAMES[0])
    audit_play("11 still rolling")
    served.move("raced", loser=LONG_NAMES[3])
    audit_play("loses the race")

    for tab, ready in (("New game", "Nobody has to drink"), ("History", "Wins"), ("Rig", "samples/s")):
        screen.go(tab)
        expect(screen.page.locator(".view:visible")).to_contain_text(ready)
        audit_both(on_tv=nothing_is_cut_off)
        nothing_is_cut_off()


def test_a_tv_shows_all_the_answers_for_twelve_players(served, screens):
    served.start("tower-of-power", *(f"Player {seat}" for seat in range(1, 13)))
    tv = screens(served.url, TV)
    served.speed = 0
    tv.page.evaluate(SHOW_STATE, {"question": {"id": 0, "text": "Who rolled the six?", "choices": SIXES}})

    expect(tv.page.locator(".actions button")).to_have_text(SIXES)
    for control in (tv.button("Nobody"), tv.button("Undo")):
        expect(control).to_be_in_viewport(ratio=1)


def test_the_keyboard_alone_sets_up_rolls_aims_and_undoes(served, screens):
    screen = screens(served.url)
    keys = screen.page.keyboard

    def tab_to(control):
        expect(control).to_be_enabled()
        for _ in range(60):
            if control.evaluate("(element) => element === document.activeElement"):
                return
            keys.press("Tab")
        pytest.fail(f"Tab never reaches {control}")

    def press(button, key):
        screen.until_heard(lambda: (tab_to(screen.button(button)), keys.press(key)))

    tab_to(screen.page.get_by_role("textbox", name="Player 1"))
    keys.type("Red")
    press("Start the game", "Enter")
    press("Roll", "Enter")
    expect(screen.prompt).to_contain_text("Stand a pawn")
    tab_to(screen.page.locator(".pad"))
    for key in ("ArrowUp", "ArrowUp", "Enter"):
        keys.press(key)

    expect(screen.headline).to_have_text("Player 2")
    assert served.get("/api/mock").json["table"]["pieces"][0]["y"] > 0.5
    press("Undo", "Space")
    expect(screen.headline).to_have_text("Red")
    expect(screen.button("Undo")).to_be_focused()


@pytest.mark.parametrize("motion", [True, False], ids=["usual", "reduced"])
def test_nothing_moves_for_someone_who_asked_for_less_motion(served, screens, motion):
    served.start("tipsy-tower", "Red", "Blue")
    watch = """window.moved = new Set();
        for (const kind of ["animationstart", "transitionrun"])
            addEventListener(kind, () => moved.add("css"));
        const animate = Element.prototype.animate;
        Element.prototype.animate = function (...how) {
            moved.add("script");
            return animate.apply(this, how);
        };"""
    screen = screens(served.url, motion=motion, script=watch)

    for move in ("roll", "placed", "fell"):
        served.move(move)
    screen.has_shown("Timber!")
    expect(screen.page.locator(".effect")).to_be_empty()

    assert screen.page.evaluate("[...moved].sort()") == (["css", "script"] if motion else [])


def test_nothing_is_told_by_colour_alone(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    served.move("roll", face="purple")
    page = screens(served.url).page

    expect(page.locator(".cube svg").first).to_have_text("purple")
    expect(page.locator(".floor .ring-name")).to_have_text(["blue", "green", "purple", "yellow"])
    expect(page.locator(".floor g:has(> .wanted)").locator(".pointer")).to_have_count(2)
    expect(page.locator(".seat[aria-current=true]")).to_contain_text("RedTo play")
    expect(page.locator(".tilt")).to_contain_text("Steady")
    expect(page.locator(".led")).to_have_text("purple")
    expect(page.get_by_role("img", name="ring lit")).to_have_accessible_name("purple ring lit")
    shapes = page.locator(".leds path").evaluate_all("(paths) => paths.map((path) => path.getAttribute('d'))")
    assert len(set(shapes)) == 4
