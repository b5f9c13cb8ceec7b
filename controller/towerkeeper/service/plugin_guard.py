"""Internal: contains the bugs of a game's own code, so that one costs that game and nothing else.

All that a game makes is checked here before the journal, a pin or a page gets it.
"""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from traceback import extract_tb
from typing import Any

import msgspec

from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.referee.call_log import LoggedCall
from towerkeeper.referee.view import View
from towerkeeper.rules import Match, Refused, Undo
from towerkeeper_hw.outputs import COLOURS, RINGS, Outputs

log = logging.getLogger(__name__)

# A game's code takes milliseconds, even on a Pi Zero.
HUNG_AFTER_S = 3.0


class GameBug(Refused):
    """A game's own code has failed. The message is for players, and the cause for its author."""


class PluginGuard:
    """Any thread may use it."""

    def __init__(self) -> None:
        self.bugs: dict[object, BaseException] = {}
        """One for each place at which a game has failed."""
        self._running: dict[object, tuple[str, float]] = {}

    def hang(self) -> str | None:
        """Names a game whose code has not returned. Python cannot interrupt it."""
        for game, since in self._running.copy().values():
            if time.monotonic() - since > HUNG_AFTER_S:
                return f"The game {game} hangs. Restart Towerkeeper, and tell the game's author."
        return None

    @contextmanager
    def around(self, game: str, allowing: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """Turns whatever is raised within, other than `allowing`, into `GameBug`, and logs it once."""
        self._running[token := object()] = (game, time.monotonic())
        try:
            yield
        except allowing:
            raise
        except (Exception, SystemExit) as error:
            last = extract_tb(error.__traceback__)[-1]
            if self.bugs.setdefault((game, type(error), last.filename, last.lineno), error) is error:
                log.error("The game %s has a bug: %r", game, error, exc_info=error)
            raise GameBug(f"The game {game} has a bug, which the log describes.") from error
        finally:
            del self._running[token]


ANSWERS = (Refused, UserError)
"""What a game may raise to say no."""


def check_bundle(game: Game) -> None:
    """Raises unless the menu, the page and calibration can offer the game."""
    msgspec.json.encode(game.describe())
    check_outputs(Outputs(display=game.look.short_name))
    msgspec.convert(list(game.cautions(game.grams)), list[str])
    for path in game.page.rglob("*") if game.page else ():
        if not os.access(path, os.R_OK) or {"{", "}"} & {*game.rules.name, *path.name}:
            raise ValueError(f"{path} cannot be served: it is unreadable, or has a brace in its address.")
    if not game.judge.variants:
        raise ValueError("Its judge has no variant.")


def check_calls(calls: Sequence[LoggedCall], match: Match[Any] | None) -> None:
    """Raises unless the journal can hold these calls, which led to `match`."""
    for move in reversed([move for call in calls for move in call.moves]):
        msgspec.json.encode(move.as_json())
        if not match or isinstance(move, Undo):
            match = None  # What it led back to was checked in its time.
            continue
        msgspec.convert(match.state.height, int)
        # The journal plays each move again, and so does a restart.
        if match.before and _encoded(match.before.play(move)) != _encoded(match):
            raise ValueError(f"The rule for `{move.word()}` is not pure: played again, it ends otherwise.")
        match = match.before


def _encoded(match: Match[Any]) -> bytes:
    return msgspec.json.encode(match.state.as_json())


def check_view(view: View, game: Game) -> None:
    """Raises unless the page and the lights can show it."""
    if not (state := view.state):
        return
    msgspec.json.encode(view.as_json())
    msgspec.convert((state.height, state.height_unit, state.over), tuple[int, str, bool])
    if state.game != game.rules.name or not {state.turn, *state.winners, *state.losers} <= {*state.players}:
        raise ValueError(f"Its state names another game, or a player who is not in it: {state}")
    check_outputs(game.look.steady(state))
    if view.call and view.call.kind == "roll":
        for face in game.rules.faces(state):
            check_outputs(game.look.die(face))


def check_outputs(outputs: Outputs) -> None:
    msgspec.convert(tuple(outputs), Outputs)
    if outputs.colour and outputs.colour not in COLOURS:
        raise ValueError(f"There is no colour {outputs.colour!r}. The colours are {', '.join(COLOURS)}.")
    if not set(outputs.rings) <= set(RINGS):
        raise ValueError(f"There are no rings {outputs.rings!r}. The rings are {', '.join(RINGS)}.")
    if outputs.pips < 0 or any(level not in range(256) for band in outputs.strip for level in band):
        raise ValueError(f"Pips count from 0, and the strip's levels from 0 to 255: {outputs}")
