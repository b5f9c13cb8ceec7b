"""Internal: measures the shaking and leaning that the scale had nothing to say about."""

import math
import operator
from itertools import accumulate

from towerkeeper.detect.calls import Caller
from towerkeeper.detect.events import Event, Settings
from towerkeeper.detect.evidence import Measures
from towerkeeper.detect.landing import BEAT_S, background
from towerkeeper.detect.lookback import LONGEST_FLIGHT_S, RING_S, SHORTEST_FLIGHT_S
from towerkeeper.detect.signal.ringing import rings
from towerkeeper.detect.signal.shocks import Shocks
from towerkeeper.detect.signal.swerve import Swerve
from towerkeeper_hw.samples import ImuSample

OVER_S = 1.0
"""Shaking is over after this much calm: time enough for the scale to speak, and for a tower to swing back."""

TOPPLED_DEGREES = 60.0
"""A tower that leans further is in somebody's hand."""

MOVED_DEGREES, CLATTER_S = 3.0, 1.5
"""A plate that tilts further, or shakes for longer, is being moved or played music to."""


class Bumps:
    def __init__(self, settings: Settings, shocks: Shocks, caller: Caller) -> None:
        self._settings, self._shocks, self._caller = settings, shocks, caller
        self.began_at: float | None = None
        self.shaken_at = self._watched_at = -math.inf
        self._swerve, self._swerved_s = Swerve(), 0.0

    def add(self, frame: ImuSample, weighed: bool) -> None:
        now, shaken = frame.time_s, self._shocks.jolt_g > self._shocks.threshold_g
        # With no scale, a pawn that slides off quietly shows only in how the tower swings.
        if self._settings.tower.rocks and not weighed:
            step_s, self._watched_at = now - self._watched_at, now
            if self._swerve.add(frame, step_s):
                shaken, self._swerved_s = True, self._swerved_s + step_s
        if shaken:
            self.shake(now)

    def shake(self, now: float) -> None:
        self.shaken_at = now
        if self.began_at is None:
            self.began_at, self._swerved_s = now, 0.0

    def end(self, now: float, weighed: bool, told_at: float) -> Event | None:
        """Closes the shaking once it is over. `weighed`: the scale listened, and last spoke at `told_at`."""
        shocks, began_at = self._shocks, self.began_at
        if began_at is None or now - self.shaken_at < OVER_S:
            return None
        self.began_at = None
        tilts = shocks.tilts(began_at, math.inf)
        if told_at >= began_at or not shocks.covers(self.shaken_at, self.shaken_at + RING_S) or not tilts:
            return None  # The scale has told it, or the IMU fell silent.
        if self._may_be_play(tilts, began_at):
            measures = self._measure(began_at, now)
            if fall := self._caller.shaking("shaken" if weighed else "felt", began_at, now, measures):
                return fall
        if shocks.peak_g(began_at, now) > 2 * shocks.threshold_g:
            return Event(event="bumped", at=began_at, known_at=now, why="Something shook the table.")
        return None

    def _may_be_play(self, tilts: list[float], began_at: float) -> bool:
        if self._settings.tower.rocks:
            return max(tilts) < TOPPLED_DEGREES
        return max(tilts) - min(tilts) < MOVED_DEGREES and self.shaken_at - began_at < CLATTER_S

    def _measure(self, began_at: float, now: float) -> Measures:
        shocks = self._shocks
        usual_g = max(background(shocks.peak_g, began_at - RING_S), shocks.threshold_g / 2)
        peak_g, flown_at = max(shocks.peak_g(began_at, now), usual_g), began_at + SHORTEST_FLIGHT_S
        first_g = max(shocks.peak_g(began_at - BEAT_S, flown_at), usual_g)
        heard = rings(*shocks.heaves(began_at - RING_S, now), shocks.noise_g)
        measures = {
            "jolt": math.log(peak_g / usual_g),
            "blow": math.log(first_g),
            "sideways": shocks.twist_g(began_at, now) / peak_g,
            "impact": math.log(shocks.impact(flown_at, self.shaken_at + LONGEST_FLIGHT_S, usual_g)),
            "clash": math.log(peak_g / first_g) if peak_g > first_g else 0.0,
            "thud": math.log1p(
                max((ring.sigmas for ring in heard if ring.fresh and ring.at > flown_at), default=0.0)
            ),
            "rattle": math.log(self.shaken_at - began_at + RING_S),
        }
        if not self._settings.tower.rocks:
            return measures
        tilts = shocks.tilts(began_at - RING_S, math.inf)
        # A pawn leaves from the low side, so the tower springs back once the last thing has happened to it.
        last = shocks.tilts(self.shaken_at - 2 * LONGEST_FLIGHT_S, math.inf)
        recoil = max(map(operator.sub, accumulate(last, max), last), default=0.0)
        return measures | {
            "slope": max(tilts) / self._settings.tip_degrees,
            "swing": math.log1p(max(tilts) - tilts[0]),
            "recoil": math.log1p(recoil),
            "righted": math.log1p(max(max(tilts) - tilts[-1], 0.0)),
            "fingering": math.log1p(self._swerved_s / RING_S),
        }
