"""Internal: what `calibrate` has learned about this rig, in one small file."""

import os
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from towerkeeper.config import state_folder
from towerkeeper.errors import UserError
from towerkeeper.recordings.setup import (
    CountsPerGram,
    Grams,
    NewerFormat,
    TipDegrees,
    check_format,
    convert,
)
from towerkeeper.store.folder import replacing
from towerkeeper.text import read_json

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
    return state / "mock" if mock and state != state_folder(None, mock=True) else state


def load_calibration(folder: Path) -> Calibration | None:
    """None if the rig has never been calibrated."""
    path = folder / FILE_NAME
    if not os.path.lexists(path):
        return None
    try:
        fields = read_json(path)
        check_format(path, fields, FORMAT)
        return convert(fields, Calibration)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UserError(f"{path} is damaged: {error}. A new calibration will replace it.") from error


def check_replaceable(folder: Path) -> None:
    """Raises UserError for a newer version's file. A damaged one is mended by replacing it."""
    try:
        load_calibration(folder)
    except NewerFormat:
        raise
    except UserError:
        pass


def save_calibration(folder: Path, calibration: Calibration) -> None:
    """Leaves the old file or the new one, whenever the power goes."""
    check_replaceable(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Whoever calibrates need not be the service's user.
        with replacing(folder / FILE_NAME, 0o644) as file:
            file.write(msgspec.json.format(msgspec.json.encode(calibration)) + b"\n")
    except OSError as error:
        raise UserError(
            f"Cannot save the calibration in {folder}: {error.strerror}. The old one stays."
        ) from error
