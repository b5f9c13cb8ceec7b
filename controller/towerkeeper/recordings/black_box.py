"""Internal: the last minute of samples, saved whenever a call is corrected."""

import re
import shutil
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median

from towerkeeper.detect.events import Memory, Settings
from towerkeeper.recordings.setup import Setup
from towerkeeper.recordings.writer import RecordingWriter
from towerkeeper_hw.samples import ImuSample, LoadSample, Sample

KEPT_S = 60.0
MAX_BYTES = 32 << 20
"""For all saved minutes together. The oldest go first."""

# A replay must find its level on a still table, so the saved minute is led in from a still moment before it.
_LEAD_IN_S = 20.0
_STILL_S = 2


class BlackBox:
    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        self._folder = folder / "black-box"
        self._max_bytes = max_bytes
        self._batches: deque[Sequence[Sample]] = deque()

    def add(self, samples: Sequence[Sample]) -> None:
        """Keeps `samples` itself, which the caller must not change afterwards."""
        if samples:
            self._batches.append(samples)
            oldest = samples[-1].time_s - KEPT_S - _LEAD_IN_S
            while self._batches[0][-1].time_s < oldest:
                self._batches.popleft()

    def clear(self) -> None:
        """For a new game: what came before was judged by other settings, from another zero."""
        self._batches.clear()

    def capture(self, game: str, settings: Settings, memory: Memory) -> Callable[[], Path]:
        """Takes a copy at once. The function that it returns writes it, and may raise OSError."""
        setup = Setup(
            game=game,
            piece_grams=settings.piece_grams,
            counts_per_gram=settings.counts_per_gram,
            tip_degrees=settings.tip_degrees,
            up=memory.up,
            gyro_bias_dps=memory.gyro_bias_dps,
        )
        return partial(self._save, setup, list(self._batches))

    def _save(self, setup: Setup, batches: list[Sequence[Sample]]) -> Path:
        samples = list(chain.from_iterable(batches))
        start = _stillest_start(samples)
        draft = self._folder / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        try:
            with RecordingWriter(draft, setup, packed=True) as writer:
                writer.write(sample for sample in samples if sample.time_s >= start)
            # Numbered, since a Pi's date may jump and the oldest must still go first.
            number = max(self._saved(), default=(0, draft))[0] + 1
            saved = draft.rename(self._folder / f"{number:05}-{re.sub(r'[^a-z0-9]+', '-', setup.game)}")
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self._prune()
        return saved

    def _saved(self) -> list[tuple[int, Path]]:
        named = ((re.match(r"([0-9]{5,})-", path.name), path) for path in self._folder.iterdir())
        return sorted((int(found[1]), path) for found, path in named if found and path.is_dir())

    def _prune(self) -> None:
        total = 0
        for age, (_, folder) in enumerate(reversed(self._saved())):
            # In whole blocks, as the card stores them.
            total += sum(path.stat().st_blocks * 512 for path in (folder, *folder.iterdir()))
            if age and total > self._max_bytes:
                shutil.rmtree(folder)


def _stillest_start(samples: list[Sample]) -> float:
    """Of the whole seconds before the last minute, the one after which the sensors were quietest."""
    if not samples:
        return 0.0
    first = samples[0].time_s
    choices = int(samples[-1].time_s - KEPT_S - first) + 1
    if choices < _LEAD_IN_S / 2:
        return first
    seconds: list[list[Sample]] = [[] for _ in range(choices + _STILL_S)]
    for sample in samples:
        if 0 <= (second := int(sample.time_s - first)) < len(seconds):
            seconds[second].append(sample)
    windows = [list(chain.from_iterable(seconds[start : start + _STILL_S])) for start in range(choices)]
    weight = _unrest([[s.counts for s in window if isinstance(s, LoadSample)] for window in windows])
    turning = [
        _unrest([[s[axis] for s in window if isinstance(s, ImuSample)] for window in windows])
        for axis in (4, 5, 6)
    ]
    worst = list(map(max, weight, *turning))
    return first + worst.index(min(worst))


def _unrest(windows: list[list[float]]) -> list[float]:
    """Each window's span over the usual span, so that sensors compare. A gap is the worst start."""
    spans = [max(values) - min(values) if values else None for values in windows]
    usual = median([span for span in spans if span] or [0.0])
    return [0.0 if not usual else float("inf") if span is None else span / usual for span in spans]
