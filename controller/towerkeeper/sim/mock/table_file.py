"""Internal: keeps the virtual table in a file, so that it outlives the service as a real one does."""

import logging
from pathlib import Path

import msgspec
from msgspec.structs import replace

from towerkeeper.sim.table import VirtualTable
from towerkeeper.sim.tower import SavedTable

log = logging.getLogger(__name__)

FILE_NAME = "table.json"


class TableFile:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._saved: SavedTable | None = None
        self._failing = False

    def restore(self, table: VirtualTable) -> bool:
        """False if nothing was saved of this game's table. It must then be set up from the game's state."""
        try:
            saved = msgspec.json.decode(self._path.read_bytes(), type=SavedTable)
            if saved.game != table.game:
                return False
            table.restore(saved)
        except FileNotFoundError:
            return False
        except (OSError, ValueError, RecursionError, msgspec.MsgspecError) as error:
            log.warning("The virtual table is set up again to match the game. %s: %s", self._path, error)
            return False
        return True

    def save(self, table: VirtualTable) -> None:
        """Writes only when something has changed. A kill leaves the old file or the new one."""
        latest = table.saved()
        if (saved := self._saved) and table.busy and saved.game == latest.game:
            # During an act only the pieces are saved, since an elbow on the table will not outlast a restart.
            moved = (latest.pieces, latest.on_plate) != (saved.pieces, saved.on_plate)
            latest = replace(latest, stand=saved.stand) if moved else saved
        # The cell's age alone is not worth a write. A real cell drifts during a restart too.
        if saved and latest == replace(saved, stand=replace(saved.stand, age_s=latest.stand.age_s)):
            return
        draft = self._path.with_suffix(".new")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(msgspec.json.encode(latest))
            draft.replace(self._path)
        except OSError as error:
            if not self._failing:
                log.warning("The virtual table will not survive a restart. %s", error)
            self._failing = True
        else:
            self._saved, self._failing = latest, False
