"""The headline benchmark: bots play whole games at simulated venues that the detector has not seen.

A game is flawless if it has no wrong call, and no question that was asked out of doubt.
"""

import argparse
import logging
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from towerkeeper.games import installed_games
from towerkeeper.sim import Venue
from towerkeeper.sim.mock.autoplay import GameResult, autoplay, opening
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.sim.mock.simulation import Simulation

# No venue from here on may be used to train or tune anything.
FIRST_VENUE = 900_000
PLAYERS = 3
LEAST_FLAWLESS = 42 / 60
MOST_WITH_A_WRONG_CALL = 2 / 60


def play(game: str, venue: int) -> GameResult:
    """The same game as `towerkeeper autoplay GAME --venue N --seed N`."""
    simulation = partial(Simulation, venue=Venue.draw(venue))
    with TemporaryDirectory() as folder, Harness(Path(folder), seed=venue, simulation=simulation) as harness:
        return autoplay(harness, opening(game, PLAYERS, venue, {}))


def report(label: str, games: list[GameResult]) -> bool:
    flawless = sum(not game.wrong_calls and not game.doubts for game in games)
    wrong = sum(game.wrong_calls > 0 for game in games)
    false_falls = sum(game.false_falls for game in games)
    print(
        f"{label:15} {flawless} of {len(games)} games flawless, {wrong} with a wrong call, "
        f"{false_falls} false falls, {sum(game.doubts for game in games)} doubts "
        f"in {sum(game.calls for game in games)} calls (simulated)"
    )
    enough = flawless / len(games) >= LEAST_FLAWLESS and wrong / len(games) <= MOST_WITH_A_WRONG_CALL
    return enough and not false_falls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--venues", type=int, default=20, help="each game is played once at each")
    parser.add_argument("--first-venue", type=int, default=FIRST_VENUE)
    parser.add_argument("--game", action="append", choices=list(installed_games()))
    parser.add_argument("--list", action="store_true", help="list each doubt and miss with its truth")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    names = args.game or list(installed_games())
    cases = list(product(names, range(args.first_venue, args.first_venue + args.venues)))
    results: dict[str, list[GameResult]] = {name: [] for name in names}
    with ProcessPoolExecutor(args.jobs, initializer=partial(logging.disable, logging.WARNING)) as pool:
        for (name, venue), played in zip(cases, pool.map(play, *zip(*cases, strict=True)), strict=True):
            results[name].append(played)
            for kind, flaws in (("doubt", played.doubted), ("miss", played.misses)) if args.list else ():
                for flaw in flaws:
                    print(f"  {kind}: {name} at venue {venue}, {flaw}", flush=True)
    for name, games in results.items():
        report(name, games)
    passed = report("all", [game for games in results.values() for game in games])
    print(
        f"The target is {LEAST_FLAWLESS:.0%} flawless, "
        f"at most {MOST_WITH_A_WRONG_CALL:.1%} with a wrong call, and no false fall."
    )
    sys.exit(not passed)


if __name__ == "__main__":
    main()
