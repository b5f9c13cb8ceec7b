"""Internal: sends systemd the status and watchdog messages of sd_notify(3), and asks it to power off."""

import asyncio
import logging
import os
import re
import socket
from collections.abc import Callable, Mapping
from pathlib import Path

from towerkeeper.text import plain

log = logging.getLogger(__name__)

CHECKS_PER_TIMEOUT = 4
"""One slow pass may miss a check, or two, without costing a restart."""


def notify(**fields: object) -> None:
    """As in `notify(ready=1, status="No game")`. It does nothing unless systemd listens."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    # A line break in a value would begin another assignment.
    message = "\n".join(f"{key.upper()}={plain(str(value))}" for key, value in fields.items())
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as sender:
            sender.sendto(message.encode(), re.sub("^@", "\0", address))  # @ is the abstract namespace.
    except OSError as error:
        log.warning("Cannot notify systemd: %s.", error.strerror or error)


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


async def feed_watchdog(read_progress: Callable[[], Mapping[str, float]]) -> None:
    """Feeds systemd's watchdog, if it watches this process, while every one of the named figures changes.

    A live event loop beside a stuck sampler or referee is a dead service, and must be restarted.
    """
    timeout_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
    fed_on: Mapping[str, float] = {}
    while timeout_s and os.environ.get("WATCHDOG_PID") in (None, str(os.getpid())):
        progress = read_progress()
        if stuck := [name for name, figure in progress.items() if figure == fed_on.get(name)]:
            log.error("No progress from the %s: not feeding the watchdog.", " and the ".join(stuck))
        else:
            fed_on = progress
            notify(watchdog=1)
        await asyncio.sleep(timeout_s / CHECKS_PER_TIMEOUT)
