"""Kills a piece of work just before each of its changes to a folder, in turn."""

import os
import shutil
import sys
from itertools import count

CHANGES = ("os.rename", "os.remove", "os.rmdir")
KILLED = 9


def after_each_kill(root, work):
    """Yields once for each kill. `root` is put back as it was before every run. The last run finishes."""
    original = shutil.copytree(root, root.with_name(f"{root.name}-original"))
    for step in count():
        shutil.rmtree(root)
        shutil.copytree(original, root)
        if not (child := os.fork()):
            _run(work, step)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, KILLED)
        yield step
        if not status:
            return


def _run(work, last_step):
    steps = count()
    sys.addaudithook(lambda event, _: event in CHANGES and next(steps) == last_step and os._exit(KILLED))
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)
