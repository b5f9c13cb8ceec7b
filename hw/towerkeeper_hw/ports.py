"""The rig's clock, bus, pins and serial ports, which are all that the mock replaces."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from serial.tools.list_ports_common import ListPortInfo

from towerkeeper_hw.clock import Clock, SystemClock
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.linux import LinuxBus, list_serial, open_pins, open_serial


class Bus(Protocol):
    """An I2C bus. Each call is one transaction, and raises OSError if nothing answers."""

    def write(self, address: int, data: bytes) -> None: ...

    def read(self, address: int, register: int, length: int) -> bytes: ...

    def close(self) -> None: ...


def answers(bus: Bus, address: int) -> bool:
    try:
        bus.read(address, 0, 1)
    except OSError:
        return False
    return True


class SerialPort(Protocol):
    """The part of `serial.Serial` that is used. Neither reading nor writing ever waits."""

    dtr: bool

    def read(self, size: int, /) -> bytes: ...

    def write(self, data: bytes, /) -> int | None: ...

    def close(self) -> None: ...


class Ports(NamedTuple):
    clock: Clock
    open_bus: Callable[[], Bus]
    open_pins: Callable[[], Any]
    """Makes a gpiozero pin factory."""
    list_serial: Callable[[], Sequence[ListPortInfo]]
    open_serial: Callable[[str], SerialPort]


def real_ports(config: RigConfig) -> Ports:
    """Opens nothing yet."""
    return Ports(
        clock=SystemClock(),
        open_bus=partial(LinuxBus, config.i2c.bus),
        open_pins=partial(open_pins, config.pins),
        list_serial=list_serial,
        open_serial=open_serial,
    )
