"""Internal: saves all of a table's state in one zip file. It only reads, so it may run beside the service."""

import os
import shutil
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib.metadata import entry_points, version
from pathlib import Path
from tempfile import TemporaryDirectory

from towerkeeper.errors import UserError
from towerkeeper.files import pretty_json
from towerkeeper.store import backup_file, journal_file, journal_rescue
from towerkeeper.store.backup_file import MANIFEST, STATE, Manifest, is_state
from towerkeeper.store.folder import CONFIG, DRAFT, dated, replacing
from towerkeeper.store.journal_file import Damaged

PLUGIN_LIST = "plugins.txt"
"""The installer keeps it beside the config, as lines of `NAME SOURCE`."""
# A script's moves leave few gaps for a reader.
PATIENCE_S = 30.0


def write_backup(path: Path, folder: Path, config: Path | None) -> list[str]:
    """Returns warnings for the owner. Nothing is replaced until the new file has been read back."""
    try:
        found = [each for each in _walk(folder) if each.resolve() != path.resolve()]
        files = [each for each in found if each.is_file() and not each.is_symlink()]
        if not files:
            raise UserError("there is nothing to back up. Give the --state that `run` has")
        warnings = [f"Left out {each}: it is a link, or no file." for each in found if each not in files]
        earlier = _earlier_backup(path)
        with replacing(path, 0o600) as draft, TemporaryDirectory(dir=path.parent, prefix=DRAFT) as scratch:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                damage, moves = _add_state(archive, folder, files, Path(scratch))
                if config:
                    archive.write(config, CONFIG)
                archive.writestr(MANIFEST, _manifest(archive.namelist(), moves, config))
            draft.flush()
            backup_file.unpack(Path(draft.name), Path(scratch))
            if earlier and damage and not moves:
                raise UserError("no game can be read from its damaged journal, so the earlier backup is kept")
            if earlier and (damage or moves < earlier.moves):
                kept = shutil.copy2(path, dated(path.with_stem(f"{path.stem}-replaced")))
                damage.append(f"The earlier backup may hold games that this one lacks. It is kept as {kept}.")
    except (*journal_file.TROUBLE, UnicodeError) as error:
        raise UserError(f"Cannot back up {folder} to {path}: {backup_file.explain(error)}.") from error
    return warnings + damage


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(path for path in folder.iterdir() if is_state(path.name)):
        with suppress(FileNotFoundError):  # The service deletes its oldest recordings.
            yield from _walk(path) if path.is_dir() and not path.is_symlink() else [path]


def _earlier_backup(path: Path) -> Manifest | None:
    """An earlier backup may be replaced, but a slip must not cost any other file."""
    if not os.path.lexists(path) or (path.is_file() and not path.stat().st_size):
        return None
    if path.is_file():
        with suppress(*backup_file.DAMAGE), zipfile.ZipFile(path) as archive:
            return backup_file.read_manifest(archive)[0]
    raise UserError("that exists, and is no backup. Name a new file, such as towerkeeper.zip")


def _add_state(
    archive: zipfile.ZipFile, folder: Path, files: list[Path], scratch: Path
) -> tuple[list[str], int]:
    """Returns a warning for each damaged journal, and the number of moves in the table's own."""
    warnings, moves = [], 0
    for path in files:
        name = STATE + path.relative_to(folder).as_posix()
        if path.name != journal_file.FILE_NAME:
            with suppress(FileNotFoundError):
                archive.write(path, name)
            continue
        _copy_journal(path, copy := scratch / path.name)
        if damage := journal_rescue.rewrite(copy):
            warnings.append(f"{path} is damaged ({damage}). The backup has all that can be read of it.")
        with journal_file.unlocked(copy) as db:
            moves += db.execute("SELECT count(*) FROM moves").fetchone()[0] * (path.parent == folder)
        archive.write(copy, name)
        copy.unlink()
    return warnings, moves


def _copy_journal(path: Path, copy: Path) -> None:
    """One transaction takes the copy, so that it holds whole moves. The service waits only for that."""
    try:
        with (
            journal_file.transaction(path, write=False, wait_s=PATIENCE_S) as db,
            closing(sqlite3.connect(copy)) as target,
        ):
            target.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            db.backup(target)
    except (Damaged, sqlite3.Error) as error:
        if isinstance(error, sqlite3.Error) and journal_file.error_name(error) != "READONLY":
            raise
        # It is damaged, or a crash cut its last write short. The copy is then mended as `run` would mend it.
        for each in (path, *journal_rescue.side_files(path)):
            shutil.copyfile(each, copy.with_name(each.name))


def _manifest(files: list[str], moves: int, config: Path | None) -> bytes:
    listed = config and config.with_name(PLUGIN_LIST)
    lines = listed.read_text("utf-8", "replace").splitlines() if listed and listed.exists() else []
    sources = {name: source for name, _, source in (line.strip().partition(" ") for line in lines) if name}
    installed = {entry.dist.name for entry in entry_points(group="towerkeeper.games") if entry.dist}
    manifest = Manifest(
        format=backup_file.FORMAT,
        version=version("towerkeeper"),
        made=datetime.now(UTC).astimezone().isoformat(timespec="seconds"),
        plugins=dict.fromkeys(sorted(installed - {"towerkeeper"}), "") | sources,
        files=files,
        moves=moves,
    )
    return pretty_json(manifest)
