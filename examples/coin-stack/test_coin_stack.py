"""Run these with `pip install . pytest`, and then `pytest`."""

pytest_plugins = ["towerkeeper.testing"]


def test_a_coin_that_stands_passes_the_turn_and_a_fall_loses(table):
    table.start("coin-stack", "Red", "Blue")

    table.do("place")
    table.wait(4)
    assert (table.state.coins, table.state.turn) == (1, "Blue")

    table.do("knock")
    assert table.state.losers == ("Blue",)


def test_roll_dodges_and_undo_takes_that_back(table):
    table.start("coin-stack", "Red", "Blue")

    table.press("roll")
    assert table.view.call.text == "Red dodged."

    table.press("undo")
    assert table.state.may_dodge == ("Red", "Blue")
