"""A game is one bundle, found through the entry point group `towerkeeper.games`."""

from importlib import import_module
from typing import TYPE_CHECKING

from towerkeeper.cues.look import Look, seat_and
from towerkeeper.errors import UserError
from towerkeeper.games.bundle import Game
from towerkeeper.games.registry import advance, find_game, installed_games, read_move
from towerkeeper.games.routes import Request
from towerkeeper.referee.judge import Judge, counted
from towerkeeper.referee.verdicts import (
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
from towerkeeper.text import read_toml
from towerkeeper_hw.outputs import RINGS, Outputs

if TYPE_CHECKING:
    from towerkeeper.sim import Bots, Script, VirtualTable, act

__all__ = [
    "RINGS",
    "Ask",
    "Bots",
    "Call",
    "Change",
    "Choice",
    "Count",
    "Game",
    "Judge",
    "Look",
    "Mismatch",
    "Outputs",
    "Request",
    "Script",
    "UserError",
    "Verdict",
    "VirtualTable",
    "Weighing",
    "act",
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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The simulator's names, which a real run never asks for."""
        if name in __all__:
            return getattr(import_module("towerkeeper.sim"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
