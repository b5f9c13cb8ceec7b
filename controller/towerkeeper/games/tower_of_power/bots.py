"""How bots play Tower of Power."""

from collections.abc import Sequence

from towerkeeper.games.tower_of_power.rules import (
    COASTER,
    LEVELS,
    Drinking,
    Finished,
    Power,
    Raced,
    Rebuilt,
    Skip,
)
from towerkeeper.games.tower_of_power.table import PowerTable
from towerkeeper.rules import Fell, Move, Placed, Removed, Roll
from towerkeeper.sim import Bots, Script


class PowerBots(Bots[Power, PowerTable]):
    fidgeting = 0.03

    def play(self, state: Power) -> Script[Sequence[Move]]:
        if state.round == 3:
            return (yield from self._race(state))
        knocks = state.phase == "roll" and state.levels and self.rng.random() < 0.01
        if knocks or (state.phase == "take" and self.slips(0.07)):
            self.table.knock()
            yield from self.watch()
            return [Fell()]
        if state.phase == "roll":
            return (yield from self._roll(state))
        return [(yield from self._work(state))]

    def pieces(self, state: Power) -> int | None:
        return None if state.phase == "rebuild" or state.round == 3 else state.levels

    def _roll(self, state: Power) -> Script[Sequence[Move]]:
        if state.options.die != "box":
            if self.slips(0.012):  # Somebody moves without a six.
                slip = self.place_too_early("level") if state.round == 1 else self.lift_and_put_back()
                return (yield from slip)
            return [(yield from self.roll(lambda shown: shown.pips))]
        # With their own dice they tell the rig nothing until someone has a six, and has acted on it.
        beer = state.round == 2 and state.levels == 1
        six = Roll(face=6, player=self.rng.choice(state.players) if beer else None)
        return [six, (yield from self._work(self.rules.apply(state, six)))]

    def _work(self, state: Power) -> Script[Move]:
        move: Move
        if state.phase == "rebuild":
            self.table.rebuild()
            move = Rebuilt()
        elif state.phase == "build":
            self.table.place("level")
            if LEVELS[state.levels] != COASTER and self.rng.random() < 0.15:
                self.table.pour(grams=self.rng.uniform(40, 90), seconds=self.rng.uniform(2, 5))
            move = Placed(piece="level")
        elif state.levels in (3, 5, 7) and self.rng.random() < 0.15:
            self.table.wet_coaster()
            self.table.place(COASTER)
            move = Removed(piece="level")
        else:
            self.table.lift()
            move = Removed(piece="level")
        yield from self.watch()
        return move

    def _race(self, state: Power) -> Script[Sequence[Move]]:
        """Racers roll real dice, and the buttons are told the outcome."""
        if self.rng.random() < 0.05:
            yield from self.press("roll", hold=True)
            return [Skip()]
        if state.phase == "ready":
            yield from self.press("roll")
            return [Drinking()]
        yield from self.wait(self.rng.uniform(1, 4))
        if state.finished:
            yield from self.press("roll")
            return [Raced(loser=self.rng.choice(state.rolling))]
        own_dice = state.options.die == "box"  # Then Roll says that the last hand is up.
        if self.rng.random() < 0.3:
            yield from self.press("roll", hold=not own_dice)
            return [Raced(loser=state.turn)]
        if own_dice or self.rng.random() < 0.5:
            self.table.put_back()
            yield from self.watch()
        else:
            yield from self.press("roll")
        return [Finished()]
