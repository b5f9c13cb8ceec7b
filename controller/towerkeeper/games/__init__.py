"""The plug-in API. A game is one `Game`, found through the entry point group `towerkeeper.games`."""

from towerkeeper.errors import UserError
from towerkeeper.files import read_toml
from towerkeeper.games.bundle import Game
from towerkeeper.games.host import Host, Moment
from towerkeeper.games.judge import Judge, counted
from towerkeeper.games.look import Look, seat_and
from towerkeeper.games.registry import advance, find_game, installed_games, read_move
from towerkeeper.games.routes import Request
from towerkeeper.games.verdicts import (
    Ask,
    Call,
    Change,
    Choice,
    Count,
    Mismatch,
    Verdict,
    Weighing,
    call,
    offer,
    yes_or_no,
)
from towerkeeper_hw.outputs import RINGS, Outputs

__all__ = [
    "RINGS",
    "Ask",
    "Call",
    "Change",
    "Choice",
    "Count",
    "Game",
    "Host",
    "Judge",
    "Look",
    "Mismatch",
    "Moment",
    "Outputs",
    "Request",
    "UserError",
    "Verdict",
    "Weighing",
    "advance",
    "call",
    "counted",
    "find_game",
    "installed_games",
    "offer",
    "read_move",
    "read_toml",
    "seat_and",
    "yes_or_no",
]
