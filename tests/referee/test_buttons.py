import pytest

from towerkeeper.referee.buttons import Buttons


def gestures(**closed):
    """Each button's contacts are closed during its spans of milliseconds."""
    buttons, seen = Buttons(), []
    for now in range(0, 9000, 5):
        pressed = {name for name, spans in closed.items() if any(start <= now < end for start, end in spans)}
        seen += buttons.read(frozenset(pressed), now / 1000)
    return [gesture.name for gesture in seen]


@pytest.mark.parametrize(
    ("closed", "seen"),
    [
        ({"roll": [(0, 100)]}, ["roll"]),
        ({"roll": [(0, 100), (200, 300)]}, ["roll", "roll"]),
        ({"roll": [(0, 5), (10, 15), (20, 100), (105, 110), (115, 120)]}, ["roll"]),
        ({"roll": [(0, 10)]}, []),
        ({"undo": [(0, 1000)]}, ["hold undo"]),
        ({"undo": [(0, 5000)]}, []),
        ({"roll": [(0, 200)], "undo": [(80, 300)]}, []),
        ({"roll": [(0, 2000)], "undo": [(80, 2000)]}, ["mute"]),
        ({"roll": [(0, 3500)], "undo": [(80, 3500)]}, ["hold both"]),
        ({"roll": [(0, 8000)], "undo": [(4000, 4100)]}, ["undo"]),
        ({"roll": [(0, 8500)], "undo": [(4000, 7500)]}, ["hold undo"]),
    ],
)
def test_levels_become_gestures(closed, seen):
    assert gestures(**closed) == seen
