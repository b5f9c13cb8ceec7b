"""The shared engine: (state, move) -> state, with no I/O, clock or hardware."""

from towerkeeper.rules.engine import Match, Options, Refused, Rules, State, check_name, one
from towerkeeper.rules.house import House
from towerkeeper.rules.moves import (
    Amend,
    Face,
    Fell,
    Join,
    Leave,
    Malformed,
    Move,
    Name,
    Next,
    Placed,
    Removed,
    Roll,
    Settled,
    Start,
    Tare,
    Undo,
)

__all__ = [
    "Amend",
    "Face",
    "Fell",
    "House",
    "Join",
    "Leave",
    "Malformed",
    "Match",
    "Move",
    "Name",
    "Next",
    "Options",
    "Placed",
    "Refused",
    "Removed",
    "Roll",
    "Rules",
    "Settled",
    "Start",
    "State",
    "Tare",
    "Undo",
    "check_name",
    "one",
]
