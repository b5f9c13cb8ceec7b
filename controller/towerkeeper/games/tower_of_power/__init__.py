"""Tower of Power's bundle."""

from pathlib import Path

from towerkeeper.detect import Tower
from towerkeeper.games import Game
from towerkeeper.games.tower_of_power.host import PowerHost
from towerkeeper.games.tower_of_power.judge import PowerJudge
from towerkeeper.games.tower_of_power.look import PowerLook

GAME = Game(
    judge=PowerJudge,
    look=PowerLook(),
    host=PowerHost(),
    tower=Tower(pours=True),
    grams={"coaster": 15.0},
    handfuls={"coaster": 3},
    footing=("cup",),
    page=Path(__file__).with_name("page"),
    table=f"{__name__}.table:PowerTable",
    bots=f"{__name__}.bots:PowerBots",
    playlist=f"{__name__}.playlist:PLAYLIST",
    scenery=f"{__name__}.scenery:PowerScenery",
)
