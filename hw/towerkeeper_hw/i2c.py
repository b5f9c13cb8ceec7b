"""Faults of the I2C bus itself, for which no chip on it is to blame."""

import math
from collections.abc import Callable
from typing import TypeVar

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.ports import Bus

# Reserved by the I2C specification, so no chip answers there.
_NOBODY = 0x02
_FIRST_PAUSE_S, _LAST_PAUSE_S = 0.02, 0.8

HUNG = HardwareError(
    "The I2C bus is hung: each transfer times out, as when a chip holds SCL low.",
    "Unplug the Pi for ten seconds, since a reboot leaves the chips powered. If it hangs again, "
    "take the boards off the bus one at a time to find which.",
)
SHORTED = HardwareError(
    "The I2C bus is shorted: SDA is held low, so no chip can be heard.",
    "Unplug the Pi, and look for a short between SDA (pin 3) and ground, or for a board without power. "
    "Take the boards off the bus one at a time to find which.",
)

_T = TypeVar("_T")


def check_sda(bus: Bus) -> None:
    """A low SDA looks like an answer from every address. An adapter that notices has lost arbitration."""
    try:
        bus.read(_NOBODY, 0, 1)
    except BlockingIOError:
        pass
    except OSError:
        return
    raise SHORTED.with_traceback(None)


class GuardedBus:
    """Leaves a hung bus alone for a while after each time-out, so that the sampler can serve the Pico."""

    def __init__(self, bus: Bus, clock: Clock) -> None:
        self._bus, self._clock = bus, clock
        self._pause_s = 0.0
        self._paused_until = -math.inf

    def write(self, address: int, data: bytes) -> None:
        self._transfer(self._bus.write, address, data)

    def read(self, address: int, register: int, length: int) -> bytes:
        return self._transfer(self._bus.read, address, register, length)

    def close(self) -> None:
        self._bus.close()

    def _transfer(self, transfer: Callable[..., _T], *arguments: object) -> _T:
        pause_s = self._pause_s
        if pause_s and self._clock.now() < self._paused_until:
            raise HUNG.with_traceback(None)
        self._pause_s = 0.0
        try:
            return transfer(*arguments)
        except TimeoutError:
            self._pause_s = min(2 * pause_s or _FIRST_PAUSE_S, _LAST_PAUSE_S)
            self._paused_until = self._clock.now() + self._pause_s
            raise HUNG.with_traceback(None) from None
