"""Internal: puts a backup in place of a table's state. It checks all first, and deletes nothing."""

import os
import shutil
import sqlite3
import tempfile
import time
import zipfile
import zlib
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from towerkeeper.config import load_config
from towerkeeper.errors import UserError
from towerkeeper.recordings.setup import NewerFormat, check_format
from towerkeeper.store import backup, journal_file
from towerkeeper.store.backup import CONFIG, MANIFEST, STATE, Manifest
from towerkeeper.store.calibration import calibration_folder, load_calibration
from towerkeeper.store.folder import replacing, sole_writer, sync_folder
from towerkeeper.text import MAX_SETTINGS_BYTES

_UNCHANGED = "Nothing was changed."
# What zipfile, msgspec and SQLite raise for bytes that are not as they were written.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, msgspec.MsgspecError)


class Restored(NamedTuple):
    manifest: Manifest
    set_aside: Path | None
    """Where the old state is, if there was any."""
    missing_plugins: dict[str, str]


def restore_backup(path: Path, folder: Path, config: Path) -> Restored:
    """The backup's config, if it has one, goes to `config`."""
    try:
        with _opened(path) as archive:
            manifest = _manifest(path, archive)
            with sole_writer(folder), tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
                staged, installed = Path(draft), set(map(_canonical, backup.installed_plugins()))
                missing = {n: at for n, at in manifest.plugins.items() if _canonical(n) not in installed}
                _unpack(path, archive, manifest, staged)
                _check(path, staged)
                return Restored(manifest, _swap(staged, folder, config), missing)
    except OSError as error:
        raise UserError(
            f"Cannot restore {path} to {folder}: {backup.explain(error)}. {_UNCHANGED}"
        ) from error


def _canonical(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")


def _damaged(path: Path, why: object) -> UserError:
    return UserError(f"{path} is damaged, or is no backup: {str(why).rstrip('.')}. {_UNCHANGED}")


def _opened(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except _DAMAGE as error:
        raise _damaged(path, "it is no whole zip file") from error


def _manifest(path: Path, archive: zipfile.ZipFile) -> Manifest:
    try:
        with archive.open(MANIFEST) as file:
            text = file.read(MAX_SETTINGS_BYTES + 1)
        if len(text) > MAX_SETTINGS_BYTES:
            raise ValueError(f"its {MANIFEST} is longer than {MAX_SETTINGS_BYTES} bytes, the limit")
        check_format(path, fields := msgspec.json.decode(text), backup.FORMAT)
        manifest = msgspec.convert(fields, Manifest)
    except _DAMAGE as error:
        raise _damaged(path, f"it has no {MANIFEST}" if isinstance(error, KeyError) else error) from error
    held = [name for name in archive.namelist() if name != MANIFEST]
    for name in held:
        if name != CONFIG and not (name.startswith(STATE) and backup.is_state(name.removeprefix(STATE))):
            raise _damaged(path, f"it holds {name[:80]!r}, which is no part of a table's state")
    if sorted(held) != sorted(set(manifest.files)):
        raise _damaged(path, "its files are not those that it lists")
    return manifest


def _unpack(path: Path, archive: zipfile.ZipFile, manifest: Manifest, staged: Path) -> None:
    """Only bytes are taken, so a link becomes a plain file. Reading checks each file's CRC."""
    if (needed := sum(info.file_size for info in archive.infolist())) > shutil.disk_usage(staged).free:
        raise UserError(f"{path} unpacks to {needed / 1e6:,.0f} MB, and the disk has less room. {_UNCHANGED}")
    (staged / STATE).mkdir()
    for name in manifest.files:
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with archive.open(name) as packed, replacing(staged / name, 0o600) as file:
                shutil.copyfileobj(packed, file)
        except _DAMAGE as error:
            raise _damaged(path, error) from error


def _check(path: Path, staged: Path) -> None:
    """That this version can open it. A calibration that was damaged when it was saved costs no games."""
    try:
        if (journal := staged / STATE / journal_file.FILE_NAME).exists():
            journal_file.check_header(journal)
            with journal_file.transaction(journal, write=False, wait_s=0) as db:
                journal_file.latest_id(db)
        for mock in (False, True):
            try:
                load_calibration(calibration_folder(staged / STATE, mock=mock))
            except UserError as error:
                if isinstance(error, NewerFormat):
                    raise
        if (staged / CONFIG).exists():
            load_config(staged / CONFIG)
    except (journal_file.Damaged, sqlite3.Error) as error:
        raise _damaged(path, f"its journal cannot be read ({error})") from error
    except journal_file.Newer as error:
        raise UserError(f"{path} holds a newer Towerkeeper's journal. Upgrade first. {_UNCHANGED}") from error
    except UserError as error:
        raise UserError(f"{str(error).replace(f'{staged}/', f'{path}: ')} {_UNCHANGED}") from error


def _swap(staged: Path, folder: Path, config: Path) -> Path | None:
    """By renames within the folder, which are taken back if any step fails."""
    names = (f"{backup.SET_ASIDE}{time.strftime('%Y%m%d-%H%M%S')}-{number}" for number in count(1))
    aside = next(folder / name for name in names if not os.path.lexists(folder / name))
    old = [path for path in sorted(folder.iterdir()) if _is_replaced(path.name)]
    new = sorted((staged / STATE).iterdir())
    moves = [(path, aside / path.name) for path in old] + [(path, folder / path.name) for path in new]
    with ExitStack() as taking_back:
        aside.mkdir(0o700)
        taking_back.callback(_remove_if_empty, aside)
        _hand_over(folder, aside, *(staged / STATE).rglob("*"))
        for source, target in moves:
            source.rename(target)
            taking_back.callback(target.rename, source)
        if (staged / CONFIG).exists():
            _put_config((staged / CONFIG).read_bytes(), config, aside)
        taking_back.pop_all()
    sync_folder(aside)
    _remove_if_empty(aside)
    sync_folder(folder)
    return aside if aside.exists() else None


def _is_replaced(name: str) -> bool:
    """The old journal's side files go too: SQLite would apply them to the new one."""
    return name in backup.FOLDERS or backup.is_state(name) or name.startswith(journal_file.FILE_NAME)


def _hand_over(folder: Path, *paths: Path) -> None:
    """Under sudo, the state must still be the service's."""
    for path in paths if os.geteuid() == 0 else ():
        os.chown(path, folder.stat().st_uid, folder.stat().st_gid, follow_symlinks=False)


def _put_config(content: bytes, config: Path, aside: Path) -> None:
    """It keeps the old one's owner and mode. A new one may hold a password, so it is private."""
    config = config.resolve()
    config.parent.mkdir(parents=True, exist_ok=True)
    existed = config.exists()
    if existed and (old := config.read_bytes()) != content:
        with replacing(aside / f"replaced-{CONFIG}", 0o600, aside) as file:
            file.write(old)
    mode, like = (config.stat().st_mode & 0o777, config) if existed else (0o600, config.parent)
    with replacing(config, mode, like) as file:
        file.write(content)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
