"""The simulator's API for a game's virtual table, bots, scenes and scenery. A real run never loads it."""

from towerkeeper.sim import gestures
from towerkeeper.sim.acts import Doing, Grams, HowMany, Seconds, act
from towerkeeper.sim.bots import Bots, Script, count
from towerkeeper.sim.motion import Ramp
from towerkeeper.sim.palette import CORK, INK, NAMED, NIGHT, STEEL, WALL, mix
from towerkeeper.sim.pieces import MIDDLE, Deed, Piece, Spot, overhangs
from towerkeeper.sim.playlists import CASES, WIDE, Act, Case, Playlist, mostly_placing, only, stacking
from towerkeeper.sim.scenery import Figure, Json, Scenery
from towerkeeper.sim.shapes import Shape, disc, standing
from towerkeeper.sim.stand import REARM_DEGREES, TIP_DEGREES, Wobble, any_direction
from towerkeeper.sim.table import Outlook, VirtualTable
from towerkeeper.sim.tower import REACH
from towerkeeper.sim.venue import Venue
from towerkeeper_hw.world import Sensed

__all__ = [
    "CASES",
    "CORK",
    "INK",
    "MIDDLE",
    "NAMED",
    "NIGHT",
    "REACH",
    "REARM_DEGREES",
    "STEEL",
    "TIP_DEGREES",
    "WALL",
    "WIDE",
    "Act",
    "Bots",
    "Case",
    "Deed",
    "Doing",
    "Figure",
    "Grams",
    "HowMany",
    "Json",
    "Outlook",
    "Piece",
    "Playlist",
    "Ramp",
    "Scenery",
    "Script",
    "Seconds",
    "Sensed",
    "Shape",
    "Spot",
    "Venue",
    "VirtualTable",
    "Wobble",
    "act",
    "any_direction",
    "count",
    "disc",
    "gestures",
    "mix",
    "mostly_placing",
    "only",
    "overhangs",
    "stacking",
    "standing",
]
