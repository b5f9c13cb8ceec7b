"""Internal: puts a backup in place of a table's state. It checks everything first, and deletes nothing."""

import shutil
from contextlib import nullcontext
from pathlib import Path

import msgspec

from towerkeeper.config import MOCK_FOLDER
from towerkeeper.errors import UserError
from towerkeeper.store import backup_file, journal_file
from towerkeeper.store import folder as disk
from towerkeeper.store.backup_file import STATE, Manifest
from towerkeeper.store.folder import CONFIG, RestorePlan, replacing


def restore_backup(path: Path, folder: Path, config: Path) -> tuple[Manifest, Path | None]:
    """The backup's config, if it has one, goes to `config`. Also returns where any old state is now."""
    staged, config = folder / disk.STAGED, config.resolve()
    mock = folder / MOCK_FOLDER  # It is replaced too, and `run --mock` locks only that.
    with disk.sole_writer(folder), disk.sole_writer(mock) if mock.is_dir() else nullcontext():
        try:
            staged.mkdir(0o700)
            disk.hand_over(staged, like=folder)
            manifest = backup_file.unpack(path, staged)
            plan = _prepare(folder, staged, config)
            if (staged / CONFIG).exists():
                _put_config((staged / CONFIG).read_bytes(), config)
        except (OSError, UserError) as error:
            shutil.rmtree(staged, ignore_errors=True)
            why = backup_file.explain(error)
            raise UserError(f"Cannot restore {path} to {folder}: {why}. Nothing was changed.") from error
        disk.finish_restore(folder)
    return manifest, aside if (aside := folder / plan.set_aside).exists() else None


def _prepare(folder: Path, staged: Path, config: Path) -> RestorePlan:
    """Leaves on the disk all that `finish_restore` needs."""
    # The journal's side files go with it: SQLite would apply them to the new one.
    old = {
        path.name
        for path in folder.iterdir()
        if backup_file.is_state(path.name) or path.name.startswith(journal_file.FILE_NAME)
    }
    if not any(name.startswith(journal_file.FILE_NAME) for name in old):
        # No table has played here. `--state` may be a slip, so the owner's other files stay where they are.
        old &= {path.name for path in (staged / STATE).iterdir()}
    if (staged / CONFIG).exists():
        if config.exists() and config.read_bytes() != (staged / CONFIG).read_bytes():
            shutil.copy(config, staged / disk.OLD_CONFIG)
        if config.parent == folder.resolve():
            old.discard(config.name)  # It is replaced where it is.
    for path in staged.rglob("*"):
        disk.hand_over(path, like=folder)
        disk.sync(path)
    plan = RestorePlan(disk.dated(folder / backup_file.SET_ASIDE).name, sorted(old), str(config))
    with replacing(staged / disk.PLAN, 0o600, like=folder) as file:
        file.write(msgspec.json.encode(plan))
    disk.sync(folder)
    return plan


def _put_config(content: bytes, config: Path) -> None:
    """It keeps the old one's owner and group. It may hold a password, so nobody else may read it."""
    config.parent.mkdir(parents=True, exist_ok=True)
    mode, like = (config.stat().st_mode & 0o770, config) if config.exists() else (0o600, config.parent)
    with replacing(config, mode, like) as file:
        file.write(content)
