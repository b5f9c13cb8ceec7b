"""Calibrating from a phone, on the virtual table."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.browser.test_looks import audit
from towerkeeper.store.calibration import load_calibration

# The second half of a double tap, which comes as the next step appears.
TAP_THE_NEXT_SKIP = """() => new MutationObserver((_, watcher) => {
    const next = document.querySelector('[data-key="Skip 2"]');
    if (!next) return;
    watcher.disconnect();
    next.click();
    window.tappedAgain = true;
}).observe(document.body, { childList: true, subtree: true })"""


def step_heading(page):
    return page.get_by_role("heading", name=re.compile(r"^\d+ of \d+\."), level=3)


def clear_of_the_tab_bar(page, element):
    expect(element).to_be_visible()
    # Rig is drawn anew as health changes, and an element that has just been replaced has no box.
    box = element.bounding_box() or element.bounding_box()
    tabs = page.get_by_role("navigation").bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= tabs["y"]


def test_slips_are_forgiven(served, screens, axe):
    screen = screens(served.url)
    page = screen.page
    heading = step_heading(page)

    screen.go("Rig")
    screen.tap("Start calibrating")
    expect(heading).to_contain_text("The scale")
    sent = screen.orders()
    page.evaluate(TAP_THE_NEXT_SKIP)
    screen.tap("Skip")
    expect(heading).to_contain_text("Tipsy Tower")
    page.wait_for_function("() => window.tappedAgain")
    screen.tap("Back")
    expect(heading).to_contain_text("The scale")
    assert sent == [{"step": 0}, {"step": 2, "to": 0}]

    screen.tap("Measure")
    expect(heading).to_contain_text("A known mass")
    page.get_by_label("How much").fill("12")
    page.get_by_role("combobox", name="Counted in").select_option("x euro-1")
    screen.tap("Measure")
    expect(page.get_by_role("alert").filter(has_text="no mass on the plate")).to_be_visible()
    page.get_by_role("combobox", name="Counted in").select_option("g")
    served.act("load", grams=100)
    served.until(lambda: not served.harness.simulation.table.busy)
    page.get_by_label("How much").fill("1000")
    screen.button("Cancel").evaluate("(button) => button.scrollIntoView({block: 'end'})")
    screen.enter(page.get_by_label("How much"), "Measure")
    assert clear_of_the_tab_bar(page, page.get_by_role("alert").filter(has_text="really 1000 g"))
    page.get_by_label("How much").fill("50")
    screen.tap("Measure")
    screen.tap("A known mass again")
    expect(heading).to_contain_text("A known mass")
    page.get_by_label("How much").fill("100")
    screen.tap("Measure")
    expect(heading).to_contain_text("Tipsy Tower")

    screen.tap("Cancel")
    audit(screen, axe)
    screen.tap("Go on calibrating")
    screen.tap("Cancel")
    screen.tap("Save it")
    expect(screen.button("Start calibrating")).to_be_visible()
    saved = load_calibration(served.folder / "mock")
    assert saved.counts_per_gram == pytest.approx(served.harness.simulation.chips.counts_per_gram, rel=0.005)


@pytest.mark.parametrize(
    ("fault", "notice", "remedy"),
    [
        ("imu-frozen", "tilt sensor is not working", "being reset"),
        ("scale-drifting", "needs a look", "warm up"),
    ],
)
def test_a_faults_notice_leads_straight_to_its_remedy(served, screens, fault, notice, remedy):
    served.start("tipsy-tower", "Red", "Blue")
    screen = screens(served.url)
    page = screen.page
    served.act("fault", name=fault)

    screen.tap(page.get_by_role("link", name=notice))

    expect(page.get_by_text(remedy)).to_be_in_viewport(ratio=1)
    assert clear_of_the_tab_bar(page, page.get_by_text(remedy))
