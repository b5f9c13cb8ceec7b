"""The arguments that say which game bots are to play."""

import json
from typing import Annotated, Any

from typer import Argument, Option

from towerkeeper.errors import UserError
from towerkeeper.games import advance, find_game, installed_games
from towerkeeper.rules import Start
from towerkeeper.sim.mock.autoplay import opening

USUAL_PLAYERS = 3

GameName = Annotated[str, Argument(metavar="GAME", help=f"One of {', '.join(installed_games())}.")]
Players = Annotated[int | None, Option(metavar="N", min=0, max=1000, help="Three, if the game allows.")]
Seed = Annotated[int, Option(metavar="S", help="Fixes the die, the bots and the rig's flaws.")]
GameOptions = Annotated[
    list[str] | None, Option(metavar="KEY=VALUE", help="An option of the game, such as difficulty=hard.")
]


def read_opening(game: str, players: int | None, seed: int, options: list[str] | None) -> Start:
    if players is None:
        players = min(find_game(game).rules.players, key=lambda count: abs(count - USUAL_PLAYERS))
    start = opening(game, players, seed, dict(map(_option, options or ())))
    advance(None, start)
    return start


def _option(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"--option takes KEY=VALUE, such as difficulty=hard, not {text!r}.")
    try:
        return key, json.loads(value)
    except (ValueError, RecursionError):
        return key, value
