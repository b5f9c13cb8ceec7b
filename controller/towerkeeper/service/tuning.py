"""Internal: the numbers in force. A profile overrides the config, the calibration and the guesses."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.detect import Profile, Settings
from towerkeeper.games import Game
from towerkeeper.recordings.profile_file import MAX_WEIGHT_RATIO
from towerkeeper.store.calibration import Calibration


@dataclass(frozen=True)
class Tuning:
    config: Config
    calibration: Calibration
    profiles: Mapping[str, Profile] = field(default_factory=dict)

    @property
    def calibrated(self) -> bool:
        return self.calibration.counts_per_gram is not None

    def profile(self, game: Game) -> Profile:
        """For a detector, whose `settings` have the lightest piece already."""
        return replace(self._profile(game), piece_grams=None)

    def grams(self, game: Game) -> dict[str, float]:
        return self._stated_grams(game) | self.learnt_grams(game, self._profile(game))

    def learnt_grams(self, game: Game, profile: Profile) -> dict[str, float]:
        """The profile's weights, without those that have been calibrated or configured anew since."""
        stated = self._stated_grams(game)
        lightest = {min(stated, key=stated.__getitem__): profile.piece_grams} if profile.piece_grams else {}
        return {
            piece: grams
            for piece, grams in (lightest | profile.grams).items()
            if piece in stated
            and profile.stated_grams.get(piece, stated[piece]) == stated[piece]
            and 1 / MAX_WEIGHT_RATIO < grams / stated[piece] < MAX_WEIGHT_RATIO
        }

    def with_grams(self, game: Game, profile: Profile, grams: Mapping[str, float]) -> Profile:
        """The profile with these weights, and with what the calibration and the config say of them now."""
        stated = self._stated_grams(game)
        lightest = min(stated, key=stated.__getitem__)
        return replace(
            profile,
            piece_grams=profile.piece_grams and grams.get(lightest, profile.piece_grams),
            grams=profile.grams | dict(grams),
            stated_grams=profile.stated_grams | {piece: stated[piece] for piece in grams},
        )

    def settings(self, game: Game) -> Settings:
        default = Settings(piece_grams=0)
        return Settings(
            tower=game.tower,
            piece_grams=min(self.grams(game).values()),
            counts_per_gram=self.calibration.counts_per_gram or default.counts_per_gram,
            tip_degrees=self.config.thresholds.tip_degrees
            or self.calibration.tip_degrees
            or default.tip_degrees,
        )

    def _profile(self, game: Game) -> Profile:
        return self.profiles.get(game.rules.name) or Profile(game=game.rules.name)

    def _stated_grams(self, game: Game) -> dict[str, float]:
        name = game.rules.name
        known = self.calibration.grams.get(name, {}) | self.config.weights.get(name, {})
        return {piece: known.get(piece, guess) for piece, guess in game.grams.items()}
