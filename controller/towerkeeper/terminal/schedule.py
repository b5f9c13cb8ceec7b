"""Which games the demo plays."""

from typing import NamedTuple

from msgspec.structs import replace

from towerkeeper.rules import Start
from towerkeeper.sim.mock.autoplay import opening


class Schedule(NamedTuple):
    seed: int
    """Of the table, the bots and the rig's flaws. Each opening has its own for the die."""
    openings: tuple[Start, ...]


# Nothing is scripted: these seeds just happen to give short games in which something comes down.
FEATURED = {
    "tipsy-tower": Schedule(6, (opening("tipsy-tower", 5, 6, {}),)),
    "teeter-tower": Schedule(0, (opening("teeter-tower", 3, 0, {}),)),
    "tower-of-power": Schedule(0, (opening("tower-of-power", 4, 2002, {"soft": True}),)),
}
ALL_THREE = Schedule(6, tuple(each.openings[0] for each in FEATURED.values()))


def schedule(game: str | None, seed: int | None) -> Schedule:
    usual = (FEATURED.get(game) or Schedule(0, (opening(game, None, 0, {}),))) if game else ALL_THREE
    return usual if seed is None else Schedule(seed, tuple(replace(s, seed=seed) for s in usual.openings))
