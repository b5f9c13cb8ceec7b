"""`towerkeeper autoplay`."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Exit, Option

from towerkeeper.cli._game import GameName, GameOptions, Players, Seed, read_opening
from towerkeeper.cli._options import AsJson, ConfigFile
from towerkeeper.config import Config, load_config
from towerkeeper.referee.view import View
from towerkeeper.sim.mock import autoplay as bots
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.sim.venue import Venue


def autoplay(
    game: GameName,
    players: Players = None,
    seed: Seed = 0,
    option: GameOptions = None,
    venue: Annotated[
        int | None, Option(metavar="N", help="Play at this simulated household, and not on the plain table.")
    ] = None,
    config: ConfigFile = None,
    state: Annotated[Path | None, Option(metavar="DIR", help="Keep the game in this journal.")] = None,
    as_json: AsJson = False,
) -> None:
    """Let bots play a whole game on mock hardware, faster than real time. Exits with 1 on a wrong call."""
    start = read_opening(game, players, seed, option)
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
        tally = bots.autoplay(harness, start)
    if as_json:
        print(json.dumps(harness.view.as_json() | tally.as_json()))
    else:
        print(*tally.doubted, *tally.misses, sep="\n")
        asked = f"{tally.questions} asked, {tally.doubts} of them out of doubt"
        print(f"{tally.calls} calls, {tally.wrong_calls} wrong, {asked} (simulated).")
    raise Exit(1 if tally.wrong_calls else 0)
