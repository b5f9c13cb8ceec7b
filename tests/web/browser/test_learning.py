"""Teaching the rig from a phone, on the virtual table."""

import json

from playwright.sync_api import expect

from tests.web.browser.test_looks import audit


def test_a_phone_does_the_drill_reads_its_card_and_has_the_rig_forget(served, screens, axe):
    screen = screens(served.url)
    page, profile = screen.page, screen.page.get_by_role("listitem", name="Tipsy Tower")
    screen.go("Rig")
    screen.tap(page.locator("#drill").get_by_role("radio", name="Tipsy Tower"))
    screen.tap("Start the drill")

    expect(page.locator("#drill .step")).to_contain_text("Put a pawn on")
    served.act("place", count=2)
    expect(page.locator("#drill .remark")).to_contain_text("where a pawn should go on")
    audit(screen, axe)
    expect(page.locator("#calibration")).to_contain_text("A drill is under way.")
    screen.go("History")
    screen.tap(page.get_by_role("link", name="calibrated or tested"))
    expect(page.locator("#drill .step")).to_be_in_viewport()
    screen.tap("Stop")
    screen.tap("Go on drilling")
    screen.tap("Do them all")
    screen.go("History")  # The plots would be painted all through the drill.
    served.speed = 1000
    served.until(lambda: not served.harness.view.calibrating)
    served.speed = 0
    screen.go("Rig")

    expect(page.get_by_role("row", name="After")).to_be_visible()
    expect(screen.button("Start calibrating")).to_be_visible()
    expect(page.get_by_text("is now in force")).to_be_visible()
    expect(profile).to_contain_text("of noise")
    audit(screen, axe)
    screen.tap(profile.get_by_role("button", name="Forget"))
    screen.tap("Forget it")
    expect(profile).to_contain_text("Nothing yet.")


def test_a_phone_fetches_a_dispute_that_detect_replays(served, screens, axe, towerkeeper, tmp_path):
    served.start("tipsy-tower", "Red", "Blue")
    served.move("roll")
    served.sensed("place")
    served.sensed("knock")
    screen = screens(served.url)
    page = screen.page
    screen.tap("Replay")
    expect(page.get_by_role("dialog", name="The last fall")).to_contain_text("Red's fall, 1 piece, at ")
    screen.tap("Close")
    screen.tap("Undo")

    screen.go("Rig")
    disputes = page.locator("#disputes")
    expect(disputes).to_contain_text("Undone: a pawn fell.")
    expect(disputes.get_by_role("img", name="Weight:")).to_be_visible()
    audit(screen, axe)
    with page.expect_download() as download:
        screen.tap(disputes.get_by_role("link", name="Save for a bug report"))
    download.value.save_as(file := tmp_path / download.value.suggested_filename)

    told = [json.loads(line) for line in towerkeeper("detect", file, "--json").out.splitlines()]
    assert [line["event"] for line in told if line["final"]] == ["placed", "fell"]
