"""A clip is a minute or two of labelled play, from a simulator or from an owner's recording."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from towerkeeper.detect import Settings
from towerkeeper.detect.attitude import Attitude
from towerkeeper.detect.features import ImuFeatures
from towerkeeper.detect.filters import FrameFilter
from towerkeeper.detect.windows import STEP_S, Array
from towerkeeper.recordings.truth import Truth


class _About(msgspec.Struct):
    settings: Settings
    truths: list[Truth]
    ideal: bool


@dataclass
class Clip:
    settings: Settings
    truths: list[Truth]
    load: Array
    """Rows of a time and grams."""
    imu: Array
    """Rows of a time and six axes."""
    tilts: Array
    """The attitude filter's, at the end of each step. It is too slow to run again after each augmentation."""
    ideal: bool
    """No chip has read it yet: it has 200 rows a second, no noise, and the plate's own weight."""

    @classmethod
    def of(cls, settings: Settings, truths: list[Truth], load: Array, imu: Array, *, ideal: bool) -> Self:
        return cls(settings, truths, load, imu, _tilts(settings, imu), ideal)

    @property
    def seconds(self) -> float:
        return float(max(rows[-1, 0] for rows in (self.load, self.imu) if len(rows)))

    def save(self, file: Path) -> None:
        about = msgspec.json.encode(_About(self.settings, self.truths, self.ideal))
        arrays = {name: getattr(self, name).astype(np.float32) for name in ("load", "imu", "tilts")}
        np.savez(unfinished := file.with_suffix(".part.npz"), about=about, **arrays)
        unfinished.rename(file)

    @classmethod
    def read(cls, file: Path) -> Self:
        with np.load(file) as saved:
            about = msgspec.json.decode(saved["about"].item(), type=_About)
            return cls(about.settings, about.truths, saved["load"], saved["imu"], saved["tilts"], about.ideal)


def _tilts(settings: Settings, imu: Array) -> Array:
    if not (settings.tower.rocks and len(imu)):
        return np.zeros(1)
    steps = range(int(imu[-1, 0] / STEP_S) + 2)
    frames = ImuFeatures(settings).resample(FrameFilter().filter(imu), steps)
    attitude, tilts = Attitude(None, None), []
    for step, means, live in zip(steps, frames.means.tolist(), frames.live, strict=True):
        if live:
            attitude.add([(step + 1) * STEP_S, *means])
        tilts.append(attitude.tilt_degrees)
    return np.array(tilts)
