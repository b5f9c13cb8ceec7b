"""Tower of Power from the side, for the terminal."""

from towerkeeper.games.tower_of_power.rules import LEVELS, Power
from towerkeeper.games.tower_of_power.table import CUP_GRAMS
from towerkeeper.sim import CORK, NAMED, STEEL, WALL, Figure, Json, Scenery, Shape, mix, standing


class PowerScenery(Scenery):
    least_height = 4.1
    COASTER = 0.12
    # Width, height and drink of each cup, from the bottom up.
    CUPS = ((1.2, 1.25, "orange"), (1.0, 0.95, "pink"), (0.8, 0.72, "yellow"), (0.6, 0.55, "green"))

    @classmethod
    def figures(cls, state: Power) -> list[Figure]:
        return [Figure("levels", state.levels, len(LEVELS), NAMED["orange"])]

    @classmethod
    def holding(cls, state: Power, player: str) -> str:
        if state.round != 3 or state.over:
            return ""
        return "drinks" if player == state.drinker else "rolls" if player in state.rolling else ""

    def piece(self, piece: Json) -> list[Shape]:
        x, level = self.seen(piece).real, piece["level"]
        foot = sum(self.COASTER if below % 2 else self.CUPS[below // 2][1] for below in range(level))
        width, height, drink = self.CUPS[level // 2]
        if piece["kind"] == "coaster":
            return [standing(x, foot, width + 0.4, self.COASTER, CORK)]
        glass = standing(x, foot, width, height, mix(WALL, STEEL, 0.45), taper=0.25)
        full = min(piece["grams"] / CUP_GRAMS[level // 2][0], 1.0)
        depth = 0.75 * full * height
        surface = width * (0.75 + 0.25 * depth / height)
        return [glass, standing(x, foot, surface, depth, NAMED[drink], taper=1 - 0.75 * width / surface)]
