import math
from functools import cache
from itertools import chain, pairwise
from random import Random
from statistics import fmean

import pytest

from tests.hw.bench import HX711, NAU7802, Bench, Script
from towerkeeper_hw.config import Display, Imu, RigConfig
from towerkeeper_hw.drivers.mpu6050 import FIFO_R_W
from towerkeeper_hw.errors import HardwareError, PinsBusy
from towerkeeper_hw.mock.cell import MockCell
from towerkeeper_hw.mock.faults import FAULTS
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.spikes import NOISY, SpikeFilter
from towerkeeper_hw.world import Sensed

SEEDS = range(3)
LOOSE_WIRE_NAMED_S = 1.5
# What these do to the samples is the detector's to undo. test_lock_ups.py and test_drift.py have them.
PASSED_ON = ("imu-jammed", "imu-offset", "imu-misplaced", "scale-drifting")
CASES = [
    pytest.param(config, fault, id=f"{config.scale.chip}-{fault}")
    for config, parts in ((NAU7802, ("imu", "i2c", "scale", "display")), (HX711, ("scale", "pico")))
    for fault in FAULTS
    if fault.startswith(parts) and fault not in PASSED_ON
]
SAID = {
    "imu-missing": ("imu", "No MPU6050 at 0x68"),
    "imu-frozen": ("imu", "frozen"),
    "display-missing": ("display", "No display at 0x70"),
    "scale-stuck": ("scale", "stuck"),
    "scale-overload": ("scale", "overloaded"),
    "pico-unplugged": ("scale", "No Pico"),
    ("nau7802", "scale-noisy"): ("scale", "jump at random"),
    ("nau7802", "scale-missing"): ("scale", "No NAU7802"),
    ("hx711", "scale-missing"): ("scale", "missing"),
}


@cache
def still_readings(config, seed):
    bench = Bench(config, seed=seed)
    bench.run(1)
    imu, loads = bench.run(1)
    return [fmean(axis) for axis in list(zip(*imu, strict=True))[1:]], fmean(s.counts for s in loads)


def check_that_it_says_why(bench, part, words):
    health, other = (getattr(bench.health, name) for name in (part, "scale" if part == "imu" else "imu"))
    assert (health.ok, words in health.detail, bool(health.remedy)) == (False, True, True)
    assert (other.ok, other.lost) == (True, 0)


@pytest.mark.parametrize("at_boot", [True, False], ids=["boot", "play"])
@pytest.mark.parametrize(("config", "fault"), CASES)
def test_a_fault_is_named_lets_no_bad_sample_through_and_is_over_two_seconds_after_repair(
    config, fault, at_boot
):
    check_fault(config, fault, at_boot, seed=(list(FAULTS).index(fault) + (not at_boot)) % len(SEEDS))


@pytest.mark.parametrize("seed", range(3, 9))
@pytest.mark.parametrize("fault", ["i2c-errors", "scale-noisy"])
def test_so_is_a_fault_that_strikes_at_random_whatever_the_seed(fault, seed):
    check_fault(NAU7802, fault, at_boot=False, seed=seed)


def check_fault(config, fault, at_boot, seed):
    axes, counts = still_readings(config, seed)
    bench = Bench(config, seed=seed)
    bench.run(0 if at_boot else 3)
    rates = 1 / bench.mock.imu._period_s, 1 / bench.mock._cell.period_s  # The chips' true ones.
    runs = [bench.run(0 if at_boot else Random(seed).uniform(0.1, 0.6))]
    began_at = max(bench.clock.now(), 1)
    bench.mock.inject(fault)
    runs.append(bench.run(2.5))
    said = SAID.get(fault) or SAID.get((config.scale.chip, fault))
    for _ in range(30 if said else 5):
        runs.append(bench.run(0.1))
        if said:
            check_that_it_says_why(bench, *said)
    bench.mock.repair()
    runs.append(bench.run(2))
    imu, loads = (list(chain(*each)) for each in zip(*runs, strict=True))

    assert all(math.dist(s[1:4], axes[:3]) < 0.05 and math.dist(s[4:], axes[3:]) < 1 for s in imu)
    bad = [s for s in loads if abs(s.counts - counts) > 1000]
    # The next test counts what a loose wire lets through before it is named.
    assert [s for s in bad if fault != "scale-noisy" or s.time_s > began_at + LOOSE_WIRE_NAMED_S] == []
    health = bench.health
    assert (health.imu.ok, health.scale.ok, health.display.ok) == (True, True, True)
    assert fmean(s.counts for s in loads[-20:]) == pytest.approx(counts, abs=100)
    for samples, rate, part in zip((imu, loads), rates, (health.imu, health.scale), strict=True):
        assert all(a.time_s < b.time_s for a, b in pairwise(samples))
        if not at_boot and fault != "scale-slow":  # The count can be off by one for each reconnection.
            missing = (samples[-1].time_s - samples[0].time_s) * rate + 1 - len(samples)
            assert bench.reported_lost(type(samples[0])) == part.lost + part.rejected
            assert part.lost + part.rejected == pytest.approx(missing, abs=max(3, part.dropouts), rel=0.03)


