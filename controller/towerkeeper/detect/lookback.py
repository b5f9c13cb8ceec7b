"""Internal: finds the moments at which weight came or went, in the last seconds of readings."""

import math
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from towerkeeper.detect.events import Settings
from towerkeeper.detect.signal.noise import Noise
from towerkeeper.detect.signal.settling import Stir
from towerkeeper.detect.signal.shocks import Shocks
from towerkeeper.detect.signal.tape import Tape
from towerkeeper.detect.signal.window import smooth, spread

LOOK_BACK_S = 4.5
"""How long a tumble may take to settle, and still be read from its start."""

SHORTEST_FLIGHT_S, LONGEST_FLIGHT_S = 0.05, 0.33
"""The times to fall one centimetre and fifty."""

RING_S = 0.1
"""Two cycles of a table's ringing."""

HEAVE_G = 0.004
"""A laden rig that sinks faster than this weighs light, by a piece or more."""

MOST_LOAD_GRAMS = 4000.0
"""Twice what the cell bears. It takes a faster sinking to explain a larger loss."""

DIPS = ((0.08, 0.5), (0.025, 0.12))
"""Seconds, and the scatter allowed over them as a share of the depth. No ringing has so flat a bottom."""


class Drop(NamedTuple):
    """The weight on its way down. It left a quarter of the way, and was gone at three quarters."""

    top: float
    bottom: float
    left_at: float
    gone_at: float

    @property
    def grams(self) -> float:
        return self.top - self.bottom


class Lookback(NamedTuple):
    """All that there is to look at. Its weights are grams above the level."""

    settings: Settings
    tape: Tape
    shocks: Shocks
    level: float
    noise: Noise
    stir: Stir

    @property
    def began_at(self) -> float:
        return self.stir.began_at

    @property
    def now(self) -> float:
        return self.tape.times[-1]

    @property
    def lag_s(self) -> float:
        """A converter reports a mean of its last few periods, so it lags what the IMU feels."""
        return 2 * self.tape.period_s

    @property
    def since_s(self) -> float:
        """The start of the disturbance, or of as much of it as is looked at."""
        return max(self.began_at, self.now - LOOK_BACK_S)

    def peak_grams(self) -> float:
        """The most that bore on the plate for longer than a blow does."""
        return max(smooth(self.grams(self.since_s), self.tape.count(0.2, 1)), default=0.0)

    def grams(self, start_s: float, end_s: float = math.inf) -> list[float]:
        tape = self.tape
        return [grams - self.level for grams in tape.grams[tape.index(start_s) : tape.index(end_s)]]

    def borne(self, start_s: float, end_s: float) -> list[float]:
        """Likewise, without the hand that made the move before."""
        return self.grams(max(start_s, self.stir.calm_from), end_s)

    def landing_window(self, drop: Drop) -> tuple[float, float]:
        """When what left in this drop would strike the table."""
        gone_s = drop.gone_at - (0.0 if self.tape.fast else 0.75 * self.lag_s)
        return gone_s + SHORTEST_FLIGHT_S, gone_s + LONGEST_FLIGHT_S

    def sank(self, start_s: float, end_s: float, lost_grams: float) -> bool:
        """Whether the readings between these times are light because the whole rig was on its way down."""
        lag_s = 0.75 * self.lag_s
        heave_g = self.shocks.heave_g(start_s - lag_s, end_s - lag_s)
        if not self.settings.tower.rocks:
            return heave_g > max(HEAVE_G, lost_grams / MOST_LOAD_GRAMS)
        # A swing lightens this IMU too. But the tower is light, so it must sink faster to lose as much.
        return heave_g > 1.5 * HEAVE_G * lost_grams / self.settings.piece_grams

    def drop(
        self, top: float, bottom: float, until_s: float = math.inf, from_s: float = -math.inf
    ) -> Drop | None:
        """Where the weight stepped from `top` down to `bottom`, through any ringing and trembling."""
        tape, size = self.tape, top - bottom
        first = max(self._first() - tape.count(0.05, 2), tape.index(from_s))
        middle = self.level + top - size / 2
        # The running sum peaks at the step. Clipped, no ringing outweighs the calm of a flight.
        if not (readings := tape.grams[first : tape.index(until_s)]):
            return None
        sums = list(accumulate([max(-size, min(size, grams - middle)) for grams in readings]))
        step = first + sums.index(max(sums))
        high, low = middle + size / 4, middle - size / 4
        earliest = min(first, tape.index(self.began_at - 0.25))
        left = next((at for at in range(step, earliest - 1, -1) if tape.grams[at] >= high), None)
        gone = next((at for at in range(step + 1, len(tape.grams)) if tape.grams[at] <= low), None)
        if left is None or gone is None:
            return None
        return Drop(top, bottom, self._crossing(left, high), self._crossing(gone - 1, low))

    def dip(self) -> Drop | None:
        """A piece's weight gone for a moment, out of a calm: a piece in the air over the plate."""
        readings, noise = self.grams(self.began_at, self.began_at + 0.35), self.noise.grams
        for seconds, ringing in DIPS:
            width = self.tape.count(seconds, 3)
            for start, grams in enumerate(smooth(readings, width)):
                deep = grams < -0.65 * self.settings.piece_grams - noise
                if deep and spread(readings[start : start + width]) < noise - ringing * grams:
                    end_s = self.began_at + (start + width) * self.tape.period_s
                    drop = self.drop(0.0, grams, end_s)
                    return drop if drop and self._is_flight(drop, end_s) else None
        return None

    def _is_flight(self, drop: Drop, end_s: float) -> bool:
        before, shocks = self.grams(drop.left_at - 0.4, drop.left_at), self.shocks
        calm = bool(before) and spread(before) < 0.3 * drop.grams and min(before) > drop.bottom / 2
        # Spikes that come together have a flat bottom too, but they shake nothing.
        span = drop.left_at - 0.1, end_s + 0.2
        unfelt = shocks.covers(*span) and shocks.peak_g(*span) < shocks.threshold_g
        return calm and not unfelt and not self.sank(end_s - DIPS[0][0], end_s, drop.grams)

    def arrival(self, grams: float) -> float:
        """When a gain of `grams` began for good, which may be long after the disturbance did."""
        tape, first = self.tape, self._first()
        width = tape.count(0.1, 1)
        for end in range(len(tape.grams), first + width - 1, -1):
            if median(tape.grams[end - width : end]) < self.level + grams / 4:
                return tape.times[end - 1]
        return self.began_at

    def _first(self) -> int:
        return self.tape.index(self.since_s)

    def _crossing(self, index: int, grams: float) -> float:
        """When the weight passed `grams`, between one reading and the next."""
        times, (before, after) = self.tape.times, self.tape.grams[index : index + 2]
        share = min(max((before - grams) / (before - after), 0.0), 1.0) if before != after else 0.0
        return times[index] + share * (times[index + 1] - times[index])
