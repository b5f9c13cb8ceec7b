"""`towerkeeper backup`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from towerkeeper.cli._options import ConfigFile, StateFolder
from towerkeeper.config import SYSTEM_CONFIG, load_config, state_folder
from towerkeeper.errors import UserError
from towerkeeper.store.backup import write_backup
from towerkeeper.text import plain


def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="The zip file to write.", readable=False)],
    config: ConfigFile = None,
    state: StateFolder = None,
) -> None:
    """Save games, calibration, keys and config in one file. It may run during a game."""
    folder, config = state_folder(state), config or (SYSTEM_CONFIG if SYSTEM_CONFIG.exists() else None)
    try:
        load_config(config)
    except UserError as error:
        raise UserError(f"{error} Mend that first, or the backup could not be restored.") from error
    _, left_out = write_backup(file, folder, config)
    for name in left_out:
        print(plain(f"Left out {folder / name}: it is a link, or no part of the state."), file=sys.stderr)
    print(plain(f"Saved {folder}{f' and {config}' if config else ''} in {file}."))
    print("Keep it private: it holds the table's key and any password in the config.")