def test_until_a_loose_wire_is_named_only_steps_that_a_load_could_make_get_through_and_few():
    """One random reading in three lands within a kilogram of the last, so their number has no limit."""
    leaks = []
    for seed in range(300):
        faults, screen = set(), SpikeFilter()
        cell = MockCell(80, Random(seed), faults, now=0)
        for index in range(10 + round(80 * LOOSE_WIRE_NAMED_S)):
            faults.update(["scale-noisy"] * (index == 10))
            cell.convert(150)
        readings = [(counts, screen.passes(counts)) for _, counts in cell.take()]
        leaks.append(sum(passed for _, passed in readings[10:]))

        assert screen.problem is NOISY
        for index, (counts, passed) in enumerate(readings):  # A corrupt reading between the two is skipped.
            assert not passed or min(abs(counts - before) for before, _ in readings[:index][-3:]) <= 2**20

    assert fmean(leaks) < 1
    assert sum(leaked <= 3 for leaked in leaks) >= 0.95 * len(leaks)


def test_a_jammed_imu_says_why():
    bench = Bench(faults=["imu-jammed"])
    bench.run(3)

    check_that_it_says_why(bench, "imu", "axis reads full scale")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("config", [NAU7802, HX711], ids=["nau7802", "hx711"])
def test_a_slow_scale_works_and_says_so_until_it_is_fast_again(config, seed):
    bench = Bench(config, seed=seed, faults=["scale-slow"])
    bench.run(4)
    slow = bench.health.scale
    bench.mock.repair()
    bench.run(2)

    assert (slow.ok, slow.faulty, slow.lost) == (True, False, 0)
    assert "11 samples a second where 80" in slow.detail
    assert (bench.health.scale.detail, bench.health.scale.lost) == ("", 0)


@pytest.mark.parametrize("identity", [0x70, 0x71, 0x72, 0x73, 0x74, 0x75, 0x78, 0x98])
def test_each_substitute_imu_works_is_named_and_has_its_own_filter_set(identity):
    bench = Bench(faults=["imu-substitute"])
    bench.mock.imu.substitute_id = identity
    bench.run(1)

    assert (bench.health.imu.ok, bench.health.imu.lost) == (True, 0)
    assert f"{identity:#04x}" in bench.health.imu.detail
    assert bench.mock.bus.read(0x68, 0x1D, 1) == b"\2"


def test_a_substitutes_smaller_fifo_overflows_sooner_and_that_is_seen():
    bench = Bench(faults=["imu-substitute"])
    bench.run(2)
    bench.clock.sleep(0.3)
    imu, _ = bench.run(1)
    assert all(math.hypot(*sample[1:4]) == pytest.approx(1, abs=0.1) for sample in imu)
    assert bench.health.imu.lost == pytest.approx(60, abs=4)


def test_bytes_that_go_astray_with_no_error_shift_no_frame():
    bench = Bench()
    before, _ = bench.run(2)
    bench.clock.sleep(0.006)
    bench.mock.ports.open_bus().read(0x68, FIFO_R_W, 2)
    after, _ = bench.run(1)
    assert all(math.dist(sample[1:4], before[-1][1:4]) < 0.05 for sample in after)
    assert 0 < bench.health.imu.lost < 10


@pytest.mark.parametrize("fault", ["imu-reset", "imu-overflow"])
def test_a_fault_that_happens_once_needs_no_repair(fault):
    bench = Bench()
    bench.run(2)
    bench.mock.inject(fault)
    bench.run(1)
    assert (bench.mock.faults, bench.health.imu.ok) == ([], True)
    assert bench.health.imu.lost > 50


@pytest.mark.parametrize("seed", SEEDS)
def test_bursts_of_bus_errors_cost_milliseconds_and_the_sensors_stay_ok(seed):
    bench = Bench(seed=seed)
    bench.run(2)
    bench.mock.inject("i2c-errors")
    imu, loads = bench.run(10)
    for samples, health in ((imu, bench.health.imu), (loads, bench.health.scale)):
        assert max(b.time_s - a.time_s for a, b in pairwise(samples)) < 0.11
        assert (health.ok, health.faulty) == (True, True)


