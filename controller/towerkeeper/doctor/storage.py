"""Checks of the state folder."""

import os
import shutil
import tempfile
from pathlib import Path

from towerkeeper.doctor.check import Check
from towerkeeper.errors import UserError
from towerkeeper.store.calibration import calibration_folder, load_calibration
from towerkeeper_hw.errors import HardwareError

# Room for years of games and for the saved recordings.
_ROOM_BYTES = 50 * 10**6
_CALIBRATE = "Calibrate on the page, or run `towerkeeper calibrate`."


def calibration_check(folder: Path, mock_gain: float | None) -> tuple[Check, float | None]:
    """Also returns the counts per gram. A mock rig comes calibrated with `mock_gain`."""
    try:
        saved = load_calibration(calibration_folder(folder, mock=mock_gain is not None))
    except UserError as error:
        return Check("calibration", False, str(error), _CALIBRATE), mock_gain
    gain = (saved and saved.counts_per_gram) or mock_gain
    return gain_check(gain), gain


def gain_check(gain: float | None) -> Check:
    detail = f"{gain:.1f} counts a gram." if gain else "The scale is not calibrated, so calls are by hand."
    return Check.judged("calibration", bool(gain), detail, _CALIBRATE)


def disk_check(folder: Path) -> Check:
    try:
        free = writable_bytes(folder)
    except HardwareError as error:
        return Check.failed("disk", error)
    detail = f"{folder} can be written, with {free / 1e6:,.0f} MB free."
    return Check.judged("disk", free >= _ROOM_BYTES, detail, "Free some space, or games will go unsaved.")


def writable_bytes(folder: Path) -> int:
    """Raises HardwareError if a trial write fails. Leaves nothing behind, not even the folder."""
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
    try:
        with tempfile.TemporaryFile(dir=existing, buffering=0) as file:
            file.write(bytes(4096))
            os.fsync(file.fileno())
        return shutil.disk_usage(existing).free
    except OSError as error:
        raise HardwareError(
            f"Cannot write in {folder}: {error.strerror}.",
            "Free some space, run this as the folder's owner, or name another folder with --state.",
        ) from error
