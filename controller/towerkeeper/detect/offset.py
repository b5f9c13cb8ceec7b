"""The accelerometer's offset, which on a cheap chip can be half of gravity.

Gravity is 1 g long, which gives the offset along it at once. The rest shows as the tower leans: true
gravity turns as the gyro says, and an offset does not.
"""

import math
from copy import copy

from towerkeeper.detect.events import Vector
from towerkeeper.detect.vectors import LeastSquares, cross, dot, minus, plus, scaled, unit

# Most chips are off by less. The readings soon outweigh this guess.
USUAL_G = 0.15
# A chip that seems further off is broken, or is not read in g.
MOST_G = 0.7
# How well one reading at rest gives gravity's length.
LENGTH_G = 0.01
# The noise of a step between two mean readings.
STEP_G = 0.002
# A swing pulls at the chip by these shares of its turn: along gravity, and the way that it swings.
DOWN_SHARE, ACROSS_SHARE = 0.05, 0.25
# Readings that scatter by more than this, beyond their turn, come from a chip that is being shaken.
CALM_G = 0.015
# Radians in one step. A smaller turn is the gyro's bias, and a larger one flings the chip about.
LEAST_TURN, MOST_TURN = 0.005, 0.2


class Offset:
    def __init__(self, known_g: Vector) -> None:
        self.g = self._known_g = known_g
        self._turns = LeastSquares(USUAL_G)
        self._rest: Vector | None = None

    def rest(self, reading_g: Vector) -> None:
        self._rest = reading_g
        self._solve()

    def turn(self, before_g: Vector, after_g: Vector, radians: Vector, scatter_g: float) -> None:
        """The mean readings before and after a turn that the gyro measured, and the scatter about them."""
        angle, step = math.hypot(*radians), minus(after_g, before_g)
        if not LEAST_TURN < angle < MOST_TURN or scatter_g > CALM_G + angle / 2:
            return
        # Whatever the offset, a lean moves gravity square to its axis, and about as far as it turns.
        if math.hypot(math.hypot(*step) - angle, dot(step, unit(radians))) > ACROSS_SHARE * angle:
            return
        gravity = minus(scaled(plus(before_g, after_g), 0.5), self._known_g)
        unexplained = minus(cross(gravity, radians), step)
        down = unit(minus(plus(gravity, self._known_g), self.g))
        for axis, share in ((down, DOWN_SHARE), (unit(cross(down, radians)), ACROSS_SHARE)):
            self._turns.add(cross(radians, axis), dot(unexplained, axis), math.hypot(STEP_G, share * angle))
        self._solve()

    def _solve(self) -> None:
        if self._rest is None:
            return
        both, down = copy(self._turns), unit(minus(self._rest, self.g))
        both.add(down, dot(down, minus(self._rest, self._known_g)) - 1, LENGTH_G)
        offset_g = plus(self._known_g, both.solve())
        self.g = scaled(offset_g, MOST_G / max(math.hypot(*offset_g), MOST_G))
