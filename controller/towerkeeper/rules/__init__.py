"""The shared engine: (state, move) -> state, with no I/O, clock or hardware."""

from towerkeeper.rules.engine import Match, Options, Refused, Rules, State, check_name, one
from towerkeeper.rules.moves import (
    Face,
    Fell,
    Malformed,
    Move,
    Name,
    Placed,
    Removed,
    Roll,
    Settled,
    Start,
    Undo,
)

__all__ = [
    "Face",
    "Fell",
    "Malformed",
    "Match",
    "Move",
    "Name",
    "Options",
    "Placed",
    "Refused",
    "Removed",
    "Roll",
    "Rules",
    "Settled",
    "Start",
    "State",
    "Undo",
    "check_name",
    "one",
]
