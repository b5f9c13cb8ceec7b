"""The die, the ring lights, the buzzer and the buttons, through gpiozero."""

from contextlib import ExitStack
from typing import Any

from gpiozero import InputDevice, OutputDevice

from towerkeeper_hw.config import Pins
from towerkeeper_hw.errors import HardwareError, PinsBusy
from towerkeeper_hw.outputs import Outputs


class Console:
    """Takes over `factory`, and closes it."""

    def __init__(self, pins: Pins, factory: Any) -> None:
        self._factory = factory
        with ExitStack() as claimed:
            claimed.callback(factory.close)
            self._claimed = claimed
            self._outputs = {key: self._claim(OutputDevice, pin) for key, pin in pins.outputs().items()}
            # Not `Button`, whose debouncing and holding run on wall-clock threads.
            self._buttons = {
                name: self._claim(InputDevice, pin, pull_up=True).pin for name, pin in pins.buttons().items()
            }
            self._claimed = claimed.pop_all()
        self._levels = Outputs().levels()

    def pressed(self) -> frozenset[str]:
        return frozenset([name for name, pin in self._buttons.items() if not pin.state])

    def show(self, outputs: Outputs) -> None:
        before, self._levels = self._levels, outputs.levels()
        for key, device in self._outputs.items():
            if self._levels[key] != before[key]:
                device.value = self._levels[key]

    def close(self) -> None:
        self.show(Outputs())
        self._claimed.close()

    def _claim(self, kind: Any, pin: int, **options: bool) -> Any:
        try:
            return self._claimed.enter_context(kind(pin, pin_factory=self._factory, **options))
        except Exception as error:  # Each pin library has errors of its own, with no common base.
            if "busy" in str(error):
                raise PinsBusy(
                    f"GPIO {pin} is busy: another program holds it, most likely a second Towerkeeper.",
                    "Stop that one (`sudo systemctl stop towerkeeper`). `gpioinfo` shows who holds each pin.",
                ) from error
            raise HardwareError(
                f"Cannot use GPIO {pin} ({error}).", "Choose another pin under [pins] in the config."
            ) from error
