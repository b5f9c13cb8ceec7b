"""Someone who does at the virtual table what each step asks, for `--mock`."""

from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING, Any

from towerkeeper.calibrate.steps import Step
from towerkeeper.errors import UserError
from towerkeeper.games import find_game
from towerkeeper.rules import Match, Rules, Start
from towerkeeper.sim import TIP_DEGREES
from towerkeeper.sim.tower import SPREAD

if TYPE_CHECKING:
    from towerkeeper.sim.mock.simulation import Simulation

MASS_GRAMS = 100

_HOLD_S = 5.0


class Person:
    def __init__(self, simulation: "Simulation", seed: int = 0) -> None:
        self._simulation = simulation
        self._rng = Random(f"{seed} person")

    def act(self, step: Step) -> str:
        if step.kind == "mass":
            self._simulation.do({"do": "load", "grams": MASS_GRAMS})
            return str(MASS_GRAMS)
        if step.game and step.piece and step.suggested:
            grams = self._simulation.grams[step.game][step.piece]
            self._simulation.do({"do": "load", "grams": grams * self._handful(step.suggested)})
            return str(step.suggested)
        if step.kind == "tip":
            self._simulation.do({"do": "tip", "degrees": TIP_DEGREES, "seconds": _HOLD_S})
        else:
            self.clear_plate()
        if step.kind == "upright" and step.game and "tip" not in self._simulation.table.acts:
            self._stand_up(find_game(step.game).rules)
        return ""

    def clear_plate(self) -> None:
        with suppress(UserError):  # It is clear already, or about to be.
            self._simulation.do({"do": "pick-up"})

    def is_ready(self, step: Step) -> bool:
        """A tip is measured while the hand is still there."""
        return step.kind == "tip" or not self._simulation.table.busy

    def _stand_up(self, rules: Rules[Any]) -> None:
        if (playing := self._simulation.view.state) and not playing.over:
            raise UserError(
                f"Another game's tower is on the virtual table. "
                f"Start {rules.title} before you calibrate, or skip this."
            )
        seats = tuple(str(seat) for seat in range(rules.players[0]))
        self._simulation.set_table(Match.start(rules, Start(rules.name, seats, seed=0)).state)

    def _handful(self, count: int) -> float:
        """In pieces of the mean weight. Pieces vary, but one that has no like is its own mean."""
        return sum(self._rng.uniform(1 - SPREAD, 1 + SPREAD) for _ in range(count)) if count > 1 else 1.0
