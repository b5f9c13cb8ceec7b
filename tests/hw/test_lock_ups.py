"""An IMU or a bus that still answers, or seems to, and gives nothing of use."""

import errno
import math
from itertools import pairwise

import pytest

from tests.hw.bench import HX711, NAU7802, Bench, Script
from towerkeeper_hw.config import Imu, RigConfig, ScaleSection
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.i2c import check_sda
from towerkeeper_hw.world import Sensed

SEEDS = range(3)


def details_over(bench, seconds, part):
    """Everything that health says meanwhile."""
    details = set()
    for _ in range(round(seconds / 0.05)):
        bench.run(0.05)
        details.add(getattr(bench.health, part).detail)
    return details


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("fault", ["frozen", "jammed"])
def test_an_imu_that_locks_up_is_named_within_two_seconds_and_cured_by_the_reset(fault, seed):
    bench = Bench(seed=seed)
    before, _ = bench.run(2)
    bench.mock.inject(f"imu-{fault}")
    bench.run(1.2)
    assert (bench.health.imu.ok, fault in bench.health.imu.detail) == (False, True)
    assert bench.run(2)[0] == []

    bench.mock.repair()  # The mock's chip stays locked until it is reset.
    after, _ = bench.run(1.5)

    assert (bench.health.imu.ok, bench.health.imu.faulty) == (True, False)
    assert len({sample[1:] for sample in after}) > 0.9 * len(after) > 50
    assert all(math.dist(sample[1:4], before[-1][1:4]) < 0.05 for sample in after)


def test_a_lock_up_that_the_first_reset_cures_is_still_told():
    bench = Bench()
    bench.run(2)
    bench.mock.inject("imu-frozen")
    bench.run(0.05)
    bench.mock.repair()
    bench.run(1.5)

    assert (bench.health.imu.ok, "frozen" in bench.health.imu.detail) == (True, True)


def test_a_tumble_that_clips_both_sensors_is_no_jam():
    bench = Bench(world=Script(lambda at: Sensed(az_g=9, gx_dps=2000) if 2 < at < 2.4 else Sensed()))
    bench.run(1.5)

    assert details_over(bench, 3, "imu") == {""}
    assert bench.health.imu.lost == 0


@pytest.mark.parametrize("seed", range(8))
def test_an_offset_is_mentioned_while_it_lasts_and_is_no_failure(seed):
    bench = Bench(seed=seed)
    bench.run(1)
    assert details_over(bench, 1, "imu") == {""}

    bench.mock.inject("imu-offset")
    bench.run(1.5)
    health = bench.health.imu
    bench.mock.repair()
    bench.run(1.5)

    assert (health.ok, health.faulty, "offset" in health.detail) == (True, False, True)
    assert bench.health.imu.detail == ""


@pytest.mark.parametrize("at_boot", [True, False], ids=["boot", "play"])
@pytest.mark.parametrize(("fault", "words"), [("i2c-hung", "is hung"), ("i2c-shorted", "SDA is held low")])
@pytest.mark.parametrize("part", ["imu", "scale", "display"])
def test_a_fault_of_the_bus_is_named_within_two_seconds_and_no_chip_is_ever_blamed(
    part, fault, words, at_boot
):
    bench = Bench()
    bench.run(0 if at_boot else 2)
    bench.mock.inject(fault)

    early, late = details_over(bench, 2, part), details_over(bench, 3, part)

    assert [words in detail for detail in late] == [True]
    assert all(detail in late or not detail or "starting" in detail for detail in early)


def test_a_held_scl_is_named_where_it_gives_eio_as_on_every_pi_before_the_5():
    bench = Bench()
    bench.mock.bus.timeout_s, bench.mock.bus.hung_errno = 0.035, errno.EIO
    bench.run(2)
    bench.mock.inject("i2c-hung")
    bench.run(2)

    assert all("holds SCL low" in part.detail for part in (bench.health.imu, bench.health.scale))


def test_a_short_is_found_with_only_a_display_on_the_bus():
    bench = Bench(RigConfig(imu=Imu(fitted=False), scale=ScaleSection(fitted=False)))
    bench.run(1)
    bench.mock.inject("i2c-shorted")
    bench.run(2)

    assert "SDA is held low" in bench.health.display.detail


def test_an_adapter_that_loses_arbitration_has_met_a_low_sda():
    class Losing:
        def read(self, *_):
            raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    with pytest.raises(HardwareError, match="SDA is held low"):
        check_sda(Losing())


@pytest.mark.parametrize("timeout_s", [0.1, 1.0], ids=["as-asked", "an-adapter-that-keeps-its-own"])
def test_the_picos_scale_loses_nothing_to_a_hung_bus(timeout_s):
    bench = Bench(HX711)
    bench.mock.bus.timeout_s = timeout_s
    _, before = bench.run(2)
    bench.mock.inject("i2c-hung")
    _, during = bench.run(20)

    assert "hung" in bench.health.imu.detail
    assert (bench.health.scale.lost, bench.health.pico.dropouts) == (0, 0)
    assert max(b.time_s - a.time_s for a, b in pairwise(before[-1:] + during)) < 0.03


def test_the_picos_scale_is_never_called_unwell_for_a_hung_bus():
    bench = Bench(HX711)
    bench.run(2)
    bench.mock.inject("i2c-hung")

    assert details_over(bench, 8, "scale") == {""}


@pytest.mark.parametrize("fault", ["i2c-hung", "i2c-shorted"])
def test_the_scale_keeps_its_zero_across_a_fault_of_the_bus(fault, monkeypatch):
    bench = Bench(NAU7802)
    bench.run(2)
    written, write = [], bench.mock.bus.write
    monkeypatch.setattr(bench.mock.bus, "write", lambda at, data: (written.append(at), write(at, data)))
    bench.mock.inject(fault)
    bench.run(3)
    bench.mock.repair()
    bench.run(2)

    assert (bench.health.scale.ok, 0x2A in written) == (True, False)
