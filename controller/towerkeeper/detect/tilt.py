"""Follows the tower's tilt step by step, and tells a tip at the very sample that passes the limit."""

import math
from collections import deque

from towerkeeper.detect.attitude import Attitude
from towerkeeper.detect.events import Event, Settings, Vector
from towerkeeper.detect.features import SILENT_S, Frames
from towerkeeper.detect.vectors import ZERO
from towerkeeper.detect.windows import SLOT_HZ, STEP_S, Array

# A tower that hovers at the limit has tipped once.
REARM_DEGREES = 3.0


class Tilt:
    def __init__(self, settings: Settings, attitude: Attitude) -> None:
        self._limit, self._rocks, self.attitude = settings.tip_degrees, settings.tower.rocks, attitude
        self._leans = deque([ZERO], maxlen=4)  # The weighings lag, so the lean that they get does too.
        self._tipped = self.near_limit = False
        self.felt_at = self.woke_at = -math.inf
        self.frame = [0.0] * 7

    def follow(
        self, rows: Array, frames: Frames, times: list[float], known_at: list[float]
    ) -> tuple[list[Event], list[float], list[Vector]]:
        """The tips in these steps, and each step's tilt and lean. `rows` are their samples."""
        attitude, tips, tilts, leans = self.attitude, [], [], []
        for now, ended_at, means, live in zip(
            times, known_at, frames.means.tolist(), frames.live.tolist(), strict=True
        ):
            if self.near_limit:
                start, stop = rows[:, 0].searchsorted([now - STEP_S - 0.25 / SLOT_HZ, now - 0.25 / SLOT_HZ])
                tips += self.look_ahead(rows[start:stop])
            before = attitude.tilt_degrees
            if live:
                self.woke_at = now if now - self.felt_at > SILENT_S else self.woke_at
                self.felt_at, self.frame = now, [now - 0.5 / SLOT_HZ, *means]
                attitude.add(self.frame)
            tilts.append(tilt := attitude.tilt_degrees)
            self._tipped &= tilt > self._limit - REARM_DEGREES
            armed = live and attitude.trusted and not self._tipped
            self.near_limit = armed and tilt + 2 * abs(tilt - before) + 1 > self._limit
            if armed and tilt > self._limit:
                tips.append(self._tip(ended_at))
            self._leans.append(attitude.lean if self._rocks else ZERO)
            leans.append(self._leans[0])
        return tips, tilts, leans

    def look_ahead(self, rows: Array) -> list[Event]:
        """Takes the samples of a step that has not ended yet."""
        at = self.attitude.passes(self._limit, rows.tolist()) if self.near_limit else None
        return [] if at is None else [self._tip(at)]

    def _tip(self, at: float) -> Event:
        self._tipped, self.near_limit = True, False
        return Event(event="tipped", at=at, known_at=at, why=f"The tower leant past {self._limit:g}°.")
