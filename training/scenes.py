"""The virtual table's scenes, as training uses them."""

from collections.abc import Iterator

from towerkeeper.games import find_game
from towerkeeper.sim import Sensed
from towerkeeper.sim.mock.scenes import Scene


def scene_names(game: str) -> tuple[str, ...]:
    """Those that play on the plain table, unless they are given a venue."""
    return tuple(find_game(game).playlist.cases)


def ideal_readings(scene: Scene, hz: float) -> Iterator[Sensed]:
    """Plays the scene without chips or drivers, which is faster. Reading `n` is taken at `n / hz`."""
    for now in scene.play():
        yield scene.table.sense(now)
        scene.clock.sleep(1 / hz)
