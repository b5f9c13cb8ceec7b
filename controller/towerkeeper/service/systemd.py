"""Internal: sends systemd the status and watchdog messages of sd_notify(3), and asks it to power off."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable, Mapping
from pathlib import Path

from towerkeeper.text import plain

log = logging.getLogger(__name__)

CHECKS_PER_TIMEOUT = 4
"""One slow pass may miss a check, or two, without costing a restart."""


def ready(text: str) -> None:
    _notify("READY=1", f"STATUS={plain(text)}")


def status(text: str) -> None:
    """Sets the line that `systemctl status` shows. A line break would begin another assignment."""
    _notify(f"STATUS={plain(text)}")


def stopping() -> None:
    _notify("STOPPING=1", "STATUS=Stopping")


def power_off() -> bool:
    """Asks for a shutdown, and says whether there was anyone to ask.

    The service has no privileges. It leaves a file, which towerkeeper-poweroff.path watches as root;
    systemd then stops the service in the ordinary way.
    """
    request = os.environ.get("TOWERKEEPER_POWER_OFF_FILE")
    if not request:
        log.warning("Not shutting down: only the installed service may do that.")
        return False
    try:
        Path(request).touch()
    except OSError as error:
        log.error("Cannot ask for a shutdown: %s: %s.", request, error.strerror)
        return False
    log.info("Shutting down.")
    return True


class Watchdog:
    """Feeds systemd's watchdog only while every one of the named progress marks keeps changing.

    A live event loop beside a stuck sampler or referee is a dead service, and must be restarted.
    """

    def __init__(self, marks: Mapping[str, Callable[[], float]]) -> None:
        self._marks = marks
        self._fed_on: dict[str, float] = {}

    def check(self) -> None:
        readings = {name: read() for name, read in self._marks.items()}
        if stuck := [name for name, reading in readings.items() if reading == self._fed_on.get(name)]:
            log.error("No progress from the %s: not feeding the watchdog.", " and the ".join(stuck))
            return
        self._fed_on = readings
        _notify("WATCHDOG=1")

    async def run(self) -> None:
        """Checks until it is cancelled. Returns at once if systemd keeps no watch on this process."""
        if timeout_s := _watchdog_timeout_s():
            while True:
                self.check()
                await asyncio.sleep(timeout_s / CHECKS_PER_TIMEOUT)


def _watchdog_timeout_s() -> float:
    watched = os.environ.get("WATCHDOG_PID")
    if watched not in (None, str(os.getpid())):
        return 0
    return int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6


def _notify(*assignments: str) -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    if address.startswith("@"):  # the abstract namespace
        address = "\0" + address[1:]
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as sender:
            sender.sendto("\n".join(assignments).encode(), address)
    except OSError as error:
        log.warning("Cannot notify systemd: %s.", error.strerror or error)
