"""Samples in, events out."""

import math
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from towerkeeper.detect.attitude import Attitude
from towerkeeper.detect.decisions import Caller
from towerkeeper.detect.events import Event, Memory, Reading, Settings
from towerkeeper.detect.features import SILENT_S, ImuFeatures, LoadFeatures
from towerkeeper.detect.filters import FrameFilter
from towerkeeper.detect.level import STIR_PIECES, Level
from towerkeeper.detect.moves import Step
from towerkeeper.detect.neural_network import KINDS, Network, Weights, read_weights
from towerkeeper.detect.profile import Profile
from towerkeeper.detect.tilt import Tilt
from towerkeeper.detect.windows import SLOT_HZ, SLOTS, STEP_S, Array, ends_s, slot_of
from towerkeeper_hw.samples import ImuSample, LoadSample, Sample

# In steps. The rest of a longer silence of both sensors is skipped, and a longer batch is split.
LONGEST_GAP, LONGEST_RUN = 100, 1000
# At rest, samples are saved up for this long, unless one differs from the rest by this much.
DOZING_S, WAKING_G, WAKING_DPS = 1.0, 0.04, 1.5

NOTHING_KNOWN = Memory()
NOTHING_LEARNT = Profile()


class Detector:
    """Streaming and causal: what it tells depends on the samples so far, and not on how they were batched."""

    def __init__(
        self,
        settings: Settings,
        memory: Memory = NOTHING_KNOWN,
        profile: Profile = NOTHING_LEARNT,
        weights: Weights | None = None,
    ) -> None:
        self._settings = settings = replace(settings, piece_grams=profile.piece_grams or settings.piece_grams)
        zero, level = (
            None if counts is None else counts / settings.counts_per_gram
            for counts in (memory.zero_counts, memory.level_counts)
        )
        self._attitude = Attitude(memory.up, memory.gyro_bias_dps, profile.offset_g)
        self._profile, self._tilt = profile, Tilt(settings, self._attitude)
        self._frame_filter, self._imu_features = FrameFilter(), ImuFeatures(settings)
        self._load_features, self._network = LoadFeatures(settings), Network(weights or read_weights())
        self._level = Level(settings.piece_grams, zero, level)
        self._caller = Caller(settings, self._level)
        self._saved_imu: list[ImuSample] = []
        self._saved_load: list[LoadSample] = []
        self._imu, self._load = np.empty((0, 7)), np.empty((0, 2))
        """The rows of the step that has not ended yet."""
        self._next_step: int | None = None
        self._last: Step | None = None
        self._now = self._woken_at = -math.inf

    def feed(self, samples: Iterable[Sample]) -> list[Event]:
        """Takes both sensors' samples in time order. Either may be absent, or go silent and come back."""
        for sample in samples:
            if isinstance(sample, LoadSample):
                self._saved_load.append(sample)
            else:
                self._saved_imu.append(sample)
            self._now = sample[0]
            if self._wakes(sample):
                self._woken_at = self._now
        # A call of NumPy costs as much as many samples, so none is made until it could tell something.
        due_s = ((self._next_step or 0) + 1) * STEP_S - 0.5 / SLOT_HZ + DOZING_S * self.at_rest
        if self._now < due_s and self._next_step is not None and not self._tilt.near_limit:
            return []
        imu, load = np.array(self._saved_imu).reshape(-1, 7), np.array(self._saved_load).reshape(-1, 2)
        self._saved_imu, self._saved_load = [], []
        return self.feed_arrays(imu, load)

    def feed_arrays(self, imu: Array, load: Array) -> list[Event]:
        """The same for rows of numbers, laid out as the samples are. It is many times faster."""
        times = np.sort(np.concatenate([imu[:, 0], load[:, 0]]))
        if not len(times):
            return []
        self._now, numbers = float(times[-1]), slot_of(times) // SLOTS
        if len(imu):
            self._imu = np.concatenate([self._imu, self._frame_filter.filter(imu)])
        self._load = np.concatenate([self._load, load / (1, self._settings.counts_per_gram)])
        events, start = [], int(numbers[0]) if self._next_step is None else self._next_step
        while start < numbers[-1]:
            # Each step ends with the first sample that lies beyond it.
            enders = numbers.searchsorted(np.arange(start, min(start + LONGEST_RUN, numbers[-1])), "right")
            silent = enders[LONGEST_GAP:] == enders[:-LONGEST_GAP]
            count = int(silent.argmax()) + LONGEST_GAP if silent.any() else len(enders)
            events += self._run(range(start, start + count), times[enders[:count]].tolist())
            start = int(numbers[enders[count]]) if count < len(enders) else start + count
        self._next_step = start
        return events + self._tilt.look_ahead(self._imu)

    @property
    def reading(self) -> Reading:
        last, attitude, caller = self._last, self._attitude, self._caller
        if last is None:
            return Reading()
        weighing = last.weighing and self._level.known
        tilting = attitude.up is not None and last.time_s - self._tilt.felt_at < SILENT_S
        stirred = caller.stirred_at == last.time_s
        untold_grams = last.weighings[0] - self._level.at(last) if stirred else 0.0
        moved_at = max(caller.stirred_at, caller.shaken_at, self._tilt.woke_at)
        return Reading(
            grams=self._level.load_grams + untold_grams if weighing else None,
            tilt_degrees=attitude.tilt_degrees if tilting else None,
            lean_degrees=attitude.lean_degrees if tilting else 0.0,
            still_s=self._now - moved_at if (weighing or tilting) and moved_at < last.time_s else 0.0,
        )

    @property
    def at_rest(self) -> bool:
        """Nothing has stirred and the tower is far from a tip, so no event can be due for 50 ms or more."""
        upright = self._attitude.tilt_degrees < self._settings.tip_degrees / 2
        return upright and self._caller.at_rest and self._woken_at < (self._next_step or 0) * STEP_S

    @property
    def memory(self) -> Memory:
        level, gain = self._level, self._settings.counts_per_gram
        grams = level.to_remember(self._last)
        return Memory(
            zero_counts=(grams - level.load_grams) * gain if level.known else None,
            level_counts=grams * gain if level.known else None,
            up=self._attitude.up,
            gyro_bias_dps=self._attitude.bias_dps,
        )

    def _wakes(self, sample: Sample) -> bool:
        if (last := self._last) is None:
            return True
        if isinstance(sample, LoadSample):
            off_grams = sample.counts / self._settings.counts_per_gram - last.weighings[0]
            return not last.weighing or abs(off_grams) > STIR_PIECES * self._settings.piece_grams
        rest = self._tilt.frame
        return math.dist(sample[1:4], rest[1:4]) > WAKING_G or math.dist(sample[4:], rest[4:]) > WAKING_DPS

    def _run(self, steps: range, known_at: list[float]) -> list[Event]:
        (imu, self._imu), (load, self._load) = (_split(rows, steps.stop) for rows in (self._imu, self._load))
        times, frames = ends_s(steps).tolist(), self._imu_features.resample(imu, steps)
        events, tilts, leans = self._tilt.follow(imu, frames, times, known_at)
        if self._level.measured_drag is None and self._attitude.up:
            self._level.assume_drag(self._profile.drag_for(self._attitude.up))
        motion, jolts = self._imu_features.compute(frames, np.array(tilts))
        weight = self._load_features.compute(load, steps)
        chances = self._network.run(np.concatenate([weight.inputs, motion], axis=1))
        arrays = (frames.live, jolts, *weight[1:], chances[:, len(KINDS) :], *chances.T[: len(KINDS)])
        columns = (times, known_at, tilts, leans, *(array.tolist() for array in arrays))
        for self._last in map(Step._make, zip(*columns, strict=True)):
            if event := self._caller.add(self._last):
                events.append(event)
        return sorted(events, key=lambda event: (event.known_at, event.event == "tipped"))


def _split(rows: Array, step: int) -> tuple[Array, Array]:
    count = slot_of(rows[:, 0]).searchsorted(step * SLOTS)
    return rows[:count], rows[count:]
