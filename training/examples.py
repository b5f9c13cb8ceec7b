"""Turns a clip into what the network is shown, and what it should answer, which the truth decides."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from towerkeeper.detect.features import LOAD_INPUTS, WEIGHINGS, ImuFeatures, Load, LoadFeatures
from towerkeeper.detect.filters import FrameFilter
from towerkeeper.detect.neural_network import KINDS
from towerkeeper.detect.windows import SLOTS, STEP_S, Array, ends_s, slot_of
from towerkeeper.recordings.truth import Truth
from training.augment import augment
from training.clips import Clip
from training.draws import Draws

NONE, PLACED, REMOVED, FELL = range(len(KINDS))
KIND_OF_ACTION = {"place": PLACED, "lift": REMOVED}

RIGHT_PIECES, RIGHT_SHARE = 0.12, 0.003
"""A weighing within this share of a piece, plus this of the change, is right. From twice that it is wrong."""

FREE_S = 0.14
"""A move must be known this long after the release, and may be from the release on."""

LEFT_ALONE_STEPS = 6
"""A piece that has weighed true for this long may be known too, though a hand comes back to straighten it."""

FLIGHT_S, SHORTEST_FLIGHT_S = 0.35, 0.06
"""A fall may be known from the first of these before its landing, and must be from the second."""

KEPT_S, FADING_S = 1.0, 0.6
"""A move stays the answer for this long, unless another begins, and may stay for a little longer."""

JUST_LOST_STEPS, JUST_LOST_EMPHASIS = 12, 3
"""Lifts and falls are told apart just after the weight has gone, so those steps count for more."""


class Example(NamedTuple):
    """One row for each step."""

    inputs: NDArray[np.float32]
    allowed: NDArray[np.bool_]
    """The kinds that are right answers. Where all are, nothing is learnt."""
    trusted: NDArray[np.float32]
    """For each weighing, 1 if it is a true load, 0 if it is not, and NaN if either answer will do."""
    emphasis: NDArray[np.float32]
    """How much the kind counts. It follows from the readings alone, so probabilities stay calibrated."""


def example(original: Clip, draws: Draws) -> Example:
    clip, stretch, drift, has_scale = augment(original, draws)
    first = int(draws.between(0, 0.3 * clip.seconds) / STEP_S) * draws.chance(0.6)
    steps = range(first, int(clip.seconds / STEP_S))
    times = ends_s(steps)

    def within(rows: Array) -> Array:
        start, stop = slot_of(rows[:, 0]).searchsorted([steps.start * SLOTS, steps.stop * SLOTS])
        return rows[start:stop]

    load = LoadFeatures(clip.settings).compute(within(clip.load), steps)
    imu = ImuFeatures(clip.settings)
    frames = imu.resample(FrameFilter().filter(within(clip.imu)), steps)
    motion, _ = imu.compute(frames, clip.tilts.take(steps, mode="clip"))
    labels = _Labels(times / stretch, load, np.interp(times - 0.1, *drift.T), clip.settings.piece_grams)
    truths = [truth for truth in original.truths if truth.action != "undone"]
    for truth, after_grams in zip(truths, _loads_after(original, truths), strict=True):
        labels.add(truth, after_grams)
    allowed, trusted = labels.finish(has_scale and len(clip.load) > 0)
    if not has_scale:
        load.inputs[:, : LOAD_INPUTS - 3] = 0
    earlier = load.grams.take(np.arange(len(steps)) - JUST_LOST_STEPS, mode="clip")
    just_lost = has_scale & (load.grams < earlier - clip.settings.piece_grams / 2)
    inputs = np.hstack([load.inputs, motion], dtype=np.float32)
    return Example(inputs, allowed, trusted, np.where(just_lost, JUST_LOST_EMPHASIS, 1).astype(np.float32))


def _loads_after(clip: Clip, truths: list[Truth]) -> Array:
    """The weight at the end of each call. The truth gives its steps, and the scale only their slow drift."""
    if not len(clip.load):
        return np.zeros(len(truths))
    ends = np.array([truth.end for truth in truths])
    moments = ends[:, None] - np.linspace(0, 0.4, 31)
    measured = np.median(clip.load[:, 1].take(clip.load[:, 0].searchsorted(moments), mode="clip"), axis=1)
    changes = np.diff(measured, prepend=measured[0])
    for index, truth in enumerate(truths[1:], 1):
        if truth.net_grams is not None and abs(truth.start - ends[index - 1]) < 0.1:
            changes[index] = truth.net_grams
    told = changes.cumsum()
    return np.asarray(told + median_filter(measured - told, 5, mode="mirror"))


class _Labels:
    def __init__(self, times: Array, load: Load, drift_grams: Array, piece_grams: float) -> None:
        self._times, self._live, self._piece = times, load.live, piece_grams
        self._weighings = load.weighings - drift_grams[:, None]
        self._allowed = np.zeros((len(times), len(KINDS)), bool)
        self._trusted = np.full((len(times), len(WEIGHINGS)), np.nan, np.float32)
        self._labelled = np.zeros(len(times), bool)

    def _span(self, start_s: float, end_s: float) -> slice:
        return slice(*self._times.searchsorted([start_s, end_s]))

    def add(self, truth: Truth, after_grams: float) -> None:
        call = self._span(truth.start, truth.end)
        if call.start == call.stop:
            return
        self._allowed[call, NONE] = True
        self._labelled[call] = call.start > 0 or truth.start < 0.1
        kind = KIND_OF_ACTION.get(truth.action)
        released_at = truth.released_at if kind else None
        if released_at is not None:
            self._allowed[self._span(released_at - STEP_S, truth.end), kind] = True
        if truth.net_grams is not None:
            self._trust(truth, call, released_at, after_grams)
        if truth.fell_at is not None:
            self._allowed[self._span(truth.fell_at - FLIGHT_S, truth.end), FELL] = True
            self._require(FELL, truth.fell_at - SHORTEST_FLIGHT_S, truth, after_grams)
        elif kind and released_at is not None:
            self._require(kind, released_at + FREE_S, truth, after_grams)

    def _trust(self, truth: Truth, call: slice, released_at: float | None, after_grams: float) -> None:
        times, net, fell_at = self._times[call, None], truth.net_grams or 0.0, truth.fell_at
        slack = RIGHT_PIECES * self._piece + RIGHT_SHARE * abs(net)
        after = np.abs(self._weighings[call] - after_grams) / slack
        before = np.abs(self._weighings[call] - after_grams + net) / slack
        over_at = max(released_at + FREE_S if released_at else 0, fell_at + FREE_S if fell_at else 0)
        errors = np.where(times < over_at, before, after)
        trusted = np.where(errors < 1, 1, np.where(errors > 2, 0, np.nan))
        if released_at is not None:
            alone = np.convolve(after[:, 0] < 1, np.ones(LEFT_ALONE_STEPS))[: len(times)] == LEFT_ALONE_STEPS
            self._allowed[call, KIND_OF_ACTION[truth.action]] |= alone
            trusted[(alone[:, None] | (times > released_at)) & (times < over_at) & (after < 2)] = np.nan
        if fell_at is not None:
            # A piece may stand for a while before it falls, and the truth does not say what that weighed.
            trusted[self._times[call] > min(released_at or fell_at, fell_at - FLIGHT_S)] = np.nan
            flying, over = (times > fell_at - SHORTEST_FLIGHT_S), times >= over_at
            trusted = np.where(flying & (~over | (after > 2)), 0, np.where(over & (after < 1), 1, trusted))
        self._trusted[call] = trusted

    def _require(self, kind: int, from_s: float, truth: Truth, after_grams: float) -> None:
        rest = self._span(from_s + FREE_S, truth.end)
        settled = np.flatnonzero(self._trusted[rest, 0] == 1)
        settled_at = self._times[rest][settled[0]] if len(settled) else truth.end
        until_s = max(from_s + KEPT_S, settled_at + 0.6 * KEPT_S)
        # Of a fall in parts only the first is labelled, but the last is just before the weight is right.
        for start_s, end_s in ((from_s, from_s + KEPT_S), (max(settled_at - FREE_S, from_s), until_s)):
            self._allowed[self._span(start_s, min(end_s, truth.end))] = np.arange(len(KINDS)) == kind
        self._allowed[self._span(until_s + FADING_S, truth.end), 1:] = False
        later = self._span(truth.end, max(until_s + FADING_S, truth.end))
        stirred = np.abs(self._weighings[later, 0] - after_grams) > 0.3 * self._piece
        self._allowed[later, kind] = stirred.cumsum() < 2

    def finish(self, has_scale: bool) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
        """Nothing is asked of a scale that is silent or has just come back."""
        silences = np.concatenate([[1], ~self._live[1:]]).cumsum()
        ago = np.arange(len(silences))[:, None] - [12, 40]
        fresh, unseen = (np.where(ago < 0, 0, silences[ago.clip(0)]) != silences[:, None]).T
        self._trusted[fresh | (not has_scale)] = np.nan
        self._allowed[~self._labelled | (unseen & has_scale)] = True
        return self._allowed, self._trusted
