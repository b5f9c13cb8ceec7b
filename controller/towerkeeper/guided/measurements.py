"""What each step of a calibration measured. The result is derived, so any step can be done again."""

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


class Measurements:
    """Steps come in groups: a reference, and the steps that are measured against it."""

    def __init__(self, steps: list[Step], previous: Calibration) -> None:
        self._steps, self._previous = steps, previous
        self._done: dict[int, Measured | None] = {}
        """By the step's number, in the order in which they were done. None if it was skipped."""
        self._passed_over: set[int] = set()
        """Skipped along with another."""
        self._update()

    @property
    def last(self) -> int | None:
        """The step that was last measured or skipped."""
        return next(reversed(self._done), None)

    def enter(self, measured: Measured | None, *, ending_the_group: bool = False) -> None:
        self._done[self.number] = measured
        if ending_the_group:
            self._passed_over |= {each for each in self.group(self.number) if each > self.number}
        self._update()

    def forget(self, number: int) -> None:
        """That step is due again, and so are those of its group that were only skipped along with one."""
        self._done.pop(number, None)
        self._passed_over -= {each for each in self.group(number) if each >= number}
        self._update()

    def group(self, number: int) -> range:
        """Empty beyond the last step."""
        edges = [each for each, step in enumerate(self._steps) if step.is_reference] + [len(self._steps)]
        first = max(edge for edge in edges if edge <= number)
        return range(first, min((edge for edge in edges if edge > number), default=first))

    def is_possible(self, number: int) -> bool:
        """Pieces are weighed in grams, so they have to wait for the scale."""
        step = self._steps[number]
        return not (step.game and step.kind in ("zero", "handful") and self.result.counts_per_gram is None)

    def is_over(self, number: int) -> bool:
        return number in self._done or number in self._passed_over or not self.is_possible(number)

    def outcome(self, number: int) -> str | None:
        """What the step found, in words."""
        if not (measured := self._done.get(number)) or not self.is_possible(number):
            return None
        match self._steps[number].kind:
            case "mass":
                noise = _noise_grams(measured, measured.value)
                return f"{measured.value:g} counts a gram, with {noise:g} g of noise."
            case "handful":
                grams = measured.value / (self.result.counts_per_gram or 1)
                return f"{grams:.2f} g each." if measured.amount > 1 else f"{grams:.2f} g."
            case "tip":
                return f"A tip is {measured.value:g}° or more."
            case kind:
                return "Zeroed." if kind == "zero" else "Upright."

    def _update(self) -> None:
        result = self._previous
        for number in sorted(self._done):
            if measured := self._done[number]:
                result = _with(result, self._steps[number], measured)
        self.result = result
        numbers = range(len(self._steps))
        self.number = next((number for number in numbers if not self.is_over(number)), len(numbers))
        """Of the step that is due."""


def _with(result: Calibration, step: Step, measured: Measured) -> Calibration:
    if step.kind == "mass":
        gain = measured.value
        return replace(result, counts_per_gram=gain, noise_grams=_noise_grams(measured, gain))
    if step.game and step.piece and result.counts_per_gram:
        gain = result.counts_per_gram
        weighed = result.grams.get(step.game, {}) | {step.piece: round(measured.value / gain, 3)}
        grams = result.grams | {step.game: weighed}
        return replace(result, grams=grams, noise_grams=_noise_grams(measured, gain))
    return replace(result, tip_degrees=measured.value) if step.kind == "tip" else result


def _noise_grams(measured: Measured, counts_per_gram: float) -> float:
    return float(f"{measured.noise_counts / abs(counts_per_gram):.2g}")
