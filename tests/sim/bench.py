"""A virtual table with perfect sensors on it."""

from towerkeeper.games import advance, find_game, read_move
from towerkeeper.rules import Start

GAMES = ("tipsy-tower", "teeter-tower", "tower-of-power")
STEP_S = 0.005


class Bench:
    def __init__(self, game, seed=1, moves=(), grams=None, **options):
        match = advance(None, Start(game, ("Red", "Blue"), first="Red", options=options))
        for move in moves:
            match = match.play(read_move(move, game))
        self.table = find_game(game).table(match.state, grams or find_game(game).grams, seed)
        self.now = 0.0

    def run(self, seconds):
        """Returns (time, sensed) for each step."""
        return [self._step(STEP_S) for _ in range(round(seconds / STEP_S))]

    def trace(self, act, **fields):
        """Plays an act to its end, and returns what was sensed. The deeds are this act's alone."""
        self.table.deeds.clear()
        self.table.do(act, **fields)
        trace = []
        while self.table.busy:
            trace.append(self._step(STEP_S))
        return trace

    def do(self, act, times=1, **fields):
        """Plays an act to its end, and returns its deeds."""
        self.table.deeds.clear()
        for _ in range(times):
            self.table.do(act, **fields)
        self.finish()
        return [deed.what for deed in self.table.deeds]

    def finish(self):
        limit = self.now + 600
        while self.table.busy:
            self._step(0.1)
            assert self.now < limit, "the table never came to rest"

    def weighs(self):
        return self._step(0.5)[1].grams

    @property
    def kinds(self):
        return [piece.kind for piece in self.table.pieces]

    def _step(self, seconds):
        self.now += seconds
        return self.now, self.table.sense(self.now)


def between(trace, start, end):
    return [sensed for time, sensed in trace if start <= time < end]


def shaking_g(senseds):
    return max(sensed.az_g for sensed in senseds) - min(sensed.az_g for sensed in senseds)
