"""Puts the two sensors' batches into one time order."""

import math
from collections import deque

from towerkeeper_hw.samples import Batch, ImuSample, LoadSample, Sample

WAIT_S = 0.015
"""How long a weight waits for the IMU to catch up: half the time that an alert has to reach the lights."""

TICK_S = 1e-4
"""No two samples come closer than this, so that a recording's rounded times keep their order."""


class Merger:
    """Hands on samples with times that only rise, so that a recording of them replays to the same calls.

    The IMU never waits, since a tip must not hang on a slow scale. A sample that comes too late
    for its place in the order is given the earliest time that is still free.
    """

    def __init__(self) -> None:
        self._imu: deque[ImuSample] = deque()
        self._load: deque[LoadSample] = deque()
        self._imu_at = self._imu_due = self._handed_at = -math.inf

    def push(self, batch: Batch) -> None:
        for sample in batch.samples:
            if isinstance(sample, LoadSample):
                self._load.append(sample)
            else:
                self._imu.append(sample)
                self._imu_due = sample.time_s + min(sample.time_s - self._imu_at, WAIT_S)
                self._imu_at = sample.time_s

    def pop(self, now: float) -> list[Sample]:
        imu, load = self._imu, self._load
        until = math.inf if now - self._imu_at > 10 * WAIT_S else max(self._imu_due, now - WAIT_S)
        merged: list[Sample] = []
        while imu or (load and load[0].time_s <= until):
            weight_first = load and (not imu or load[0].time_s < imu[0].time_s)
            sample: Sample = load.popleft() if weight_first else imu.popleft()
            if sample.time_s < self._handed_at + TICK_S:
                sample = sample._replace(time_s=self._handed_at + TICK_S)
            self._handed_at = sample.time_s
            merged.append(sample)
        return merged
