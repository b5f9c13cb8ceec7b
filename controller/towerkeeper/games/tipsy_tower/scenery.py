"""Tipsy Tower from the side, for the terminal."""

import cmath
import math

from towerkeeper.games.tipsy_tower.rules import Tipsy
from towerkeeper.sim import CORK, INK, NAMED, NIGHT, WALL, Figure, Json, Scenery, Shape, disc, mix, standing


class TipsyScenery(Scenery):
    least_height = 3.5
    BASE, LEVEL, RING, RIM = 0.5, 0.72, 0.15, 0.18

    @classmethod
    def figures(cls, state: Tipsy) -> list[Figure]:
        return []

    @classmethod
    def holding(cls, state: Tipsy, player: str) -> int:
        return state.piles[player]

    def tower(self) -> list[Shape]:
        pawns = sorted(self.picture["pieces"], key=lambda pawn: -self.seen(pawn).imag)
        behind = [pawn for pawn in pawns if self.seen(pawn).imag > 0]
        return [*self.pieces(behind), *self._leaning(self._body()), *self.pieces(pawns[len(behind) :])]

    def piece(self, piece: Json) -> list[Shape]:
        spot, foot = self.seen(piece), self.BASE + piece["level"] * self.LEVEL + self.RING
        colour = mix(self.owner_colour(piece), WALL, 0.35 * (spot.imag > 0))
        body = standing(spot.real, foot, 0.34, 0.3, colour, taper=-0.85)
        return self._leaning([body, disc(complex(spot.real, foot + 0.34), 0.12, colour)])

    def _body(self) -> list[Shape]:
        rings, shell = self.picture["rings"], mix(INK, CORK, 0.25)
        height = (len(rings) - 1) * self.LEVEL + 0.55
        shapes = [
            standing(0, 0.0, 1.3, 0.4 * self.BASE, shell, taper=0.65),
            standing(0, 0.36 * self.BASE, 1.8, 0.66 * self.BASE, shell, taper=0.3),
            standing(0, self.BASE, 0.3, height, mix(shell, WALL, 0.7), taper=-0.3),
            disc(complex(0, self.BASE + height), 0.15, shell),
        ]
        if ball := self.picture["ball"]:
            shapes.append(disc(complex(0.55 * self.seen(ball).real, 0.6 * self.BASE), 0.13, (70, 76, 96)))
        for level, ring in enumerate(rings):
            lit = ring["colour"] in self.outputs.rings
            colour = mix(NAMED[ring["colour"]], *((INK, 0.25) if lit else (NIGHT, 0.3)))
            width = 2 * (ring["radius"] + self.RIM)
            shapes.append(standing(0, self.BASE + level * self.LEVEL, width, self.RING, colour))
        return shapes

    def _leaning(self, shapes: list[Shape]) -> list[Shape]:
        """The round base rolls, so the tower turns about a point above the plate."""
        lean = cmath.rect(self.picture["tilt_degrees"], math.radians(self.picture["lean_degrees"]))
        turn, pivot = -math.radians(round((lean / self.facing).real)), 2j * self.BASE
        return [shape.turned(turn, pivot).moved(-turn * pivot.imag) for shape in shapes]
