"""What people do at a table of Tower of Power, in recorded scenes."""

from random import Random

from towerkeeper.sim import CASES, Act, Case, Playlist, only, stacking


def _pour(rng: Random) -> list[Act]:
    return [("pour", {"grams": rng.uniform(30, 120), "seconds": rng.uniform(3, 10)})]


PLAYLIST = Playlist(
    {"coaster": (9.0, 25.0)},
    stacking,
    CASES | {"wet-coaster": only("wet-coaster", "place"), "pour": Case(_pour)},
)
