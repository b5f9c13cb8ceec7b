"""People come and go, and boxes lose pieces."""

from playwright.sync_api import expect


def test_an_evening_of_comings_and_goings(served, screens):
    phone = screens(served.url)
    phone.set_up("Tipsy Tower", "Ann", "Bob", "Cy")
    phone.page.get_by_label("Pawns you have").fill("20")
    phone.start()
    expect(phone.piles).to_have_text(["6 pawns"] * 3)
    newcomer = phone.page.get_by_label("A new player")

    def house(button, then):
        phone.tap("Players")
        phone.tap(button)
        expect(phone.page.get_by_role("dialog")).to_be_hidden()
        expect(phone.headline).to_have_text(then)

    served.move("roll")
    served.sensed("place")
    expect(phone.piles).to_have_text(["5 pawns", "6 pawns", "6 pawns"])
    house("It was Cy", then="Ann")
    expect(phone.piles).to_have_text(["6 pawns", "6 pawns", "5 pawns"])
    house("Skip turn: Ann", then="Bob")
    house("Leaves: Bob", then="Cy")
    expect(phone.page.locator(".seat").nth(1)).to_contain_text("Away")
    house("Their turn: Ann", then="Ann")
    house("Is back: Bob", then="Ann")

    phone.tap("Players")
    newcomer.fill("cy")
    phone.tap("Joins")
    expect(phone.page.locator(".entry input:invalid")).to_be_focused()
    newcomer.fill("Di")
    phone.enter(newcomer, "Joins")

    expect(phone.piles).to_have_text(["5 pawns"] * 3 + ["4 pawns"])
    assert (served.state["players"], served.state["absent"]) == (("Ann", "Bob", "Cy", "Di"), ())
