"""Internal: someone who does a drill at the virtual table, for `--mock`."""

from random import Random
from typing import TYPE_CHECKING, Any

from towerkeeper.drill.run import PATIENCE_S, Drill
from towerkeeper.drill.steps import DrillStep
from towerkeeper.games import Game
from towerkeeper.rules import Match, Start

if TYPE_CHECKING:
    from towerkeeper.sim.mock.simulation import Simulation

PAUSE_S = 0.5


class VirtualPupil:
    def __init__(self, simulation: "Simulation", game: Game, seed: int = 0) -> None:
        """Sets that game up afresh. A game that is under way gets its table back afterwards."""
        self._simulation, self._game, self._rng = simulation, game, Random(f"{seed} pupil")
        seats = tuple(str(seat) for seat in range(game.rules.players[0]))
        simulation.set_table(Match.start(game.rules, Start(game.rules.name, seats, seed=0)).state)
        simulation.table.pause_s = PAUSE_S
        self._footing = len(simulation.table.pieces) + len(game.footing)
        self._followed, self._busy_at = -1, simulation.now()

    @property
    def _spare(self) -> int:
        return len(self._simulation.table.pieces) - self._footing

    def do(self, step: DrillStep) -> None:
        table = self._simulation.table
        acts: list[dict[str, Any]] = [{"do": step.action}]
        if step.action == "place":
            # A rocking tower is loaded on any side, so that its wire's drag shows. A stack must stand.
            spot = table.aim(self._rng, 0.0, step.piece) if self._game.tower.rocks else None
            acts[0] |= {"piece": step.piece, "spot": spot}
        elif step.action in ("lift", "knock"):
            acts[0]["count"] = step.count
        elif step.action in ("still", "clear"):
            spare = self._spare if step.action == "clear" else 0
            acts = [{"do": "lift"}] * spare + [{"do": "pick-up"}] * bool(table.on_plate)
        for act in acts:
            self._simulation.do(act)

    def follow(self, drill: Drill) -> None:
        now = self._simulation.now()
        if self._simulation.table.busy:
            self._busy_at = now
        elif drill.step and drill.number != self._followed:
            self._followed, self._busy_at = drill.number, now
            if drill.step.action in ("lift", "knock") and self._spare < drill.step.count:
                drill.skip()  # One has slid off by itself.
            else:
                self.do(drill.step)
        elif now - self._busy_at > PATIENCE_S:
            self._busy_at = now
            drill.skip()

    def leave(self) -> None:
        if state := self._simulation.view.state:
            self._simulation.set_table(state)
