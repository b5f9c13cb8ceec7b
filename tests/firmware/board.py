"""The shipped firmware under real MicroPython, behind a pty, in step with a virtual clock."""

import json
import os
import subprocess
import tty
from pathlib import Path

from towerkeeper_hw.drivers.pico_protocol import WRAP
from towerkeeper_hw.linux import open_serial
from towerkeeper_hw.mock.pico import CRYSTAL_ERROR, FIRST_WRAP_S, PortInfo

FIRMWARE = Path(__file__).parents[2] / "firmware"


def pio_word(counts, conversion):
    """What the HX711's PIO program pushes. test_pio.py holds it to that."""
    return (counts & 0xFFFFFF) << 6 | -conversion & 0x3F


class SteppedPort:
    """The port that a real rig opens. The board gets its turn around each call."""

    dtr = False  # goes nowhere: a pty has no modem lines

    def __init__(self, device, board):
        self._port, self._board = open_serial(device), board
        self.close = self._port.close

    def read(self, size):
        self._board.catch_up()
        return self._port.read(size)

    def write(self, data):
        self._board.catch_up()
        written = self._port.write(data)
        self._board.catch_up(force=True)
        return written


class FirmwarePico:
    """Takes the place of a MockPico."""

    def __init__(self, micropython, clock, take_loads, faults):
        self._micropython, self._clock, self._take_loads, self._faults = (
            micropython,
            clock,
            take_loads,
            faults,
        )
        self._process = None
        self._old_ptys = []
        self.report = {}
        self._plug_in()

    def list_serial(self):
        self.catch_up()
        return [PortInfo(os.ttyname(self._pty), "e660c0d1c7000001")] if self._process else []

    def open_serial(self, device):
        return SteppedPort(device, self)

    def strip(self):
        self.catch_up()
        leds = tuple((word >> 16 & 255, word >> 24, word >> 8 & 255) for word in self.report["strip"])
        return leds if any(map(any, leds)) else ()

    def catch_up(self, force=False):
        if "pico-unplugged" in self._faults:
            self._take_loads()
            self._unplug()
            return
        if not self._process:
            self._plug_in()
        if force or self._clock.now() > self._run_until:
            moments = [(time_s, [self._word(counts)]) for time_s, counts in self._take_loads()]
            self._run([*moments, (self._clock.now(), [])])

    def hold_up(self, seconds):
        """The firmware's loop stands still, while the PIO goes on filling its FIFO."""
        self.catch_up()
        self._clock.sleep(seconds)
        self._run([(self._clock.now(), [self._word(counts) for _, counts in self._take_loads()])])

    def interrupt(self):
        self._run([], interrupt=True)

    def close(self):
        self._unplug()
        for pty in self._old_ptys:
            os.close(pty)

    def _word(self, counts):
        self._conversions += 1
        return pio_word(int(counts), self._conversions - 1)

    def _micros(self, time_s):
        return WRAP + round((time_s - self._booted_at - FIRST_WRAP_S) * (1 + CRYSTAL_ERROR) * 1e6)

    def _run(self, moments, interrupt=False):
        timed = [(self._micros(time_s), words) for time_s, words in moments]
        print(json.dumps({"moments": timed, "interrupt": interrupt}), file=self._orders, flush=True)
        self._read_report()
        self._run_until = self._clock.now()

    def _read_report(self):
        line = self._reports.readline()
        assert line, f"The firmware has stopped: {os.read(self._pty, 4096)!r}"
        self.report |= json.loads(line)

    def _plug_in(self):
        self._booted_at = self._run_until = self._clock.now()
        self._conversions = 0
        usb, self._pty = os.openpty()
        self._old_ptys.append(self._pty)  # kept open, so that the next one has another name
        tty.setraw(self._pty)
        (orders_in, orders_out), (reports_in, reports_out) = os.pipe(), os.pipe()
        script = Path(__file__).with_name("under_micropython.py")
        arguments = [script, FIRMWARE, orders_in, reports_out, self._micros(self._booted_at)]
        self._process = subprocess.Popen(
            # A Pico has more, and its pointers are half as wide.
            [self._micropython, "-X", "heapsize=128K", *map(str, arguments)],
            stdin=usb,
            stdout=usb,
            stderr=usb,
            pass_fds=(orders_in, reports_out),
        )
        for theirs in (usb, orders_in, reports_out):
            os.close(theirs)
        self._orders, self._reports = os.fdopen(orders_out, "w"), os.fdopen(reports_in)
        self._read_report()

    def _unplug(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._orders.close()
            self._reports.close()
            self._process = None
