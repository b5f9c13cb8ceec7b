"""A bus that answers with canned bytes, at the pace of real chips and at next to no cost.

It shows a still table, so that what is measured on it is the code above the bus and nothing else.
"""

import errno
import struct
from itertools import cycle
from random import Random

from towerkeeper_hw.clock import Clock, SystemClock
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.drivers import mpu6050, nau7802
from towerkeeper_hw.mock.pins import MockHeader
from towerkeeper_hw.ports import Ports, SerialPort

COUNTS_PER_GRAM = 1000.0

_ADDRESSES = (0x68, nau7802.ADDRESS, 0x70)
_FRAMES = 1009
_FRAME_BYTES = 12
# A little off, as real oscillators are, so that the drivers have to keep in step.
_IMU_HZ, _SCALE_HZ = 201.3, 79.4
_MPU6050_POWER = 0x6B
_NAU7802_POWERED, _NAU7802_READY, _NAU7802_CALIBRATING = 0x08, 0x20, 0x04


class CannedBus:
    def __init__(self, clock: Clock) -> None:
        rng = Random(0)
        self.transactions = 0
        self._now = clock.now
        self._registers = [bytearray(128) for _ in range(128)]
        self._registers[0x68][mpu6050.WHO_AM_I] = mpu6050.GENUINE
        still = ((0, 40), (0, 40), (8192, 40), (30, 5), (-50, 5), (10, 5))
        frames = ([round(rng.gauss(*axis)) for axis in still] for _ in range(_FRAMES))
        self._frames = 2 * b"".join(struct.pack(">6h", *frame) for frame in frames)
        self._loads = cycle([round(rng.gauss(200_000, 90)).to_bytes(3) for _ in range(_FRAMES)])
        self._frames_read = self._loads_read = 0

    def write(self, address: int, data: bytes) -> None:
        self.transactions += 1
        if len(data) != 2:  # The display.
            return
        register, value = data
        if address == nau7802.ADDRESS:
            value &= ~_NAU7802_CALIBRATING if register == nau7802.CTRL2 else 0xFF
        elif register == _MPU6050_POWER:
            value &= 0x7F  # A reset is over at once.
        elif register == mpu6050.USER_CTRL:
            self._frames_read = int(self._now() * _IMU_HZ)
        self._registers[address][register] = value

    def read(self, address: int, register: int, length: int) -> bytes:
        self.transactions += 1
        if address not in _ADDRESSES:
            raise OSError(errno.EREMOTEIO, "No answer")
        if register == mpu6050.ACCEL_OUT:
            start = int(self._now() * _IMU_HZ) % _FRAMES * _FRAME_BYTES
            frame = self._frames[start : start + 6] + bytes(2) + self._frames[start + 6 : start + 12]
            return frame[:length]
        if register == mpu6050.FIFO_COUNT:
            return min((int(self._now() * _IMU_HZ) - self._frames_read) * _FRAME_BYTES, 1024).to_bytes(2)
        if register == mpu6050.FIFO_R_W:
            start = self._frames_read % _FRAMES * _FRAME_BYTES
            self._frames_read += length // _FRAME_BYTES
            return self._frames[start : start + length]
        if address == nau7802.ADDRESS and register == nau7802.PU_CTRL:
            ready = _NAU7802_READY if int(self._now() * _SCALE_HZ) > self._loads_read else 0
            return (self._registers[address][register] | _NAU7802_POWERED | ready).to_bytes()
        if address == nau7802.ADDRESS and register == nau7802.ADCO:
            self._loads_read = int(self._now() * _SCALE_HZ)
            return next(self._loads)
        return bytes(self._registers[address][register : register + length])

    def close(self) -> None:
        pass


def canned_ports(config: RigConfig, clock: Clock | None = None) -> Ports:
    """For a rig with its chips at their default addresses and no Pico. The pins are gpiozero's mock ones."""
    clock = clock or SystemClock()
    bus = CannedBus(clock)
    header = MockHeader(config.pins, clock, Random(0), faults=(), on_read=lambda: None)
    return Ports(clock, lambda: bus, header.open, list_serial=list, open_serial=_no_serial)


def _no_serial(device: str) -> SerialPort:
    raise FileNotFoundError(device)
