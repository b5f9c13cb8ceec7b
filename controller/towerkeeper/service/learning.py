"""Internal: keeps the profiles in force, and corrects the pieces' weights from the placements that stand."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from itertools import accumulate
from statistics import median

from msgspec.structs import replace

from towerkeeper.detect import Profile
from towerkeeper.games import Game
from towerkeeper.learning.describe import describe
from towerkeeper.referee.call_log import CallLog
from towerkeeper.rules import Fell, Placed, Removed
from towerkeeper.service.core import Core
from towerkeeper.service.messages import Commit
from towerkeeper.service.worker import Worker
from towerkeeper.store.profiles import Profiles

ENOUGH_WEIGHINGS = 3
"""With this many, one odd piece or one wrong answer cannot move the median."""

LAST_WEIGHINGS = 9

SAME_WEIGHT = 0.05
"""Pieces from one mould differ by this share."""


class Learner:
    def __init__(self, core: Core, profiles: Profiles, worker: Worker) -> None:
        self._core, self.profiles, self._worker = core, profiles, worker
        self._was_over = True
        core.subscribe(self._on_commit, Commit)

    def describe(self, game: Game) -> list[str]:
        """The facts that are in force for that game, in words."""
        profile = self.profiles.in_force[game.rules.name]
        return describe(
            replace(profile, grams=self._core.tuning.learnt_grams(game, profile), piece_grams=None)
        )

    def forget(self, game: str) -> Future[None]:
        def forget() -> None:
            self.profiles.forget(game)
            self._core.adopt(self.profiles.in_force)

        return self._worker.thread.submit(forget)

    def apply(self, game: str, change: Callable[[Profile], Profile]) -> None:
        """Changes that game's profile, and saves it. Call it on the worker's thread."""
        old = self.profiles.in_force[game]
        if (new := change(old)) != old:
            try:
                self.profiles.keep(new)
            finally:
                self._core.adopt(self.profiles.in_force)

    def _on_commit(self, commit: Commit) -> None:
        """Weights are looked at after a correction and at a game's end, so plain play writes nothing."""
        state, tuning = commit.call_log.match.state, self._core.tuning
        ended, self._was_over = state.over and not self._was_over, state.over
        game = self._core.games[state.game]
        if (commit.corrections or ended) and (
            grams := _new_weights(commit.call_log, game, tuning.grams(game))
        ):
            change = partial(tuning.with_grams, game, grams=grams)
            self._worker.later(partial(self.apply, state.game, change), "Cannot save the pieces' weights")


def differ(weighings: list[float], grams: float) -> bool:
    """Whether three in four of them are off, and all to one side. A wire's drag scatters them to both."""
    ranked, odd = sorted(weighings), len(weighings) // 4
    return ranked[odd] > grams * (1 + SAME_WEIGHT) or ranked[-1 - odd] < grams * (1 - SAME_WEIGHT)


def _new_weights(call_log: CallLog, game: Game, in_force: Mapping[str, float]) -> dict[str, float]:
    """Each kind of piece that has gone on in this game at another weight than the one in force."""
    weighings = defaultdict(list)
    for piece, grams in _weighings(call_log, game):
        weighings[piece].append(grams)
    return {
        piece: round(median(grams[-LAST_WEIGHINGS:]), 3)
        for piece, grams in weighings.items()
        if len(grams) >= min(ENOUGH_WEIGHINGS, game.handfuls.get(piece, 1))
        and differ(grams[-LAST_WEIGHINGS:], in_force[piece])
    }


def _weighings(call_log: CallLog, game: Game) -> Iterator[tuple[str, float]]:
    """The weight of each placement that stands, if the scale weighed it on its own."""
    weighed = {line.depth: line.grams for line in call_log.ledger.lines}
    for made, depth in zip(
        call_log.calls, accumulate(len(made.moves) for made in call_log.calls), strict=True
    ):
        match [move for move in made.moves if isinstance(move, (Placed, Removed, Fell))], weighed.get(depth):
            case [Placed(piece=piece, count=count)], float(grams) if grams > 0:
                piece = piece or (next(iter(game.grams)) if len(game.grams) == 1 else "")
                if piece in game.grams:
                    yield piece, grams / count
