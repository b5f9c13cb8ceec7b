"""The installed games, and moves that may be of any of them."""

import logging
from functools import cache
from importlib.metadata import entry_points
from traceback import extract_tb
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from towerkeeper.games.bundle import Game
from towerkeeper.rules import Match, Move, Refused, Start
from towerkeeper.rules.moves import parse_move

log = logging.getLogger(__name__)

# Entry points come in no order, and the menu's should not change when a plug-in is installed.
_MENU_ORDER = {"tipsy-tower": 0, "teeter-tower": 1, "tower-of-power": 2}

_Weights = Annotated[dict[str, Annotated[float, Meta(gt=0)]], Meta(min_length=1)]


@cache
def installed_games() -> dict[str, Game]:
    """By name, with the project's own first. A broken plug-in is left out, and costs no other game."""
    found = entry_points(group="towerkeeper.games")
    games = {}
    for entry in sorted(found, key=lambda entry: (_MENU_ORDER.get(entry.name, len(_MENU_ORDER)), entry.name)):
        try:
            game = entry.load()
            msgspec.convert(dict(game.grams), _Weights)
            games[game.rules.name] = game
        except (Exception, SystemExit) as error:  # noqa: BLE001
            file, line, *_ = extract_tb(error.__traceback__)[-1]
            log.warning(
                "The game %s does not load, and is left out: %r (%s, line %s)", entry.name, error, file, line
            )
    return games


def find_game(name: str) -> Game:
    games = installed_games()
    if name not in games:
        raise Refused(f"There is no game {name[:64]!r}. The games are {', '.join(games)}.")
    return games[name]


def read_move(fields: object, game: str | None = None) -> Move:
    """Raises `Malformed` unless some game knows the move. Where several do, `game` has the say."""
    games = installed_games()
    own = games[game].rules.vocabulary if game in games else ()
    return parse_move(fields, own, *(other.rules.vocabulary for other in games.values()))


def advance(match: Match[Any] | None, move: Move) -> Match[Any]:
    """Plays any move. A `start` begins a new game at any point."""
    if isinstance(move, Start):
        return Match.start(find_game(move.game).rules, move)
    if match is None:
        raise Refused("No game has started. Start one first.")
    return match.play(move)
