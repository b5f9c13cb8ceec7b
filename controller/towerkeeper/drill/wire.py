"""Internal: what the IMU's wire adds to a step's weight, as far as the drill's steps so far have shown it."""

from towerkeeper.detect.signal.vectors import LeastSquares

DRAG_PIECES = 0.1
"""For each degree of lean. A stiff wire drags about this much."""

WEIGHT_PIECES = 0.25
"""The pieces may be this much heavier or lighter than was thought."""

STEP_PIECES = 0.4
"""One step says little, since it may not have been done as asked."""


class Wire:
    """A pawn leans the tower, and the wire may then take back all of its weight, or double it."""

    def __init__(self, piece_grams: float) -> None:
        self._piece_grams = piece_grams
        self._fit = LeastSquares(DRAG_PIECES)

    def add(self, turn_degrees: complex, pieces: int, grams: float) -> None:
        """So many `pieces` were to come or go. The lean changed by so much, and the weight by so much."""
        row = turn_degrees.real, turn_degrees.imag, pieces * WEIGHT_PIECES / DRAG_PIECES
        self._fit.add(row, grams / self._piece_grams - pieces, STEP_PIECES)

    def grams(self, turn_degrees: complex) -> float:
        east, north, _ = self._fit.solve()
        return (east * turn_degrees.real + north * turn_degrees.imag) * self._piece_grams
