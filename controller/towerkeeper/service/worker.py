"""Internal: a thread for slow work, so that neither a sample nor a move waits for the disk."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

from towerkeeper.errors import UserError

log = logging.getLogger(__name__)


class Worker(NamedTuple):
    thread: Executor
    """Runs one job at a time, in order."""

    def later(self, job: Callable[[], object], failure: str) -> None:
        """A job that fails must not disturb the game, so it is only logged."""

        def attempt() -> None:
            try:
                job()
            except (OSError, UserError) as error:
                log.warning("%s: %s", failure, getattr(error, "strerror", None) or error)
            except Exception:
                log.exception("%s.", failure)

        self.thread.submit(attempt)
