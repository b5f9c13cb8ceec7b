"""What the network is shown at each step. Training runs the same code.

Weights are counted in pieces and squashed, so that a pawn and a pint look alike. Nothing depends on the
scale's zero, or on how the IMU is mounted.
"""

import math
from typing import NamedTuple

import numpy as np

from towerkeeper.detect.events import Settings
from towerkeeper.detect.filters import Despiker, HumFilter
from towerkeeper.detect.windows import SLOT_HZ, SLOTS, Array, Flags, Hold, Window, ends_s

# A whole move fits into a gap this long in the scale's readings.
SILENT_S = 0.7
# Over a longer gap the gyro cannot say how far it turned.
IMU_SILENT_S = 0.12
# The weight is averaged over each of these numbers of steps. The network says which can be trusted.
WEIGHINGS = (5, 12, 32)

HISTORY, SPECTRUM_SLOTS = 64, 40
LOAD_BANDS_HZ, IMU_BANDS_HZ = (5, 9, 14, 20, 27, 35), (7, 12, 18, 26, 36, 50, 68, 88)
LOAD_INPUTS, IMU_INPUTS = 37, 43


def _mean(newest: int, oldest: int) -> Array:
    """Weights that average the steps from `newest` to `oldest` ago. The taper keeps ringing out."""
    weights = np.zeros(HISTORY)
    weights[newest : oldest + 1] = np.sin(np.linspace(0, math.pi, oldest - newest + 3)[1:-1]) ** 1.5
    return weights[::-1] / float(weights.sum())


def _bands(bands_hz: tuple[int, ...]) -> Array:
    """A short Fourier transform that favours the newest slots, as cosines and then sines."""
    place = (np.arange(SPECTRUM_SLOTS)[:, None] + 0.5) / SPECTRUM_SLOTS
    taper = np.sin(math.pi * place**2)
    phases = math.tau * np.array(bands_hz) * place * SPECTRUM_SLOTS / SLOT_HZ
    waves = taper * np.hstack([np.cos(phases), np.sin(phases)])
    bands: Array = (waves - taper * waves.sum(axis=0) / taper.sum()) / np.linalg.norm(taper)
    return bands


_SHORT, _MIDDLE, _LONG = (_mean(0, steps - 1) for steps in WEIGHINGS)
_NOW, _BEFORE = _mean(0, 0), _mean(1, 1)
_CHANGES = [_NOW - _SHORT, _SHORT - _MIDDLE, _MIDDLE - _LONG, _NOW - _BEFORE, _BEFORE - _mean(2, 3)]
_CHANGES += [_SHORT - _mean(*span) for span in ((4, 8), (8, 14), (14, 24), (24, 40), (40, 63))]
_WEIGHT_FILTERS = np.stack([_SHORT, _MIDDLE, _LONG, *_CHANGES], axis=1)
_SWERVE = _NOW - 2 * _BEFORE + _mean(2, 2)
_MOTION_FILTERS = np.stack([_MIDDLE, _NOW - _MIDDLE, _NOW - _mean(2, 2), _SWERVE], axis=1)[-WEIGHINGS[1] :]
_LOAD_BANDS, _IMU_BANDS = _bands(LOAD_BANDS_HZ), _bands(IMU_BANDS_HZ)


def _apply(windows: Array, filters: Array) -> Array:
    """As `windows @ filters`, in one call of BLAS."""
    flat = np.ascontiguousarray(windows).reshape(-1, len(filters))
    return (flat @ filters).reshape(*windows.shape[:-1], -1)


def _step_means(slots: Array) -> Array:
    means: Array = np.einsum("nsc->nc", slots) / SLOTS  # Along a short axis, einsum is far faster than sum.
    return means


