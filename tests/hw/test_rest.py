"""A rig that nobody wants samples from."""

import pytest

from tests.hw.bench import HX711, NAU7802, Bench
from towerkeeper_hw.outputs import Outputs

BOTH = pytest.mark.parametrize("config", [NAU7802, HX711], ids=["nau7802", "hx711"])


def resting(config=NAU7802, faults=()):
    bench = Bench(config, faults=faults)
    bench.rig.use_gain(bench.mock.counts_per_gram)
    bench.rig.rest(True)
    bench.run(6.5)
    return bench


def passes_a_second(bench):
    passes, until = 0, bench.clock.now() + 4
    while bench.clock.now() < until:
        bench.clock.sleep(bench.rig.poll() - bench.clock.now())
        passes += 1
    return passes / 4


@BOTH
def test_it_glances_five_times_a_second_stays_well_and_wakes_at_once(config):
    bench = resting(config)
    assert passes_a_second(bench) <= 5.5
    assert bench.run(60) == ([], [])
    at_rest = bench.health

    bench.rig.rest(False)
    imu, loads = bench.run(0.05)
    bench.run(2)

    assert (len(imu) >= 5, len(loads) >= 3) == (True, True)
    for health in (at_rest, bench.health):
        for part, rate in ((health.imu, 200), (health.scale, 80)):
            assert (part.ok, part.detail, part.lost, part.dropouts) == (True, "", 0, 0)
            assert part.rate == pytest.approx(rate, rel=0.03)


@pytest.mark.parametrize(
    ("config", "fault", "part", "words", "within_s"),
    [
        (NAU7802, "imu-missing", "imu", "No MPU6050", 1),
        (NAU7802, "imu-frozen", "imu", "frozen", 1.5),
        (NAU7802, "imu-jammed", "imu", "jammed", 1.5),
        (NAU7802, "imu-offset", "imu", "offset", 2),
        (NAU7802, "i2c-hung", "scale", "hung", 1),
        (NAU7802, "i2c-shorted", "scale", "SDA", 1),
        (NAU7802, "i2c-errors", "scale", "dropping out", 30),
        (NAU7802, "scale-missing", "scale", "No NAU7802", 1),
        (NAU7802, "scale-stuck", "scale", "stuck", 1.5),
        (NAU7802, "scale-overload", "scale", "overloaded", 1),
        (NAU7802, "scale-noisy", "scale", "at random", 2),
        (NAU7802, "scale-spikes", "scale", "spikes", 30),
        (NAU7802, "scale-drifting", "scale", "0.2 g a second", 10),
        (NAU7802, "display-missing", "display", "No display", 2),
        (HX711, "scale-missing", "scale", "missing", 1),
        (HX711, "pico-unplugged", "pico", "No Pico", 1),
    ],
)
def test_a_fault_is_still_named_and_so_is_its_end(config, fault, part, words, within_s):
    bench = resting(config)
    bench.mock.inject(fault)
    until = bench.clock.now() + within_s
    while words not in getattr(bench.health, part).detail:
        assert bench.clock.now() < until
        bench.run(0.1)

    bench.mock.repair()
    bench.run(20 if fault == "scale-drifting" else 8)

    assert getattr(bench.health, part).detail == ""
    assert passes_a_second(bench) <= 5.5


def test_an_imu_that_was_reset_at_rest_is_set_up_again():
    bench = resting()
    bench.mock.bus.write(0x68, bytes([0x6B, 0x80]))
    bench.run(2)

    assert (bench.health.imu.ok, bench.health.imu.dropouts) == (True, 1)


@pytest.mark.parametrize("fault", ["imu-missing", "display-missing", "scale-slow"])
def test_a_part_that_is_absent_or_slow_does_not_keep_it_awake(fault):
    bench = resting(faults=[fault])

    assert passes_a_second(bench) <= 10
    assert getattr(bench.health, fault.partition("-")[0]).detail


def test_the_display_and_the_strip_follow_with_the_next_pass():
    bench = resting(HX711)
    bench.rig.show(Outputs(display="12", strip=((0, 9, 0),)))
    bench.rig.poll()

    assert bench.mock.outputs() == Outputs(display="12", strip=((0, 9, 0),) * 4)
