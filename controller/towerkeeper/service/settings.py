"""Internal: the settings that the owner changes on the page. They are laid over the config file's."""

import logging
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from towerkeeper.config import Config, merged, override
from towerkeeper.errors import UserError
from towerkeeper.files import convert, pretty_json, read_json
from towerkeeper.store.folder import save_bytes

log = logging.getLogger(__name__)

FILE_NAME = "settings.json"


class Settings:
    """One thread may change it, and any may read it."""

    def __init__(self, from_file: Config, folder: Path) -> None:
        self.from_file = self.config = from_file
        self._path = folder / FILE_NAME
        self._changes: dict[str, Any] = {}
        try:
            saved = convert(read_json(self._path), dict[str, Any])
            self.config, self._changes = override(from_file, saved, self._path), saved
        except FileNotFoundError:
            pass
        except (OSError, ValueError, UserError) as error:
            log.error("Going on with the config file alone, since %s cannot be used: %s", self._path, error)

    def change(self, patch: dict[str, Any], *, must_save: bool = True) -> Config:
        """A null gives a key back to the config file. Raises UserError, and then nothing has changed."""
        changes = merged(self._changes, patch)
        config = override(self.from_file, changes, self._path)
        with nullcontext() if must_save else suppress(UserError):
            save_bytes(self._path, pretty_json(changes), 0o600)
        self.config, self._changes = config, changes
        return config
