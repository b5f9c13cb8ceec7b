"""Teeter Tower from the side, for the terminal."""

from towerkeeper.games.teeter_tower.rules import DICE, Teeter
from towerkeeper.sim import CORK, INK, NAMED, NIGHT, Figure, Json, Scenery, Shape, mix, standing


class TeeterScenery(Scenery):
    least_height = 3.6
    BASE, TILE, DIE = 0.46, 0.2, 0.46

    @classmethod
    def figures(cls, state: Teeter) -> list[Figure]:
        tiles = Figure("tiles", state.tiles_placed, state.tiles_goal, CORK)
        return [tiles, Figure("bag", state.bag, DICE, NAMED["purple"])]

    def tower(self) -> list[Shape]:
        pieces = sorted(self.picture["pieces"], key=lambda piece: (piece["level"], -self.seen(piece).imag))
        return [standing(0, 0, 0.9, self.BASE, CORK), *self.pieces(pieces)]

    def piece(self, piece: Json) -> list[Shape]:
        spot, foot = self.seen(piece), self.BASE + piece["level"] * (self.TILE + self.DIE)
        colour = NAMED.get(piece["colour"], INK)
        if piece["kind"].endswith("tile"):
            return [standing(spot.real, foot, 2.0, self.TILE, mix(colour, INK, 0.6))]
        colour = mix(colour, NIGHT, 0.4 * (spot.imag > self.DIE / 2))
        return [standing(spot.real, foot + self.TILE, self.DIE, self.DIE, colour)]
