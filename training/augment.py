"""Plays a clip again on another rig, in another room. It is far cheaper than simulating one more."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs
from scipy.signal import lfilter

from towerkeeper.detect import Tower
from towerkeeper.detect.windows import SLOT_HZ, STEP_S, Array
from training.clips import Clip
from training.draws import Draws


class Variant(NamedTuple):
    clip: Clip
    stretch: float
    """Its times are the original's times this. Its `truths` are still the original's."""
    drift: Array
    """Rows of a time, and the grams by which the scale then misreads."""
    has_scale: bool


def augment(clip: Clip, draws: Draws) -> Variant:
    stretch = draws.size(0.85, 1.25) if draws.chance(0.5) else 1.0
    load, imu = clip.load * (stretch, 1), clip.imu.astype(np.float64)
    imu[:, 0] = imu[:, 0] * stretch + draws.between(-0.008, 0.008)
    steps = np.arange(math.ceil(len(clip.tilts) * stretch))
    tilts = np.interp(steps / stretch, np.arange(len(clip.tilts)), clip.tilts) * draws.between(0.92, 1.08)
    clip = replace(clip, load=load, imu=imu, tilts=tilts)
    if draws.chance(0.25 if len(imu) else 0.4):
        _shake(clip, draws)
    if (
        len(load)
        and not clip.settings.tower.rocks
        and draws.chance(0.4 if clip.settings.tower.pours else 0.05)
    ):
        _slosh(clip, draws)
    slow = draws.chance(0.18 if len(imu) else 0.6)
    has_imu = len(imu) > 0 and not (len(load) and draws.chance(0.33 if slow else 0.1))
    has_scale = len(load) > 0 and not (has_imu and draws.chance(0.06))
    drift = np.zeros((1, 2))
    if len(load):
        drift = _drift(clip, draws)
        clip.load = _read_scale(clip, draws, slow)
        clip.load[:, 1] += np.interp(clip.load[:, 0], *drift.T)
    clip.imu = _read_imu(clip, draws) if has_imu else imu[:0]
    return Variant(_restated(clip, draws), stretch, drift, has_scale)


def _restated(clip: Clip, draws: Draws) -> Clip:
    """The lightest piece is seldom known exactly, and in some games most pieces are far heavier."""
    tower, piece = clip.settings.tower, clip.settings.piece_grams
    piece *= draws.between(0.85, 1.15) if draws.chance(0.4) else 1.0
    if not tower.rocks and draws.chance(0.06):
        piece /= draws.size(1, 3)
    if not (tower.rocks or tower.pours) and draws.chance(0.05):
        tower = Tower(pours=True)
    return replace(clip, settings=structs.replace(clip.settings, tower=tower, piece_grams=piece))


def ring(blows: Array, hz: float, decay_s: float) -> Array:
    """What something that rings does after these blows, at 200 a second. A blow of 1 swings it by 1."""
    fade, turn = math.exp(-1 / (decay_s * SLOT_HZ)), math.tau * hz / SLOT_HZ
    return np.asarray(lfilter([0, fade * math.sin(turn)], [1, -2 * fade * math.cos(turn), fade**2], blows))


def _shake(clip: Clip, draws: Draws) -> None:
    """Other people use the table, whatever the players are doing. Both sensors feel it."""
    times = np.arange(0, clip.seconds, 1 / SLOT_HZ)
    hz, size_g = draws.size(5, 80), draws.size(0.001, 0.03)
    spells = draws.wander(times, draws.size(0.1, 1)).clip(0)
    if draws.chance(0.5):  # Knocks.
        blows, count = np.zeros(len(times)), int(clip.seconds * draws.size(0.1, 1.5))
        blows[draws.rng.integers(len(times), size=count)] = draws.noise(count) ** 3
        heave_g = size_g * ring(blows, hz, draws.size(1.5, 10) / hz)
    elif draws.chance(0.6):  # A rumble that comes and goes.
        rumble = ring(draws.noise(len(times)), hz, draws.size(1.5, 10) / hz)
        heave_g = size_g / 2 * rumble / rumble.std() * spells**2
    else:  # A buzz.
        hz = draws.size(20, 95)
        heave_g = 4 * size_g * np.sin(math.tau * hz * times) * np.minimum(20 * spells, 1)
    if len(clip.load):
        grams = np.median(clip.load[::50, 1]) if clip.ideal else 60 * clip.settings.piece_grams
        grams *= 1 if len(clip.imu) else draws.size(1, 6)  # Any scale, and not only the kit's.
        passed = np.sinc(min(hz / 80, 0.8)) ** 3
        clip.load[:, 1] += grams * passed * np.interp(clip.load[:, 0] - 0.015, times, heave_g)
    if len(clip.imu):
        axes = [*(clip.imu[0, 1:4] + draws.size(0.05, 1) * draws.direction()), *draws.direction()]
        felt_g = heave_g.take(np.rint(clip.imu[:, 0] * SLOT_HZ).astype(int), mode="clip")
        clip.imu[:, 1:] += felt_g[:, None] * (axes * np.repeat([1, draws.size(1, 40)], 3))


def _slosh(clip: Clip, draws: Draws) -> None:
    """A drink swings for seconds after its cup was moved, by a small share of its weight."""
    times, grams = clip.load.T
    grid = np.arange(times[0], times[-1], 1 / SLOT_HZ)
    jolts = np.diff(np.interp(grid, times, grams), prepend=grams[0])
    swing = ring(jolts, draws.size(1.2, 5), draws.size(0.7, 5)) * draws.size(0.003, 0.03)
    clip.load[:, 1] += np.interp(times, grid, swing)


def _drift(clip: Clip, draws: Draws) -> Array:
    times = np.arange(0, clip.seconds + 1, STEP_S)
    unit = max(1.0, clip.settings.piece_grams / 15)
    grams = times * draws.sign() * (draws.size(0.02, 0.3) if draws.chance(0.1) else draws.size(2e-4, 0.01))
    if draws.chance(0.33):
        size, period_s = draws.size(0.05, 1.2), draws.size(5, 120)
        size, period_s = (
            (draws.size(0.4, 1.3), draws.size(4.5, 20)) if draws.chance(0.15) else (size, period_s)
        )
        grams += size * np.sin(math.tau * (times / period_s + draws.between(0, 1)))
    if draws.chance(0.3):
        grams += draws.size(0.005, 0.06) * draws.wander(times, draws.size(0.3, 3))
    if clip.settings.tower.rocks and len(clip.imu) and draws.chance(0.45):  # The IMU's wire drags.
        up = clip.imu[0, 1:4] / np.linalg.norm(clip.imu[0, 1:4])
        side = np.cross(up, draws.direction())
        lean = lfilter(np.ones(20) / 20, 1, (clip.imu[:, 1:4] - clip.imu[0, 1:4]) @ side)
        per_radian = math.degrees(draws.size(0.015, 0.25)) / np.linalg.norm(side)
        grams += per_radian * np.interp(times + 0.05, clip.imu[:, 0], lean)
    return np.column_stack([times, unit * grams])


def _read_scale(clip: Clip, draws: Draws, slow: bool) -> Array:
    (times, grams), piece = clip.load.T, clip.settings.piece_grams
    own_hz = len(times) / (times[-1] - times[0])
    hz = 80 * draws.between(0.96, 1.16) if clip.ideal else own_hz
    if slow or draws.chance(0.1):
        hz = min(draws.between(9.5, 11.6) if slow and draws.chance(0.9) else draws.size(5, 200), own_hz)
    for _ in range(draws.rng.choice([1, 1, 2, 3]) if hz < min(50, own_hz) else 0):
        width = max(round(own_hz / hz), 1)
        grams = np.convolve(grams - grams[0], np.ones(width) / width)[: len(grams)] + grams[0]
    if hz < own_hz:
        read_at = np.arange(times[0] + draws.between(0, 1 / hz), times[-1], 1 / hz)
        times, grams = read_at, np.interp(read_at, times, grams)
    grams = grams + _scale_noise(times, piece, clip.ideal, draws)
    if draws.chance(0.1):
        step = piece * draws.size(0.005, 0.08)
        grams = np.round(grams / step) * step
    if draws.chance(0.12):
        wild = np.flatnonzero(draws.rng.random(len(times) - 1) < draws.size(0.002, 0.03))
        sizes = piece * np.exp(draws.rng.uniform(-1.5, 8, len(wild))) * draws.rng.choice([-1, 1], len(wild))
        grams[wild] += sizes
        grams[wild[::6] + 1] += sizes[::6] * draws.between(0.3, 1.0)
    jitter_s = draws.rng.random(len(times)) * min(draws.size(0.0005, 0.02), 0.5 / hz)
    return _with_gaps(np.column_stack([times + jitter_s, grams]), draws)


def _scale_noise(times: Array, piece: float, ideal: bool, draws: Draws) -> Array:
    pieces = math.hypot(draws.size(0.004, 0.08), draws.between(0.04, 0.12) / piece * draws.chance(0.7))
    pieces = draws.size(0.0005, 0.25) if draws.chance(0.15) else pieces
    pieces *= (1 if ideal else 0.3) * (0.5 if len(times) < 20 * (times[-1] - times[0]) else 1)
    colour = draws.between(0, 0.6) * draws.chance(0.6)
    noise = pieces * lfilter([math.sqrt(1 - colour**2)], [1, -colour], draws.noise(len(times)))
    if len(times) > 40 * (times[-1] - times[0]) and draws.chance(0.15):
        hz = draws.rng.choice([50, 60]) + draws.between(-0.1, 0.1)
        noise += draws.size(0.03, 3) * np.sin(math.tau * hz * times)
    return np.asarray(piece * noise)


def _read_imu(clip: Clip, draws: Draws) -> Array:
    rows = clip.imu[:: draws.rng.choice([2, 3, 4])] if clip.ideal and draws.chance(0.08) else clip.imu
    noise = (
        [draws.between(0.0025, 0.0045)] * 2 + [draws.between(0.004, 0.0065)] + [draws.between(0.05, 0.15)] * 3
    )
    noise = np.array(noise) * (draws.size(0.3, 2) if draws.chance(0.15) else 1.0) * (1 if clip.ideal else 0.4)
    offset_g = draws.direction() * (draws.between(0.05, 0.5) if draws.chance(0.35) else 0.04)
    rows[:, 1:] += draws.noise(len(rows), 6) * noise[np.r_[draws.rng.permutation(3), 3:6]]
    rows[:, 1:4] += offset_g * clip.ideal
    return _with_gaps(rows, draws)


def _with_gaps(rows: Array, draws: Draws) -> Array:
    if not draws.chance(0.12):
        return rows
    times, kept = rows[:, 0], draws.rng.random(len(rows)) > draws.size(0.001, 0.03)
    for _ in range(draws.rng.integers(6)):
        start = draws.between(0, times[-1])
        kept &= (times < start) | (times > start + draws.size(0.05, 0.3) * (15 if draws.chance(0.15) else 1))
    return rows[kept]
