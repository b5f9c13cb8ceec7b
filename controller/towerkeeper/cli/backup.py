import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from towerkeeper.cli._options import ConfigFile, MockState, StateFolder
from towerkeeper.config import config_file, state_folder
from towerkeeper.store.backup import write_backup
from towerkeeper.store.folder import recover
from towerkeeper.text import plain


def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="The zip file to write.", readable=False)],
    config: ConfigFile = None,
    state: StateFolder = None,
    mock: MockState = False,
) -> None:
    """Save games, calibration, keys and config in one file. It may run during a game."""
    folder, config = recover(state_folder(state, mock)), config_file(config)
    for warning in write_backup(file, folder, config):
        print(plain(warning), file=sys.stderr)
    print(plain(f"Saved {folder}{f' and {config}' if config else ''} in {file}."))
    print("Keep it private: it holds the table's key and any password in the config.")
