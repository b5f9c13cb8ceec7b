"""Which gpiochip is the Pi's header. Its number changes with the board and the kernel."""

import struct
from contextlib import suppress
from fcntl import ioctl
from pathlib import Path
from typing import NamedTuple

from towerkeeper_hw.errors import HardwareError

SYSFS = Path("/sys/bus/gpio/devices")
DEV = Path("/dev")

_COMPATIBLES = {b"raspberrypi,rp1-gpio", b"raspberrypi,bcm2711-gpio", b"raspberrypi,bcm2835-gpio"}
_LABELS = {"pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835"}
# GPIO_GET_CHIPINFO_IOCTL, and the name, label and number of lines that it gives.
_GET_CHIP_INFO = 0x8044B401
_CHIP_INFO = struct.Struct("32s32sI")

_MOCK = "To try Towerkeeper without hardware, add --mock."


class _Chip(NamedTuple):
    number: int
    label: str | None
    """None if this user may not open it."""
    is_header: bool

    def __str__(self) -> str:
        return f"gpiochip{self.number}" + (f" [{self.label}]" if self.label else "")


def header_chip(named: int | None) -> int:
    """The chip that the config names, or else the header's. It never guesses: other chips switch power."""
    numbers = sorted(int(path.name.removeprefix("gpiochip")) for path in SYSFS.glob("gpiochip[0-9]*"))
    chips = [_examine(number) for number in numbers]
    if not chips:
        raise HardwareError("This computer has no GPIO pins.", f"The rig needs a Raspberry Pi. {_MOCK}")
    wanted = [chip for chip in chips if (chip.is_header if named is None else chip.number == named)]
    there = f"There are {', '.join(map(str, chips))}."
    if named is not None and not wanted:
        raise HardwareError(
            f"pins.chip is {named}, but there is no gpiochip{named}. {there}",
            "Take pins.chip out of the config, and the header is found whatever its number.",
        )
    if closed := [chip for chip in wanted[:1] or chips if chip.label is None]:
        raise HardwareError(
            f"This user may not open {DEV / str(closed[0])}.",
            "Run `sudo usermod -aG gpio $USER`, then log in again.",
        )
    if not wanted:
        raise HardwareError(
            f"No gpiochip here is a Raspberry Pi's header. {there}",
            f"Set pins.chip to the number of the one that the console is wired to. {_MOCK}",
        )
    return wanted[0].number


def _examine(number: int) -> _Chip:
    name, label, compatibles = f"gpiochip{number}", None, []
    with suppress(OSError):
        compatibles = (SYSFS / name / "of_node/compatible").read_bytes().split(b"\0")
    with suppress(OSError), (DEV / name).open("r+b", buffering=0) as device:
        _, padded, _ = _CHIP_INFO.unpack(ioctl(device.fileno(), _GET_CHIP_INFO, bytes(_CHIP_INFO.size)))
        label = padded.rstrip(b"\0").decode(errors="replace")
    return _Chip(number, label, label in _LABELS or not _COMPATIBLES.isdisjoint(compatibles))
