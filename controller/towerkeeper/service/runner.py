"""Internal: runs the service in real time: the sampler and the core on threads, the network on asyncio."""

import asyncio
import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import partial

from towerkeeper.referee.view import View
from towerkeeper.service import plugin_guard, systemd
from towerkeeper.service.app import Service
from towerkeeper.service.core import Core
from towerkeeper.text import UNNAMED_DRINK, replace_names, seat_names
from towerkeeper_hw.drivers.source import UNHURRIED_S

log = logging.getLogger(__name__)

# With no sensor to wake it, the core must still see a short press.
LONGEST_WAIT_S = 0.02
# Just longer than a batch of samples takes, so that the core wakes once for each.
UNHURRIED_WAIT_S = UNHURRIED_S + 0.003
LONGEST_SET_UP_S = 3.0
ORDERLY_STOP_S = 2.0

Network = AbstractAsyncContextManager[str]
"""Serves while it is entered, and gives the page's address."""
Main = Callable[[str], Awaitable[object]]
Stepper = Callable[[], object]


def run_service(service: Service, network: Network, main: Main, step: Stepper | None = None) -> None:
    """Runs until `main`, which is given the page's address, ends, or until SIGINT or SIGTERM.

    A service on a virtual clock brings its own `step`, which moves both the sampler and the core on.
    """
    with service:
        asyncio.run(_run(service, network, main, step))


async def _run(service: Service, network: Network, main: Main, step: Stepper | None) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
        # The loop still gets the signal. This handler runs even if the loop is what a game has blocked.
        signal.signal(
            number, lambda *_: threading.Thread(target=_exit_on_hang, args=[service], daemon=True).start()
        )
    stopping = threading.Event()
    service.core.subscribe(game_log := _GameLog(service.core), View)
    plugin_guard.log.addFilter(game_log)
    # Objects from start-up are never freed, and a collection that walked them would delay a sample.
    gc.freeze()
    if step is None:
        service.rig.start()
        step = partial(_step_when_due, service)
    refereeing = asyncio.create_task(asyncio.to_thread(_referee, step, stopping))
    try:
        await _chips_set_up(service)
        async with network as url:
            watchdog = asyncio.create_task(systemd.feed_watchdog(partial(_progress, service)))
            systemd.notify(ready=1, status=replace_names(service.core.view.prompt, game_log.seats))
            endings = [asyncio.ensure_future(main(url)), asyncio.create_task(stop.wait())]
            ended, _ = await asyncio.wait([refereeing, *endings], return_when=asyncio.FIRST_COMPLETED)
            systemd.notify(stopping=1, status="Stopping")
            for task in (watchdog, *endings):
                task.cancel()
            for task in ended:
                task.result()
    finally:
        stopping.set()
        await refereeing
        plugin_guard.log.removeFilter(game_log)


def _progress(service: Service) -> dict[str, float]:
    return {"sampler": service.rig.alive_at, "referee": service.core.stepped_at}


def _exit_on_hang(service: Service) -> None:
    """An orderly stop waits for every thread, and so would wait for ever for a game that hangs."""
    time.sleep(ORDERLY_STOP_S)
    while not (hang := service.core.plugin_guard.hang()):
        time.sleep(LONGEST_WAIT_S)
    log.error("%s", hang)
    try:
        service.close()
    finally:
        os._exit(0)


async def _chips_set_up(service: Service) -> None:
    """Waits for the chips, so that the first answer about health is already true."""
    for _ in range(round(LONGEST_SET_UP_S / LONGEST_WAIT_S)):
        if service.rig.ready:
            return
        await asyncio.sleep(LONGEST_WAIT_S)


def _step_when_due(service: Service) -> None:
    if service.idle.resting:
        service.idle.doze(time.sleep)
        service.step()
    else:
        hurried = service.core.rest_s <= LONGEST_WAIT_S
        service.rig.hurry(hurried)
        service.step(LONGEST_WAIT_S if hurried else UNHURRIED_WAIT_S)
    service.idle.step()


def _referee(step: Stepper, stopping: threading.Event) -> None:
    while not stopping.is_set():
        step()


class _GameLog(logging.Filter):
    """Logs each call and question, with seats for names. The event loop writes, since a pipe can be full."""

    def __init__(self, core: Core) -> None:
        self._loop, self._core, self._view = asyncio.get_running_loop(), core, core.view
        self.seats: dict[str, str] = {}
        self(core.view)

    def __call__(self, view: View) -> None:
        calls = self._core.call_log.calls if self._core.call_log else ()
        typed = (getattr(move, "drink", None) for call in calls for move in call.moves)
        drinks = {each: UNNAMED_DRINK for each in typed if isinstance(each, str)}
        # Earlier names stay, because an undone `join` still names who came.
        self.seats = self.seats | drinks | seat_names(view.state.players if view.state else ())
        self._loop.call_soon_threadsafe(self._report, view, self.seats)

    def filter(self, record: logging.LogRecord) -> bool:
        """A game's own exception may quote a name."""
        record.msg, record.args = replace_names(record.getMessage(), self.seats), ()
        if record.exc_info:
            record.exc_text = replace_names(logging.Formatter().formatException(record.exc_info), self.seats)
        return True

    def _report(self, view: View, seats: dict[str, str]) -> None:
        before, self._view = self._view, view
        if view.call and view.has_new_call(before):
            log.info("%s", replace_names(view.call.text, seats))
        if view.prompt != before.prompt:
            systemd.notify(status=(prompt := replace_names(view.prompt, seats)))
            if view.question or view.mismatch:
                log.info("%s", prompt)
