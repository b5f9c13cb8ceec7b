"""Unpacks a recording's zip file."""

import zipfile
import zlib
from pathlib import Path, PurePosixPath
from shutil import copyfileobj

from towerkeeper.errors import UserError
from towerkeeper.recordings.setup import CALIBRATION_FILE, DISPUTE_FILE, PROFILE_FILE, SETUP_FILE, TRUTH_FILE
from towerkeeper.recordings.text import MAX_GZIP_RATIO

MAX_BYTES = 256 << 20
"""Unpacked, into a temporary folder that a Pi keeps in memory. A game's recording takes 10 MB at most."""

_NAMES = (SETUP_FILE, TRUTH_FILE, PROFILE_FILE, CALIBRATION_FILE, DISPUTE_FILE, "load.csv", "imu.csv")


def unpack(path: Path, into: Path) -> Path:
    """Only a recording's own files are taken, and only by their last names. Returns their folder."""
    try:
        with zipfile.ZipFile(path) as archive:
            named = [(PurePosixPath(member.filename), member) for member in archive.infolist()]
            wanted = [(name, member) for name, member in named if name.name.removesuffix(".gz") in _NAMES]
            if len({name.parent for name, _ in wanted}) != 1:
                raise UserError(
                    f"{path} must hold one recording's folder. Unpack it, and name the one to read."
                )
            limit = min(MAX_BYTES, MAX_GZIP_RATIO * path.stat().st_size)
            if sum(member.file_size for _, member in wanted) > limit:
                raise UserError(
                    f"{path} unpacks to over {limit} bytes, its limit. Unpack it, and name its folder."
                )
            (folder := into / path.stem).mkdir(exist_ok=True)
            for name, member in wanted:
                with archive.open(member) as source, (folder / name.name).open("wb") as copy:
                    copyfileobj(source, copy)
    except OSError as error:
        raise UserError(f"Cannot read the recording {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UserError(f"{path} is no zip file, or a damaged one ({error}). Fetch it again.") from error
    return folder
