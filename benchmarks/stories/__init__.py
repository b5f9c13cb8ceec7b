"""Seeded stories that mix acts, presses, calls by hand, undo, amend, pause, outages and restarts.

At rest the game must match the table, or players must be told. Once the table matches, the message must go.
One `amend` with the true count must end any matter. Each game is played out, to the rulebook's result.
"""

from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.stories.sketch import Sketch
from benchmarks.stories.story import Story
from benchmarks.stories.whole import Whole

KINDS = {"sketched": Sketch, "whole": Whole}


def tell(kind: str, game: str, seed: int) -> Counter:
    """Raises `Broken`, with the story."""
    with TemporaryDirectory() as folder, closing(KINDS[kind](Path(folder), game, seed)) as table:
        return Story(table, game, seed).tell()
