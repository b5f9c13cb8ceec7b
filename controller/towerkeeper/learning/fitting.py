"""Internal: measures a rig's offset, noise, wire drag and piece weight from labelled recordings.

A fact changes only where the recordings show that beyond their own scatter. It reads each sample once, and
keeps a few numbers for each call.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median, pstdev
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from towerkeeper.detect import Memory, Profile, Settings
from towerkeeper.detect.attitude import Attitude
from towerkeeper.detect.events import Vector
from towerkeeper.detect.vectors import ZERO
from towerkeeper.detect.windows import Array
from towerkeeper.recordings.truth import Truth
from towerkeeper_hw.samples import GRAVITY_G, ImuSample, Sample

REST_S = 0.6
"""The end of each call, by when the hand has gone."""

LONGEST_GAP_S = 30.0
"""Between two calls that are further apart, the cell may have drifted."""

ONE_PIECE = (0.6, 1.6)
"""A change within these shares of the lightest piece's stated weight is one of that piece."""

STIFF_WIRE_GRAMS = 10.0
"""What a stiff wire drags, for each radian of lean."""

FEWEST_STEPS = {"weight": 6, "drag": 12}

PIECES_VARY = 0.06
"""By this share of their weight, so no fit can be closer."""

STEADY_PIECES = 0.2
"""A scale whose steps scatter by more than this share of a piece measures neither drag nor weight."""

DRAG_EXPLAINS = 0.75
"""A drag is real if it explains this share of the steps' variance. By chance that happens once in 500."""

WEIGHT_ERROR = 0.025
"""The largest standard error of a piece's weight that is kept, as a share of it."""


class Labelled(NamedTuple):
    settings: Settings
    samples: Iterable[Sample]
    truths: Sequence[Truth]
    memory: Memory = Memory()


class Measured(NamedTuple):
    profile: Profile
    """Its `piece_grams` is None unless these recordings have measured it."""
    wander_grams: float | None
    """By how much the weight wanders from one call to the next, if that is too much to measure by."""


class _Rest(NamedTuple):
    """The table at the end of a call."""

    truth: Truth
    grams: float
    scatter_grams: float
    lean: Vector | None
    """None while the IMU is silent."""


def measure(known: Profile, recordings: Iterable[Labelled]) -> Measured:
    """What the recordings cannot measure, as with a silent sensor, stays as it is in `known`."""
    profile, runs, up = replace(known, piece_grams=None), [], None
    for recording in recordings:
        settings, memory = recording.settings, recording.memory
        attitude = Attitude(memory.up, memory.gyro_bias_dps, profile.offset_g)
        runs.append(list(_rests(recording, attitude)))
        if any(rest.lean for rest in runs[-1]):
            profile, up = replace(profile, offset_g=_rounded(attitude.offset.g)), attitude.up
    if scatters := sorted(rest.scatter_grams for run in runs for rest in run):
        noise_grams = scatters[len(scatters) // 4]
        shaking = sum(scatter > 2 * noise_grams for scatter in scatters) / len(scatters)
        profile = replace(profile, noise_grams=round(noise_grams, 4), shaking_share=round(shaking, 3))
    up = up if settings.tower.rocks else None
    steps = [step for run in runs for step in _steps(run, settings.piece_grams, leaning=up is not None)]
    return _fit(profile, up, np.array(steps).reshape(-1, 5), settings.piece_grams)


def _rests(recording: Labelled, attitude: Attitude) -> Iterator[_Rest]:
    samples, felt_at = iter(recording.samples), -math.inf
    for truth in recording.truths:
        readings, lean = [], None
        for sample in samples:
            if isinstance(sample, ImuSample):
                if GRAVITY_G[0] < math.hypot(*sample[1:4]) < GRAVITY_G[1]:  # Not reset, and not jammed.
                    attitude.add(sample)
                    felt_at = sample.time_s
            elif truth.end - REST_S < sample.time_s <= truth.end:
                felt = attitude.up and sample.time_s - felt_at < REST_S
                readings.append((sample.counts, *(attitude.lean if felt else (math.nan,) * 3)))
            if sample.time_s > truth.end:
                break
        if len(readings) > 2:
            grams = [counts / recording.settings.counts_per_gram for counts, *_ in readings]
            if np.isfinite(mean := np.mean(readings, axis=0)[1:]).all():
                lean = _rounded(mean)
            yield _Rest(truth, median(grams), pstdev(grams), lean)


def _steps(rests: Sequence[_Rest], piece_grams: float, leaning: bool) -> Iterator[list[float]]:
    """For each call of one piece or none: the change of lean, of pieces and of weight."""
    for before, after in pairwise(rests):
        net_grams, turn = after.truth.net_grams, np.subtract(after.lean or ZERO, before.lean or ZERO)
        if net_grams is None or after.truth.start > before.truth.end + LONGEST_GAP_S:
            continue
        one = ONE_PIECE[0] < abs(net_grams) / piece_grams < ONE_PIECE[1]
        if (one or net_grams == 0) and (not leaning or (before.lean and after.lean)):
            yield [*turn * leaning, np.sign(net_grams), after.grams - before.grams]


def _fit(profile: Profile, up: Vector | None, steps: Array, stated_grams: float) -> Measured:
    """Fits corrections to the known drag and the stated weight, and keeps those that are significant."""
    if np.count_nonzero(steps[:, 3]) < FEWEST_STEPS["weight"]:
        return Measured(profile, None)
    drag = np.array(profile.drag_for(up) if up else ZERO)
    rows, excess = steps[:, :4], steps[:, 4] - steps[:, :4] @ [*drag, stated_grams]
    priors, least = [STIFF_WIRE_GRAMS] * 3 + [stated_grams], PIECES_VARY * stated_grams
    # A few steps may be mislabelled. Only the worst tenth can go, or a wandering scale would look steady.
    misses = abs(excess - rows @ _ridge(rows, excess, least, priors)[0])
    good = misses <= max(np.quantile(misses, 0.9), 4 * np.median(misses))
    rows, excess = rows[good], excess[good]

    def solve(rows: Array) -> tuple[Array, Array, float]:
        residuals = excess - rows @ _ridge(rows, excess, least, priors)[0]
        freedom = len(rows) - np.count_nonzero(rows.any(axis=0))
        scatter = max(math.sqrt(residuals @ residuals / freedom), least)
        return *_ridge(rows, excess, scatter, priors), scatter

    both, errors, scatter = solve(rows)
    fit, _, scatter_without_drag = solve(rows * [0, 0, 0, 1])
    if scatter > STEADY_PIECES * stated_grams:
        return Measured(profile, scatter)
    if up and len(rows) >= FEWEST_STEPS["drag"]:
        fit = both if scatter**2 < (1 - DRAG_EXPLAINS) * scatter_without_drag**2 else fit
        profile = replace(profile, up=_rounded(up), drag_grams=_rounded(drag + fit[:3]))
    if errors[3] < WEIGHT_ERROR * stated_grams:
        profile = replace(profile, piece_grams=round(stated_grams + float(both[3]), 3))
    return Measured(profile, None)


def _ridge(rows: Array, values: Array, error: float, priors: Sequence[float]) -> tuple[Array, Array]:
    """Least squares, where each unknown is expected within its prior of zero. Gives standard errors too."""
    covariance = np.linalg.inv(rows.T @ rows / error**2 + np.diag(np.power(priors, -2.0)))
    return covariance @ rows.T @ values / error**2, np.sqrt(covariance.diagonal())


def _rounded(vector: Iterable[float]) -> Vector:
    x, y, z = (round(float(part), 4) for part in vector)
    return x, y, z
