"""Internal: runs a long sum in a process of its own. On a thread it would keep the GIL from the sampler."""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from typing import IO, NamedTuple, Protocol, TypeVar, cast

from towerkeeper.errors import UserError

log = logging.getLogger(__name__)

T = TypeVar("T")


class Compute(Protocol):
    def __call__(self, work: Callable[[], T], /) -> T: ...


class Worker(NamedTuple):
    """Where learning is done, so that neither a sample nor a move waits for it."""

    thread: Executor
    """Runs its work one piece at a time, in order."""
    compute: Compute

    def later(self, work: Callable[[], object], failure: str) -> None:
        """Failing is no reason to disturb a game, so it is only logged."""

        def attempt() -> None:
            try:
                work()
            except (OSError, UserError) as error:
                log.warning("%s: %s", failure, getattr(error, "strerror", None) or error)
            except Exception:
                log.exception("%s.", failure)

        self.thread.submit(attempt)


def here(work: Callable[[], T]) -> T:
    """For a virtual clock, on which a sum takes no time."""
    return work()


def apart(work: Callable[[], T]) -> T:
    """`work` must pickle. A process for each job leaves none behind to take up a small Pi's memory."""
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        with suppress(BrokenPipeError), cast(IO[bytes], process.stdin) as pipe:
            pickle.dump(work, pipe)  # A frame at a time, and between frames the lock is free.
        answer = cast(IO[bytes], process.stdout).read()
    if process.returncode:
        raise UserError(f"The process that learns ended early, with status {process.returncode}.")
    result, error = pickle.loads(answer)
    if error:
        raise error
    return cast(T, result)


def _main() -> None:
    with suppress(PermissionError):  # A sandbox may forbid even this.
        os.nice(19)
    work = pickle.load(sys.stdin.buffer)
    answer: tuple[object, Exception | None]
    try:
        answer = work(), None
    except (OSError, UserError) as error:
        answer = None, error
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
