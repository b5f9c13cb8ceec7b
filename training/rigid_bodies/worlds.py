"""The kinds of room, rig and player that a recording can be made with."""

from dataclasses import dataclass
from typing import NamedTuple

Span = tuple[float, float]


class Table(NamedTuple):
    kilograms: Span
    vertical_hz: Span
    sideways_hz: Span


DINING = Table((5, 14), (22, 45), (7, 13))
STONE = Table((40, 90), (90, 160), (30, 50))
FOLDING = Table((3, 6), (9, 16), (3, 5))


@dataclass(frozen=True)
class World:
    table: Table = DINING
    realistic: bool = False
    """Half a game with springy fingers, on the plates of hw/kit, whose cell feels where the load stands.

    Otherwise it is a whole game, and the hand applies a chosen force.
    """
    fidgets: bool = False
    """Pieces are straightened, dropped the last millimetre, and put on two at a time. People walk about."""
    varied_hands: bool = False
    """Some moves are slow and steady, and others are light and short and brush the tower."""
    crowded: bool = False
    """Other people use the table during the moves."""
    pause_s: Span = (1.8, 3.2)
    scale_hz: float = 80.0
    bad_wiring: bool = False
    """Some readings are corrupt, and both sensors have gaps."""
    cheap_parts: bool = False
    """A wire drags on the scale as the tower leans, and the IMU's offsets are large."""


WORLDS = {
    "standard": World(),
    "slow": World(scale_hz=10.0),
    "glitchy": World(bad_wiring=True),
    "brisk": World(pause_s=(0.8, 1.4)),
    "kitchen": World(STONE, realistic=True),
    "lounge": World(realistic=True, fidgets=True),
    "camping": World(FOLDING, realistic=True),
    "bargain": World(realistic=True, cheap_parts=True),
    "party": World(FOLDING, realistic=True, fidgets=True, pause_s=(0.9, 1.6)),
    "varied": World(realistic=True, varied_hands=True, pause_s=(1.2, 2.4)),
    "crowded": World(realistic=True, fidgets=True, crowded=True, pause_s=(1.2, 2.4)),
    "pub": World(FOLDING, realistic=True, varied_hands=True, crowded=True, pause_s=(1.0, 2.0)),
}
