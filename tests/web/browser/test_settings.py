"""The owner's settings."""

from playwright.sync_api import expect

from tests.web.browser.test_looks import audit


def test_each_change_holds_at_once_and_one_that_is_refused_springs_back(served, screens, axe):
    served.speed = 0
    phone = screens(served.url)
    field = phone.page.get_by_role("dialog").get_by_label
    phone.go("Rig")
    phone.tap("Settings")
    field("How much it says").select_option("Calls only")
    field("Pawns you have").fill("20")
    for game in ("Tipsy Tower", "Teeter Tower", "Tower of Power"):
        phone.tap(field(f"Offer {game}"))

    expect(phone.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Leave at least one")
    expect(field("Offer Tower of Power")).to_be_checked()
    config = served.harness.service.config
    assert (config.speech.level, config.boxes) == ("calls", {"tipsy-tower": {"pawns": 20}})
    assert config.table.hidden_games == ("tipsy-tower", "teeter-tower")
    audit(phone, axe)

    served.post("/api/settings", {"table": {"sound": False}})
    expect(field("Sound on the rig")).not_to_be_checked()
    phone.tap("Go back to the config file")
    expect(field("Pawns you have")).to_have_value("24")
    phone.forgive("400")


def test_a_choice_that_is_not_saved_springs_back(served, screens):
    phone = screens(served.url)
    page = phone.page

    page.evaluate("""async () => {
        const { choice, post } = await import("/static/kit.js");
        const levels = ["normal", "calls", "loud"].map((value) => ({ value, label: value }));
        const save = (level) => post("/api/settings", { speech: { level } });
        document.querySelector("main").prepend(choice("Level", levels, "normal", save));
    }""")
    phone.tap(page.get_by_role("radio", name="calls"))
    served.until(lambda: served.harness.service.config.speech.level == "calls")
    phone.tap(page.get_by_role("radio", name="loud"))

    expect(page.get_by_role("alert")).to_contain_text("speech.level")
    expect(page.get_by_role("radio", name="calls")).to_be_checked()
    phone.forgive("400")
