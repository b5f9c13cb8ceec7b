"""Internal: writes a recording that the service holds in memory, as a folder or as a zip file."""

import io
import shutil
import zipfile
from pathlib import Path
from typing import Any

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


class _Pieces(io.RawIOBase):
    """A stream that keeps what is written to it without copying it."""

    def __init__(self) -> None:
        self.written: list[bytes] = []

    def write(self, piece: Any) -> int:
        self.written.append(bytes(piece))
        return len(piece)


def zip_pieces(name: str, files: Files) -> list[bytes]:
    """A zip file that holds the folder `name`. The large files are compressed already."""
    stream = _Pieces()
    with zipfile.ZipFile(stream, "w") as archive:
        for file_name, pieces in files.items():
            member = zipfile.ZipInfo(f"{name}/{file_name}")
            member.external_attr = 0o644 << 16
            with archive.open(member, "w") as file:
                file.writelines(pieces)
    return stream.written
