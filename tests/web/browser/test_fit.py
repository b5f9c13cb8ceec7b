"""Teeter Tower's "Does it fit?"."""

from playwright.sync_api import expect


def test_the_page_settles_whether_a_roll_fits_and_forgets_the_tiles_with_the_game(served, screens):
    served.start("teeter-tower", "Red")
    phone = screens(served.url)
    phone.tap("Does it fit?")

    phone.tap("1")
    phone.tap("red")

    answers = phone.page.locator("dialog output")
    expect(answers).to_have_text(
        ["Tile 1: on 1, or on red, or across 1 and red", *["Does not fit"] * 2, "Tile 1: on red"]
    )
    phone.page.get_by_text("Dice may share").scroll_into_view_if_needed()
    expect(phone.page.get_by_text("No redraw")).to_be_in_viewport(ratio=1)

    served.start("teeter-tower", "Blue")

    expect(phone.headline).to_have_text("Blue")
    phone.tap("Does it fit?")
    expect(phone.page.locator(".spaces")).to_have_text(["No spaces yet"] * 3)


def test_the_page_settles_whether_the_last_dice_in_the_bag_may_be_redrawn(served, screens):
    served.start("teeter-tower", "Red")
    phone = screens(served.url)
    phone.tap("Does it fit?")
    ruling = phone.page.get_by_role("dialog").locator(".notice")

    for nth, space, words in (
        (1, "5", "You may redraw, if no other tile is on offer."),
        (2, "6", "You may redraw, if no other tile is on offer."),
        (3, "4", "No redraw: a die fits tile 3."),
    ):
        phone.tap(phone.page.get_by_role("radio", name=f"Tile {nth}"))
        phone.tap(space)
        expect(ruling).to_have_text(words)
    phone.page.get_by_label("Colour of die 4").select_option("No die")

    expect(ruling).to_have_text("Nothing fits: you may redraw.")
    expect(phone.page.locator("dialog output")).to_have_text([*["Does not fit"] * 3, ""])
