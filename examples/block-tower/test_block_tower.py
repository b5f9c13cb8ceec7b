"""Run this with `pip install . pytest`, and then `pytest`."""

pytest_plugins = ["towerkeeper.testing"]


def test_a_block_is_taken_and_stacked_across_a_restart(table):
    table.start("block-tower", "Red", "Blue")

    table.do("lift")
    assert table.view.prompt == "Red, put it on top."

    table.restart()
    table.wait(3)
    table.do("place")
    table.wait(4)
    assert (table.state.moved, table.state.turn) == (1, "Blue")
