"""Internal: the simulated user, who does the steps of a calibration or a drill at the virtual table."""

from contextlib import suppress
from random import Random
from typing import Any

from towerkeeper.errors import UserError
from towerkeeper.games import find_game
from towerkeeper.guided.calibration import CalibrationProcedure
from towerkeeper.guided.drill import PATIENCE_S, Drill
from towerkeeper.guided.procedure import Procedure, Step
from towerkeeper.sim import TIP_DEGREES
from towerkeeper.sim.mock.scenes import first_state
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.sim.tower import SPREAD

MASS_GRAMS = 100
HOLD_S = 5.0
PAUSE_S = 0.5


class SimulatedUser:
    def __init__(self, simulation: object, procedure: Procedure) -> None:
        """A drill gets its game's table. A game that is under way gets its own back afterwards."""
        assert isinstance(simulation, Simulation)
        self._simulation, self._procedure, self._rng = simulation, procedure, Random("user")
        self.goes_on_alone = False
        self._acted, self._answer, self._busy_at = -1, "", simulation.now()
        if isinstance(procedure, Drill):
            simulation.set_table(first_state(procedure.game))
            simulation.table.pause_s = PAUSE_S
            self._footing = len(simulation.table.pieces) + len(procedure.game.footing)

    def act(self) -> str:
        """Starts the current step, and returns what a person would type. Raises UserError."""
        procedure, step = self._procedure, self._procedure.step
        assert step
        self._acted, self._busy_at = procedure.number, self._simulation.now()
        self._answer = str(MASS_GRAMS if step.kind == "mass" else step.suggested or "")
        if isinstance(procedure, Drill):
            self._drill(procedure, step)
        elif isinstance(procedure, CalibrationProcedure):
            self._calibrate(procedure, step)
        return self._answer

    def follow(self) -> None:
        """Does each step as it comes, if it is called often. Raises UserError if a measurement is refused."""
        procedure, now = self._procedure, self._simulation.now()
        if self._simulation.table.busy or not procedure.step:
            self._busy_at = now
        elif procedure.number != self._acted:
            self.act()
        elif isinstance(procedure, CalibrationProcedure):
            if procedure.remark:
                raise UserError(f"{procedure.remark} The calibration is as it was.")
            if not procedure.measuring:
                procedure.measure(float(self._answer or 0), now)
        elif now - self._busy_at > PATIENCE_S:
            self._busy_at = now
            procedure.skip()

    def leave(self) -> bool:
        """Tidies up. True if the table has been set up again, so that the scale needs a new zero."""
        if not isinstance(self._procedure, Drill):
            self._clear_plate()
        elif state := self._simulation.view.state:
            self._simulation.set_table(state)
        return isinstance(self._procedure, Drill)

    def _calibrate(self, calibration: CalibrationProcedure, step: Step) -> None:
        if step.kind == "mass":
            self._do("load", grams=MASS_GRAMS)
        elif step.game and step.piece and (count := step.suggested):
            # Pieces vary about their mean weight, but one of a kind is its own mean.
            pieces = sum(self._rng.uniform(1 - SPREAD, 1 + SPREAD) for _ in range(count)) if count > 1 else 1
            self._do("load", grams=self._simulation.grams[step.game][step.piece] * pieces)
        elif step.kind == "tip":
            self._do("tip", degrees=TIP_DEGREES, seconds=HOLD_S)
            calibration.measure(0, self._simulation.now())  # The hand does not stay for long.
        else:
            self._clear_plate()
        if step.kind == "upright" and step.game and "tip" not in self._simulation.table.acts:
            game = find_game(step.game)
            if (playing := self._simulation.view.state) and not playing.over:
                raise UserError(
                    "Another game's tower is on the virtual table. "
                    f"Start {game.rules.title} before you calibrate, or skip this."
                )
            self._simulation.set_table(first_state(game))

    def _drill(self, drill: Drill, step: Step) -> None:
        table = self._simulation.table
        spare = len(table.pieces) - self._footing
        if step.kind == "place":
            # A rocking tower is loaded on any side, so that its wire's drag shows. A stack must stand.
            spot = table.aim(self._rng, 0.0, step.piece) if drill.game.tower.rocks else None
            self._do("place", piece=step.piece, spot=spot)
        elif step.kind in ("lift", "knock"):
            self._do(step.kind, count=1) if spare > 0 else drill.skip()  # One has slid off by itself.
        else:
            for act in ["lift"] * spare * (step.kind == "clear") + ["pick-up"] * bool(table.on_plate):
                self._do(act)

    def _do(self, act: str, **fields: Any) -> None:
        self._simulation.do({"do": act, **fields})

    def _clear_plate(self) -> None:
        with suppress(UserError):  # It is clear already, or about to be.
            self._do("pick-up")
