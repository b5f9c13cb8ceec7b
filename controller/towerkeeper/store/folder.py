"""Internal: writes the state folder safely: one program at a time, and each change whole or not at all."""

import fcntl
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from towerkeeper.errors import UserError, os_error_as

log = logging.getLogger(__name__)

DRAFT = ".draft-"
"""Begins the name of whatever is still being written. The next start deletes what a kill has left."""
STAGED = ".restore"
"""A checked backup that is being moved into place: its `state`, its config and a `RestorePlan`."""
PLAN = "plan.json"
CONFIG = "config.toml"
OLD_CONFIG = "replaced-config.toml"


class RestorePlan(Struct):
    set_aside: str
    """The name of the folder that takes the old state."""
    old_names: list[str]
    config_path: str


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Locks the folder, or raises UserError at once, and tidies up after a writer that was killed.

    Two writers would fork the game. The lock is on the folder itself, so it needs no room on the disk.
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
                    "or give this one another --state."
                ) from error
            if (folder / STAGED).exists():
                outcome = "finished" if finish_restore(folder) else "dropped, and nothing has changed"
                log.warning("A restore was interrupted. It is now %s.", outcome)
            for draft in list(folder.rglob(f"{DRAFT}????????")):
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink(missing_ok=True)
        yield


def recover(folder: Path) -> Path:
    """For a command that reads the folder without its lock, and must not see half of a restore."""
    with sole_writer(folder) if os.path.lexists(folder / STAGED) else ExitStack():
        return folder


def finish_restore(folder: Path) -> bool:
    """Moves a staged backup into place. It can be killed at any point, and run again.

    The service may not write the config, so `restore` does that first, and that write commits the
    restore. If it never happened, the staged backup is dropped, and this returns False.
    """
    staged = folder / STAGED
    try:
        if plan := _committed_plan(staged):
            aside = folder / Path(plan.set_aside).name
            (staged / CONFIG).unlink(missing_ok=True)
            sync(staged)
            old = [*(folder / Path(name).name for name in plan.old_names), staged / OLD_CONFIG]
            new = sorted((staged / "state").iterdir())
            for path, target in [*((path, aside) for path in old), *((path, folder) for path in new)]:
                if os.path.lexists(path) and not os.path.lexists(target / path.name):
                    target.mkdir(0o700, exist_ok=True)
                    hand_over(target, like=folder)
                    path.rename(target / path.name)
                    sync(target)
        (staged / PLAN).unlink(missing_ok=True)
        shutil.rmtree(staged)
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(
            f"Cannot finish the restore in {staged}: {error}. Mend that, and try again."
        ) from error
    return plan is not None


def _committed_plan(staged: Path) -> RestorePlan | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        plan, config = msgspec.json.decode((staged / PLAN).read_bytes(), type=RestorePlan), staged / CONFIG
        if not config.exists() or config.read_bytes() == Path(plan.config_path).read_bytes():
            return plan
    return None


@contextmanager
def replacing(path: Path, mode: int, like: Path | None = None) -> Iterator[IO[bytes]]:
    """Leaves the old file or the new one, whenever the power goes. The draft's path is the file's `name`."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=DRAFT, delete=False) as file:
        draft = Path(file.name)
        try:
            if like:
                hand_over(draft, like)
            with suppress(PermissionError):  # A memory stick may know no modes.
                os.fchmod(file.fileno(), mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    sync(path.parent)


def save_bytes(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Like `replacing`, but it makes the folder too, and raises UserError."""
    with os_error_as(f"Cannot save {path}", "The old one stays."):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, mode) as file:
            file.write(content)


def save_folder(folder: Path, files: Mapping[str, Iterable[bytes]]) -> None:
    """Replaces the folder. It appears whole, or not at all. Raises OSError."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=DRAFT) as scratch:
        (draft := Path(scratch, folder.name)).mkdir()
        for name, pieces in files.items():
            with (draft / name).open("wb") as file:
                file.writelines(pieces)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)


def hand_over(path: Path, like: Path) -> None:
    """What is written under sudo must still be the service's, so it gets the owner of `like`."""
    if os.geteuid() == 0:
        os.chown(path, like.stat().st_uid, like.stat().st_gid, follow_symlinks=False)


def dated(path: Path) -> Path:
    """Adds the date and a number to the stem. No file's name begins with the result."""
    stamp, taken = time.strftime("%Y%m%d-%H%M%S"), [each.name for each in path.parent.iterdir()]
    paths = (path.with_stem(f"{path.stem}-{stamp}-{number}") for number in count(1))
    return next(path for path in paths if not any(name.startswith(path.name) for name in taken))


def sync(path: Path) -> None:
    """Waits until a file, or the names in a folder, would outlive a power cut."""
    with suppress(PermissionError), _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
