"""Changes of weight that the referee has yet to judge."""

from msgspec.structs import replace

from towerkeeper.detect import Event

# Past this many behind an open question nobody is playing, and only their sum is kept.
MOST_QUEUED = 64


class EventQueue(list[Event]):
    falling: Event | None = None
    """A fall that has begun, and whose weight is not yet known."""

    @property
    def grams(self) -> float:
        return sum(event.grams for event in self)

    def add(self, event: Event, looking: bool) -> None:
        """Of what happens while the referee is not `looking`, only the net change is kept."""
        if event.event == "fell":
            event = _joined(self.falling, event)
            self.falling = None if event.final else event
        if not event.final or event.event not in ("placed", "removed", "fell"):
            return
        if not looking or len(self) >= MOST_QUEUED:
            joins = self and self[-1].unseen and self[-1].event != "fell"
            event = _net_change(self.pop(), event) if joins else _net_change(event)
        self.append(event)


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


def _net_change(*events: Event) -> Event:
    grams = sum(event.grams for event in events)
    return Event(
        event="placed" if grams > 0 else "removed",
        at=events[0].at,
        known_at=events[-1].known_at,
        grams=grams,
        sure=False,
        unseen=True,
    )
