"""What one step of a calibration measured. The result is derived from these, so any can be done again."""

from typing import NamedTuple

from msgspec.structs import replace

from towerkeeper.guided.procedure import Step
from towerkeeper.store.calibration import Calibration


class Measured(NamedTuple):
    value: float = 0.0
    """Counts a gram, counts a piece, or degrees. Pieces stay in counts, so that they follow a new scale."""
    amount: float = 0.0
    """As it was typed."""
    noise_counts: float = 0.0

    def added_to(self, result: Calibration, step: Step) -> Calibration:
        if step.kind == "mass":
            return replace(result, counts_per_gram=self.value, noise_grams=self._noise_grams(self.value))
        if step.game and step.piece and (gain := result.counts_per_gram):
            weighed = result.grams.get(step.game, {}) | {step.piece: round(self.value / gain, 3)}
            grams = result.grams | {step.game: weighed}
            return replace(result, grams=grams, noise_grams=self._noise_grams(gain))
        return replace(result, tip_degrees=self.value) if step.kind == "tip" else result

    def in_words(self, result: Calibration, step: Step) -> str:
        match step.kind:
            case "mass":
                return f"{self.value:g} counts a gram, with {self._noise_grams(self.value):g} g of noise."
            case "handful":
                grams = self.value / (result.counts_per_gram or 1)
                return f"{grams:.2f} g each." if self.amount > 1 else f"{grams:.2f} g."
            case "tip":
                return f"A tip is {self.value:g}° or more."
        return "Zeroed." if step.kind == "zero" else "Upright."

    def _noise_grams(self, counts_per_gram: float) -> float:
        return float(f"{self.noise_counts / abs(counts_per_gram):.2g}")
