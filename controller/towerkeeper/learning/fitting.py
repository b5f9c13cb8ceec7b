"""Internal: learns a rig's profile from labelled recordings."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from msgspec.structs import replace

from towerkeeper.detect import Detector, Event, Memory, Profile, Settings
from towerkeeper.detect.events import Vector
from towerkeeper.detect.signal.attitude import Attitude
from towerkeeper.detect.signal.frames import is_blank, is_railed
from towerkeeper.detect.signal.vectors import ZERO, LeastSquares, centre, dot, minus, scaled
from towerkeeper.detect.signal.window import spread
from towerkeeper.recordings.truth import Truth, match_calls
from towerkeeper_hw.samples import ImuSample, Sample

REST_S = 0.6
"""The end of each call, by when the hand has gone."""

MOST_DRAG = 10.0
"""Grams for each radian of lean. A stiff wire drags about this much."""

STEP_PIECES = 0.06
"""How well a change of weight matches its label when nothing drags: pieces vary by this much."""

LIGHTEST = (0.6, 1.6)
"""A change within these shares of the lightest piece's stated weight is one of that piece."""


class Lesson(NamedTuple):
    """A labelled recording, in memory."""

    settings: Settings
    samples: Sequence[Sample]
    truths: Sequence[Truth]
    memory: Memory = Memory()


class Repose(NamedTuple):
    """The table at the end of a call."""

    truth: Truth
    grams: float
    scatter_grams: float
    lean: Vector


def learn(game: str, lessons: Sequence[Lesson]) -> Profile:
    """The sensors are learnt first, so that the pieces are measured through them."""
    profile = _sensors(game, lessons)
    stated = lessons[-1].settings.piece_grams
    played = [(lesson, play(lesson, profile)) for lesson in lessons]
    weighed = [
        abs(call.changes[0].grams)
        for lesson, events in played
        for call in match_calls(lesson.truths, events, stated)
        if len(call.changes) == 1 and call.truth.fell_at is None and call.truth.action in ("place", "lift")
    ]
    lightest = [grams for grams in weighed if LIGHTEST[0] < grams / stated < LIGHTEST[1]]
    profile = replace(profile, piece_grams=round(median(lightest), 3) if len(lightest) > 2 else None)
    return profile


def play(lesson: Lesson, profile: Profile) -> list[Event]:
    return Detector(lesson.settings, lesson.memory, profile).feed(lesson.samples)


def _sensors(game: str, lessons: Sequence[Lesson]) -> Profile:
    offset_g, up, runs = ZERO, None, []
    for lesson in lessons:
        attitude = Attitude(lesson.memory.up, lesson.memory.gyro_bias_dps, offset_g)
        runs.append(list(_rests(lesson, attitude)))
        offset_g, up = attitude.offset.g, attitude.up or up
    settings, scatters = lessons[-1].settings, sorted(rest.scatter_grams for run in runs for rest in run)
    profile = Profile(game=game, offset_g=_rounded(offset_g))
    if scatters:
        noise_grams = scatters[len(scatters) // 4]
        shaking = sum(scatter > 2 * noise_grams for scatter in scatters) / len(scatters)
        profile = replace(profile, noise_grams=round(noise_grams, 4), shaking_share=round(shaking, 3))
    if up and settings.tower.rocks:
        profile = replace(profile, up=_rounded(up), drag_grams=_rounded(_drag(runs, settings.piece_grams)))
    return profile


def _rests(lesson: Lesson, attitude: Attitude) -> Iterator[Repose]:
    samples = iter(lesson.samples)
    for truth in lesson.truths:
        readings, leans = [], []
        for sample in samples:
            if isinstance(sample, ImuSample):
                if not (is_blank(sample) or is_railed(sample)):
                    attitude.add(sample)
            elif sample.time_s > truth.end - REST_S:
                readings.append(sample.counts / lesson.settings.counts_per_gram)
                leans.append(attitude.lean)
            if sample.time_s > truth.end:
                break
        if len(readings) > 2:
            yield Repose(truth, median(readings), spread(readings), centre(leans))


def _drag(runs: Sequence[Sequence[Repose]], piece_grams: float) -> Vector:
    """What the weight did from one rest to the next, beyond the label, against what the lean did."""
    steps = [
        (minus(after.lean, before.lean), after.grams - before.grams - after.truth.net_grams)
        for run in runs
        for before, after in pairwise(run)
        if after.truth.net_grams is not None and after.truth.start <= before.truth.end + REST_S
    ]
    drag, error = ZERO, STEP_PIECES * piece_grams
    for wild in (math.inf, piece_grams / 2, piece_grams / 4):
        fit = LeastSquares(MOST_DRAG)
        for turn, grams in steps:
            # A label that is a whole piece out must not bend the line.
            fit.add(turn, grams, error * (1 + ((grams - dot(drag, turn)) / min(wild, piece_grams)) ** 2))
        drag = fit.solve()
    # The drag is kept only as far as it explains anything, or a free wire would gain a false one.
    before = median([abs(grams) for _, grams in steps] or [0.0])
    after = median([abs(grams - dot(drag, turn)) for turn, grams in steps] or [0.0])
    return scaled(drag, float(after < before))


def _rounded(vector: Vector) -> Vector:
    return round(vector[0], 4), round(vector[1], 4), round(vector[2], 4)
