"""Teeter Tower's "Does it fit?"."""

from playwright.sync_api import expect


def enter(phone, nth, colour, number):
    phone.page.get_by_label(f"Colour of die {nth}").select_option(colour)
    phone.page.get_by_label(f"Number of die {nth}").select_option(str(number))


def test_it_rules_only_on_a_roll_that_was_entered_this_turn(served, screens):
    served.speed = 0
    served.start("teeter-tower", "Red")
    phone = screens(served.url)
    ruling, answers = phone.page.locator(".ruling"), phone.page.locator("dialog output")
    for button in ("Does it fit?", "1", "red", "yellow", "blue", "2", "3"):
        phone.tap(button)
    expect(phone.page.locator(".spaces > span").last).to_be_in_viewport(ratio=1)
    expect(ruling).to_have_text("Enter each die's colour and number.")

    enter(phone, 1, "red", 1)
    expect(answers).to_have_text(["Tile 1: on 1, or on red, or across 1 and red", "", "", ""])
    phone.page.get_by_text("Dice may share").scroll_into_view_if_needed()
    expect(phone.page.get_by_text("No redraw")).to_be_in_viewport(ratio=1)

    served.move("redraw")
    expect(ruling).to_have_text("Enter each die's colour and number.")

    for move in ("placed", "placed", "pass"):
        served.move(move)
    expect(phone.page.get_by_role("dialog")).to_have_count(0)
    phone.tap("Does it fit?")
    expect(phone.page.locator(".spaces")).to_have_text(["No spaces yet"] * 3)


def test_it_settles_whether_the_last_dice_in_the_bag_may_be_redrawn(served, screens):
    served.speed = 0
    served.start("teeter-tower", "Red")
    served.move("amend", stack=[4] * 10, bag=2, turn="Red")
    phone = screens(served.url)
    ruling = phone.page.locator(".ruling")
    phone.tap("Does it fit?")
    enter(phone, 1, "red", 1)
    enter(phone, 2, "blue", 2)

    for nth, space, words in (
        (1, "5", "You may redraw, if no other tile is on offer."),
        (2, "6", "You may redraw, if no other tile is on offer."),
        (3, "4", "Nothing fits: you may redraw."),
        (3, "2", "No redraw: a die fits tile 3."),
    ):
        phone.tap(phone.page.get_by_role("radio", name=f"Tile {nth}"))
        phone.tap(space)
        expect(ruling).to_have_text(words)
    expect(phone.page.locator("dialog output")).to_have_text(["Does not fit", "Tile 3: on 2"])
