"""Teeter Tower's bundle."""

from pathlib import Path

from towerkeeper.detect import Tower
from towerkeeper.games import Game
from towerkeeper.games.teeter_tower import routes
from towerkeeper.games.teeter_tower.cautions import lookalikes
from towerkeeper.games.teeter_tower.host import TeeterHost
from towerkeeper.games.teeter_tower.judge import TeeterJudge
from towerkeeper.games.teeter_tower.look import TeeterLook

GAME = Game(
    judge=TeeterJudge,
    look=TeeterLook(),
    host=TeeterHost(),
    tower=Tower(fatal=True),
    grams={"die": 3.6, "tile": 9.0, "capstone-tile": 9.0, "capstone-die": 3.6},
    handfuls={"die": 12, "tile": 6},
    footing=("tile",),
    cautions=lookalikes,
    routes={"GET /api/tiles": routes.tiles, "POST /api/tiles/fit": routes.fit},
    page=Path(__file__).with_name("page"),
    table=f"{__name__}.table:TeeterTable",
    bots=f"{__name__}.bots:TeeterBots",
    playlist=f"{__name__}.playlist:PLAYLIST",
    scenery=f"{__name__}.scenery:TeeterScenery",
)
