"""A fall's replay: the weight and the tilt around it, and why it was called."""

from collections import deque
from typing import NamedTuple

from msgspec import Struct

from towerkeeper.detect.events import Event, Reading

LEAD_IN_S = 4.0
# A rocking tower can take long to settle; after this nothing is left to see.
AFTERMATH_S = 3.0
POINTS_PER_S = 50
KEPT_S = 30


class Point(NamedTuple):
    at: float
    grams: float | None
    tilt_degrees: float | None
    lean_degrees: float

    @classmethod
    def of(cls, at: float, reading: Reading) -> "Point":
        """Rounded far below the sensors' noise, which keeps the JSON short."""
        grams, tilt = (None if x is None else round(x, 2) for x in (reading.grams, reading.tilt_degrees))
        return cls(round(at, 3), grams, tilt, round(reading.lean_degrees, 1))


class Fall(Struct, frozen=True):
    at: float
    known_at: float
    grams: float
    sure: bool
    why: list[str]
    points: list[Point]


class Lookback:
    """The last half minute of readings. The core's thread writes it; any thread may read `latest`."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, Reading]] = deque(maxlen=KEPT_S * POINTS_PER_S)
        self._lines: list[Event] = []

    @property
    def latest(self) -> float | None:
        """The time of the last reading."""
        return self._readings[-1][0] if self._readings else None

    def add(self, at: float, reading: Reading) -> None:
        if (latest := self.latest) is None or at - latest >= 1 / POINTS_PER_S:
            self._readings.append((at, reading))

    @property
    def falling(self) -> bool:
        """A fall has begun, and its final line is still to come."""
        return bool(self._lines)

    def drop_fall(self) -> None:
        self._lines = []

    def hear(self, event: Event) -> Fall | None:
        """Gives the replay with a fall's final line."""
        if event.event != "fell":
            return None
        self._lines.append(event)
        if not event.final:
            return None
        lines, self._lines = self._lines, []
        first = lines[0]
        return Fall(
            at=first.at,
            known_at=first.known_at,
            grams=round(sum(line.grams for line in lines), 2),
            sure=event.sure,
            why=list(dict.fromkeys(line.why for line in lines if line.why)),
            points=[
                Point.of(at, reading)
                for at, reading in self._readings
                if first.at - LEAD_IN_S <= at <= first.at + AFTERMATH_S
            ],
        )
