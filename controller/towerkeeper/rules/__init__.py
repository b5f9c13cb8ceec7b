"""The shared engine: (state, move) -> state, with no I/O, clock or hardware."""

from towerkeeper.rules.engine import Match, Rules, one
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
from towerkeeper.rules.state import Options, Refused, State, check_name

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
