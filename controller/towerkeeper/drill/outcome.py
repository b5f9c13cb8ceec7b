"""Internal: the end of a drill: its recording is saved, and its profile learnt and marked."""

import shutil
from pathlib import Path

import msgspec

from towerkeeper.detect import Profile
from towerkeeper.drill.card import Card, conclude
from towerkeeper.drill.run import Sitting
from towerkeeper.errors import UserError
from towerkeeper.recordings.setup import Setup
from towerkeeper.recordings.writer import RecordingWriter


def outcome(sitting: Sitting, recording: Path) -> tuple[Card, Profile]:
    """It takes seconds, so the service runs it apart. Raises UserError."""
    result, game, lesson = conclude(sitting), sitting.game, sitting.lesson
    draft = recording.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with RecordingWriter(draft, Setup.of(game, lesson.settings, lesson.memory), packed=True) as writer:
            writer.write(lesson.samples)
            writer.write_truth(msgspec.to_builtins(lesson.truths))
        shutil.rmtree(recording, ignore_errors=True)
        draft.rename(recording)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        raise UserError(f"Cannot save the drill in {recording.parent}: {error.strerror}.") from error
    return result
