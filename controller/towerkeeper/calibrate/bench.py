"""Takes a procedure through its steps on a rig that nothing else is using."""

from collections.abc import Callable, Iterable

from towerkeeper.calibrate.actor import Actor
from towerkeeper.calibrate.procedure import Procedure
from towerkeeper.calibrate.steps import Step, read_amount
from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.clock import Clock, VirtualClock
from towerkeeper_hw.rig import Rig

_WAIT_S = 0.05


class Bench:
    """On a virtual clock it runs the sampler itself. On any other, the rig must have been started."""

    def __init__(self, rig: Rig, clock: Clock, games: Iterable[Game], previous: Calibration | None) -> None:
        self._rig, self._clock = rig, clock
        self.procedure = Procedure(games, previous, rig.health, rig.use_imu)
        rig.use_gain(previous.counts_per_gram if previous else None)
        self.wait_until(lambda: rig.ready)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        virtual = isinstance(self._clock, VirtualClock)
        while not condition():
            if virtual:
                self._clock.sleep(self._rig.poll() - self._clock.now())
            for batch in self._rig.take(0.0 if virtual else _WAIT_S):
                self.procedure.feed(batch.samples)
            self.procedure.advance(self._clock.now())

    def measure(self, step: Step, answer: str) -> str:
        """What the step found. Raises UserError with the cause of a refusal."""
        procedure, done = self.procedure, self.procedure.number
        self._rig.take()  # What queued up while nobody was taking it is from before the step was done.
        procedure.measure(read_amount(step, answer), self._clock.now())
        self.wait_until(lambda: not procedure.measuring)
        if procedure.refusal:
            raise UserError(procedure.refusal)
        return procedure.outcomes[done] or ""

    def let(self, person: Actor, step: Step) -> str:
        """The person does the step. Returns their answer."""
        answer = person.act(step)
        self.wait_until(lambda: person.is_ready(step))
        return answer
