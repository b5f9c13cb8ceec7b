"""What must make no difference to a call."""

import math
from functools import cache
from random import Random

import pytest
from msgspec.structs import replace

from towerkeeper.detect import Detector, Merger, Settings, Tower
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper_hw.samples import Batch, ImuSample, LoadSample


@cache
def played(game):
    scene = Scene(game, "brisk", seed=1, seconds=50)
    samples = [sample for batch in scene.batches() for sample in batch]
    events = Detector(scene.settings).feed(samples)
    assert {"placed", "fell"} <= {event.event for event in events}
    return scene.settings, samples, events


@pytest.fixture(params=["tipsy-tower", "tower-of-power"])
def recording(request):
    return played(request.param)


def same(events, slack_grams=None):
    close = pytest.approx
    return [(e.event, e.sure, e.known_at, close(e.at), close(e.grams, abs=slack_grams)) for e in events]


def test_cutting_a_recording_short(recording):
    settings, samples, events = recording
    for cut in Random(1).sample([event.known_at for event in events], 5):
        told = Detector(settings).feed(sample for sample in samples if sample.time_s <= cut)
        assert told == [event for event in events if event.known_at <= cut]


@pytest.mark.parametrize("size", [1, 700])
def test_the_size_of_the_batches(recording, size):
    settings, samples, events = recording
    detector = Detector(settings)
    batches = (samples[start : start + size] for start in range(0, len(samples), size))
    assert [event for batch in batches for event in detector.feed(batch)] == events


def test_the_cells_sign_and_its_zero(recording):
    settings, samples, events = recording
    flipped = [s._replace(counts=12345 - s.counts) if isinstance(s, LoadSample) else s for s in samples]
    told = Detector(replace(settings, counts_per_gram=-settings.counts_per_gram)).feed(flipped)
    assert [(e.event, e.sure, e.known_at, e.at, e.grams) for e in told] == same(events)


@pytest.mark.parametrize("seed", range(2))
def test_how_the_imu_is_mounted(recording, seed):
    settings, samples, events = recording
    rng = Random(seed)
    angles = [rng.uniform(0, math.tau) for _ in range(3)]

    def turn(x, y, z):
        for angle in angles:
            x, y, z = z, x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)
        return x, y, z

    turned = [ImuSample(s[0], *turn(*s[1:4]), *turn(*s[4:])) if len(s) > 2 else s for s in samples]
    told = Detector(settings).feed(turned)
    # Which frames of a crash run off an axis's scale depends on the mounting, and so may the weighing chosen.
    slack = settings.piece_grams / 20
    assert [(e.event, e.sure, e.known_at, e.at, e.grams) for e in told] == same(events, slack)


def test_the_merger_hands_on_every_sample_in_rising_time(recording):
    _, samples, _ = recording
    merger, merged = Merger(), []
    for start in range(0, 2000, 5):
        arrived = samples[start : start + 5]
        for kind in (LoadSample, ImuSample):
            merger.push(Batch([sample for sample in arrived if isinstance(sample, kind)], 0))
        merged += merger.pop(arrived[-1].time_s)
    merged += merger.pop(math.inf)

    times = [sample.time_s for sample in merged]
    assert times == sorted(set(times))
    assert sorted(sample[1:] for sample in merged) == sorted(sample[1:] for sample in samples[:2000])


@pytest.mark.parametrize("seed", range(12))
def test_wild_input_gives_only_events_that_make_sense(seed):
    """Any rate, gaps, stuck readings and jumps of every size, from either sensor or both."""
    rng = Random(seed)
    tower = Tower(rocks=rng.random() < 0.4, pours=rng.random() < 0.3)
    detector = Detector(Settings(tower=tower, piece_grams=rng.choice([0.1, 2, 15])))
    time_s = level = 0.0
    for _ in range(20):
        step_s = rng.choice([0.0005, 0.004, 0.004, 0.004, 0.05, 0.5])
        noise, weights = rng.choice([0, 0.05, 0.05, 20]), rng.choice([0, 0.3, 0.3, 1])
        level += rng.choice([0, 0, 2, -2, 500, -500, 1e6])
        time_s += rng.choice([0, 0, 0, 0.3, 5, 1e5])
        for _ in range(rng.choice([1, 3, 40, 300])):
            time_s += step_s
            felt = (rng.gauss(axis, noise / 20) for axis in (0, 0, 1, 0, 0, 0))
            is_weight = rng.random() < weights
            sample = LoadSample(time_s, rng.gauss(level, noise)) if is_weight else ImuSample(time_s, *felt)
            for event in detector.feed([sample]):
                assert event.at <= event.known_at == time_s
                assert math.isfinite(event.grams)
                assert (0.7 < event.confidence <= 1) if event.sure else (0 <= event.confidence < 1)
        assert detector.reading.still_s >= 0
