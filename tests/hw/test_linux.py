"""The real smbus2, gpiozero and pyserial, with only the kernel or the pin library stood in for."""

import ctypes
import errno
import os
import pty
import sys
import termios
from pathlib import Path
from types import SimpleNamespace

import pytest
import smbus2.smbus2 as smbus
from serial.tools import list_ports_linux

from tests.hw.bench import HX711, NAU7802, Bench
from towerkeeper_hw import gpiochip, linux
from towerkeeper_hw.config import Pins
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.linux import LinuxBus, list_serial, open_pins, open_serial
from towerkeeper_hw.rig import Rig


class Kernel:
    """i2c-dev's ioctls, in front of the mock chips."""

    def __init__(self, bus, plain_i2c):
        self._bus, self._plain_i2c = bus, plain_i2c

    def ioctl(self, fd, request, argument):
        if request == smbus.I2C_FUNCS:
            argument.value = smbus.I2cFunc.SMBUS_I2C_BLOCK | smbus.I2cFunc.I2C * self._plain_i2c
        elif request == 0x0702:
            self._bus.timeout_s = argument / 100
        elif request == smbus.I2C_SLAVE:
            self._address = argument
        elif request == smbus.I2C_SMBUS:
            self._smbus(argument, argument.data.contents.block)
        elif not self._plain_i2c:
            raise OSError(errno.EOPNOTSUPP, "Operation not supported")
        else:
            write, read = argument.msgs[: argument.nmsgs]
            ctypes.memmove(read.buf, self._bus.read(read.addr, *bytes(write), read.len), read.len)

    def _smbus(self, call, block):
        length = 0 if call.size == smbus.I2C_SMBUS_BYTE else block[0]
        if call.read_write == smbus.I2C_SMBUS_READ:
            block[1 : 1 + length] = self._bus.read(self._address, call.command, length)
        else:
            self._bus.write(self._address, bytes([call.command, *block[1 : 1 + length]]))


class Os:
    """Stands in for smbus2's `os`, so that no test opens a real bus."""

    O_RDWR, close = os.O_RDWR, staticmethod(os.close)

    def __init__(self, error=None):
        self._error = error

    def open(self, path, flags):
        if self._error:
            raise OSError(self._error, os.strerror(self._error))
        return os.open(os.devnull, flags)


@pytest.mark.parametrize("plain_i2c", [True, False], ids=["i2c_rdwr", "smbus-only"])
def test_the_drivers_work_through_smbus2_on_either_kind_of_adapter(monkeypatch, plain_i2c):
    bench = Bench()
    bench.rig.close()
    bench.mock.bus.timeout_s = 1.0
    for module in (smbus, linux):
        monkeypatch.setattr(module, "ioctl", Kernel(bench.mock.bus, plain_i2c).ioctl)
    monkeypatch.setattr(smbus, "os", Os())
    with Rig(NAU7802, bench.mock.ports._replace(open_bus=lambda: LinuxBus(1))) as bench.rig:
        imu, _ = bench.run(3)
        health = bench.health

    assert [(part.ok, part.lost) for part in (health.imu, health.scale, health.display)] == [(True, 0)] * 3
    assert all(abs(sample.az_g - imu[0].az_g) < 0.05 for sample in imu)
    assert bench.mock.bus.timeout_s == 0.1


@pytest.mark.parametrize(("error", "remedy"), [(errno.ENOENT, "raspi-config"), (errno.EACCES, "usermod")])
def test_a_bus_that_cannot_be_opened_names_its_remedy(monkeypatch, error, remedy):
    monkeypatch.setattr(smbus, "os", Os(error))
    with pytest.raises(HardwareError, match=f"/dev/i2c-1.*{remedy}"):
        LinuxBus(1)


PI_5 = {10: "gpio-brcmstb@107d508500", 11: "gpio-brcmstb@107d517c00", 15: "pinctrl-rp1", 2: "ftdi-cbus"}


@pytest.fixture
def gpiochips(monkeypatch, tmp_path):
    """Lays out sysfs and /dev. Each device is a file that holds its label, or is absent if it is closed."""

    def chip_info(handle, request, buffer):
        assert (request, len(buffer)) == (2 << 30 | 68 << 16 | 0xB4 << 8 | 1, 68)  # _IOR(0xB4, 1, 68 bytes)
        return bytes(32) + os.read(handle, 32).ljust(36, b"\0")

    def lay_out(labels, compatibles=()):
        for number, label in labels.items():
            (tmp_path / f"sys/gpiochip{number}/of_node").mkdir(parents=True)
            if label is not None:
                (tmp_path / f"gpiochip{number}").write_text(label)
        for number, compatible in dict(compatibles).items():
            (tmp_path / f"sys/gpiochip{number}/of_node/compatible").write_text(compatible)

    monkeypatch.setattr(gpiochip, "SYSFS", tmp_path / "sys")
    monkeypatch.setattr(gpiochip, "DEV", tmp_path)
    monkeypatch.setattr(gpiochip, "ioctl", chip_info)
    monkeypatch.setenv("RPI_LGPIO_CHIP", "")
    return lay_out


