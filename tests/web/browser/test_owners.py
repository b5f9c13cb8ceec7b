"""The page for a screen that joins by its code, for a guest, and for an owner who tidies History."""

import zipfile
from importlib.metadata import version

from playwright.sync_api import expect

from tests.web.browser.screen import TV
from tests.web.browser.test_looks import audit
from tests.web.test_names import won_by
from towerkeeper.config import Config, TableSection
from towerkeeper.store.journal import Journal
from towerkeeper.web import join
from towerkeeper.web.key import Role, ensure_key

BO = "<b>Bo".ljust(64, "o")


def test_a_guests_phone_lets_a_tv_in_by_its_code(serving, screens, browser, axe, monkeypatch):
    served = serving(Config(table=TableSection(hidden_games=("teeter-tower",))), keyed=True)
    phone = screens(f"{served.url}?key={ensure_key(served.folder, Role.GUEST)}", view="")
    expect(phone.page.get_by_role("radio", name="Tower of Power")).to_be_visible()
    expect(phone.page.get_by_role("radio", name="Teeter Tower")).to_have_count(0)
    monkeypatch.setattr(join, "REFRESH_S", 1)
    with browser.new_context(viewport=TV) as sofa:
        (tv := sofa.new_page()).goto(served.url)
        code = tv.locator(".code").inner_text()

        phone.go("Rig")
        expect(phone.page.get_by_text(f"Towerkeeper {version('towerkeeper')}")).to_be_visible()
        phone.tap("Let a screen in")
        expect(phone.page.get_by_role("heading", name="Calibrate", exact=True)).to_be_hidden()
        expect(phone.page.get_by_label("Let it calibrate")).to_be_hidden()
        phone.page.get_by_label("The screen's code").fill("12")
        phone.tap("Let it in")
        expect(phone.page.get_by_text("No screen shows that code")).to_be_visible()
        audit(phone, axe)
        phone.page.get_by_label("The screen's code").fill(code)
        phone.tap("Let it in")

        expect(tv.locator("body")).to_have_attribute("data-link", "live")
    phone.forgive("409")


def test_an_owner_merges_and_forgets_names_and_downloads_a_backup(serving, screens, axe, tmp_path):
    journal = Journal(tmp_path / "state")
    for players in [("Ann", BO), ("ann", BO), ("Player 1", "Player 2")]:
        journal.append(won_by(*players))
    phone = screens(serving().url)
    phone.go("History")
    podium = phone.page.locator(".podium li")
    expect(podium).to_have_text(["Ann1", "ann1"])

    phone.tap("Edit names")
    phone.page.get_by_label("This name").select_option("ann")
    phone.page.get_by_label("is the same person as").select_option("Ann")
    phone.tap("Merge")
    expect(podium).to_have_text(["Ann2"])
    phone.page.get_by_label("This name").select_option(BO)
    phone.tap("Forget")
    expect(phone.page.get_by_text("Older backups keep the name.")).to_be_visible()
    audit(phone, axe)
    expect(phone.page.locator(".games")).to_contain_text(BO)
    phone.tap("Erase the name")
    expect(phone.page.get_by_text("The name is erased.")).to_be_visible()
    expect(phone.page.locator(".games")).not_to_contain_text("Bo")
    phone.tap("Close")

    phone.go("Rig")
    with phone.page.expect_download() as download:
        phone.tap(phone.page.get_by_role("link", name="Download a backup"))
    assert zipfile.is_zipfile(download.value.path())
