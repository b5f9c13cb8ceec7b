"""Internal: runs the service in real time: the sampler and the core on threads, the network on asyncio."""

import asyncio
import gc
import logging
import signal
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import partial

from towerkeeper.referee.view import View
from towerkeeper.service import systemd
from towerkeeper.service.app import Service
from towerkeeper_hw.drivers.source import UNHURRIED_S

log = logging.getLogger(__name__)

# With no sensor to wake it, the core must still see a short press.
LONGEST_WAIT_S = 0.02
# Just longer than a batch of samples takes, so that the core wakes once for each.
UNHURRIED_WAIT_S = UNHURRIED_S + 0.003
LONGEST_SET_UP_S = 3.0

Network = AbstractAsyncContextManager[str]
"""Serves while it is entered, and gives the page's address."""
Main = Callable[[str], Awaitable[object]]
Stepper = Callable[[], object]


def host(service: Service, network: Network, main: Main, step: Stepper | None = None) -> None:
    """Runs until `main`, which is given the page's address, ends, or until SIGINT or SIGTERM.

    A service on a virtual clock brings its own `step`, which moves both the sampler and the core on.
    """
    with service:
        asyncio.run(_host(service, network, main, step))


async def _host(service: Service, network: Network, main: Main, step: Stepper | None) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    stopping = threading.Event()
    service.core.subscribe(_Reporter(), View)
    # What start-up has made lives for ever. Unfrozen, each full collection would walk it, and stall a sample.
    gc.freeze()
    if step is None:
        service.rig.start()
        step = partial(_step_when_due, service)
    refereeing = asyncio.create_task(asyncio.to_thread(_referee, step, stopping))
    try:
        await _chips_set_up(service)
        async with network as url:
            marks = {"sampler": lambda: service.rig.alive_at, "referee": lambda: service.core.stepped_at}
            watchdog = asyncio.create_task(systemd.Watchdog(marks).run())
            systemd.ready(service.core.view.prompt)
            endings = [asyncio.ensure_future(main(url)), asyncio.create_task(stop.wait())]
            ended, _ = await asyncio.wait([refereeing, *endings], return_when=asyncio.FIRST_COMPLETED)
            systemd.stopping()
            for task in (watchdog, *endings):
                task.cancel()
            for task in ended:
                task.result()
    finally:
        stopping.set()
        await refereeing


async def _chips_set_up(service: Service) -> None:
    """So that the first answer about health is already true."""
    for _ in range(round(LONGEST_SET_UP_S / LONGEST_WAIT_S)):
        if service.rig.ready:
            return
        await asyncio.sleep(LONGEST_WAIT_S)


def _step_when_due(service: Service) -> None:
    if service.rest.resting:
        service.rest.doze(time.sleep)
        service.step()
    else:
        hurried = service.core.rest_s <= LONGEST_WAIT_S
        service.rig.hurry(hurried)
        service.step(LONGEST_WAIT_S if hurried else UNHURRIED_WAIT_S)
    service.rest.step()


def _referee(step: Stepper, stopping: threading.Event) -> None:
    while not stopping.is_set():
        step()


class _Reporter:
    """Logs each call and question. The writing is left to the event loop, since a pipe can be full."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._view = View()

    def __call__(self, view: View) -> None:
        self._loop.call_soon_threadsafe(self._report, view)

    def _report(self, view: View) -> None:
        before, self._view = self._view, view
        if view.call and view.call is not before.call:
            log.info("%s", view.call.text)
        if view.prompt != before.prompt:
            systemd.status(view.prompt)
            if view.question or view.mismatch:
                log.info("%s", view.prompt)