def test_a_wire_that_is_only_a_little_loose_is_found_within_two_seconds():
    rng = Random(0)
    bench = Bench(world=Script(lambda time_s: Sensed(grams=rng.gauss(0, 250 * (time_s > 2)))))
    bench.run(4)
    assert "jump at random" in bench.health.scale.detail


def test_a_crash_on_the_plate_is_no_fault():
    def crash(time_s):
        since_s = max(time_s - 2, 0)
        return Sensed(
            grams=900 - 500 * (since_s > 0) + 300 * math.exp(-6 * since_s) * math.sin(110 * since_s)
        )

    bench = Bench(world=Script(crash))
    bench.run(5)
    assert (bench.health.scale.lost, bench.health.scale.detail) == (0, "")


def test_a_collapse_that_swings_the_cell_by_kilograms_is_not_called_spikes():
    def crash(time_s):
        since_s = max(time_s - 3, 0)
        return Sensed(grams=1500 + 3000 * math.exp(-5 * since_s) * math.sin(150 * since_s))

    bench = Bench(world=Script(crash))
    for _ in range(25):
        bench.run(0.2)
        assert "spikes" not in bench.health.scale.detail
    assert bench.health.scale.rejected > 3


@pytest.mark.parametrize("mains_hz", [50.05, 59.9])
def test_strong_hum_is_no_loose_wire(mains_hz):
    bench = Bench(
        world=Script(lambda time_s: Sensed(grams=300 + 70 * math.sin(math.tau * mains_hz * time_s)))
    )
    bench.run(2)
    _, loads = bench.run(3)
    assert (bench.health.scale.ok, bench.health.scale.detail) == (True, "")
    assert len(loads) > 225


def ringing(rest):
    """Six seconds at 80 samples a second, with a pawn-sized knock in each. No reading ends in one bits."""
    rng = Random(0)
    swings = (3000 * math.exp(-index / 20) * math.sin(0.9 * index) for _ in range(6) for index in range(80))
    return [round(rng.gauss(rest + swing, 80)) & ~1 for swing in swings]


@pytest.mark.parametrize("rest", [-3000, -1500, 300, 1500, 2500])
def test_ringing_near_a_count_of_zero_is_not_taken_for_halved_readings(rest):
    screen = SpikeFilter()

    assert [counts for counts in ringing(rest) if not screen.passes(counts)][1:] == []


@pytest.mark.parametrize(("rest", "index"), [(2500, 159), (-40_000, 83), (-40_000, 159), (200_000, 83)])
def test_a_halved_reading_is_thrown_out_where_it_stands_out_from_the_ringing(rest, index):
    screen, readings = SpikeFilter(), ringing(rest)
    readings[index] >>= 1

    assert [at for at, counts in enumerate(readings) if not screen.passes(counts)] == [0, index]


def test_an_imu_at_the_other_address_is_pointed_out():
    bench = Bench(wired=RigConfig(imu=Imu(address=0x69)))
    bench.run(1)
    assert bench.health.imu.detail == "No MPU6050 at 0x68 on I2C bus 1, but something answers at 0x69."
    assert bench.health.imu.remedy == "Set imu.address = 0x69, or tie AD0 to ground."


def test_another_chip_at_the_imus_address_is_not_taken_for_one():
    bench = Bench(RigConfig(imu=Imu(address=0x70), display=Display(fitted=False)), wired=NAU7802)
    bench.run(1)
    assert "is no MPU6050" in bench.health.imu.detail


def test_the_display_and_the_strip_catch_up_when_they_return():
    bench = Bench(HX711, faults=["display-missing", "pico-unplugged"])
    bench.rig.show(Outputs(display="12", strip=((0, 9, 0),)))
    bench.run(1)
    bench.mock.repair()
    bench.run(1)
    assert bench.mock.outputs() == Outputs(display="12", strip=((0, 9, 0),) * 4)


def test_a_second_copy_is_refused_the_pins_and_disturbs_nothing():
    bench = Bench()
    bench.rig.show(Outputs(pips=3))
    bench.run(2)
    with pytest.raises(PinsBusy, match="systemctl stop towerkeeper"):
        Rig(NAU7802, bench.mock.ports)
    bench.run(1)
    assert (bench.mock.outputs().pips, bench.health.imu.lost) == (3, 0)


def test_an_unknown_fault_is_refused_with_the_known_ones():
    with pytest.raises(HardwareError, match="imu-missing"):
        Bench().mock.inject("gremlins")