class NoiseFloor:
    """The quietest half second of the last four."""

    def __init__(self) -> None:
        self._recent, self._means = Window(12, fill=1e6), Window(100, fill=1e6)

    def follow(self, sizes: Array, live: Flags) -> Array:
        means = self._recent.slide(np.where(live, sizes, 1e6)).sum(axis=1) / 12
        floor: Array = self._means.slide(means).min(axis=1)
        return floor


class Load(NamedTuple):
    """One row for each step."""

    inputs: Array
    live: Flags
    grams: Array
    weighings: Array
    """The mean weight over each of `WEIGHINGS`."""
    noise_grams: Array


class LoadFeatures:
    def __init__(self, settings: Settings) -> None:
        self._piece = piece = settings.piece_grams
        self._tower = [settings.tower.rocks, settings.tower.pours, math.log(min(max(piece, 1), 30) / 5)]
        self._origin: float | None = None
        self._despiker, self._hum, self._floor = Despiker(piece), HumFilter(), NoiseFloor()
        self._times, self._readings, self._hold = Window(4, fill=-1e9), Window(2), Hold(4)
        self._steps, self._live = Window(HISTORY), Window(WEIGHINGS[-1])
        self._slots = Window(SPECTRUM_SLOTS, stride=SLOTS)

    def compute(self, rows: Array, steps: range) -> Load:
        """Rows are a time and untared grams."""
        slots = self._hold.resample(self._filtered(rows), steps)
        period_s = np.maximum(slots[:, -1, 4], 1 / SLOT_HZ)
        age_s = ends_s(steps) - slots[:, -1, 0]
        live = age_s < SILENT_S + 3 * period_s
        raw = slots[:, :, 1]
        pieces, roughness = _step_means(slots).T[2:4]
        history = self._steps.slide(pieces)
        means, changes = np.hsplit(_apply(history, _WEIGHT_FILTERS), [len(WEIGHINGS)])
        noise = np.minimum(self._floor.follow(roughness, live), 1.0)[:, None] + 0.004
        detail = (raw[:, ::2] + raw[:, 1::2]) / 2 - history[:, -2:-1]
        waves = _apply(self._slots.slide(raw.ravel()), _LOAD_BANDS) ** 2
        # The divisors only bring usual values near 1.
        squashed = [detail / 0.2, detail / (2 * noise), changes / 0.1, changes[:, :3] / noise]
        squashed += [np.sqrt(waves[:, :6] + waves[:, 6:]) / noise, roughness[:, None] / noise]

        inputs = np.empty((len(steps), LOAD_INPUTS))
        inputs[:, :28] = np.arcsinh(np.hstack(squashed)) / 2
        inputs[:, 28] = np.log(noise[:, 0] / 0.04) / 2
        inputs[:, 29] = np.log(period_s / 0.025) / 2
        inputs[:, 30] = np.minimum(age_s / 0.1, 3)
        inputs[:, 31] = np.minimum(age_s / period_s, 3) / 2
        inputs[:, 32] = self._live.slide(live).sum(axis=1) / WEIGHINGS[-1]
        inputs[:, 33] = 1
        inputs[:, :34] *= live[:, None]
        inputs[:, 34:] = self._tower
        grams, weighings = (each * self._piece + (self._origin or 0.0) for each in (pieces, means))
        return Load(inputs, live, grams, weighings, noise[:, 0] * self._piece)

    def _filtered(self, rows: Array) -> Array:
        """The time; in pieces, the weight with spikes, without, and its last step; and the usual period."""
        filtered = np.empty((len(rows), 5))
        if len(rows):
            self._origin = rows[0, 1] if self._origin is None else self._origin
            filtered[:, :2] = rows - (0, self._origin)
            filtered[:, 2] = self._despiker.filter(filtered[:, 1])
            filtered[:, 1:3] = self._hum.filter(filtered[:, :3]) / self._piece
            filtered[:, 3] = np.abs(filtered[:, 2] - self._readings.slide(filtered[:, 2])[:, 0])
            times = self._times.slide(rows[:, 0])
            periods_s = np.sort(times[:, 1:] - times[:, :-1])[:, 1]
            filtered[:, 4] = periods_s * (periods_s < 2)
        return filtered


