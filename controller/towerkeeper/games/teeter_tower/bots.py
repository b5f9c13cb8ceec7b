"""How bots play Teeter Tower."""

from collections.abc import Sequence
from functools import cached_property

from towerkeeper.games.teeter_tower.rules import Pass, Redraw, Teeter
from towerkeeper.games.teeter_tower.table import TeeterTable
from towerkeeper.rules import Fell, Move, Placed, Removed
from towerkeeper.sim import Bots, Script, count


class TeeterBots(Bots[Teeter, TeeterTable]):
    _fitting = 1

    @cached_property
    def _skill(self) -> float:
        return self.rng.uniform(0.55, 1.0)

    @cached_property
    def _greed(self) -> float:
        """Teams that put on every die that fits run out of them."""
        return self.rng.random()

    def play(self, state: Teeter) -> Script[Sequence[Move]]:
        if state.phase == "tile":
            return (yield from self._tile(state))
        if state.phase != "dice":
            return (yield from self._put(state.phase, 1))
        if self.rng.random() < 0.004:
            self.table.knock()
            return (yield from self._falls())
        more = min(self._fitting - state.on_tile, state.room)
        if not state.on_tile or (more > 0 and self.rng.random() < self._greed):
            return (yield from self._put("die", self.rng.randint(1, max(more, 1))))
        if state.on_tile > 1 and self.rng.random() < 0.05:
            self.table.lift()
            yield from self.watch()
            return [Removed(piece="die")]
        return (yield from self._pass(state))

    def pieces(self, state: Teeter) -> int | None:
        crowned = state.phase == "settle" or bool(state.winners)
        return None if state.losers else state.height + sum(state.stack) + crowned

    def _pass(self, state: Teeter) -> Script[Sequence[Move]]:
        """By the button, or by simply putting the next tile on."""
        if self.rules.apply(state, Pass()).phase == "tile" and self.rng.random() < 0.5 and self._draw():
            self.table.place("tile")
            yield from self.watch()
            moves = [Pass(), Placed(piece="tile")]
            if self.unnoticed(state):  # They do not wait for the rig.
                moves += yield from self._put("die", self.rng.randint(1, min(self._fitting, state.bag)))
            return moves
        yield from self.press("roll")
        return [Pass()]

    def _tile(self, state: Teeter) -> Script[Sequence[Move]]:
        if state.stack and self.slips(0.06):
            return (yield from self.lift_and_put_back())
        if state.stack and state.bag and self.slips(0.06):
            return (yield from self.place_too_early("die"))
        if self._draw():
            return (yield from self._put("tile", 1))
        yield from self.press("roll")
        return [Redraw()]

    def _draw(self) -> bool:
        turn = self.table.draw()
        self._fitting = len(turn.fitting)
        return turn.tile is not None

    def _put(self, piece: str, pieces: int) -> Script[Sequence[Move]]:
        self.table.place(piece, pieces, spot=self.table.aim(self.rng, self._skill, piece))
        return [Placed(piece=piece, count=pieces), *(yield from self._falls())]

    def _falls(self) -> Script[Sequence[Move]]:
        deeds = yield from self.watch()
        if count(deeds, "fell", "die"):
            return [Fell(piece="die")]
        return [Fell(piece="tile")] if count(deeds, "fell", "tile") else []
