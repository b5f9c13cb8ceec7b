"""Internal: the calls that players corrected. Each is a labelled recording, with a note of what was said."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from towerkeeper.detect import Event
from towerkeeper.files import convert, pretty_json, read_json
from towerkeeper.recordings.buffer import Files
from towerkeeper.recordings.setup import DISPUTE_FILE, TRUTH_FILE
from towerkeeper.store.folder import save_bytes, save_folder

FOLDER = "black-box"
MAX_BYTES = 32 << 20
"""For all of them together. The oldest go first."""

# Numbered, since a Pi's date may jump and the oldest must still go first.
_NAME = re.compile(r"([0-9]{5,9})-([a-z0-9-]*)")


class Dispute(Struct, frozen=True, kw_only=True):
    """It is written from moves and events alone, so it can hold no player's name."""

    format: int = 1
    game: str
    title: str = ""
    version: str | None = None
    time: float | None = None
    """Unix time."""
    call: str | None = None
    """What the rig called. None if it called nothing."""
    events: list[Event] = []
    """What the detector told of it."""
    correction: list[str] = []
    """What players said, in order."""
    problem: str | None = None
    """Why it has no recording."""
    points: list[tuple[float, float | None, float | None, float]] = []
    """As in a fall's replay."""


def save_dispute(state: Path, dispute: Dispute, recording: Files, saved: Path | None = None) -> Path:
    """Makes a new folder, or brings the note and the truth of a `saved` one up to date."""
    files = recording | {DISPUTE_FILE: [pretty_json(dispute)]}
    if saved:
        for name in files.keys() & {DISPUTE_FILE, TRUTH_FILE}:
            save_bytes(saved / name, b"".join(files[name]))
        return saved
    number = max((number for number, _ in _saved(state)), default=0) + 1
    folder = state / FOLDER / f"{number:05}-{re.sub(r'[^a-z0-9]+', '-', dispute.game)}"
    save_folder(folder, files)
    _prune(state)
    return folder


def dispute_ids(state: Path) -> list[str]:
    """Newest first."""
    return [path.name for _, path in reversed(_saved(state))]


def read_dispute(state: Path, name: str) -> dict[str, Any]:
    """A dispute with no note, or with a damaged one, is still a recording."""
    dispute = Dispute(game=name.partition("-")[2])
    with suppress(OSError, ValueError):
        dispute = convert(read_json(state / FOLDER / name / DISPUTE_FILE), Dispute)
    return {"id": name} | asdict(dispute)


def dispute_files(state: Path, name: str) -> Files:
    """Raises OSError."""
    paths = sorted((state / FOLDER / name).glob("[!.]*"))
    return {path.name: [path.read_bytes()] for path in paths if path.is_file() and not path.is_symlink()}


def _saved(state: Path) -> list[tuple[int, Path]]:
    named = ((_NAME.fullmatch(path.name), path) for path in (state / FOLDER).glob("*/"))
    return sorted((int(found[1]), path) for found, path in named if found)


def _prune(state: Path) -> None:
    total = 0
    for age, (_, folder) in enumerate(reversed(_saved(state))):
        # In whole blocks, as the card stores them.
        total += sum(path.stat().st_blocks * 512 for path in (folder, *folder.iterdir()))
        if age and total > MAX_BYTES:
            shutil.rmtree(folder)
