"""Internal: writes a recording that the service holds in memory, as a folder or as a zip file."""

import io
import shutil
import zipfile
from pathlib import Path

from towerkeeper.recordings.buffer import Files


def save_folder(folder: Path, files: Files) -> None:
    """Replaces the folder. It appears whole, or not at all. Raises OSError."""
    draft = folder.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir(parents=True)
        for name, pieces in files.items():
            with (draft / name).open("wb") as file:
                file.writelines(pieces)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def zipped(name: str, files: Files) -> io.BytesIO:
    """A zip file that holds the folder `name`. The large files are compressed already."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for file_name, pieces in files.items():
            member = zipfile.ZipInfo(f"{name}/{file_name}")
            member.external_attr = 0o644 << 16
            with archive.open(member, "w") as file:
                file.writelines(pieces)
    stream.seek(0)
    return stream
