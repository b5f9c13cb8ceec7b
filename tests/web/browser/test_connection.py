"""The page, when the service goes away, comes back or changes its key."""

from playwright.sync_api import expect

from tests.web.browser.screen import pawn_on
from towerkeeper.web.key import read_key, replace_key


def test_the_page_says_when_it_is_out_of_touch_and_survives_a_restart(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url)
    pawn_on(served, phone)

    served.shut()

    expect(phone.page.get_by_text("Out of touch")).to_be_visible()
    expect(phone.button("Roll")).to_be_disabled()
    expect(phone.page.locator(".parts .good")).to_have_count(0)
    served.reboot()
    served.open()
    expect(phone.page.get_by_text("Out of touch")).to_be_hidden()
    expect(phone.page.locator(".parts .good")).not_to_have_count(0)
    pawn_on(served, phone)
    expect(phone.piles).to_have_text(["11 pawns", "11 pawns"])
    phone.forgive("ERR_CONNECTION_")


def test_a_socket_that_died_in_a_phones_sleep_is_noticed_and_replaced(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    remember_socket = (
        "WebSocket = class extends WebSocket { constructor(url) { window.socket = super(url) } }"
    )
    phone = screens(served.url, script=remember_socket)

    phone.page.evaluate("socket.onmessage = null")
    served.move("roll", face="blue")

    expect(phone.prompt).to_have_text("Stand a pawn on the blue ring.")


def test_the_link_lets_a_phone_in_until_the_key_is_replaced(serving, screens):
    served = serving(keyed=True)
    phone = screens(f"{served.url}?key={read_key(served.folder)}")
    phone.start()
    assert "key" not in phone.page.url

    replace_key(served.folder)

    expect(phone.page.get_by_text("Scan its QR code again")).to_be_visible()
    phone.forgive("401")


def test_a_browser_that_is_too_old_is_told_so(served, browser):
    with browser.new_context() as context:
        context.add_init_script("delete Document.prototype.replaceChildren")
        page = context.new_page()

        page.goto(served.url)

        expect(page.locator("body")).to_contain_text("This browser is too old")


def test_a_view_that_was_opened_out_of_touch_fills_when_the_table_is_back(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url)
    for tab, ready in (("New game", "Set the table"), ("History", "Latest games")):
        served.shut()
        phone.go(tab)
        expect(phone.page.get_by_text("The table did not answer.")).to_be_visible()

        served.open()

        expect(phone.page.get_by_role("heading", name=ready)).to_be_visible()
    phone.forgive("ERR_CONNECTION_")
