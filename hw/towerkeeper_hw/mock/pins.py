"""gpiozero's mock pins, with buttons that follow the passed-in clock."""

import errno
import math
from collections.abc import Callable, Container
from random import Random
from typing import Any

from gpiozero.pins.mock import MockFactory, MockPin

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import Pins
from towerkeeper_hw.outputs import COLOURS, RINGS, Outputs

_CHATTER_S = 0.02
_COLOUR_NAMES: dict[tuple[int, ...], str] = {mix: name for name, mix in COLOURS.items()}


class _Pin(MockPin):  # type: ignore[misc]
    """Keeps no history, which gpiozero's would for ever."""

    def __init__(self, factory: "_Factory", info: Any) -> None:
        self._header: MockHeader = factory.header
        self._gpio = int(info.name.removeprefix("GPIO"))
        super().__init__(factory, info)

    def _change_state(self, value: bool) -> bool:
        changed = self._state != value  # type: ignore[has-type]
        self._state = value
        if self._function == "output":
            self._header.driven[self._gpio] = value
        return bool(changed)

    def _set_function(self, value: str) -> None:
        super()._set_function(value)
        if value == "input":
            self._header.driven.pop(self._gpio, None)
        else:
            self._header.driven[self._gpio] = self._state

    def _get_state(self) -> bool:
        outside = self._header.level(self._gpio) if self._function == "input" else None
        return self._state if outside is None else outside


class _Factory(MockFactory):  # type: ignore[misc]
    def __init__(self, header: "MockHeader") -> None:
        super().__init__(revision="a02082", pin_class=_Pin)
        self.header = header

    def pin(self, name: int) -> Any:
        self.header.claim(name, self)
        return super().pin(name)

    def close(self) -> None:
        super().close()
        self.header.release(self)


class MockHeader:
    """The Pi's header and all that is wired to it. `on_read` is called whenever an input is read."""

    def __init__(
        self, pins: Pins, clock: Clock, rng: Random, faults: Container[str], on_read: Callable[[], None]
    ) -> None:
        self._pins, self._clock, self._rng, self._faults, self._on_read = pins, clock, rng, faults, on_read
        self._buttons = pins.buttons()
        self._presses = dict.fromkeys(self._buttons.values(), (-math.inf, -math.inf))
        self._holders: dict[int, _Factory] = {}
        self.driven: dict[int, bool] = {}
        self.jumpers: dict[int, int] = {}
        """For an input, the output that a wire joins it to."""

    def open(self) -> Any:
        return _Factory(self)

    def claim(self, gpio: int, factory: _Factory) -> None:
        if "gpio-busy" in self._faults or self._holders.setdefault(gpio, factory) is not factory:
            raise OSError(errno.EBUSY, "GPIO busy")

    def release(self, factory: _Factory) -> None:
        self._holders = {gpio: holder for gpio, holder in self._holders.items() if holder is not factory}

    def press(self, button: str, seconds: float) -> None:
        if button not in self._buttons:
            raise ValueError(f"There is no button {button!r}. The buttons are {', '.join(self._buttons)}.")
        now = self._clock.now()
        self._presses[self._buttons[button]] = now, now + seconds

    def level(self, gpio: int) -> bool | None:
        """What an input is held at from outside, if anything."""
        self._on_read()
        if gpio not in self._presses:
            return self.driven.get(self.jumpers[gpio]) if gpio in self.jumpers else None
        now = self._clock.now()
        down_at, up_at = self._presses[gpio]
        closed = down_at <= now < up_at
        if "button-bounce" in self._faults and (now - down_at < _CHATTER_S or 0 <= now - up_at < _CHATTER_S):
            closed = self._rng.random() < 0.5
        return False if closed or ("button-stuck" in self._faults and gpio == self._pins.roll) else None

    def outputs(self) -> Outputs:
        driven = self.driven.copy()
        high = {key for key, gpio in self._pins.outputs().items() if driven.get(gpio)}
        return Outputs(
            pips=sum(key.startswith("pips") for key in high),
            colour=_COLOUR_NAMES.get(tuple(int(f"die_rgb[{index}]" in high) for index in range(3))),
            rings=tuple(ring for ring in RINGS if f"rings.{ring}" in high),
            buzzer="buzzer" in high,
        )
