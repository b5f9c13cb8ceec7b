"""Which games the demo plays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from towerkeeper.rules import Start
from towerkeeper.sim.mock.autoplay import opening


class Schedule(NamedTuple):
    seed: int
    """Of the table, the bots and the rig's flaws. Each opening has its own for the die."""
    openings: tuple[Start, ...]

    def reseeded(self, seed: int) -> "Schedule":
        return Schedule(seed, tuple(replace(start, seed=seed) for start in self.openings))


def _alone(seed: int, game: str, players: int, die_seed: int, **options: Any) -> Schedule:
    return Schedule(seed, (opening(game, players, die_seed, options),))


# Nothing is scripted: these seeds just happen to give short games in which something comes down.
FEATURED: Mapping[str, Schedule] = {
    "tipsy-tower": _alone(6, "tipsy-tower", 5, die_seed=6),
    "teeter-tower": _alone(0, "teeter-tower", 3, die_seed=0),
    "tower-of-power": _alone(0, "tower-of-power", 4, die_seed=2002, soft=True),
}
ALL_THREE = Schedule(6, tuple(schedule.openings[0] for schedule in FEATURED.values()))
