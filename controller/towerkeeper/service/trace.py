"""Internal: the last minute of a game's weight and tilt, for the plots of falls and disputes."""

from collections import deque
from typing import NamedTuple

from towerkeeper.detect import Reading

LEAD_IN_S = 4.0
# A rocking tower can take long to settle; after this nothing is left to see.
AFTERMATH_S = 3.0
POINTS_PER_S = 50
KEPT_S = 60


class TracePoint(NamedTuple):
    at: float
    grams: float | None
    tilt_degrees: float | None
    lean_degrees: float

    @classmethod
    def of(cls, at: float, reading: Reading) -> "TracePoint":
        """Rounded far below the sensors' noise, which keeps the JSON short."""
        grams, tilt = (None if x is None else round(x, 2) for x in (reading.grams, reading.tilt_degrees))
        return cls(round(at, 3), grams, tilt, round(reading.lean_degrees, 1))


class Trace:
    """It belongs to the core's thread."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, Reading]] = deque(maxlen=KEPT_S * POINTS_PER_S)

    def is_due(self, at: float) -> bool:
        return not self._readings or at - self._readings[-1][0] >= 1 / POINTS_PER_S

    def add(self, at: float, reading: Reading) -> None:
        self._readings.append((at, reading))

    def clear(self) -> None:
        self._readings.clear()

    def around(self, first: float, last: float) -> list[TracePoint]:
        start, end = first - LEAD_IN_S, last + AFTERMATH_S
        return [TracePoint.of(at, reading) for at, reading in self._readings if start <= at <= end]
