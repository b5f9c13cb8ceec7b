"""Reads a recording, which is a folder, its zip or one bare CSV, as a stream in time order."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from itertools import starmap
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from towerkeeper.detect import Detector, Memory, Profile, Settings
from towerkeeper.errors import UserError
from towerkeeper.files import check_format, convert, read_toml, reading
from towerkeeper.games import Game, installed_games
from towerkeeper.recordings.archive import unpack
from towerkeeper.recordings.columns import UNIX_S, Hints, Rows
from towerkeeper.recordings.csv_rows import open_table
from towerkeeper.recordings.profile_file import read_profile_for
from towerkeeper.recordings.setup import (
    CALIBRATION_FILE,
    DISPUTE_FILE,
    FORMAT,
    PROFILE_FILE,
    SETUP_FILE,
    Setup,
)
from towerkeeper_hw.samples import ImuSample, LoadSample, Sample


class Recording:
    """Can be read once. `given` holds keys of `recording.toml`, and overrides them."""

    def __init__(
        self,
        path: Path,
        given: Mapping[str, Any] | None = None,
        hints: Hints | None = None,
        profile: Path | None = None,
    ) -> None:
        if path.suffix.lower() == ".zip" and not path.is_dir():
            weakref.finalize(self, shutil.rmtree, scratch := tempfile.mkdtemp(prefix="towerkeeper-"))
            path = unpack(path, Path(scratch))
        self.path = path.parent if path.name == SETUP_FILE else path
        files = _files(self.path)
        self.setup, self.game = _setup(self.path, given or {})
        hints = (hints or Hints())._replace(has_counts_per_gram=self.setup.counts_per_gram is not None)
        if (hints.columns or hints.rate_hz) and len(files) > 1:
            raise UserError(f"--columns and --rate are for one file, and {path} has two. Name one of them.")
        self._tables = [table for file in files if (table := open_table(file, hints))]
        holds = [table.holds for table in self._tables]
        _check_content(self.path, holds, self.setup)
        self.settings = Settings(
            tower=self.game.tower,
            piece_grams=self.setup.piece_grams,
            counts_per_gram=(self.setup.counts_per_gram or 1.0) if "counts" in holds else 1.0,
            tip_degrees=self.setup.tip_degrees,
        )
        self.memory = Memory(up=self.setup.up, gyro_bias_dps=self.setup.gyro_bias_dps)
        name, piece_grams = self.game.rules.name, self.setup.piece_grams
        if not profile and all((self.path / file).exists() for file in (CALIBRATION_FILE, PROFILE_FILE)):
            profile = self.path / PROFILE_FILE  # The service's own recordings replay as they were called.
        self._profile = read_profile_for(profile, name, piece_grams) if profile else Profile()

    def detector(self) -> Detector:
        return Detector(self.settings, self.memory, self._profile)

    @property
    def notes(self) -> list[str]:
        """What was skipped, mended or found impossible so far."""
        return [note for table in self._tables for note in table.notes]

    def never_still(self, memory: Memory) -> list[str]:
        """A note for each sensor that a detector could make nothing of. `memory` is its last."""
        weight = "the weight never stood still, so there was no zero to count from"
        tilt = "the IMU never stood still, so there was no upright to count from"
        return [
            f"{table.file.path}: {tilt if table.holds == 'imu' else weight}. Begin with 2 s of rest."
            for table in self._tables
            if (memory.up if table.holds == "imu" else memory.zero_counts) is None
        ]

    def arrays(self) -> Iterator[tuple[Rows, Rows]]:
        """The IMU's and the scale's samples of some seconds. Their columns are those of the sample types."""
        may_wrap = self.path.is_file() or not (self.path / SETUP_FILE).exists()  # Our own counts never do.
        blocks = {table.holds == "imu": table.blocks(may_wrap) for table in self._tables}
        streams = [blocks.get(is_imu, iter(())) for is_imu in (True, False)]
        held = [next(streams[0], np.empty((0, 7))), next(streams[1], np.empty((0, 2)))]
        if not (starts := [rows[0, 0] for rows in held if len(rows)]):
            raise UserError(" ".join([f"{self.path} holds no samples.", *self.notes]))
        if min(starts) <= UNIX_S < max(starts):
            raise UserError(f"{self.path}: one file has Unix times and one has not. They must share a clock.")
        dated = min(starts) > UNIX_S or all(table.columns[0].is_clock for table in self._tables)
        while ends := [rows[-1, 0] for rows in held if len(rows)]:
            imu, load = (rows[rows[:, 0] <= min(ends)] for rows in held)
            imu[:, 0] -= dated * min(starts)
            load[:, 0] -= dated * min(starts)
            yield imu, load
            later = (rows[rows[:, 0] > min(ends)] for rows in held)
            held = [
                rows if len(rows) else next(more, rows) for rows, more in zip(later, streams, strict=True)
            ]

    def batches(self) -> Iterator[list[Sample]]:
        return starmap(as_samples, self.arrays())


def as_samples(imu: Rows, load: Rows) -> list[Sample]:
    """In time order. Of two with one time, the IMU's goes first."""
    samples: list[Sample] = [*map(ImuSample._make, imu.tolist()), *map(LoadSample._make, load.tolist())]
    return sorted(samples, key=itemgetter(0))


def _files(path: Path) -> list[Path]:
    try:
        saved = {file.name.lower(): file for file in path.iterdir()}
    except NotADirectoryError:
        return [path]
    except OSError as error:
        raise UserError(f"Cannot read the recording {path}: {error.strerror}.") from error
    files = [saved.get(name) or saved.get(f"{name}.gz") for name in ("imu.csv", "load.csv")]
    if not any(files) and DISPUTE_FILE in saved:
        raise UserError(f"The dispute {path.name} holds no samples: its call was too old, or was not seen.")
    if not any(files):
        raise UserError(f"{path} has no load.csv and no imu.csv. Name a recording's folder, or one CSV file.")
    return [file for file in files if file]


def _setup(path: Path, given: Mapping[str, Any]) -> tuple[Setup, Game]:
    file, games = path / SETUP_FILE, installed_games()
    with reading(file if file.exists() else path):
        fields = check_format(file, read_toml(file), FORMAT) if file.exists() else {}
        fields |= {key: value for key, value in given.items() if value is not None}
        if not (game := games.get(name := str(fields.get("game", "")))):
            lack = f"there is no game {name[:64]!r}" if name else f"no {SETUP_FILE} names the game"
            raise ValueError(f"{lack}. The games are {', '.join(games)}. Pass one with --game")
        return convert({"piece_grams": min(game.grams.values())} | fields, Setup, strict=False), game


def _check_content(path: Path, holds: list[str | None], setup: Setup) -> None:
    if len(holds) == 2 and holds.count("imu") != 1:
        raise UserError(f"{path}: load.csv must hold weights, and imu.csv the six axes.")
    if "counts" in holds and setup.counts_per_gram is None:
        raise UserError(
            f"{path} holds the scale's counts, but not what a gram is. "
            f"Pass --counts-per-gram, or set counts_per_gram in {SETUP_FILE}."
        )
