"""The real bus, pins and serial ports, as Linux offers them."""

import errno
import os
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fcntl import ioctl
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import serial
from serial.tools.list_ports import comports
from serial.tools.list_ports_common import ListPortInfo
from smbus2 import I2cFunc, SMBus, i2c_msg

from towerkeeper_hw.config import Pins
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.gpiochip import header_chip

I2C_TIMEOUT_S = 0.1
"""Over ten times the longest transfer. Linux would wait a second for each on a hung bus."""

_SET_TIMEOUT, _TIMEOUT_UNIT_S = 0x0702, 0.01
_SMBUS_BLOCK_BYTES = 32
# Ample for a last line, such as the one that darkens the strip, to reach a board that works.
_DRAIN_S = 0.05
_FACTORIES = {
    "lgpio": ("gpiozero.pins.lgpio", "LGPIOFactory"),
    "rpi-gpio": ("gpiozero.pins.rpigpio", "RPiGPIOFactory"),
}


class LinuxBus:
    def __init__(self, number: int) -> None:
        self._smbus = SMBus()
        try:
            self._smbus.open(number)
            ioctl(cast(int, self._smbus.fd), _SET_TIMEOUT, round(I2C_TIMEOUT_S / _TIMEOUT_UNIT_S))
        except OSError as error:
            self._smbus.close()
            raise _no_bus(number, error) from error
        self._plain_i2c = bool(self._smbus.funcs & I2cFunc.I2C)
        # Building a message costs more than sending it, and the sampler sends the same few for ever.
        self._messages = lru_cache(maxsize=32)(_read_messages)

    def write(self, address: int, data: bytes) -> None:
        if len(data) == 1:
            self._smbus.write_byte(address, data[0])
        else:
            self._smbus.write_i2c_block_data(address, data[0], list(data[1:]))

    def read(self, address: int, register: int, length: int) -> bytes:
        if not self._plain_i2c:
            return self._read_blocks(address, register, length)
        request, reply = self._messages(address, register, length)
        self._smbus.i2c_rdwr(request, reply)
        return bytes(reply)

    def _read_blocks(self, address: int, register: int, length: int) -> bytes:
        """For adapters that speak only SMBus. Only a FIFO outgrows a block, so the register stays put."""
        sizes = [min(_SMBUS_BLOCK_BYTES, length - start) for start in range(0, length, _SMBUS_BLOCK_BYTES)]
        return b"".join(bytes(self._smbus.read_i2c_block_data(address, register, size)) for size in sizes)

    def close(self) -> None:
        self._smbus.close()


def _read_messages(address: int, register: int, length: int) -> tuple[i2c_msg, i2c_msg]:
    return i2c_msg.write(address, [register]), i2c_msg.read(address, length)


def _no_bus(number: int, error: OSError) -> HardwareError:
    if error.errno in (errno.EACCES, errno.EPERM):
        return HardwareError(
            f"This user may not open I2C bus {number} (/dev/i2c-{number}).",
            "Run `sudo usermod -aG i2c,gpio,dialout $USER`, then log in again.",
        )
    return HardwareError(
        f"There is no I2C bus {number} here (/dev/i2c-{number}: {error.strerror}).",
        "On a Raspberry Pi, enable it with `sudo raspi-config nonint do_i2c 0`, or set i2c.bus in the "
        "config. To try Towerkeeper without hardware, add --mock.",
    )


def open_pins(pins: Pins) -> Any:
    """The factory that the config names. gpiozero's own search would fall back with only a warning."""
    chip = header_chip(pins.chip)
    module, name = _FACTORIES[pins.factory]
    os.environ["RPI_LGPIO_CHIP"] = str(chip)  # The one way to tell rpi-lgpio.
    try:
        with _scratch_folder():
            factory = getattr(import_module(module), name)
            return factory(chip=chip) if pins.factory == "lgpio" else factory()
    except ImportError as error:
        raise HardwareError(
            f'pins.factory is "{pins.factory}", but its library is missing ({error}).',
            "Install Towerkeeper with its `pi` extra. To try it without hardware, add --mock.",
        ) from error
    except Exception as error:  # Each library has errors of its own, with no common base.
        raise HardwareError(
            f"Cannot open gpiochip{chip} through {pins.factory} ({error}).",
            "The pin libraries need a Raspberry Pi that they know. On one, upgrade Towerkeeper or try the "
            "other pins.factory. To try Towerkeeper without hardware, add --mock.",
        ) from error


@contextmanager
def _scratch_folder() -> Iterator[None]:
    """Importing lgpio leaves a FIFO in the working directory, and fails where it may not write one."""
    home = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            with suppress(PermissionError):  # After `sudo -u`, the way back may be closed.
                os.chdir(home)


def list_serial() -> list[ListPortInfo]:
    try:
        return list(comports())
    except (TypeError, ValueError):  # pyserial's, if a board is unplugged while it reads of it in sysfs.
        return []


class _Serial(serial.Serial):
    def close(self) -> None:
        """Linux would wait 30 s for a hung board to take what is still unsent."""
        with suppress(OSError, termios.error):
            if self.is_open and self.out_waiting:
                time.sleep(_DRAIN_S)
            self.reset_output_buffer()
        super().close()


def open_serial(device: str) -> serial.Serial:
    try:
        # Any rate will do over USB except 1200, which sends a Pico to its boot loader.
        return _Serial(device, 115200, timeout=0, write_timeout=0, exclusive=True)
    except termios.error as error:  # It is no OSError, and pyserial lets it through.
        raise OSError(*error.args) from error
