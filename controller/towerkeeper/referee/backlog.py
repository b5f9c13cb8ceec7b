"""Changes of weight that the referee has yet to look at."""

from msgspec import Struct, field
from msgspec.structs import replace

from towerkeeper.detect import Event

# Past this many behind an open question nobody is playing, and only the sum is kept.
MOST_HELD = 64


class Backlog(Struct):
    events: list[Event] = field(default_factory=list)
    tumble: Event | None = None
    """A fall that has begun, and whose weight is not yet known."""

    @property
    def grams(self) -> float:
        return sum(event.grams for event in self.events)

    def add(self, event: Event, looking: bool) -> None:
        """Of what happens while the referee is not `looking`, only the net change is kept."""
        if event.event == "fell":
            event = _joined(self.tumble, event)
            self.tumble = None if event.final else event
        if not event.final or event.event not in ("placed", "removed", "fell"):
            return
        if not looking or len(self.events) >= MOST_HELD:
            joins = self.events and self.events[-1].unseen and self.events[-1].event != "fell"
            event = _unseen(self.events.pop(), event) if joins else _unseen(event)
        self.events.append(event)


def _joined(earlier: Event | None, line: Event) -> Event:
    """A fall so far, from its lines."""
    if earlier is None:
        return line
    return replace(
        line,
        at=earlier.at,
        grams=earlier.grams + line.grams,
        sure=earlier.sure and line.sure,
        touched=earlier.touched or line.touched,
    )


def _unseen(*events: Event) -> Event:
    grams = sum(event.grams for event in events)
    return Event(
        event="placed" if grams > 0 else "removed",
        at=events[0].at,
        known_at=events[-1].known_at,
        grams=grams,
        sure=False,
        unseen=True,
    )
