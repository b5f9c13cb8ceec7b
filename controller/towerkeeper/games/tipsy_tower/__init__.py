"""Tipsy Tower's bundle."""

from pathlib import Path

from towerkeeper.detect import Tower
from towerkeeper.games import Game
from towerkeeper.games.tipsy_tower.host import TipsyHost
from towerkeeper.games.tipsy_tower.judge import TipsyJudge
from towerkeeper.games.tipsy_tower.look import TipsyLook

GAME = Game(
    judge=TipsyJudge,
    look=TipsyLook(),
    host=TipsyHost(),
    tower=Tower(rocks=True),
    grams={"pawn": 2.0},
    handfuls={"pawn": 12},
    page=Path(__file__).with_name("page"),
    table=f"{__name__}.table:TipsyTable",
    bots=f"{__name__}.bots:TipsyBots",
    playlist=f"{__name__}.playlist:PLAYLIST",
    scenery=f"{__name__}.scenery:TipsyScenery",
)
