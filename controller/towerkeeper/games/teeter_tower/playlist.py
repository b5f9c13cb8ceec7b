"""What people do at a table of Teeter Tower, in recorded scenes."""

from random import Random

from towerkeeper.sim import CASES, Act, Playlist, VirtualTable, mostly_placing, only


def _ordinary(table: VirtualTable, rng: Random) -> Act:
    on_tile = sum(piece.level == table.pieces[-1].level for piece in table.pieces) - 1
    if on_tile < 0 or rng.random() < on_tile / 3:
        return mostly_placing(rng, {"piece": "tile", "spot": table.aim(rng, 0.75, "tile")}, lifts=0.08)
    count = rng.randint(1, 4 - on_tile) if rng.random() < 0.4 else 1
    return mostly_placing(
        rng, {"piece": "die", "count": count, "spot": table.aim(rng, 0.75, "die")}, lifts=0.08
    )


PLAYLIST = Playlist(
    {"die": (2.0, 5.0), "tile": (6.0, 13.0), "capstone-die": (5.0, 6.0), "capstone-tile": (6.0, 13.0)},
    _ordinary,
    CASES | {"lower-tile": only("hop")},
)
