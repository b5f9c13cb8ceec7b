"""A fact changes only where the recordings show it. These scales and leans are made up, which is quick."""

import math
import tracemalloc
from random import Random

import pytest

from towerkeeper.detect import ImuSample, LoadSample, Memory, Profile, Settings, Tower
from towerkeeper.learning import fitting
from towerkeeper.learning.fitting import Labelled, measure
from towerkeeper.recordings.truth import Truth

UP, STEP_S = (0.0, 0.0, 1.0), 4.0
KNOWN = Profile(drag_grams=(6.0, 0.0, 0.0), up=UP)


class ExactAttitude:
    """Stands in for the filter, which would need a gyro that agrees with these leans."""

    def __init__(self, up, bias_dps, offset_g):
        self.up, self.offset, self.g = UP, self, offset_g

    def add(self, sample):
        self.lean = (sample.ax_g, sample.ay_g, 0.0)


@pytest.fixture(autouse=True)
def _exact_attitude(monkeypatch):
    monkeypatch.setattr(fitting, "Attitude", ExactAttitude)


def drill(seed, drag=0.0, wave=0.0, pawn=2.0, steps=20, wrong=(), hz=10):
    """Two pawns go on and come off, again and again. The scale may swing by `wave` grams."""
    rng, signs = Random(seed), [1, 1, -1, -1] * (steps // 4)
    period_s = rng.uniform(3, 12)

    def samples():
        pawns = []
        for step, sign in enumerate(signs):
            leaning = rng.uniform(-0.1, 0.1), rng.uniform(-0.1, 0.1)
            pawns.append((pawn * rng.uniform(0.95, 1.05), *leaning)) if sign > 0 else pawns.pop()
            grams, east, north = (sum(each[part] for each in pawns) for part in range(3))
            for tick in range(hz):
                at = STEP_S * (step + 1) - 1 + tick / hz
                yield ImuSample(at, east, north, 1.0, 0, 0, 0)
                yield LoadSample(at, grams + drag * east + wave * math.sin(2 * math.pi * at / period_s))

    truths = [
        Truth(
            start=STEP_S * n, end=STEP_S * (n + 1), action="", net_grams=-2 * sign if n in wrong else 2 * sign
        )
        for n, sign in enumerate(signs)
    ]
    return Labelled(Settings(tower=Tower(rocks=True), piece_grams=2.0), samples(), truths, Memory())


@pytest.mark.parametrize("wave", [0.0, 0.15, 0.3, 1.0])
def test_a_scale_that_swings_gains_no_drag_and_loses_none(wave):
    for seed in range(20):
        free, dragging = measure(Profile(), [drill(seed, 0, wave)]), measure(KNOWN, [drill(seed, 6, wave)])

        assert (free.profile.drag_grams, dragging.profile.drag_grams) == ((0, 0, 0), KNOWN.drag_grams)
        assert (free.profile.piece_grams or 2) == pytest.approx(2, rel=0.08)


@pytest.mark.parametrize(("known", "drag"), [(Profile(), 7.0), (KNOWN, 0.0)], ids=["stiff", "mended"])
def test_a_wire_that_has_changed_is_measured_through_a_wrong_label(known, drag):
    profile, wander_grams = measure(known, [drill(1, drag, pawn=2.3, wrong=[9])])

    assert profile.drag_grams == pytest.approx((drag, 0, 0), abs=1)
    assert (profile.piece_grams, wander_grams) == (pytest.approx(2.3, rel=0.03), None)


def test_samples_are_not_kept():
    def peak_bytes(hz):
        recording = drill(0, steps=100, hz=hz)
        tracemalloc.start()
        measure(Profile(), [recording])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(hz=100) < peak_bytes(hz=10) + 50_000
