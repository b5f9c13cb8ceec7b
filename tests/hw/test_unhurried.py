"""While the table is still, samples are handed on in batches."""

from itertools import pairwise

import pytest

from tests.hw.bench import HX711, NAU7802, Bench, Script
from towerkeeper_hw.config import RigConfig, ScaleSection
from towerkeeper_hw.samples import ImuSample, LoadSample
from towerkeeper_hw.world import Sensed


def deliveries(bench, seconds):
    """Each time that the reader would wake: when, and with what."""
    found, until = [], bench.clock.now() + seconds
    while bench.clock.now() < until:
        due_at = bench.rig.poll()
        if batches := bench.rig.take():
            found.append((bench.clock.now(), [sample for batch in batches for sample in batch.samples]))
        bench.clock.sleep(due_at - bench.clock.now())
    return found


def unhurried(*arguments, **more):
    bench = Bench(*arguments, **more)
    bench.run(6)
    bench.rig.hurry(False)
    return bench


@pytest.mark.parametrize(
    ("config", "faults"),
    [
        (NAU7802, ()),
        (NAU7802, ("i2c-slow", "imu-substitute")),
        (NAU7802, ("scale-slow",)),
        (HX711, ()),
        (RigConfig(scale=ScaleSection(fitted=False)), ()),
    ],
    ids=["nau7802", "slow-bus", "slow-scale", "hx711", "imu-alone"],
)
def test_the_reader_wakes_a_quarter_as_often_and_no_sample_is_lost_or_stale(config, faults):
    bench = unhurried(config, faults=faults)

    found = deliveries(bench, 10)

    assert len(found) < 10 * 24
    if config is NAU7802 and "scale-slow" not in faults:
        assert all(len(set(map(type, samples))) == 2 for _, samples in found)
    assert max(at - sample.time_s for at, samples in found for sample in samples) < 0.075
    assert (bench.health.imu.lost, bench.health.scale.lost) == (0, 0)
    for kind, part in ((ImuSample, bench.health.imu), (LoadSample, bench.health.scale)):
        times = [sample.time_s for _, samples in found for sample in samples if isinstance(sample, kind)]
        assert len(times) == pytest.approx(10 * part.rate, rel=0.03)
        assert all(after - before < 1.6 / part.rate for before, after in pairwise(times))


@pytest.mark.parametrize("lifted_at", [7.0, 7.012, 7.025, 7.037])
def test_a_jump_in_weight_is_handed_on_at_once_with_all_that_the_imu_has(lifted_at):
    bench = unhurried(world=Script(lambda at: Sensed(grams=150 - 2 * (at > lifted_at))))

    found = deliveries(bench, 2)

    rest = next(sample.counts for sample in found[0][1] if isinstance(sample, LoadSample))
    at, samples = next(
        (at, samples)
        for at, samples in found
        if any(isinstance(sample, LoadSample) and abs(sample.counts - rest) > 1000 for sample in samples)
    )
    assert at - lifted_at < 0.02
    assert at - samples[-1].time_s < 0.01
