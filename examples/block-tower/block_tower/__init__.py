"""Block Tower: take a block from below, and put it on top. Whoever brings the tower down has lost."""

from pathlib import Path

from block_tower.judge import BlockJudge
from towerkeeper.detect import Tower
from towerkeeper.games import Game, Look

GAME = Game(
    judge=BlockJudge,
    look=Look(),
    tower=Tower(),
    grams={"block": 16.0},
    handfuls={"block": 6},
    page=Path(__file__).with_name("page"),
    table="block_tower.table:BlockTable",
    bots="block_tower.bots:BlockBots",
)
