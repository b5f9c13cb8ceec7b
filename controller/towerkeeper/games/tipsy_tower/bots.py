"""How bots play Tipsy Tower."""

from collections.abc import Sequence

from towerkeeper.games.tipsy_tower.rules import UNKNOWN, Tipsy
from towerkeeper.games.tipsy_tower.table import TipsyTable
from towerkeeper.rules import Fell, Move, Placed, Roll
from towerkeeper.sim import Bots, Script, count


class TipsyBots(Bots[Tipsy, TipsyTable]):
    def play(self, state: Tipsy) -> Script[Sequence[Move]]:
        moves: list[Move] = []
        box = state.options.die == "box"
        if state.phase == "roll" and state.on_tower and self.slips(0.03):
            return (yield from self.lift_and_put_back())
        if state.phase == "roll" and not box and self.slips(0.02):
            return (yield from self.place_too_early("pawn"))
        if state.phase == "roll" and not box and state.on_tower and self.rng.random() < 0.03:
            self.table.knock()
        elif state.phase == "roll" and not box:
            return [(yield from self.roll(lambda shown: shown.colour))]
        else:
            moves += [Roll(face=UNKNOWN)] if state.phase == "roll" else []
            ring = state.face if state.face in state.rings else self.rng.choice(state.rings)
            self.table.place("pawn", spot=self.table.aim(self.rng, self._skill(state)), ring=str(ring))
            moves.append(Placed(piece="pawn"))
        fallen = count((yield from self.watch()), "fell")
        return [*moves, Fell(piece="pawn", count=fallen)] if fallen else moves

    def pieces(self, state: Tipsy) -> int:
        return state.on_tower

    def _skill(self, state: Tipsy) -> float:
        """Those near their last pawn take care. The others would not mind a tip on the next turn."""
        return 0.8 if state.piles[state.turn] == 1 else self.rng.uniform(-0.3, 0.5)
