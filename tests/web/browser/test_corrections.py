"""Setting the referee right, on a phone."""

from playwright.sync_api import expect

from tests.web.browser.screen import pawn_on


def test_undo_says_what_it_took_back_and_the_scale_suggests_the_score(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url)
    pawn_on(served, phone)
    pawn_on(served, phone)
    served.sensed("knock", count=2)
    phone.catch_up(served.state)

    phone.tap("Undo")
    expect(phone.call).to_have_text("Taken back: 2 pawns fell. Blue takes them.")
    expect(phone.prompt).to_have_text("The tower is 2 pawns short. Put them on.")
    expect(phone.button("Roll")).to_be_visible()

    phone.tap("Fix the score")
    expect(phone.page.get_by_label("Blue", exact=True)).to_have_text("13")
    phone.tap("Fewer: Blue")
    expect(phone.page.get_by_label("On the tower", exact=True)).to_have_text("1")
    phone.tap("More: Red")
    phone.tap("That is the score")
    expect(phone.prompt).to_have_text("Roll.")
    assert (served.state["piles"], served.state["on_tower"]) == ({"Red": 12, "Blue": 12}, 0)


def test_fixing_the_score_shows_who_is_next_and_can_change_it(served, screens):
    served.speed = 0
    served.start("tipsy-tower", "Red", "Blue", "Green")
    served.move("roll")
    phone = screens(served.url)
    phone.tap("By hand")
    phone.tap("Fix the score")
    chosen = phone.page.get_by_label("Who is next")
    expect(chosen).to_have_value("Red")

    phone.tap("Fewer: Red")
    expect(chosen).to_have_value("Blue")
    chosen.select_option("Green")
    phone.tap("That is the score")

    expect(phone.headline).to_have_text("Green")
    assert served.state["on_tower"] == 1


def test_a_refusal_shows_in_front_of_an_open_dialog_and_outlasts_it(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url)
    for button in ("By hand", "Fix the score", "More: Red", "That is the score"):
        phone.tap(button)

    refusal = phone.page.get_by_role("dialog").get_by_role("alert").inner_text
    expect(phone.page.get_by_role("dialog").get_by_role("alert").locator("p")).to_be_in_viewport(ratio=1)
    words = refusal()
    phone.page.keyboard.press("Escape")
    expect(phone.page.locator("body > .toasts")).to_have_text(words)
    phone.forgive("409")


def test_undo_waits_while_a_question_is_open(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    phone = screens(served.url)
    pawn_on(served, phone)
    served.act("drop")

    expect(phone.prompt).to_contain_text("Did a pawn fall?")
    expect(phone.button("Undo")).to_be_disabled()


def test_tiles_and_dice_are_fixed_together_and_a_fumble_is_one_call(served, screens):
    served.start("teeter-tower", "Red", "Blue")
    phone = screens(served.url)
    phone.tap("By hand")
    phone.tap("Fix the score")
    for button in ("One more on top", "More: Dice on tile 1", "One more on top", "Fewer: All dice"):
        phone.tap(button)
    phone.tap("That is the score")
    expect(phone.call).to_have_text("The score is fixed.")
    assert (served.state["stack"], served.state["bag"]) == ((1, 0), 40)

    phone.tap("Keep the table as it is")
    expect(phone.call).to_have_text("The table is kept as it is.")
    phone.tap("By hand")
    phone.tap("The die in my hand fell")
    expect(phone.call).to_contain_text("A die fell.")
    phone.tap("Undo")
    expect(phone.call).to_contain_text("Taken back: Red placed a die. A die fell.")


def test_every_screen_says_that_a_calibration_is_under_way(served, screens):
    phone = screens(served.url)
    banner = phone.page.get_by_text("The rig is being calibrated or tested.")
    served.post("/api/calibration/start")
    for tab in ("New game", "History"):
        phone.go(tab)
        expect(banner).to_be_in_viewport()
    phone.go("Rig")  # It scrolls past the banner, to the calibration itself.
    expect(phone.page.locator("#calibration .step")).to_be_in_viewport()

    served.post("/api/calibration/cancel")
    expect(banner).to_be_hidden()
