"""A calibration's steps, the answers that a person may give, and what each step measures."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.games.judge import counted
from towerkeeper.guided.procedure import Step
from towerkeeper.store.calibration import Calibration

COINS = {
    "us-nickel": 5.0,
    "us-quarter": 5.67,
    "euro-1": 7.5,
    "euro-2": 8.5,
    "uk-2p": 7.12,
    "uk-pound": 8.75,
}
"""Grams as minted."""

LIGHTEST_MASS_GRAMS = 20
"""A good cell wanders 0.05 g while the mass is fetched, which is a quarter of a per cent of this."""
HEAVIEST_MASS_GRAMS = 20_000
LARGEST_HANDFUL = 200

_MASS = re.compile(r"(\d*[.,]?\d+) ?(kg|g|grams?|)")
_COUNT_OF_COINS = re.compile(r"(\d{1,4}) ?[x*\u00d7 ] ?(.+?)s?")


class Measured(NamedTuple):
    """The calibration is derived from these, so that any step can be done again."""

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


def plan(games: Iterable[Game], *, scale: bool, imu: bool) -> list[Step]:
    """The steps that the fitted sensors allow."""
    games = list(games)
    steps = []
    if scale:
        steps += [_ZERO, _MASS_STEP, *(step for game in games for step in _weighings(game))]
    if imu and (rocking := next((game for game in games if game.tower.rocks), None)):
        steps += _tipping(rocking)
    if not steps:
        raise UserError("There is nothing to calibrate: it needs a scale, or an IMU and a tower that rocks.")
    return steps


_ZERO = Step(kind="zero", title="The scale", instruction="Leave the plate empty, and the table still.")
_MASS_STEP = Step(
    kind="mass",
    title="A known mass",
    instruction="Put a known mass on the plate, or a number of like coins. 100 to 500 g is best.",
)


def _weighings(game: Game) -> list[Step]:
    name, title = game.rules.name, game.rules.title
    steps = [Step(kind="zero", title=title, instruction="Take everything off the plate.", game=name)]
    for piece in game.grams:
        count = game.handfuls.get(piece, 1)
        leave = " Leave whatever is there already." if len(steps) > 1 else ""
        steps.append(
            Step(
                kind="handful",
                title=f"{title}: {piece.replace('-', ' ')}",
                instruction=f"Put {counted(count, piece)} on the plate.{leave}",
                game=name,
                piece=piece,
                suggested=count,
            )
        )
    return steps


def _tipping(game: Game) -> list[Step]:
    name, title = game.rules.name, game.rules.title
    stand = "Stand the empty tower on the plate with the sensor on it, and let it come to rest."
    tip = "Tip the tower to a little short of where pawns slide off, and hold it there."
    return [
        Step(kind="upright", title=f"{title}: upright", instruction=stand, game=name),
        Step(kind="tip", title=f"{title}: the tip angle", instruction=tip, game=name),
    ]


def read_amount(step: Step, answer: str | float) -> float:
    """The grams of the known mass, or the number of pieces. 0 for a step that asks for neither."""
    typed = answer if isinstance(answer, str) else f"{answer:g}"
    text = " ".join(unicodedata.normalize("NFKC", typed).lower().split())
    if step.kind == "mass":
        return _grams(text)
    if step.suggested is None:
        return 0
    if not text:
        return step.suggested
    if not (re.fullmatch(r"\d{1,4}", text) and 1 <= int(text) <= LARGEST_HANDFUL):
        raise UserError(f"Give the number of pieces, from 1 to {LARGEST_HANDFUL}.")
    return int(text)


def _grams(text: str) -> float:
    if (coins := _COUNT_OF_COINS.fullmatch(text)) and (coin := coins[2].replace(" ", "-")) in COINS:
        grams = int(coins[1]) * COINS[coin]
    elif mass := _MASS.fullmatch(text):
        grams = float(mass[1].replace(",", ".")) * (1000 if mass[2] == "kg" else 1)
    else:
        raise UserError(
            f"Give the mass in grams, as in 100, or coins, as in 12 x euro-1: {', '.join(COINS)}."
        )
    if not LIGHTEST_MASS_GRAMS <= grams <= HEAVIEST_MASS_GRAMS:
        raise UserError(
            f"The mass must be from {LIGHTEST_MASS_GRAMS} to {HEAVIEST_MASS_GRAMS} g, not {grams:g} g."
        )
    return grams
