"""What truly happened in each call, and whether the detector's events fit it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from towerkeeper.detect import Event

Grade = Literal["right", "asked", "wrong"]

_EVENT_OF_ACTION = {"place": "placed", "lift": "removed"}


class Truth(Struct, frozen=True, kw_only=True, rename={"start": "from", "end": "to"}):
    """One call: an action and the pause after it."""

    start: float
    end: float
    action: str
    released_at: float | None = None
    net_grams: float | None = None
    """None if it is not to be judged."""
    gradual: bool = False
    """A pour, which may be told in several steps."""
    fell_at: float | None = None
    tip: bool | None = None
    """None if the tilt came too near the limit to judge."""
    tipped_at: float | None = None


class Scored(Struct, frozen=True):
    """A truth, with the events that are dated within it."""

    truth: Truth
    events: list[Event]
    piece_grams: float

    @property
    def changes(self) -> list[Event]:
        return self.told("placed", "removed", "fell")

    def told(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.event in kinds]

    @property
    def fits(self) -> bool:
        return self._grams_add_up() and self._tells_the_action()

    @property
    def verdict(self) -> Grade:
        if not all(event.sure for event in self.changes):
            return "asked"
        return "right" if self.fits else "wrong"

    def _grams_add_up(self) -> bool:
        if (true_grams := self.truth.net_grams) is None:
            return True
        error = sum(event.grams for event in self.changes) - true_grams
        return abs(error) < max(self.piece_grams / 2, abs(true_grams) / 100)

    def _tells_the_action(self) -> bool:
        kinds = [event.event for event in self.changes]
        if self.truth.fell_at is not None:
            return "fell" in kinds
        if (wanted := _EVENT_OF_ACTION.get(self.truth.action)) is None:
            return not kinds
        return set(kinds) == {wanted} and (len(kinds) == 1 or self.truth.gradual)


def match_calls(truths: Iterable[Truth], events: Iterable[Event], piece_grams: float) -> Iterator[Scored]:
    dated = sorted(enumerate(events), key=lambda numbered: numbered[1].at)
    times = [event.at for _, event in dated]
    for truth in truths:
        within = dated[bisect_left(times, truth.start) : bisect_left(times, truth.end)]
        yield Scored(truth, [event for _, event in sorted(within)], piece_grams)
