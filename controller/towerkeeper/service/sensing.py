"""Internal: batches in, events out, for the game that is on the table."""

from msgspec.structs import replace

from towerkeeper.detect import Detector, Event, Memory, Merger
from towerkeeper.games import Game
from towerkeeper.service.tuning import Tuning
from towerkeeper_hw.samples import Batch, ImuSample, Sample

LIGHTER = 0.85
"""Pieces below this share of their stated weight need a new detector. Heavier ones are easier to see."""


class Sensing:
    def __init__(self, tuning: Tuning, game: Game) -> None:
        self._merger = Merger()
        self.begin(tuning, game, Memory(), now=0.0)

    def begin(self, tuning: Tuning, game: Game, memory: Memory, now: float) -> None:
        """From `now` on. Whatever `memory` lacks is zeroed afresh."""
        self.game = game
        self.settings = tuning.settings(game)
        self.profile = tuning.profile(game)
        self.detector = Detector(self.settings, memory, self.profile)
        self._learnt_grams = self.settings.piece_grams
        self._calibrated = tuning.calibrated
        self._since = now
        self._zeroed = False

    def adopt(self, tuning: Tuning) -> None:
        """A new weight counts at once. New facts about the sensors wait for the next zero."""
        self._learnt_grams = tuning.settings(self.game).piece_grams

    def feed(self, batches: list[Batch], now: float) -> tuple[list[Sample], list[Event]]:
        for batch in batches:
            self._merger.push(batch)
        if not (merged := self._merger.pop(now)):
            return [], []
        samples = merged
        if merged[0].time_s < self._since:
            samples = [sample for sample in samples if sample.time_s >= self._since]
        if not self._calibrated:  # Counts that are not known to be grams can only mislead.
            samples = [sample for sample in samples if isinstance(sample, ImuSample)]
        events = self.detector.feed(samples)
        if self._learnt_grams < LIGHTER * self.settings.piece_grams and self.detector.reading.still_s:
            self.settings = replace(self.settings, piece_grams=self._learnt_grams)
            self.detector = Detector(self.settings, self.detector.memory, self.profile)
        return merged, events

    @property
    def untold_grams(self) -> float:
        """By how much the weight has changed since the last event that told of it."""
        grams, memory = self.detector.reading.grams, self.detector.memory
        if grams is None or memory.level_counts is None or memory.zero_counts is None:
            return 0.0
        return grams - (memory.level_counts - memory.zero_counts) / self.settings.counts_per_gram

    def newly_zeroed(self, weighing: bool, tilting: bool) -> bool:
        """True once after `begin`: when each sensor that works has its zero, which is then worth saving."""
        reading = self.detector.reading
        waiting = (weighing and reading.grams is None) or (tilting and reading.tilt_degrees is None)
        if self._zeroed or waiting:
            return False
        self._zeroed = True
        return True
