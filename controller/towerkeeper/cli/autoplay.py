import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, Exit, Option

from towerkeeper.cli._options import AsJson, ConfigFile
from towerkeeper.config import Config, load_config
from towerkeeper.errors import UserError
from towerkeeper.games import installed_games
from towerkeeper.referee.view import View
from towerkeeper.sim.mock import autoplay as bots
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.sim.venue import Venue


def autoplay(
    game: Annotated[str, Argument(metavar="GAME", help=f"One of {', '.join(installed_games())}.")],
    players: Annotated[int | None, Option(metavar="N", min=0, max=1000, help="Three, if allowed.")] = None,
    seed: Annotated[int, Option(metavar="S", help="Fixes the die, the bots and the rig's flaws.")] = 0,
    option: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="An option of the game, such as difficulty=hard.")
    ] = None,
    venue: Annotated[
        int | None, Option(metavar="N", help="Play at this simulated household, and not on the plain table.")
    ] = None,
    config: ConfigFile = None,
    state: Annotated[Path | None, Option(metavar="DIR", help="Keep the game in this journal.")] = None,
    as_json: AsJson = False,
) -> None:
    """Let bots play a whole game on mock hardware, faster than real time. Exits with 1 on a wrong call."""
    start = bots.opening(game, players, seed, dict(map(_option, option or ())))
    settings = load_config(config) if config else Config()
    simulation = partial(Simulation, venue=None if venue is None else Venue.draw(venue))
    with (
        TemporaryDirectory() as scratch,
        Harness(state or Path(scratch), settings, seed, simulation=simulation) as harness,
    ):
        told = None

        def tell(news: View) -> None:
            nonlocal told
            if news.call and news.call is not told:
                told = news.call
                minutes, seconds = divmod(int(harness.clock.now()), 60)
                print(json.dumps(news.as_json()) if as_json else f"{minutes:3}:{seconds:02}  {told.text}")

        harness.core.subscribe(tell, View)
        result = bots.autoplay(harness, start)
    if as_json:
        print(json.dumps(harness.view.as_json() | result.as_json()))
    else:
        print(*result.doubted, *result.misses, sep="\n")
        asked = f"{result.questions} asked, {result.doubts} of them out of doubt"
        print(f"{result.calls} calls, {result.wrong_calls} wrong, {asked} (simulated).")
    raise Exit(1 if result.wrong_calls else 0)


def _option(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"--option takes KEY=VALUE, such as difficulty=hard, not {text!r}.")
    try:
        return key, json.loads(value)
    except (ValueError, RecursionError):
        return key, value
