import shlex
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from towerkeeper.cli._options import MockState, StateFolder
from towerkeeper.config import SYSTEM_CONFIG, state_folder
from towerkeeper.store.folder import CONFIG
from towerkeeper.store.restore import restore_backup
from towerkeeper.text import plain

INSTALLER = "/opt/towerkeeper/current/share/towerkeeper/install.sh"


def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="What `backup` wrote.", readable=False)],
    config: Annotated[Path | None, Option(metavar="FILE", help="Where its config is to go.")] = None,
    state: StateFolder = None,
    mock: MockState = False,
) -> None:
    """Put a backup in place of the games, calibration, keys and config. The old ones are set aside."""
    folder, installed = state_folder(state, mock), not (state or mock) and SYSTEM_CONFIG.exists()
    # With a state folder of its own, it must not touch the installed table's config.
    config = config or (SYSTEM_CONFIG if installed else folder / CONFIG)
    manifest, set_aside = restore_backup(file, folder, config)
    lines = [f"Restored the backup of {manifest.made[:10]}, by version {manifest.version}, to {folder}."]
    if CONFIG in manifest.files:
        lines.append(f"Its config is {config}." + " Pass it with --config." * (config != SYSTEM_CONFIG))
    if set_aside:
        lines.append(f"What was there before is in {set_aside}.")
    for name, source in (each for each in manifest.plugins.items() if not any(distributions(name=each[0]))):
        command = f"sudo {INSTALLER} --add-plugin" if installed else f"{sys.executable} -m pip install"
        remedy = f"To add it: {command} {shlex.quote(source)}" if source else "Install it to play its games."
        lines.append(f"The plug-in {name} is not installed here. {remedy}")
    print(*map(plain, lines), sep="\n")