class Frames(NamedTuple):
    """The IMU's frames, resampled. One row for each step."""

    slots: Array
    means: Array
    live: Flags


class ImuFeatures:
    """In two parts, since the attitude filter turns the frames into the tilt that the second needs."""

    def __init__(self, settings: Settings) -> None:
        self._tilt_scale = settings.tower.rocks / 10
        self._origin: Array | None = None
        self._hold, self._floor = Hold(6), NoiseFloor()
        self._slots = Window(SPECTRUM_SLOTS, 6, stride=SLOTS)
        self._steps, self._tilts = Window(len(_MOTION_FILTERS), 6), Window(9)

    def resample(self, rows: Array, steps: range) -> Frames:
        if len(rows) and self._origin is None:
            self._origin = rows[0] * (0, 1, 1, 1, 1, 1, 1)
        origin = np.zeros(7) if self._origin is None else self._origin
        slots = self._hold.resample(rows - origin, steps)
        live = ends_s(steps) - slots[:, -1, 0] < IMU_SILENT_S
        return Frames(slots[:, :, 1:], (_step_means(slots) + origin)[:, 1:], live)

    def compute(self, frames: Frames, tilts_degrees: Array) -> tuple[Array, Array]:
        """The inputs, and the jolt as a multiple of the IMU's noise."""
        count, live = len(frames.live), frames.live
        if self._origin is None:
            return np.zeros((count, IMU_INPUTS)), np.zeros(count)
        means = frames.means - self._origin[1:]
        slow = _apply(self._steps.slide(means), _MOTION_FILTERS)
        gravity = slow[:, :3, 0] + self._origin[1:4]
        up = gravity / np.sqrt((gravity**2).sum(axis=1, keepdims=True) + 1e-9)
        waves = _apply(self._slots.slide(frames.slots.reshape(-1, 6)), _IMU_BANDS)
        powers = np.stack([np.einsum("na,nak->nk", up, waves[:, :3]) ** 2, *_powers(waves)], axis=1)
        powers = powers[..., :8] + powers[..., 8:]
        powers[:, 1] = np.abs(powers[:, 1] - powers[:, 0])
        heaves = np.einsum("na,nsa->ns", up, frames.slots[:, :, :3] - slow[:, None, :3, 0])
        scatter = _step_means((frames.slots - means[:, None]) ** 2)
        jolt_g, twist_dps = np.sqrt(np.einsum("nga->gn", scatter.reshape(-1, 2, 3)))
        noise_g = np.minimum(self._floor.follow(jolt_g, live), 0.1) + 0.002
        swings_g, swings_dps = _powers(slow[:, :, 1:])
        tilts = self._tilts.slide(tilts_degrees * self._tilt_scale * live)
        squashed = [
            heaves / 0.01,
            np.sqrt(powers / [[0.005**2], [0.005**2], [0.2**2]]).reshape(count, -1),
            np.sqrt(np.hstack([swings_g[:, :1] / 0.005**2, swings_dps / 0.2**2])),
            np.stack([jolt_g / 0.007, twist_dps / 0.2, noise_g / 0.007], axis=1),
            (tilts[:, -1:] - tilts[:, [-3, 0]]) * (50, 15),
        ]
        inputs = np.ones((count, IMU_INPUTS))
        inputs[:, :41] = np.arcsinh(np.hstack(squashed)) / 2
        inputs[:, 41] = np.minimum(tilts[:, -1], 4)
        return inputs * live[:, None], live * jolt_g / noise_g


def _powers(values: Array) -> tuple[Array, Array]:
    """The squared lengths of the accelerometer's three rows, and of the gyro's."""
    felt, turned = values[:, :3], values[:, 3:]
    return np.einsum("nak,nak->nk", felt, felt), np.einsum("nak,nak->nk", turned, turned)
