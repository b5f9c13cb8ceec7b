"""Internal: all of a table's state in one zip file. It only reads, so it may run beside the service."""

import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from importlib.metadata import entry_points, version
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from towerkeeper.errors import UserError
from towerkeeper.store import journal_file
from towerkeeper.store.folder import replacing
from towerkeeper.store.history import reading

FORMAT = 1
MANIFEST = "towerkeeper-backup.json"
CONFIG = "config.toml"
STATE = "state/"
SET_ASIDE = "before-restore-"
PLUGIN_LIST = "plugins.txt"
"""The installer keeps it beside the config, as lines of `NAME SOURCE`."""

# All that a backup holds of the state folder, and all that a restore may write there.
FILES = (
    journal_file.FILE_NAME,
    "calibration.json",
    "names.json",
    "last-fall.json",
    "key",
    "guest-key",
    "*.toml",
)
FOLDERS = ("profiles", "mock", "black-box")


class Manifest(Struct, frozen=True, kw_only=True):
    format: int
    version: str
    made: str
    plugins: dict[str, str]
    """Where each came from, if the installer knows."""
    files: list[str]


def is_state(name: str) -> bool:
    """`name` is a file's path within the state folder. Drafts begin with a dot."""
    first, *below = parts = name.split("/")
    if any(not part or part.startswith(".") for part in parts):
        return False
    return first in FOLDERS if below else any(fnmatchcase(first, pattern) for pattern in FILES)


def installed_plugins() -> set[str]:
    games = entry_points(group="towerkeeper.games")
    return {entry.dist.name for entry in games if entry.dist} - {"towerkeeper"}


def write_backup(path: Path, folder: Path, config: Path | None) -> tuple[Manifest, list[str]]:
    """With the names in `folder` that it left out."""
    try:
        found = sorted(_files(folder, ""))
        names = [name for name in found if is_state(name) and not (folder / name).is_symlink()]
        if not names:
            raise UserError(
                f"{folder} holds nothing to back up. Give the --state that `towerkeeper run` has."
            )
        _check_target(path)
        plugins = _plugins(config)
        with (
            replacing(path, 0o600) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
        ):
            for name in names:
                _add(archive, folder, name, scratch=path.parent)
            if config:
                archive.write(config, CONFIG)
            made = datetime.now(UTC).astimezone().isoformat(timespec="seconds")
            manifest = Manifest(
                format=FORMAT,
                version=version("towerkeeper"),
                made=made,
                plugins=plugins,
                files=archive.namelist(),
            )
            archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
    except (OSError, UnicodeError, sqlite3.Error) as error:
        raise UserError(f"Cannot back up {folder} to {path}: {explain(error)}.") from error
    usual = (".", SET_ASIDE, f"{journal_file.FILE_NAME}-journal", path.name)
    return manifest, [name for name in found if name not in names and not name.startswith(usual)]


def explain(error: Exception) -> str:
    """With the file at fault, unless it is only a draft."""
    if not isinstance(error, OSError):
        return str(error)
    named = error.filename and not Path(error.filename).name.startswith(".")
    return f"{error.strerror} ({error.filename})" if named else str(error.strerror or error)


def _files(folder: Path, below: str) -> Iterator[str]:
    for path in (folder / below).iterdir():
        name = str(PurePosixPath(below, path.name))
        if (below or name in FOLDERS) and path.is_dir() and not path.is_symlink():
            with suppress(FileNotFoundError):  # The service deletes its oldest recordings.
                yield from () if path.name.startswith(".") else _files(folder, name)
        else:
            yield name


def _check_target(path: Path) -> None:
    """An earlier backup may be replaced. A slip must not cost any other file."""
    if not os.path.lexists(path) or (path.is_file() and not path.stat().st_size):
        return
    if path.is_file():
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            if MANIFEST in archive.namelist():
                return
    raise UserError(f"{path} exists, and is no backup. Name a new file, such as towerkeeper.zip.")


def _plugins(config: Path | None) -> dict[str, str]:
    listed = config and config.with_name(PLUGIN_LIST)
    lines = listed.read_text("utf-8", "replace").splitlines() if listed and listed.exists() else []
    sources = {name: source for name, _, source in (line.strip().partition(" ") for line in lines) if name}
    return dict.fromkeys(sorted(installed_plugins()), "") | sources


def _add(archive: zipfile.ZipFile, folder: Path, name: str, scratch: Path) -> None:
    if name != journal_file.FILE_NAME:
        with suppress(FileNotFoundError):
            archive.write(folder / name, STATE + name)
        return
    # Copied within one transaction, so that it holds whole moves. The service waits only for the copy.
    with tempfile.NamedTemporaryFile(dir=scratch, prefix=".draft-") as draft:
        with closing(sqlite3.connect(draft.name)) as copy:
            copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            with reading(folder, patience=10) as journal:  # A script's moves leave few gaps.
                journal.backup(copy)
        archive.write(draft.name, STATE + name)
