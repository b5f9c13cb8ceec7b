"""A NAU7802's registers. The numbers are spelt out again, so that a slip in the driver's shows."""

from collections.abc import Container
from random import Random

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.mock.cell import MockCell
from towerkeeper_hw.samples import FULL_SCALE

_PU_CTRL, _CTRL1, _CTRL2, _ADCO, _ADC, _REVISION = 0x00, 0x01, 0x02, 0x12, 0x15, 0x1F
_RR, _PUD, _PUA, _PUR, _CR, _AVDDS = 0x01, 0x02, 0x04, 0x08, 0x20, 0x80
_CALS = 0x04
_RATES_HZ = (10, 20, 40, 80, 10, 10, 10, 320)
_POWER_UP_S = 200e-6
_CALIBRATION_S = 0.344
_UNCALIBRATED_COUNTS = 9000
_CHOPPER_COUNTS = 1500


class MockNau7802:
    missing_with: tuple[str, ...] = ("scale-missing",)

    def __init__(self, cell: MockCell, clock: Clock, rng: Random, faults: Container[str]) -> None:
        self._cell, self._clock, self._rng, self._faults = cell, clock, rng, faults
        self._reset()

    def write(self, data: bytes) -> None:
        self._catch_up()
        for register, value in enumerate(data[1:], start=data[0]):
            self._set(register, value)

    def read(self, register: int, length: int) -> bytes:
        self._catch_up()
        data = bytes(self._registers[register : register + length])
        if register <= _ADCO < register + length:
            self._registers[_PU_CTRL] &= ~_CR
        return data

    def _reset(self) -> None:
        self._registers = bytearray(32)
        self._offset = _UNCALIBRATED_COUNTS
        self._powered_at: float | None = None
        self._calibrated_at: float | None = None

    def _set(self, register: int, value: int) -> None:
        registers = self._registers
        if register == _PU_CTRL:
            if value & _RR:
                self._reset()
                self._registers[_PU_CTRL] = _RR
                return
            if value & _PUD and not registers[_PU_CTRL] & _PUD:
                self._powered_at = self._clock.now() + _POWER_UP_S
            value = value & ~(_PUR | _CR) | registers[_PU_CTRL] & (_PUR | _CR)
        elif not registers[_PU_CTRL] & _PUR:
            return
        elif register == _CTRL2:
            self._cell.rate_hz = _RATES_HZ[value >> 4 & 7]
            if value & _CALS:
                self._calibrated_at = self._clock.now() + _CALIBRATION_S
        registers[register] = value

    def _catch_up(self) -> None:
        registers = self._registers
        if self._powered_at is not None and self._clock.now() >= self._powered_at:
            registers[_PU_CTRL] |= _PUR
            self._powered_at = None
        registers[_REVISION] = 0 if "scale-cold" in self._faults and not registers[_PU_CTRL] & _PUR else 0x0F
        finished = self._cell.take()
        if self._calibrated_at is not None:
            if self._clock.now() >= self._calibrated_at:
                registers[_CTRL2] &= ~_CALS
                self._offset, self._calibrated_at = 0, None
        elif finished and registers[_PU_CTRL] & (_PUR | _PUA) == _PUR | _PUA:
            registers[_ADCO : _ADCO + 3] = self._result(finished[-1][1]).to_bytes(3, signed=True)
            registers[_PU_CTRL] |= _CR

    def _result(self, counts: int) -> int:
        """The cell's counts are those of a chip that is set up well."""
        registers = self._registers
        if not registers[_PU_CTRL] & _AVDDS:  # Breakout boards feed the bridge from the LDO.
            counts = 0
        counts = (counts >> 7 - (registers[_CTRL1] & 7)) + self._offset
        if registers[_ADC] & 0x30 != 0x30:
            counts += round(self._rng.gauss(0, _CHOPPER_COUNTS))
        return min(max(counts, -FULL_SCALE - 1), FULL_SCALE)
