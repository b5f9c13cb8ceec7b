"""Internal: what this rig has learnt, in a file for each game, beside the recording of its last drill."""

import logging
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from towerkeeper.detect import Profile
from towerkeeper.errors import UserError, os_error_as
from towerkeeper.files import unless_damaged
from towerkeeper.recordings.profile_file import encode_profile, read_profile
from towerkeeper.store.folder import save_bytes

log = logging.getLogger(__name__)


class Profiles:
    """One thread at a time may change it. Any may read it."""

    def __init__(self, folder: Path, games: Iterable[str]) -> None:
        """No file stops it. A game whose profile cannot be used has an empty one, and a problem."""
        self._folder = folder / "profiles"
        self.problems: dict[str, str] = {}
        self.in_force = {game: self._load(game) for game in games}

    def path(self, game: str) -> Path:
        return self._folder / f"{quote(game, safe='')}.json"

    def drill_path(self, game: str) -> Path:
        return self._folder / f"{quote(game, safe='')}-drill"

    def keep(self, profile: Profile) -> None:
        """It is in force even if it cannot be saved, which raises UserError."""
        game, path = profile.game, self.path(profile.game)
        self.in_force = self.in_force | {game: profile}
        try:
            if not self.check_replaceable(game):
                with os_error_as(f"Cannot move {path}"):
                    path.replace(path.with_suffix(".damaged"))
            save_bytes(path, encode_profile(profile, replaces=path))
        except UserError as error:
            self.problems[game] = f"What is learnt lasts only until a restart. {error}"
            raise UserError(self.problems[game]) from error
        self.problems.pop(game, None)

    def forget(self, game: str) -> None:
        with os_error_as(f"Cannot delete {self.path(game)}"):
            self.path(game).unlink(missing_ok=True)
        shutil.rmtree(self.drill_path(game), ignore_errors=True)
        self.in_force = self.in_force | {game: Profile(game=game)}
        self.problems.pop(game, None)

    def check_replaceable(self, game: str) -> bool:
        """Raises UserError for a newer version's file. False for a damaged one."""
        return unless_damaged(lambda _: self._read(game), self.path(game)) is not None

    def _load(self, game: str) -> Profile:
        try:
            return self._read(game)
        except UserError as error:
            log.error("Going on without a profile. %s", error)
            self.problems[game] = str(error)
            return Profile(game=game)

    def _read(self, game: str) -> Profile:
        return read_profile(path, game) if os.path.lexists(path := self.path(game)) else Profile(game=game)
