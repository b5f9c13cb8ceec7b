"""An emulated I2C bus, with the timing and the faults of a real one."""

import errno
import math
import os
from collections.abc import Callable
from random import Random
from typing import Protocol

from towerkeeper_hw.clock import Clock, SystemClock
from towerkeeper_hw.linux import I2C_TIMEOUT_S

_FAST_HZ, _SLOW_HZ = 400_000, 100_000
_CLOCKS_A_BYTE = 9
_FIFO_COUNT = 0x72
# A real sleep of 100 microseconds overshoots many times over on a busy computer. So in real time the
# caller may run this far ahead of the bus, and waits only when more than that is outstanding.
_REAL_TIME_LEAD_S = 0.003
# Longer than the 425 ms that the IMU's FIFO holds.
_STALL_S = 0.6
_BURST_S = (0.002, 0.03)
_BETWEEN_BURSTS_S = (0.2, 1.0)


class Chip(Protocol):
    missing_with: tuple[str, ...]
    """The faults that take it off the bus."""

    def write(self, data: bytes) -> None: ...

    def read(self, register: int, length: int) -> bytes: ...


class _Ground:
    """What answers at every address while SDA is held low."""

    missing_with: tuple[str, ...] = ()

    def write(self, data: bytes) -> None:
        pass

    def read(self, register: int, length: int) -> bytes:
        return bytes(length)


class MockBus:
    """For one thread at a time. `catch_up` brings the chips to the present."""

    def __init__(
        self,
        chips: dict[int, Chip],
        clock: Clock,
        rng: Random,
        faults: set[str],
        catch_up: Callable[[], None],
    ) -> None:
        self._chips, self._clock, self._rng = chips, clock, rng
        self._faults, self._catch_up = faults, catch_up
        self._lead_s = _REAL_TIME_LEAD_S if isinstance(clock, SystemClock) else 0.0
        self._free_at = self._burst_from = self._burst_until = -math.inf
        self.timeout_s, self.hung_errno = I2C_TIMEOUT_S, errno.ETIMEDOUT
        """How each transfer ends while the bus is hung."""

    def write(self, address: int, data: bytes) -> None:
        chip = self._address(address)
        if self._faults and self._in_burst():
            raise _no_answer()
        chip.write(data)
        self._transfer(1 + len(data))

    def read(self, address: int, register: int, length: int) -> bytes:
        chip = self._address(address)
        if self._faults and self._in_burst():
            chip.read(register, self._rng.randrange(length))  # The bytes that had gone are gone.
            raise _no_answer()
        data = chip.read(register, length)
        self._transfer(3 + length)
        if "imu-overflow" in self._faults and register == _FIFO_COUNT:
            # At the worst moment: the count has been read, and the frames have not.
            self._faults.discard("imu-overflow")
            self._clock.sleep(_STALL_S)
        return data

    def close(self) -> None:
        pass

    def _address(self, address: int) -> Chip:
        self._catch_up()
        if "i2c-hung" in self._faults:
            self._clock.sleep(self.timeout_s)
            raise OSError(self.hung_errno, os.strerror(self.hung_errno))
        if "i2c-shorted" in self._faults:
            return _Ground()
        chip = self._chips.get(address)
        if chip is None or not self._faults.isdisjoint(chip.missing_with):
            self._transfer(1)
            raise _no_answer()
        return chip

    def _transfer(self, length: int) -> None:
        now, hz = self._clock.now(), _SLOW_HZ if "i2c-slow" in self._faults else _FAST_HZ
        self._free_at = max(self._free_at, now) + length * _CLOCKS_A_BYTE / hz
        if self._free_at - now > self._lead_s:
            self._clock.sleep(self._free_at - now)

    def _in_burst(self) -> bool:
        if "i2c-errors" not in self._faults:
            return False
        now = self._clock.now()
        if now > self._burst_until:
            self._burst_from = now + self._rng.uniform(*_BETWEEN_BURSTS_S)
            self._burst_until = self._burst_from + self._rng.uniform(*_BURST_S)
        return now >= self._burst_from


def _no_answer() -> OSError:
    return OSError(errno.EREMOTEIO, os.strerror(errno.EREMOTEIO))
