"""Draws a virtual tower from the side. Lengths are in `Spot` units, from the middle of the plate."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from towerkeeper.sim.palette import NIGHT, STEEL, mix
from towerkeeper.sim.shapes import Shape, standing
from towerkeeper_hw.outputs import Outputs, Rgb

Json = Mapping[str, Any]


class Figure(NamedTuple):
    """One line of the score. With `most`, it is drawn as a bar."""

    label: str
    number: int
    most: int | None = None
    colour: Rgb = STEEL


class Scenery:
    """Draws a plain stack, unless a game overrides it."""

    least_height = 3.0
    """The view is at least this high, and zooms out as the tower grows."""
    LEVEL = 0.22

    def __init__(self, picture: Json, facing: complex, owners: Mapping[int, Rgb], outputs: Outputs) -> None:
        """`facing` points to the viewer's right. `owners` has, by each piece's id, its player's colour."""
        self.picture, self.facing, self._owners, self.outputs = picture, facing, owners, outputs

    @classmethod
    def figures(cls, state: Any) -> list[Figure]:
        """What the score shows below the players."""
        return [Figure(state.height_unit, state.height)]

    @classmethod
    def holding(cls, state: Any, player: str) -> int | str:
        """What it shows beside a player: how many pieces they hold, or a word."""
        return ""

    def tower(self) -> list[Shape]:
        """From the back to the front."""
        return self.pieces(self.picture["pieces"])

    def piece(self, piece: Json) -> list[Shape]:
        """The piece's shapes, beginning with its body."""
        colour = mix(self.owner_colour(piece), NIGHT, 0.2 * (piece["level"] % 2))
        return [standing(self.seen(piece).real, piece["level"] * self.LEVEL, 0.9, self.LEVEL, colour)]

    def pieces(self, pieces: list[Json]) -> list[Shape]:
        return [shape for piece in pieces for shape in self.piece(piece)]

    def seen(self, spot: Json) -> complex:
        """To the viewer's right, and away from them."""
        return complex(spot["x"], spot["y"]) / self.facing

    def owner_colour(self, piece: Json) -> Rgb:
        return self._owners.get(piece["id"], STEEL)
