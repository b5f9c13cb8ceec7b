"""Internal: what `Core.subscribe` can deliver, beside each new `View` and each of the detector's `Event`s.

It also delivers each new `Config`, the `Gesture` that mutes the rig, and each version of the last `Fall`.
"""

from typing import NamedTuple

from towerkeeper.referee.call_log import CallLog, Correction
from towerkeeper_hw.samples import Sample


class Samples(list[Sample]):
    """One step's raw samples, in time order. They are delivered before the events that they caused."""


class Tick(float):
    """The time, at the end of each step."""


class Say(NamedTuple):
    """A line to be spoken. Subscribers get it even while the rig itself is muted."""

    text: str


class Commit(NamedTuple):
    """The game has changed, and has been handed to the journal, which may not have written it yet."""

    call_log: CallLog
    corrections: list[Correction]
    """What players have just said about the sensors' work."""
