"""What a calibration means for each game: whether this cell can referee it, and what it cannot tell."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from msgspec import Struct

from towerkeeper.games import Game
from towerkeeper.games.teeter_tower.judge import SLACK_DICE, SLACK_SHARE
from towerkeeper.games.teeter_tower.rules import DRAW
from towerkeeper.referee.judge import counted
from towerkeeper.store.calibration import Calibration

# The lightest piece, in standard deviations of one reading. Simulated games with added noise have next to no
# question at 10, a few at 7, and wrong calls at 5.
SURE_SIGMAS = 10
USABLE_SIGMAS = 6


class Finding(Struct, frozen=True):
    game: str
    title: str
    verdict: Literal["good", "marginal", "unfit"]
    notes: list[str]


def findings(calibration: Calibration, games: Iterable[Game]) -> list[Finding]:
    """Empty until the scale is calibrated."""
    return [_finding(calibration, game) for game in games] if calibration.counts_per_gram else []


def _finding(calibration: Calibration, game: Game) -> Finding:
    weighed = calibration.grams.get(game.rules.name, {})
    grams = {piece: weighed.get(piece, guess) for piece, guess in game.grams.items()}
    lightest, noise = min(grams, key=grams.__getitem__), calibration.noise_grams
    against = f"{counted(1, lightest)} of {grams[lightest]:.1f} g against {noise:g} g of noise"
    verdict: Literal["good", "marginal", "unfit"]
    if grams[lightest] >= SURE_SIGMAS * noise:
        verdict, note = "good", f"This cell can referee it: {against}."
    elif grams[lightest] >= USABLE_SIGMAS * noise:
        verdict, note = "marginal", f"This cell is marginal for it, and will be slower or ask: {against}."
    else:
        verdict, note = (
            "unfit",
            f"This cell cannot referee it: {against}. Fit a smaller cell, or call by hand.",
        )
    notes = [note, *_lookalikes(game, grams)]
    if guessed := [piece.replace("-", " ") for piece in grams if piece not in weighed]:
        notes.append(f"Not weighed, so still a guess: {', '.join(guessed)}.")
    return Finding(game.rules.name, game.rules.title, verdict, notes)


def _lookalikes(game: Game, grams: Mapping[str, float]) -> Iterator[str]:
    """Pieces that weigh what a few of the smallest kind do, within the referee's slack."""
    unit = min(game.grams, key=game.grams.__getitem__)
    for piece, weight in grams.items():
        count = min(max(round(weight / grams[unit]), 1), DRAW)
        few = count * grams[unit]
        # The piece's own share is for how much one of its kind may differ from the mean.
        close = abs(weight - few) <= SLACK_DICE * grams[unit] + SLACK_SHARE * (few + weight)
        # Where the game itself expects two kinds to weigh the same, its rules keep them apart.
        if close and game.grams[piece] != game.grams[unit]:
            yield (
                f"It cannot tell {counted(1, piece)} ({weight:.1f} g) from {counted(count, unit)} "
                f"({few:.1f} g). Where either may come, the referee asks, unless Roll has ended the turn."
            )
