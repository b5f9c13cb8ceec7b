"""Games to put in a journal."""

import json
from functools import cache

from tests.rules.walks import GAMES, walk
from towerkeeper.games import read_move
from towerkeeper.rules import Placed, Roll, Start
from towerkeeper.store.history import every_game, moves_of
from towerkeeper.store.journal import Entry

EVENING = 1_800_000_000.0


def entries(*moves, source="sensor"):
    """Each move is a call of its own."""
    return [Entry(move, call, source, EVENING + call) for call, move in enumerate(moves)]


def tipsy(turns=3, players=("Red", "Blue")):
    return entries(Start("tipsy-tower", players, players[0], 7), *[Roll("green"), Placed("pawn")] * turns)


@cache
def whole_game(seed):
    """Each of the three in turn, to its end, with falls and undos."""
    game = GAMES[seed % len(GAMES)]
    steps = (step for step in walk(game, seed) if step[2])
    return entries(
        *(
            before.resolve(read_move(fields, game)) if before else after.opening
            for fields, before, after in steps
        )
    )


def stored(folder):
    """The moves of every game in the journal."""
    return [
        [read_move(json.loads(line)) for line in moves_of(folder, past.id)] for past in every_game(folder)
    ]


def moves(*games):
    return [[entry.move for entry in game] for game in games]


def files_holding(folder, *names):
    """In UTF-8, or as JSON escapes them."""
    forms = [form.encode() for name in names for form in (name, json.dumps(name)[1:-1])]
    paths = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if any(form in path.read_bytes() for form in forms)]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
