"""The self-test: a person confirms each light, and presses each button."""

from towerkeeper.doctor.check import Check
from towerkeeper.doctor.walk import Press, signals
from towerkeeper.guided.procedure import Procedure, Step
from towerkeeper.rules import Refused
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.rig import Rig

# A steady tone would be hard to bear while someone looks for their phone.
_BEEP_S, _BEEP_EVERY_S = 0.4, 1.5


class SelfTest(Procedure):
    kind = "self-test"

    def __init__(self, config: RigConfig, rig: Rig) -> None:
        self._rig, self._signals = rig, list(signals(config, rig))
        self._buttons, self._stuck = list(config.pins.buttons().items()), rig.pressed()
        self.steps = [
            *(Step(kind="look", title="Lights and sound", instruction=s.question) for s in self._signals),
            *(
                Step(kind="press", title="Buttons", instruction=f"Press the {b} button.")
                for b, _ in self._buttons
            ),
        ]
        self._press: Press | None = None
        self.checks: list[Check] = []

    def advance(self, now: float, fault: str) -> None:
        if self.number < len(self._signals):
            outputs = self._signals[self.number].outputs
            self._rig.test_pattern = outputs._replace(buzzer=outputs.buzzer and now % _BEEP_EVERY_S < _BEEP_S)
            return
        self._rig.test_pattern = Outputs()
        button, gpio = self._buttons[self.number - len(self._signals)]
        self._press = self._press or Press(button, gpio, now)
        if check := self._press.watch(now, self._rig.pressed() - (self._stuck - {button})):
            self._next(check)

    def answer(self, seen: bool) -> None:
        if self.number >= len(self._signals):
            raise Refused("This step waits for a press of the rig's button.")
        self._next(self._signals[self.number].check(seen))

    def skip(self) -> None:
        self._next(None)

    def _next(self, check: Check | None) -> None:
        self.checks += [check] if check else []
        self.number, self._press = self.number + 1, None
