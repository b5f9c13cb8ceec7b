import math
import threading
from itertools import pairwise
from random import Random
from statistics import fmean

import pytest

from tests.hw.bench import HX711, NAU7802, Bench
from towerkeeper_hw.clock import SystemClock
from towerkeeper_hw.config import Display, Imu, RigConfig, ScaleSection
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import ImuSample, LoadSample
from towerkeeper_hw.world import Sensed, StillWorld

SEEDS = range(4)


class Spy:
    """Knows when each chip truly converted."""

    def __init__(self, bench):
        self.imu_at, self.scale_at = [], []
        for chip, times in ((bench.mock.imu, self.imu_at), (bench.mock._cell, self.scale_at)):
            chip.convert = self._noting(chip, chip.convert, times)

    @staticmethod
    def _noting(chip, convert, times):
        def noting(felt):
            times.append(chip.next_at)
            convert(felt)

        return noting


def true_times(samples, times):
    """For a stretch with no loss: the conversions that these samples came from."""
    first = min(range(len(times)), key=lambda index: abs(times[index] - samples[0].time_s))
    return times[first : first + len(samples)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("config", [NAU7802, HX711], ids=["nau7802", "hx711"])
def test_every_conversion_arrives_dated_within_two_milliseconds(config, seed):
    bench = Bench(config, seed=seed)
    spy = Spy(bench)
    bench.run(4)
    imu, loads = bench.run(15)

    for samples, times in ((imu, spy.imu_at), (loads, spy.scale_at)):
        errors = [s.time_s - at for s, at in zip(samples, true_times(samples, times), strict=True)]
        assert max(map(abs, errors)) < 0.002
    assert (bench.health.imu.lost, bench.health.scale.lost, bench.health.scale.rejected) == (0, 0, 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_sampler_wakes_about_once_a_conversion_and_hands_on_samples_at_once(seed):
    bench = Bench(seed=seed)
    bench.run(3)
    polls, hand_overs, ages = 0, 0, []
    while bench.clock.now() < 13:
        due_at = bench.rig.poll()
        batches = bench.rig.take()
        polls, hand_overs = polls + 1, hand_overs + bool(batches)
        ages += [bench.clock.now() - batch.samples[0].time_s for batch in batches]
        bench.clock.sleep(due_at - bench.clock.now())

    conversions = 10 * bench.health.scale.rate
    assert hand_overs == pytest.approx(conversions, abs=2)
    assert polls < 1.1 * conversions
    assert max(ages) < 0.016


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("faults", [(), ("i2c-slow",)])
def test_a_host_that_wakes_some_milliseconds_late_loses_nothing(seed, faults):
    bench, rng = Bench(seed=seed, faults=faults), Random(seed)
    spy = Spy(bench)
    bench.run(2)
    loads = []
    while bench.clock.now() < 12:
        bench.rig.show(Outputs(display=str(int(10 * bench.clock.now()))))
        bench.clock.sleep(bench.rig.poll() - bench.clock.now())
        bench.clock.sleep(rng.uniform(0, 0.006) * (rng.random() < 0.2))
        loads += [s for batch in bench.rig.take() for s in batch.samples if isinstance(s, LoadSample)]

    assert true_times(loads, spy.scale_at)[-1] == pytest.approx(loads[-1].time_s, abs=0.006)
    assert (bench.health.imu.lost, bench.health.scale.lost) == (0, 0)


@pytest.mark.parametrize("stall_s", [0.03, 0.1, 0.39, 0.45, 2.0])
def test_what_a_stall_costs_is_counted(stall_s):
    bench = Bench()
    spy = Spy(bench)
    bench.run(2)
    before = bench.run(1)
    bench.clock.sleep(stall_s)
    after = bench.run(1)

    parts = zip((ImuSample, LoadSample), before, after, (spy.imu_at, spy.scale_at), strict=True)
    for kind, early, late, times in parts:
        made = sum(early[0].time_s - 0.0025 < at < late[-1].time_s + 0.0025 for at in times)
        assert bench.reported_lost(kind) == pytest.approx(made - len(early) - len(late), abs=1)
        assert all(a.time_s < b.time_s for a, b in pairwise(early + late))
    assert (bench.health.imu.lost == 0) == (stall_s < 0.4)
    assert bench.health.scale.lost == bench.reported_lost(LoadSample) > 0


def test_samples_that_nobody_takes_are_dropped_and_counted():
    bench = Bench()
    while bench.clock.now() < 30:
        bench.clock.sleep(bench.rig.poll() - bench.clock.now())
    imu, _ = bench.run(1)

    assert len(imu) < 12 * 200
    assert bench.reported_lost(ImuSample) == bench.health.imu.lost
    assert len(imu) + bench.health.imu.lost == pytest.approx(30.75 * bench.health.imu.rate, rel=0.005)


@pytest.mark.parametrize("seed", SEEDS)
def test_readings_come_in_true_units_however_the_imu_is_mounted(seed):
    bench = Bench(seed=seed)
    bench.run(1)
    imu, loads = bench.run(1)
    bench.world.sensed = lambda time_s: Sensed(grams=250, ax_g=1.8, ay_g=2.4, az_g=0, gz_dps=300)
    bench.run(0.1)
    moved, heavier = bench.run(1)

    def length(samples, axes):
        return math.hypot(*(fmean(sample[axis] for sample in samples) for axis in axes))

    assert length(imu, (1, 2, 3)) == pytest.approx(1, abs=0.07)
    assert length(moved, (1, 2, 3)) == pytest.approx(3, abs=0.12)
    assert length(moved, (4, 5, 6)) == pytest.approx(300, abs=14)
    added = fmean(s.counts for s in heavier) - fmean(s.counts for s in loads)
    assert added / bench.mock.counts_per_gram == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize("rate_hz", [10, 20, 40])
def test_the_scale_runs_at_the_configured_rate(rate_hz):
    bench = Bench(RigConfig(scale=ScaleSection(rate_hz=rate_hz)))
    bench.run(8)
    scale = bench.health.scale
    assert scale.rate == pytest.approx(rate_hz, rel=0.03)
    assert (scale.ok, scale.lost, scale.detail) == (True, 0, "")


def test_a_seed_fixes_the_rig():
    assert Bench(seed=3).run(2) == Bench(seed=3).run(2) != Bench(seed=4).run(2)


def test_a_restart_leaves_a_running_scale_alone_and_so_keeps_its_zero():
    bench = Bench()
    bench.run(2)
    bench.rig.close()
    bench.rig = Rig(NAU7802, bench.mock.ports)
    _, loads = bench.run(0.05)
    assert loads


def test_the_rig_is_ready_once_each_part_works_or_has_failed():
    bench = Bench(HX711, faults=["scale-missing", "display-missing"])
    bench.run(0.5)
    assert not bench.rig.ready
    bench.run(1)
    assert bench.rig.ready


def test_with_nothing_on_the_bus_it_is_never_opened_and_the_table_still_moves():
    config = RigConfig(imu=Imu(fitted=False), scale=ScaleSection(fitted=False), display=Display(fitted=False))
    bench = Bench(config)
    bench.rig.close()
    with Rig(config, bench.mock.ports._replace(open_bus=pytest.fail)) as rig:
        assert rig.collect(1) == []
        rig.pressed()
        assert not rig.health().imu.fitted
    assert bench.world.time_s > 0.9


def test_in_real_time_a_thread_samples_until_the_rig_is_closed():
    mock = MockRig(NAU7802, StillWorld(), SystemClock())
    with Rig(NAU7802, mock.ports) as rig:
        rig.start()
        kinds = set()
        while len(kinds) < 2:
            batches = rig.take(timeout_s=30)
            assert batches
            kinds |= {type(batch.samples[0]) for batch in batches}
    assert "sampler" not in [thread.name for thread in threading.enumerate()]
