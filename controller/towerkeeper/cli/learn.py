from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from towerkeeper.cli._recording import with_progress
from towerkeeper.drill.findings import learnt
from towerkeeper.errors import UserError
from towerkeeper.learning import fitting as learning
from towerkeeper.recordings.profile_file import encode_profile
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import read_truth
from towerkeeper.store.folder import replacing
from towerkeeper.text import plain


def learn(
    folders: Annotated[list[Path], Argument(metavar="RECORDING...", help="Folders with a truth.jsonl.")],
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The profile to write.")],
) -> None:
    """Learn a rig's profile from its labelled recordings."""
    recordings = [Recording(folder) for folder in folders]
    if len(games := {recording.game.rules.name for recording in recordings}) > 1:
        raise UserError(
            f"A profile is for one game, and these recordings are of {' and '.join(sorted(games))}."
        )
    profile = learning.learn(games.pop(), [_lesson(recording) for recording in recordings])
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with replacing(out, 0o644) as file:
            file.write(encode_profile(profile, replaces=out))
    except OSError as error:
        raise UserError(f"Cannot write {out}: {error.strerror}.") from error
    print(plain(f"Wrote {out}."), *learnt(profile), sep="\n  ")


def _lesson(recording: Recording) -> learning.Lesson:
    if not (truths := read_truth(recording.path)):
        raise UserError(f"{recording.path} labels no call, so there is nothing to learn from it.")
    samples = [sample for batch in with_progress(recording) for sample in batch]
    return learning.Lesson(recording.settings, samples, truths, recording.memory)
