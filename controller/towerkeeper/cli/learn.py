from itertools import chain, starmap
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace
from typer import Argument, Option

from towerkeeper.cli._recording import with_progress
from towerkeeper.detect import Profile
from towerkeeper.errors import UserError
from towerkeeper.files import unless_damaged
from towerkeeper.learning.describe import describe
from towerkeeper.learning.fitting import Labelled, measure
from towerkeeper.recordings.profile_file import encode_profile, read_profile
from towerkeeper.recordings.reader import Recording, as_samples
from towerkeeper.recordings.score import read_truth
from towerkeeper.store.folder import save_bytes
from towerkeeper.text import plain


def learn(
    folders: Annotated[
        list[Path], Argument(metavar="RECORDING...", help="Folders or zips with a truth.jsonl.")
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The profile to write or update.")],
) -> None:
    """Measure a rig's profile from its labelled recordings."""
    recordings = [Recording(folder) for folder in folders]
    if len(games := {recording.game.rules.name for recording in recordings}) > 1:
        raise UserError(
            f"A profile is for one game, and these recordings are of {' and '.join(sorted(games))}."
        )
    known = _known(out, games.pop())
    profile, wander_grams = measure(known, [_labelled(recording) for recording in recordings])
    profile = replace(profile, piece_grams=profile.piece_grams or known.piece_grams)
    save_bytes(out, encode_profile(profile, replaces=out))
    print(plain(f"Wrote {out}."), *describe(profile), sep="\n  ")
    if wander_grams:
        print(f"The weight wanders by {wander_grams:.1f} g between calls, so no weight or drag was measured.")


def _known(out: Path, game: str) -> Profile:
    """The profile that is there already, so that what the recordings cannot measure is not lost."""
    profile = unless_damaged(read_profile, out)
    return profile if profile and profile.game == game else Profile(game=game)


def _labelled(recording: Recording) -> Labelled:
    if not (truths := read_truth(recording.path)):
        raise UserError(f"{recording.path} labels no call, so there is nothing to learn from it.")
    samples = chain.from_iterable(starmap(as_samples, with_progress(recording)))
    return Labelled(recording.settings, samples, sorted(truths, key=lambda line: line.end), recording.memory)
