"""Checks of the chips, from a few seconds of what the real drivers make of them."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import get_args

from towerkeeper.doctor.bus import LINES
from towerkeeper.doctor.check import Check
from towerkeeper_hw.config import ImuPlace, RigConfig
from towerkeeper_hw.connection import I2C_REMEDY
from towerkeeper_hw.drift import USUAL_COUNTS_PER_GRAM
from towerkeeper_hw.drivers import mpu6050
from towerkeeper_hw.health import Health, SensorHealth
from towerkeeper_hw.i2c import HUNG, SHORTED
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import GRAVITY_G, ImuSample, LoadSample, Sample

_START_S = 3.0
# One corrupt reading in a hundred still makes four in this time.
LISTEN_S = 5.0
_MAX_LOST = 0.01
_FEWEST_SAMPLES = 10
# Units at rest show 3 to 7 mg, 0.97 to 1.05 g and some 5 degrees a second. The data sheet allows 20.
_MAX_NOISE_G = 0.02
_MAX_BIAS_DPS = 20.0
# Half of the lightest pawn.
_MAX_NOISE_GRAMS = 0.6


def sensor_checks(config: RigConfig, rig: Rig, counts_per_gram: float | None) -> Iterator[Check]:
    rig.use_gain(counts_per_gram)
    rig.collect(_START_S)
    before = rig.health()
    samples = [sample for batch in rig.collect(LISTEN_S) for sample in batch.samples]
    health = rig.health()
    if config.needs_i2c:
        yield _bus_errors(config, health)
    yield from part_checks(config, health, samples, counts_per_gram)
    for name, configured_hz in (("imu", mpu6050.RATE_HZ), ("scale", config.scale.rate_hz)):
        if getattr(health, name).ok:
            yield _rate(name, getattr(before, name), getattr(health, name), configured_hz)
    if config.imu.tower_address and health.imu.ok:
        yield from (_imu_at(place, rig) for place in get_args(ImuPlace))


def part_checks(
    config: RigConfig, health: Health, samples: Sequence[Sample], counts_per_gram: float | None
) -> Iterator[Check]:
    """These need no chip to themselves, so a running service makes them too."""
    all_well = {
        "imu": "An MPU6050, by its WHO_AM_I.",
        "pico": "It answers on USB, in this version's protocol.",
        "scale": "An HX711, behind the Pico." if config.has_hx711 else "A NAU7802.",
        "display": "It answers.",
    }
    parts = {name: part for name in all_well if (part := getattr(health, name)).fitted}
    for error in (HUNG, SHORTED):
        if cut_off := [name for name, part in parts.items() if part.detail == error.detail]:
            yield Check.failed(LINES, error)
            parts = {name: part for name, part in parts.items() if name not in cut_off}
    yield from (_part_check(name, part, all_well[name]) for name, part in parts.items())
    motions = [sample for sample in samples if isinstance(sample, ImuSample)]
    counts = [sample.counts for sample in samples if isinstance(sample, LoadSample)]
    if health.imu.ok and len(motions) >= _FEWEST_SAMPLES:
        yield imu_noise(motions)
    if health.scale.ok and len(counts) >= _FEWEST_SAMPLES:
        yield scale_noise(counts, counts_per_gram)


def _imu_at(place: ImuPlace, rig: Rig) -> Check:
    """One of two IMUs. Either may be unplugged until its game is played."""
    rig.use_imu(place)
    rig.collect(_START_S)
    health = rig.health().imu
    if not health.ok and health.remedy == mpu6050.PLUG_IN[place]:
        return Check(f"imu-{place}", True, "It is unplugged, and some games need it.", health.remedy)
    return _part_check(f"imu-{place}", health, "It works.")


def _part_check(name: str, health: SensorHealth, all_well: str) -> Check:
    if not health.ok:
        return Check(name, False, health.detail, health.remedy or "Check its power and its wires.")
    return Check(name, not health.faulty, health.detail or all_well, health.remedy)


def _bus_errors(config: RigConfig, health: Health) -> Check:
    parts = [health.imu, health.display, *([health.scale] if config.has_nau7802 else [])]
    # A part that is not ok has a finding of its own, and one dropout may be chance.
    dropouts = sum(part.dropouts for part in parts if part.ok)
    detail = f"Errors broke off {dropouts} transfers in {_START_S + LISTEN_S:.0f} s."
    return Check.judged("i2c-errors", dropouts < 2, detail if dropouts else "None.", I2C_REMEDY)


def _rate(name: str, before: SensorHealth, after: SensorHealth, configured_hz: float) -> Check:
    lost = after.lost - before.lost
    return Check.judged(
        f"{name}-rate",
        lost <= _MAX_LOST * after.rate * LISTEN_S,
        f"{after.rate:.1f} samples a second of {configured_hz}; {lost} lost in {LISTEN_S:.0f} s.",
        "Mend any other failure first. Then stop whatever keeps the Pi busy, and check its power supply.",
    )


def imu_noise(samples: Sequence[ImuSample]) -> Check:
    _, *axes = zip(*samples, strict=True)
    means = [fmean(axis) for axis in axes]
    noise_g = max(map(_noise, axes[:3]))
    gravity_g, bias_dps = math.hypot(*means[:3]), max(map(abs, means[3:]))
    return Check.judged(
        "imu-noise",
        0 < noise_g < _MAX_NOISE_G and GRAVITY_G[0] < gravity_g < GRAVITY_G[1] and bias_dps < _MAX_BIAS_DPS,
        f"{1000 * noise_g:.1f} mg of noise, {gravity_g:.2f} g at rest, {bias_dps:.1f} °/s of gyro bias.",
        "Keep the table still, with fans and loudspeakers off, and try again. If it stays, replace the IMU.",
    )


def scale_noise(counts: Sequence[float], counts_per_gram: float | None) -> Check:
    noise = _noise(counts)
    grams = noise / abs(counts_per_gram or USUAL_COUNTS_PER_GRAM)
    return Check.judged(
        "scale-noise",
        grams < _MAX_NOISE_GRAMS,
        f"{noise:.0f} counts rms" + (f", or {grams:.2f} g." if counts_per_gram else "."),
        "Keep the plate still and clear of its stop, and give the scale's board a ground wire of its own.",
    )


def _noise(readings: Sequence[float]) -> float:
    """The standard deviation, from the median step between readings, which drift and a touch leave alone."""
    steps = [abs(after - before) for before, after in pairwise(readings)]
    return median(steps) / 0.954 if steps else 0.0
