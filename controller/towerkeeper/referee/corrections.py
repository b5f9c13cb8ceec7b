"""What players have said about the sensors' work, for whoever keeps the evidence or learns from it."""

from typing import Literal, NamedTuple

from towerkeeper.detect import Event
from towerkeeper.rules import Move

How = Literal["answer", "undo", "call", "amend", "tare"]


class Correction(NamedTuple):
    how: How
    """An answer to the referee's question, an undo of a call that rested on events, or a call by hand."""
    events: tuple[Event, ...]
    """What it was about. There are none if the detector told nothing, or told it before a restart."""
    moves: tuple[Move, ...]
    """What players say happened: none if they denied it. Of an undo, what they say did not happen."""
    since: int
    """The number of the last call that the rig made by itself. The presses of one correction share it."""

    @property
    def disputes(self) -> bool:
        """Whether the rig was wrong, and not only unsure."""
        return self.how != "answer"
