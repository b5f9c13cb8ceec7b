"""What people do at a table of Teeter Tower, in recorded scenes."""

from random import Random
from typing import Any

from towerkeeper.sim import CASES, Act, Case, Playlist, VirtualTable, mostly_placing, only


def _ordinary(table: VirtualTable, rng: Random) -> Act:
    on_tile = sum(piece.level == table.pieces[-1].level for piece in table.pieces) - 1
    if on_tile < 0 or rng.random() < on_tile / 3:
        placing: dict[str, Any] = {"piece": "tile"}
    else:
        placing = {"piece": "die", "count": rng.randint(1, 4 - on_tile) if rng.random() < 0.4 else 1}
    return mostly_placing(rng, placing | {"spot": table.aim(rng, 0.75, placing["piece"])}, lifts=0.08)


def _part_fumbled(rng: Random) -> list[Act]:
    """Of several dice that go on together, one falls. They are taken off again, to leave room for more."""
    dice = rng.randint(2, 3)
    return [
        ("place", {"piece": "tile"}),
        ("fumble", {"piece": "die", "count": dice}),
        ("lift", {"count": dice}),
    ]


PLAYLIST = Playlist(
    {"die": (2.0, 5.0), "tile": (6.0, 13.0), "capstone-die": (5.0, 6.0), "capstone-tile": (6.0, 13.0)},
    _ordinary,
    CASES | {"lower-tile": only("hop"), "part-fumble": Case(_part_fumbled)},
)
