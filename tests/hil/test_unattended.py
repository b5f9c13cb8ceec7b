"""Keep the table still while these run."""

import math
import struct
from contextlib import closing
from itertools import pairwise
from statistics import fmean

import pytest
from gpiozero import InputDevice, OutputDevice

from towerkeeper.doctor.bus import bus_checks
from towerkeeper.doctor.sensors import imu_noise, scale_noise
from towerkeeper_hw.drivers import mpu6050
from towerkeeper_hw.drivers.ht16k33 import display_ram
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import ImuSample, LoadSample

needs = pytest.mark.needs

SELF_TEST_X, GYRO_CONFIG, ACCEL_XOUT = 0x0D, 0x1B, 0x3B


def samples(rig, seconds, kind):
    return [sample for batch in rig.collect(seconds) for sample in batch.samples if isinstance(sample, kind)]


def rate_hz(taken):
    return (len(taken) - 1) / (taken[-1].time_s - taken[0].time_s)


def assert_works(health):
    assert health.ok, f"{health.detail} {health.remedy}"
    assert not health.faulty, f"{health.detail} {health.remedy}"


@needs("i2c")
def test_the_bus_answers_and_is_fast(station, bus):
    checks = list(bus_checks(station.config, bus, station.ports.clock))
    assert [check.ok for check in checks] == [True] * 3, checks


@needs("imu")
def test_the_imu_is_a_known_chip(station, bus):
    assert bus.read(station.config.imu.address, mpu6050.WHO_AM_I, 1)[0] in mpu6050.CHIPS


@needs("imu")
def test_the_imu_passes_its_self_test(station, bus):
    """The chip pushes its own proof masses. The register map asks for 8 g and 250 degrees a second."""
    address, clock = station.config.imu.address, station.ports.clock
    driver = mpu6050.Mpu6050(station.config, bus, clock)
    for wait_s in driver.connect():
        clock.sleep(wait_s)

    def mean_counts(self_test):
        bus.write(address, bytes([GYRO_CONFIG, self_test, self_test | 0x10]))
        clock.sleep(0.25)
        frames = []
        for _ in range(50):
            frames.append(struct.unpack(">3h2x3h", bus.read(address, ACCEL_XOUT, 14)))
            clock.sleep(0.005)
        return [fmean(axis) for axis in zip(*frames, strict=True)]

    response = [on - off for on, off in zip(mean_counts(0xE0), mean_counts(0x00), strict=True)]
    if driver.identity == mpu6050.GENUINE:
        assert response == pytest.approx(factory_trims(bus.read(address, SELF_TEST_X, 4)), rel=0.14)
    else:  # The substitutes code their trims otherwise. Each axis must move about as the weakest trim.
        weakest = factory_trims(bytes([0x01, 0x01, 0x01, 0x15]))
        assert all(abs(moved) > 0.6 * abs(least) for moved, least in zip(response, weakest, strict=True))


def factory_trims(registers):
    *axes, low_bits = registers
    accel = [byte >> 5 << 2 | low_bits >> shift & 3 for byte, shift in zip(axes, (4, 2, 0), strict=True)]
    return [
        *(4096 * 0.34 * (0.92 / 0.34) ** ((code - 1) / 30) for code in accel),
        *(sign * 25 * 131 * 1.046 ** ((byte & 31) - 1) for byte, sign in zip(axes, (1, -1, 1), strict=True)),
    ]


@needs("imu")
def test_the_imu_gives_200_quiet_samples_a_second_and_loses_none(rig):
    taken = samples(rig, 10, ImuSample)
    assert_works(rig.health().imu)
    assert rate_hz(taken) == pytest.approx(200, rel=0.05)
    assert all(0.002 < b.time_s - a.time_s < 0.008 for a, b in pairwise(taken))
    assert rig.health().imu.lost == 0
    assert imu_noise(taken).ok, imu_noise(taken)


@needs("scale")
def test_the_scale_gives_quiet_samples_at_its_rate_and_loses_none(station, rig):
    taken = samples(rig, 10, LoadSample)
    assert_works(rig.health().scale)
    # An HX711 that is wired for 10 a second gives up to 12.
    assert 0.95 < rate_hz(taken) / station.config.scale.rate_hz < 1.25
    assert rig.health().scale.lost == 0
    noise = scale_noise([sample.counts for sample in taken], None)
    assert noise.ok, noise


@needs("imu")
def test_the_fifo_bridges_a_short_stall(station, rig):
    station.ports.clock.sleep(0.12)
    taken = samples(rig, 1, ImuSample)
    assert rig.health().imu.lost == 0
    assert len(taken) > 1.05 * rig.health().imu.rate


@needs("imu")
def test_an_overflow_is_counted_and_shifts_no_frame(station, rig):
    before = samples(rig, 1, ImuSample)
    station.ports.clock.sleep(1)
    after = samples(rig, 1, ImuSample)
    assert_works(rig.health().imu)
    assert rig.health().imu.lost == pytest.approx(200, rel=0.1)
    assert all(math.dist(sample[1:4], before[-1][1:4]) < 0.1 for sample in after)


@needs("imu")
def test_the_imu_comes_back_from_a_reset(station, rig):
    with closing(station.ports.open_bus()) as bus:
        bus.write(station.config.imu.address, bytes([0x6B, 0x80]))
    rig.collect(2)
    assert rig.health().imu.ok
    assert rig.health().imu.lost > 0


@needs("scale")
def test_a_restart_keeps_the_scales_zero(station):
    levels = []
    for _ in range(2):
        with Rig(station.config, station.ports) as rig:
            rig.collect(3)
            levels.append(fmean(sample.counts for sample in samples(rig, 2, LoadSample)))
    assert levels[1] == pytest.approx(levels[0], abs=500)  # Half a gram.


@needs("display")
def test_the_display_holds_what_it_was_sent(station, rig):
    rig.show(Outputs(display="12.34"))
    rig.collect(0.1)
    with closing(station.ports.open_bus()) as bus:
        assert bus.read(station.config.display.address, 0, 16) == display_ram("12.34")


@needs("pico")
def test_the_serial_link_holds_under_a_light_show(rig):
    for frame in range(300):
        rig.show(Outputs(strip=((frame % 256, 0, 40), (0, 40, frame % 256))))
        rig.collect(1 / 60)
    health = rig.health()
    assert_works(health.pico)
    assert (health.pico.dropouts, health.scale.lost) == (0, 0)


def test_no_button_is_down(rig):
    assert not rig.pressed()


@pytest.mark.parametrize("backwards", [False, True])
def test_a_level_on_one_pin_is_read_on_the_pin_joined_to_it(station, backwards):
    """Each level is driven against the reader's pull, so a missing wire fails."""
    source, sink = station.loop_back[:: -1 if backwards else 1]
    with closing(station.ports.open_pins()) as pins, OutputDevice(source, pin_factory=pins) as driven:
        for level in (True, False):
            with InputDevice(sink, pull_up=not level, pin_factory=pins) as read:
                driven.value = level
                station.ports.clock.sleep(0.01)
                assert read.pin.state == level, f"Join GPIO {source} and {sink} through 1 kΩ."
