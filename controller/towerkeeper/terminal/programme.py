"""Which games the demo plays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from towerkeeper.mock.autoplay import opening
from towerkeeper.rules import Start


class Programme(NamedTuple):
    seed: int
    """Of the table, the bots and the rig's flaws. Each opening has its own for the die."""
    openings: tuple[Start, ...]

    def reseeded(self, seed: int) -> "Programme":
        return Programme(seed, tuple(replace(start, seed=seed) for start in self.openings))


def _alone(seed: int, game: str, players: int, die_seed: int, **options: Any) -> Programme:
    return Programme(seed, (opening(game, players, die_seed, options),))


# Nothing is scripted: these seeds just happen to give short games in which something comes down.
FEATURED: Mapping[str, Programme] = {
    "tipsy-tower": _alone(6, "tipsy-tower", 5, die_seed=6),
    "teeter-tower": _alone(0, "teeter-tower", 3, die_seed=0),
    "tower-of-power": _alone(0, "tower-of-power", 4, die_seed=2002, soft=True),
}
ALL_THREE = Programme(6, tuple(programme.openings[0] for programme in FEATURED.values()))
