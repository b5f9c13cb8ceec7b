"""Internal: how the state folder is written: by one program at a time, and each file whole or not at all."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from towerkeeper.errors import UserError


@contextmanager
def sole_writer(folder: Path, instead: str = "give this one another --state") -> Iterator[None]:
    """Raises UserError at once if another has the folder. Two that wrote there would fork its game.

    The lock is on the folder itself, so it needs no room on the disk, and ends with its process.
    """
    with ExitStack() as held:
        # A disk in trouble must not stop a game. Whoever writes reports it.
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = held.enter_context(_opened(folder))
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise UserError(
                    f"Another Towerkeeper is already running on the state folder {folder}, so nothing was "
                    "changed. Stop it first (if it is the service: sudo systemctl stop towerkeeper), "
                    f"or {instead}."
                ) from error
        yield


@contextmanager
def replacing(path: Path, mode: int, like: Path | None = None) -> Iterator[IO[bytes]]:
    """Leaves the old file or the new one, whenever the power goes. Under sudo it gets the owner of `like`."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            if like and os.geteuid() == 0:
                os.fchown(descriptor, like.stat().st_uid, like.stat().st_gid)
            with suppress(PermissionError):  # A memory stick may know no modes.
                os.fchmod(descriptor, mode)
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """A new name outlives a power cut only once its folder is synced."""
    with suppress(PermissionError), _opened(folder) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
