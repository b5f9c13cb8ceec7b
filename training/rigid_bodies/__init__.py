"""A second simulator for training data: rigid bodies in MuJoCo. It shares no code with the virtual table.

Masses and sizes are plausible guesses, drawn afresh for each recording. None was measured on a real set.
"""

from training.rigid_bodies.games import GAMES
from training.rigid_bodies.recording import Recording, simulate
from training.rigid_bodies.worlds import WORLDS

__all__ = ["GAMES", "WORLDS", "Recording", "simulate"]
