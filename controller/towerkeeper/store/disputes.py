"""Internal: the calls that players corrected. Each is a labelled recording, with a note of what was said."""

import io
import re
import shutil
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from towerkeeper.detect import Event
from towerkeeper.recordings.buffer import Minute
from towerkeeper.recordings.setup import DISPUTE_FILE, TRUTH_FILE
from towerkeeper.recordings.truth import Truth
from towerkeeper.recordings.writer import RecordingWriter
from towerkeeper.store.folder import replacing
from towerkeeper.text import read_json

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
    points: list[tuple[float, float | None, float | None, float]] = []
    """As in a fall's replay."""


def save_minute(state: Path, minute: Minute, files: Mapping[str, bytes], max_bytes: int = MAX_BYTES) -> Path:
    """The folder appears whole, or not at all. Raises OSError."""
    draft = state / FOLDER / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with RecordingWriter(draft, minute.setup, packed=True) as writer:
            writer.write(minute.samples())
        for name, content in files.items():
            (draft / name).write_bytes(content)
        number = max(_saved(state), default=(0, draft))[0] + 1
        saved = draft.rename(draft.with_name(f"{number:05}-{re.sub(r'[^a-z0-9]+', '-', minute.setup.game)}"))
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    _prune(state, max_bytes)
    return saved


def account(dispute: Dispute, truths: Sequence[Truth]) -> dict[str, bytes]:
    """The files that each further press of a correction changes."""
    lines = msgspec.json.Encoder().encode_lines(truths)
    fields = (
        msgspec.json.encode({key: value})[1:-1] for key, value in msgspec.structs.asdict(dispute).items()
    )
    return {DISPUTE_FILE: b"{\n  " + b",\n  ".join(fields) + b"\n}\n", TRUTH_FILE: lines}


def revise(saved: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        with replacing(saved / name, 0o644) as file:
            file.write(content)


def dispute_ids(state: Path) -> list[str]:
    """Newest first."""
    return [path.name for _, path in reversed(_saved(state))]


def read_dispute(state: Path, name: str) -> dict[str, Any]:
    """A minute with no note, or a damaged one, is still a recording."""
    dispute = Dispute(game=name.partition("-")[2])
    with suppress(OSError, ValueError, msgspec.ValidationError):
        dispute = msgspec.convert(read_json(state / FOLDER / name / DISPUTE_FILE), Dispute)
    return {"id": name} | msgspec.structs.asdict(dispute)


def zip_dispute(state: Path, name: str) -> bytes:
    """Raises OSError."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for path in sorted((state / FOLDER / name).glob("[!.]*")):
            if path.is_file() and not path.is_symlink():
                method = zipfile.ZIP_STORED if path.suffix == ".gz" else zipfile.ZIP_DEFLATED
                archive.write(path, f"{name}/{path.name}", method)
    return packed.getvalue()


def _saved(state: Path) -> list[tuple[int, Path]]:
    named = ((_NAME.fullmatch(path.name), path) for path in (state / FOLDER).glob("*/"))
    return sorted((int(found[1]), path) for found, path in named if found)


def _prune(state: Path, max_bytes: int) -> None:
    total = 0
    for age, (_, folder) in enumerate(reversed(_saved(state))):
        # In whole blocks, as the card stores them.
        total += sum(path.stat().st_blocks * 512 for path in (folder, *folder.iterdir()))
        if age and total > max_bytes:
            shutil.rmtree(folder)