@pytest.mark.parametrize(
    ("labels", "compatibles", "named", "found"),
    [
        (PI_5, {}, None, 15),
        (PI_5 | {15: "renamed"}, {15: "raspberrypi,rp1-gpio\0", 10: "brcm,brcmstb-gpio\0"}, None, 15),
        ({0: "pinctrl-bcm2711", 1: "raspberrypi-exp-gpio"}, {}, None, 0),
        ({0: None, 1: "pinctrl-bcm2835"}, {}, None, 1),
        (PI_5, {}, 2, 2),
    ],
)
def test_either_pin_library_is_given_the_header_whatever_its_number(
    monkeypatch, gpiochips, labels, compatibles, named, found
):
    gpiochips(labels, compatibles)
    factories = SimpleNamespace(
        LGPIOFactory=lambda chip: chip, RPiGPIOFactory=lambda: int(os.environ["RPI_LGPIO_CHIP"])
    )
    monkeypatch.setattr(linux, "import_module", lambda name: factories)

    assert [open_pins(Pins(factory=name, chip=named)) for name in ("lgpio", "rpi-gpio")] == [found, found]


@pytest.mark.parametrize(
    ("labels", "named", "words"),
    [
        ({}, None, "no GPIO pins.*--mock"),
        ({0: "INT34C5:00"}, None, r"No gpiochip here is .* gpiochip0 \[INT34C5:00\].*Set pins.chip"),
        (PI_5, 4, r"no gpiochip4.* gpiochip15 \[pinctrl-rp1\].*Take pins.chip out"),
        ({13: None}, None, "may not open .*gpiochip13.*usermod -aG gpio"),
    ],
)
def test_with_no_header_none_is_guessed_and_the_advice_fits(gpiochips, labels, named, words):
    gpiochips(labels)
    with pytest.raises(HardwareError, match=words):
        open_pins(Pins(chip=named))


@pytest.mark.parametrize(("factory", "library"), [("lgpio", "lgpio"), ("rpi-gpio", "RPi")])
def test_a_missing_pin_library_is_named_and_no_other_is_tried(monkeypatch, gpiochips, factory, library):
    gpiochips(PI_5)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(HardwareError, match=f'"{factory}".*{library}.*`pi` extra'):
        open_pins(Pins(factory=factory))


def test_what_lgpio_drops_in_the_working_directory_is_not_left_there(monkeypatch, gpiochips, tmp_path):
    gpiochips(PI_5)
    library, work = tmp_path / "library", tmp_path / "work"
    for folder in (library, work):
        folder.mkdir()
    (library / "lgpio.py").write_text("import os\nos.mkfifo('.lgd-nfy0')\nraise OSError('no gpiochip')\n")
    monkeypatch.syspath_prepend(library)
    monkeypatch.chdir(work)
    with pytest.raises(HardwareError, match="no gpiochip"):
        open_pins(Pins())
    assert (Path.cwd(), list(work.iterdir())) == (work, [])


def test_a_serial_port_never_waits_is_ours_alone_and_closes_after_its_board_has_gone():
    board, host = pty.openpty()
    port = open_serial(os.ttyname(host))
    assert port.read(64) == b""
    with pytest.raises(OSError, match="exclusively"):
        open_serial(os.ttyname(host))
    os.close(board)
    port.close()
    os.close(host)
    assert not port.is_open


def scale_detail_with(**ports):
    bench = Bench(HX711)
    bench.rig.close()
    with Rig(HX711, bench.mock.ports._replace(**ports)) as rig:
        rig.collect(1)
        return rig.health().scale.detail


def test_a_board_that_goes_while_the_ports_are_listed_does_not_stop_the_sampler(monkeypatch):
    """sysfs still says that it is on USB, but its numbers can no longer be read."""
    links = SimpleNamespace(
        **vars(os.path) | {"exists": lambda path: True, "realpath": lambda path: "/gone/usb"}
    )
    monkeypatch.setattr(list_ports_linux, "os", SimpleNamespace(path=links))
    monkeypatch.setattr(list_ports_linux, "glob", SimpleNamespace(glob=lambda pattern: ["/gone/ttyACM0"]))

    assert scale_detail_with(list_serial=list_serial) == "No Pico is on USB."


def test_a_board_that_goes_while_its_port_is_opened_does_not_stop_the_sampler(monkeypatch):
    def gone(*_):
        raise termios.error(errno.EIO, os.strerror(errno.EIO))

    board, host = pty.openpty()
    monkeypatch.setattr(termios, "tcflush", gone)
    detail = scale_detail_with(open_serial=lambda device: open_serial(os.ttyname(host)))
    os.close(board)
    os.close(host)

    assert "Cannot open the Pico" in detail
