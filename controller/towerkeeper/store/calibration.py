"""Internal: what `calibrate` has learned about this rig, in one small file."""

import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, field

from towerkeeper.config import MOCK_FOLDER, state_folder
from towerkeeper.files import convert, pretty_json, read_json, reading, unless_damaged
from towerkeeper.recordings.setup import CountsPerGram, Grams, TipDegrees
from towerkeeper.store.folder import save_bytes

FORMAT = 1
FILE_NAME = "calibration.json"


class Calibration(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    counts_per_gram: CountsPerGram | None = None
    """Negative if the cell is mounted or wired the other way round. None until a known mass is weighed."""
    noise_grams: Annotated[float, Meta(ge=0, le=1e6)] = 0.0
    """The standard deviation of one reading."""
    grams: dict[str, dict[str, Grams]] = field(default_factory=dict)
    """By game and piece. Only what was weighed."""
    tip_degrees: TipDegrees | None = None

    def __post_init__(self) -> None:
        if self.counts_per_gram is not None and abs(self.counts_per_gram) < 1e-6:
            raise ValueError("counts_per_gram cannot be 0")


def calibration_folder(state: Path, *, mock: bool) -> Path:
    """What is learned about emulated chips must never replace what is known of real ones."""
    return state / MOCK_FOLDER if mock and state != state_folder(None, mock=True) else state


def load_calibration(folder: Path) -> Calibration | None:
    """None if the rig has never been calibrated."""
    with reading(path := folder / FILE_NAME, "A new calibration will replace it."):
        return convert(read_json(path, FORMAT), Calibration, strict=False) if os.path.lexists(path) else None


def save_calibration(folder: Path, calibration: Calibration) -> None:
    """It replaces a damaged file, but not a later version's. Raises UserError."""
    unless_damaged(load_calibration, folder)
    save_bytes(folder / FILE_NAME, pretty_json(calibration))
