"""Internal: the format of a backup, and how one is unpacked and checked."""

import shutil
import sqlite3
import zipfile
import zlib
from fnmatch import fnmatchcase
from pathlib import Path
from unicodedata import normalize

import msgspec
from msgspec import Struct

from towerkeeper.config import load_config
from towerkeeper.errors import UserError
from towerkeeper.files import MAX_SETTINGS_BYTES, check_format, convert, unless_damaged
from towerkeeper.recordings.profile_file import read_profile
from towerkeeper.store import journal_file
from towerkeeper.store.calibration import load_calibration
from towerkeeper.store.folder import CONFIG
from towerkeeper.store.names import load_names

FORMAT = 1
MANIFEST = "towerkeeper-backup.json"
STATE = "state/"
SET_ASIDE = "before-restore"
# All else in the state folder is state, so a file that a new feature or a plug-in keeps there is backed up.
NOT_STATE = (
    ".*",
    f"{SET_ASIDE}-*",
    "journal-damaged-*",
    f"{journal_file.FILE_NAME}?*",
    "*.zip",
    "lost+found",
)
# What zipfile and msgspec raise for bytes that are not as they were written.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, msgspec.MsgspecError)


class Manifest(Struct, frozen=True, kw_only=True):
    format: int
    version: str
    made: str
    plugins: dict[str, str]
    """Where each came from, if the installer knows."""
    files: list[str]
    moves: int = 0
    """How many the journal holds. That number only grows, unless games are lost."""


def is_state(name: str) -> bool:
    """`name` is a path within the state folder."""
    return all(part and not any(fnmatchcase(part, each) for each in NOT_STATE) for part in name.split("/"))


def explain(error: Exception) -> str:
    """The error's text, with the file at fault unless that is only a draft."""
    if not isinstance(error, OSError):
        return str(error).rstrip(".")
    named = error.filename and not Path(error.filename).name.startswith(".")
    return f"{error.strerror} ({error.filename})" if named else str(error.strerror or error)


def read_manifest(archive: zipfile.ZipFile) -> tuple[Manifest, dict[str, zipfile.ZipInfo]]:
    """Returns the members that it lists too. Raises one of `DAMAGE`, or NewerFormat.

    A backup that was unzipped and zipped again may lie within a folder, among files that the system added.
    """
    members = {normalize("NFC", info.filename.replace("\\", "/")): info for info in archive.infolist()}
    roots = [name.removesuffix(MANIFEST) for name in members if name.split("/")[-1] == MANIFEST]
    if len(roots) != 1:
        raise ValueError(f"it has {len(roots) or 'no'} files called {MANIFEST}")
    with archive.open(members[roots[0] + MANIFEST]) as file:
        fields = msgspec.json.decode(file.read(MAX_SETTINGS_BYTES))
    manifest = convert(check_format(Path(archive.filename or MANIFEST), fields, FORMAT), Manifest)
    for name in manifest.files:
        if name != CONFIG and not (name.startswith(STATE) and is_state(name.removeprefix(STATE))):
            raise ValueError(f"it holds {name[:80]!r}, which is no part of a table's state")
        if roots[0] + normalize("NFC", name) not in members:
            raise ValueError(f"it lacks {name[:80]!r}")
    return manifest, {name: members[roots[0] + normalize("NFC", name)] for name in manifest.files}


def unpack(path: Path, into: Path) -> Manifest:
    """Raises UserError unless this version can use all of it. Only bytes are taken, so no link is made."""
    if path.is_dir():  # Safari unzips what it downloads.
        raise UserError("it is a folder. If it is an unzipped backup, zip it again and name that file.")
    try:
        with zipfile.ZipFile(path) as archive:
            manifest, members = read_manifest(archive)
            if (needed := sum(info.file_size for info in members.values())) > shutil.disk_usage(into).free:
                raise UserError(f"it unpacks to {needed / 1e6:,.0f} MB, and the disk has less room.")
            (into / STATE).mkdir()
            for name, info in members.items():
                (into / name).parent.mkdir(parents=True, exist_ok=True)
                (into / name).touch(0o600)
                with archive.open(info) as packed, (into / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)  # This checks the member's CRC.
        _check(into)
    except DAMAGE as error:
        raise UserError(f"it is damaged, or is no backup: {str(error).rstrip('.')}.") from error
    except (journal_file.Damaged, sqlite3.Error) as error:
        raise UserError(f"its journal cannot be read ({error}).") from error
    except UserError as error:
        raise UserError(str(error).replace(f"{into}/", "the backup's ")) from error
    return manifest


def _check(unpacked: Path) -> None:
    state = unpacked / STATE
    for journal in list(state.rglob(journal_file.FILE_NAME)):
        journal_file.check_header(journal)
        with journal_file.transaction(journal, write=False, wait_s=0) as db:
            journal_file.latest_id(db)
    # A file that was already damaged when it was saved must not cost the games.
    for folder in state.glob("**/"):
        unless_damaged(load_names, folder)
        unless_damaged(load_calibration, folder)
    for profile in state.rglob("profiles/*.json"):
        unless_damaged(read_profile, profile)
    if (unpacked / CONFIG).exists():
        load_config(unpacked / CONFIG)
