"""Faults of the I2C bus itself, for which no chip on it is to blame."""

import errno
import math
from collections.abc import Callable
from typing import Any

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.ports import Bus

# Reserved by the I2C specification, so no chip answers there.
_UNUSED_ADDRESS = 0x02
_FIRST_PAUSE_S, _LAST_PAUSE_S = 0.02, 0.8
_RECOVERED_AFTER_S = 2.0
# While a chip holds SCL low, a Pi 5 times out. Earlier Pis give EIO, and EREMOTEIO for a chip that is absent.
_HUNG_ERRORS = (errno.ETIMEDOUT, errno.EIO)

HUNG = HardwareError(
    "The I2C bus is hung: every transfer fails as it does when a chip holds SCL low.",
    "Unplug the Pi for ten seconds, since a reboot leaves the chips powered. If it hangs again, "
    "take the boards off the bus one at a time to find which.",
)
SHORTED = HardwareError(
    "The I2C bus is shorted: SDA is held low, so no chip can be heard.",
    "Unplug the Pi, and look for a short between SDA (pin 3) and ground, or for a board without power. "
    "Take the boards off the bus one at a time to find which.",
)


def check_sda(bus: Bus) -> None:
    """A low SDA looks like an answer from every address. An adapter that notices has lost arbitration."""
    try:
        bus.read(_UNUSED_ADDRESS, 0, 1)
    except BlockingIOError:
        pass
    except OSError:
        return
    raise SHORTED.with_traceback(None)


class GuardedBus:
    """Leaves a hung bus alone for a while after each failure, so that the sampler can serve the Pico."""

    def __init__(self, bus: Bus, clock: Clock) -> None:
        self._bus, self._clock = bus, clock
        self._pause_s = 0.0
        self._paused_until = -math.inf

    def write(self, address: int, data: bytes) -> None:
        self._transfer(self._bus.write, address, data)

    def read(self, address: int, register: int, length: int) -> bytes:
        data: bytes = self._transfer(self._bus.read, address, register, length)
        return data

    def close(self) -> None:
        self._bus.close()

    def _transfer(self, method: Callable[..., Any], *arguments: object) -> Any:
        if self._clock.now() < self._paused_until:
            raise HUNG.with_traceback(None)
        try:
            return method(*arguments)
        except OSError as error:
            if error.errno not in _HUNG_ERRORS:
                raise
        again = self._clock.now() - self._paused_until < _RECOVERED_AFTER_S
        self._pause_s = min(2 * self._pause_s, _LAST_PAUSE_S) if again else _FIRST_PAUSE_S
        self._paused_until = self._clock.now() + self._pause_s
        raise HUNG.with_traceback(None)
