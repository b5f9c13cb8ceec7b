"""What a calibration means for each game: whether this cell can referee it, and what it cannot tell."""

from msgspec import Struct

from towerkeeper.games import Game
from towerkeeper.games.judge import counted
from towerkeeper.store.calibration import Calibration

# The lightest piece, in standard deviations of one reading. Simulated games with added noise have next to no
# question at 10, a few at 7, and wrong calls at 5.
SURE_SIGMAS = 10
_VERDICTS = (
    (SURE_SIGMAS, "good", "This cell can referee it: {}."),
    (6, "marginal", "This cell is marginal for it, and will be slower or ask: {}."),
    (0, "unfit", "This cell cannot referee it: {}. Fit a smaller cell, or call by hand."),
)


class Fitness(Struct, frozen=True):
    game: str
    title: str
    verdict: str
    notes: list[str]


def fitness(calibration: Calibration, game: Game) -> Fitness:
    weighed = calibration.grams.get(game.rules.name, {})
    grams = {piece: weighed.get(piece, guess) for piece, guess in game.grams.items()}
    lightest, noise = min(grams, key=grams.__getitem__), calibration.noise_grams
    against = f"{counted(1, lightest)} of {grams[lightest]:.1f} g against {noise:g} g of noise"
    _, verdict, note = next(row for row in _VERDICTS if grams[lightest] >= row[0] * noise)
    notes = [note.format(against), *game.cautions(grams)]
    if guessed := [piece.replace("-", " ") for piece in grams if piece not in weighed]:
        notes.append(f"Not weighed, so still a guess: {', '.join(guessed)}.")
    return Fitness(game.rules.name, game.rules.title, verdict, notes)
