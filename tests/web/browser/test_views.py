"""Set-up and history, and going from one view to another."""

from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)>"


def test_a_drinks_name_goes_on_with_its_cup_and_markup_in_any_name_stays_text(served, screens):
    phone = screens(served.url)
    phone.set_up("Tower of Power", HOSTILE, "__proto__")
    phone.start()
    phone.catch_up(served.move("roll", face=6))

    phone.page.get_by_label("Name the drink").fill("<img src=x>")
    served.sensed("place")

    expect(phone.page.locator(".floor .label")).to_have_text("<img src=x>")
    expect(phone.page.locator(".seats .name")).to_have_text([HOSTILE, "__proto__"])
    phone.go("History")
    expect(phone.page.locator(".games")).to_contain_text(HOSTILE)
    expect(phone.page.locator("main img")).to_have_count(0)


def test_two_players_cannot_share_a_name(served, screens):
    phone = screens(served.url)
    phone.set_up("Tipsy Tower", "Ann  Lee", "ann lee")

    phone.tap("Start the game")

    expect(phone.page.locator(".roster input:invalid")).to_be_focused()
    assert served.state == {"game": None}


def test_enter_goes_from_name_to_name_and_whoever_begins_stays_chosen(served, screens):
    phone = screens(served.url)
    phone.page.get_by_role("textbox", name="Player 1").focus()

    phone.page.keyboard.type("Ann\nBob\nCy\nDi\n\n")
    expect(phone.button("Start the game")).to_be_focused()
    phone.page.get_by_label("Who begins").select_option("Cy")
    phone.tap("Remove player 1")
    phone.start()

    assert (served.state["players"], served.state["turn"]) == (("Bob", "Cy", "Di"), "Cy")
    served.move("amend", piles={"Bob": 0, "Cy": 16}, turn="Bob")
    phone.tap("Rematch")
    expect(phone.call).to_have_text("Tipsy Tower. Di begins.")


def test_a_dialog_does_not_outlast_its_view_or_its_game(served, screens):
    served.reach_race("Red", "Blue")
    phone = screens(served.url)
    phone.go("History")
    phone.go("Play")
    phone.tap("By hand")

    phone.page.go_back()

    expect(phone.page.locator("dialog[open]")).to_have_count(0)
    phone.go("Play")
    phone.tap("By hand")
    served.move("skip")
    expect(phone.page.locator("dialog[open]")).to_have_count(0)


def test_set_up_and_history_keep_up_with_the_table(served, screens):
    phone, tv = screens(served.url), screens(served.url)
    phone.go("New game")
    phone.set_up("Tipsy Tower", "Ann", "Bob")
    tv.go("History")
    expect(tv.page.get_by_text("No games yet")).to_be_visible()

    served.reach_race("Red", "Blue")

    expect(phone.page.get_by_text("Starting will end the game of Tower of Power.")).to_be_visible()
    served.move("skip")
    expect(phone.page.get_by_text("Starting will end")).to_be_hidden()
    expect(phone.page.get_by_role("textbox", name="Player 1")).to_have_value("Ann")
    expect(tv.page.locator(".games")).to_contain_text("Everyone won")

    served.start("tipsy-tower", "Red", "Blue")
    expect(tv.page.locator(".games li")).to_have_count(2)
    for move in ("roll", "placed"):
        served.move(move)
    expect(tv.page.locator(".games li").first).to_contain_text("1 pawn high")

    tv.go("New game")
    expect(tv.button("Start the game")).to_be_visible()
    served.start("teeter-tower", "Green")
    expect(tv.headline).to_be_visible()
