"""Internal: the numbers in force. The config overrides the calibration, which overrides the guesses."""

from dataclasses import dataclass

from towerkeeper.config import Config
from towerkeeper.detect.events import Settings
from towerkeeper.games import Game
from towerkeeper.store.calibration import Calibration


@dataclass(frozen=True)
class Tuning:
    config: Config
    calibration: Calibration

    @property
    def calibrated(self) -> bool:
        return self.calibration.counts_per_gram is not None

    def grams(self, game: Game) -> dict[str, float]:
        name = game.rules.name
        known = self.calibration.grams.get(name, {}) | self.config.weights.get(name, {})
        return {piece: known.get(piece, guess) for piece, guess in game.grams.items()}

    def settings(self, game: Game) -> Settings:
        guess = Settings(piece_grams=0)
        return Settings(
            tower=game.tower,
            piece_grams=min(self.grams(game).values()),
            counts_per_gram=self.calibration.counts_per_gram or guess.counts_per_gram,
            tip_degrees=self.config.thresholds.tip_degrees
            or self.calibration.tip_degrees
            or guess.tip_degrees,
        )
