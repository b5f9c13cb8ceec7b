"""What people do at a table of Tipsy Tower, in recorded scenes."""

import cmath
import math
from random import Random

from towerkeeper.sim import CASES, WIDE, Act, Case, Playlist, Spot, VirtualTable, mostly_placing


def _ordinary(table: VirtualTable, rng: Random) -> Act:
    point = table.aim(rng, skill=0.0).point * rng.uniform(0.5, 1.0)
    return mostly_placing(rng, {"spot": Spot.near(point)}, lifts=0.06)


def _leaning(rng: Random) -> list[Act]:
    stay: list[Act] = [("wait", {"seconds": rng.uniform(5, 20)}), ("bump", {}), ("place", {})]
    return [("lean", {"degrees": rng.uniform(8, 13)}), *stay, ("lean", {"degrees": 0})]


def _handful(rng: Random) -> list[Act]:
    """A hand takes several pawns at once, or an odd and heavy one."""
    count = rng.choice((1, 2, 2, 3, 4))
    return [
        ("place", {"count": count} if count > 1 else {"grams": rng.uniform(2.6, 4.0)}),
        ("lift", {"count": count}),
    ]


def _wide(rng: Random) -> list[Act]:
    """Now and then pawn after pawn goes on one side, until some slide."""
    if rng.random() > 0.15:
        return WIDE.episode(rng)
    side = rng.uniform(0, math.tau)
    points = [cmath.rect(rng.uniform(0.7, 1.0), rng.gauss(side, 0.3)) for _ in range(rng.randint(4, 6))]
    return [("place", {"spot": Spot.near(point)}) for point in points]


PLAYLIST = Playlist(
    {"pawn": (1.2, 2.6)},
    _ordinary,
    CASES
    | {
        "leaning": Case(_leaning),
        "tips": Case(lambda rng: [("tip", {"degrees": rng.uniform(10, 20)})]),
        "handful": Case(_handful),
    },
    options=({}, {}, {"ball": False}, {"rings": "challenge"}),
    wide=WIDE._replace(episode=_wide),
)
