"""A fall, as a moment and a replay."""

from playwright.sync_api import expect

from tests.web.browser.screen import TV, act, pawn_on


def test_a_fall_is_a_moment_with_a_replay_which_it_keeps_if_it_is_called_again_by_hand(served, screens):
    served.start("tipsy-tower", "Red", "Blue")
    tv = screens(served.url, TV)
    pawn_on(served, tv)

    act(served, tv, "Knock")

    tv.has_shown("Timber!A pawn fell. Red takes it.")
    tv.has_shown("Why it was called")
    expect(tv.page.locator(".recent-calls li").first).to_have_text("Red placed a pawn.")
    expect(tv.piles).to_have_text(["12 pawns", "12 pawns"])
    tv.tap("Replay")
    expect(tv.page.get_by_role("dialog").get_by_role("img", name="Weight: ")).to_be_visible()
    tv.tap("Close")

    tv.tap("Undo")

    expect(tv.piles).to_have_text(["11 pawns", "12 pawns"])
    expect(tv.page.locator(".inset")).to_be_hidden()
    expect(tv.page.locator(".effect")).to_be_empty()
    tv.page.evaluate("effects.length = 0")

    tv.tap("By hand")
    tv.tap("A pawn fell")

    expect(tv.piles).to_have_text(["12 pawns", "12 pawns"])
    tv.has_shown("Why it was called")
    timber, replay = tv.page.evaluate("effects")
    assert timber == "Timber!A pawn fell. Red takes it."
    assert replay.startswith("ReplayRed's fall, 1 piece")
