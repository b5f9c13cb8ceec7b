"""Internal: for `run --mock --recording`, the emulated chips replay a recording whenever a game starts."""

import logging
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.errors import UserError
from towerkeeper.games import installed_games
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.setup import SETUP_FILE
from towerkeeper.referee.view import View
from towerkeeper.service.tuning import Tuning
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.sim.mock.track import Rows, Track, rate_hz
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import RigConfig, ScaleSection
from towerkeeper_hw.mock.cell import MockCell
from towerkeeper_hw.mock.mpu6050 import MockMpu6050
from towerkeeper_hw.mock.recorded import RecordedCell, RecordedMpu6050
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.world import StillWorld

log = logging.getLogger(__name__)

RIG_ACTS = ("press", "fault", "repair")
"""The acts that need no table."""
# The drivers' checks for noise and spikes are made for a cell on which a piece is about this many counts.
COUNTS_PER_PIECE = 1000
# Outside these the drivers take a chip for dead, or cannot keep up with it.
SCALE_HZ = (5, 1000)
IMU_HZ = (20, 2000)
# Longer than the slowest scale's conversion, which is under way when a game starts.
LEAD_IN_S = 0.25
# How much a recording may vary at rest: a tenth of a piece, a third of a degree, and a degree a second.
_SLACK_PIECES = 0.1
_IMU_SLACK = (0.005,) * 3 + (1.0,) * 3


class LoadedRecording:
    """A whole recording in memory. Raises UserError if it cannot be played."""

    def __init__(self, path: Path) -> None:
        if path.exists() and path.name != SETUP_FILE and not (path / SETUP_FILE).exists():
            raise UserError(
                f"{path} is no folder with a {SETUP_FILE}. To play a bare CSV, put it in a folder as "
                f'load.csv or imu.csv, beside a {SETUP_FILE} that says game = "..." and piece_grams = ...'
            )
        recording = Recording(path)
        self.name, self.setup = recording.path.resolve().name, recording.setup
        imu, load = map(np.vstack, zip(*recording.arrays(), strict=True))
        load[:, 1] /= recording.settings.counts_per_gram
        _check_rate(load, f"{path}: its scale", *SCALE_HZ)
        _check_rate(imu, f"{path}: its IMU", *IMU_HZ)
        self.load = Track(load, (_SLACK_PIECES * self.setup.piece_grams,), levels=1) if len(load) else None
        self.imu = Track(imu, _IMU_SLACK, levels=3) if len(imu) else None
        times = np.concatenate([load[:, 0], imu[:, 0]])
        # A logger's clock, or the service's, may have run for hours before the first sample.
        self.first_s, self.seconds = float(times.min()), float(np.ptp(times))
        for note in recording.notes:
            log.warning("%s", note)
        if self.setup.up:
            log.warning("%s starts in mid-game. The service takes its first second for upright.", path)

    def config(self, config: Config) -> Config:
        """Its sensors and its pieces. A Pico hands on every reading with its time, at whatever rate."""
        scale_hz = 1 / self.load.period_s if self.load else 80
        scale = ScaleSection(fitted=bool(self.load), chip="hx711", rate_hz=80 if scale_hz >= 70 else 10)
        guessed = Tuning(config, Calibration())
        weights = {
            name: _with_lightest(guessed.grams(game), self.setup.piece_grams)
            for name, game in installed_games().items()
        }
        return replace(config, scale=scale, imu=replace(config.imu, fitted=bool(self.imu)), weights=weights)


def _check_rate(rows: Rows, sensor: str, least: int, most: int) -> None:
    if len(rows) and not 0.95 * least <= (hz := rate_hz(rows[:, 0])) <= 1.05 * most:
        raise UserError(
            f"{sensor} gives {hz:.3g} samples a second, and the drivers need {least} to {most}. "
            "`towerkeeper detect` reads it at any rate."
        )


def _with_lightest(grams: Mapping[str, float], lightest: float) -> dict[str, float]:
    """The others stay as they are, unless they must grow with it to stay the heavier."""
    least = min(grams.values())
    return {
        piece: each if each > max(least, lightest) else each / least * lightest
        for piece, each in grams.items()
    }


class Playback(Simulation):
    """Buttons, lights and faults work as ever. Nobody knows what is truly on the table."""

    def __init__(self, recording: LoadedRecording, config: Config, clock: Clock, seed: int = 0) -> None:
        """`config` is what `recording.config` gave."""
        self._recording = recording
        self._started_at = math.inf
        super().__init__(config, clock, seed, config.weights)

    @property
    def calibration(self) -> Calibration:
        return replace(super().calibration, tip_degrees=self._recording.setup.tip_degrees)

    def own_folder(self, state: Path) -> Path:
        """What was calibrated or learnt on the virtual table is not true of a recording."""
        return super().own_folder(state) / "recording"

    @property
    def zero_at(self) -> float:
        """When the recording's own clock says 0."""
        return self._started_at - self._recording.first_s

    @property
    def left_s(self) -> float:
        """Until the closing rest."""
        return max(self._started_at + self._recording.seconds - self.now(), 0.0)

    def see(self, view: View) -> None:
        if view.state and view.serial != self.view.serial:
            self._started_at = self.now() + LEAD_IN_S
        super().see(view)

    def do(self, fields: dict[str, Any]) -> None:
        if fields.get("do") not in RIG_ACTS:
            raise UserError(f"A recording is on the table, so the only acts are {', '.join(RIG_ACTS)}.")
        super().do(fields)

    def look(self) -> dict[str, Any]:
        seconds = self._recording.seconds
        at_s = None if self._started_at == math.inf else max(round(seconds - self.left_s), 0)
        recording = {"name": self._recording.name, "seconds": round(seconds), "at_s": at_s}
        return super().look() | {"acts": (), "table": None, "recording": recording}

    def _make_chips(self, config: RigConfig) -> MockRig:
        load, imu = self._recording.load, self._recording.imu
        gain = COUNTS_PER_PIECE / self._recording.setup.piece_grams
        return MockRig(
            config,
            StillWorld(),
            self._clock,
            self._seed,
            make_imu=partial(RecordedMpu6050, partial(self._read, imu)) if imu else MockMpu6050,
            make_cell=partial(RecordedCell, partial(self._weigh, load), gain) if load else MockCell,
        )

    def _read(self, track: Track, time_s: float) -> tuple[list[float], float]:
        return track.at(time_s, self.zero_at)

    def _weigh(self, track: Track, time_s: float) -> tuple[list[float], float]:
        """Tared, since an untared reading may lie anywhere."""
        (grams,), next_at = self._read(track, time_s)
        return [grams - float(track.opening[0, 0])], next_at
