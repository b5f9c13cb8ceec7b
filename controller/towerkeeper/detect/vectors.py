"""Arithmetic on three numbers, which are too few to be worth a call of NumPy."""

import math
from collections.abc import Sequence

from towerkeeper.detect.events import Vector

ZERO: Vector = (0.0, 0.0, 0.0)


def centre(vectors: Sequence[Vector]) -> Vector:
    x, y, z = (sum(axis) / len(vectors) for axis in zip(*vectors, strict=True))
    return x, y, z


def scaled(vector: Vector, factor: float) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


def unit(vector: Vector) -> Vector:
    return scaled(vector, 1 / (math.hypot(*vector) or 1.0))


def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


class LeastSquares:
    """Three unknowns, from any number of rows. Without a row, they are `guess` to within `doubt`."""

    def __init__(self, doubt: float, guess: Vector = ZERO) -> None:
        self._matrix = [scaled(axis, doubt**-2) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]
        self._sums = scaled(guess, doubt**-2)

    def add(self, row: Vector, value: float, error: float) -> None:
        """Says that `row` times the unknowns is `value`, give or take `error`."""
        weighted = scaled(row, error**-2)
        (x, y, z), lines = row, zip(self._matrix, weighted, strict=True)
        self._matrix = [(a + x * share, b + y * share, c + z * share) for (a, b, c), share in lines]
        self._sums = plus(self._sums, scaled(weighted, value))

    def solve(self) -> Vector:
        (a, b, c), sums = self._matrix, self._sums
        x, y, z = cross(b, c), cross(c, a), cross(a, b)
        return scaled((dot(x, sums), dot(y, sums), dot(z, sums)), 1 / dot(a, x))
