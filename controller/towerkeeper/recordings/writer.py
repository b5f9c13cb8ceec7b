"""Writes a recording's folder as the samples come."""

import gzip
import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

from towerkeeper.recordings.setup import SETUP_FILE, TRUTH_FILE, Setup
from towerkeeper_hw.samples import ImuSample, LoadSample, Sample

_NAMES = {LoadSample: "load.csv", ImuSample: "imu.csv"}
# Times keep every digit, so that a replay takes the same decisions. Readings keep all that a chip resolves.
_ROWS = {LoadSample: "%r,%.10g\n", ImuSample: "%r" + ",%.6g" * 6 + "\n"}


class RecordingWriter(ExitStack):
    """A context manager. A sensor that says nothing gets no file. Raises OSError."""

    def __init__(self, folder: Path, setup: Setup, *, packed: bool = False) -> None:
        super().__init__()
        self._folder, self._packed = folder, packed
        self._files: dict[type[Sample], TextIO] = {}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / SETUP_FILE).write_text(setup.as_toml(), encoding="utf-8")

    def write(self, samples: Iterable[Sample]) -> None:
        """Each sensor's samples must come in time order."""
        for sample in samples:
            kind = type(sample)
            (self._files.get(kind) or self._begin(kind)).write(_ROWS[kind] % sample)

    def write_truth(self, calls: Iterable[Mapping[str, Any]]) -> None:
        lines = "".join(json.dumps(call) + "\n" for call in calls)
        (self._folder / TRUTH_FILE).write_text(lines, encoding="utf-8")

    def _begin(self, kind: type[Sample]) -> TextIO:
        path = self._folder / _NAMES[kind]
        file = self._files[kind] = self.enter_context(
            gzip.open(f"{path}.gz", "wt", compresslevel=4) if self._packed else path.open("w")  # noqa: SIM115
        )
        file.write(",".join(kind._fields) + "\n")
        return file
