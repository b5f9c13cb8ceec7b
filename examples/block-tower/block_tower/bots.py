"""Players whose hands grow less sure as the tower grows."""

from collections.abc import Sequence

from block_tower.judge import STACK, TAKE
from block_tower.rules import BLOCKS, Blocks
from block_tower.table import BlockTable
from towerkeeper.rules import Fell, Move
from towerkeeper.sim import Bots, Script, count


class BlockBots(Bots[Blocks, BlockTable]):
    def play(self, state: Blocks) -> Script[Sequence[Move]]:
        if self.rng.random() < state.moved / 100:
            self.table.knock(self.rng.randint(6, 30))
            return [Fell(piece="block", count=count((yield from self.watch()), "fell"))]
        if state.phase == "take":
            self.table.lift()
        else:
            self.table.place()
        yield from self.watch()
        return [TAKE if state.phase == "take" else STACK]

    def pieces(self, state: Blocks) -> int | None:
        return None if state.over else BLOCKS - (state.phase == "stack")
