"""A new rig's first evening, on its owner's phone."""

import json

import pytest
from playwright.sync_api import expect

from tests.web.browser.screen import pawn_on
from tests.web.browser.test_calibration import step_heading
from tests.web.browser.test_looks import audit
from towerkeeper.store.calibration import Calibration, load_calibration


def test_from_the_checklist_to_a_scored_recording(served, screens, axe, towerkeeper, tmp_path):
    simulation = served.harness.simulation
    simulation.chips.inject("display-missing")
    served.harness.core.recalibrate(Calibration())
    phone = screens(served.url, view="")
    page, done = phone.page, phone.page.locator(".checklist .done")

    def at(title):
        expect(step_heading(page)).to_contain_text(title, ignore_case=True)

    def act_out(title):
        at(title)
        with page.expect_response("**/api/calibration/act") as acted:
            phone.tap("Do it on the virtual table")
        if answer := acted.value.json()["answer"]:
            expect(page.locator("#calibration input")).to_have_value(answer)

    def measure(title):
        act_out(title)
        served.until(lambda: not simulation.table.busy)
        phone.tap("Measure")

    expect(page.locator(".check.bad")).to_contain_text("Check its four wires")
    audit(phone, axe)
    phone.tap(page.get_by_label("Four-digit display"))
    expect(done).to_have_count(1)
    phone.tap("Next step")

    for part in ("seven pips", "Ring lights", "Buzzer"):
        phone.tap(page.locator(".fitted").get_by_label(part))
    served.until(lambda: len(served.harness.service.config.pins.outputs()) == 3)
    served.speed = 1  # A press is awaited for 15 s of the table's time.
    phone.tap("Start the test")
    for colour in ("red", "green", "blue"):
        expect(page.locator("#self-test .step")).to_contain_text(f"the die in {colour}")
        expect(page.locator("#self-test .led")).to_have_text(colour)
        phone.tap("Yes")
    for button in ("Roll", "Undo"):
        expect(page.locator("#self-test .step")).to_contain_text(f"the {button.lower()} button")
        phone.tap(f"Press {button}")
    expect(done).to_have_count(2)
    served.speed = 10
    phone.tap("Next step")

    phone.tap("Start calibrating")
    for title in ("The scale", "A known mass", "Tipsy Tower", "Tipsy Tower: pawn"):
        measure(title)
    for title in ("Teeter Tower", "Tower of Power"):
        at(title)
        phone.tap("Skip")
    measure("upright")
    act_out("the tip angle")
    expect(page.get_by_text("Tipsy Tower: good")).to_be_visible()
    audit(phone, axe)
    phone.tap("Save")
    expect(done).to_have_count(3)
    saved = load_calibration(served.folder / "mock")
    assert saved.counts_per_gram == pytest.approx(simulation.chips.counts_per_gram, rel=0.005)
    assert saved.grams == {"tipsy-tower": {"pawn": pytest.approx(2, rel=0.03)}}
    assert saved.tip_degrees == pytest.approx(14, abs=1.5)

    phone.tap("Next step")
    phone.tap("Choose a game")
    page.get_by_label("Pawns you have").fill("2")
    phone.start()
    pawn_on(served, phone)
    expect(phone.headline).to_contain_text("wins!")

    phone.go("Rig")
    expect(phone.button("Start calibrating")).to_be_visible()
    with page.expect_download() as download:
        phone.tap(page.get_by_role("link", name="Download the recording"))
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    score = json.loads(towerkeeper("score", file, "--json").out)
    assert (file.name, score["right"], score["wrong"]) == ("tipsy-tower.zip", 1, 0)

    phone.go("Checklist")
    expect(done).to_have_count(4)
    page.goto(served.url)
    expect(phone.headline).to_be_visible()
