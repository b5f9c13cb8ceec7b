import logging
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from towerkeeper.cli import main
from towerkeeper.service.logs import LogHandler

pytest_plugins = ["towerkeeper.testing"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    group = parser.getgroup("hil", "hardware in the loop (tests/hil)")
    group.addoption("--rig", choices=("mock", "real"), default="mock", help="Which rig to test.")
    group.addoption("--guided", action="store_true", help="Ask a person to place, tip and knock.")
    group.addoption("--rig-config", type=Path, metavar="FILE", help="The real rig's config.")
    group.addoption("--rig-state", type=Path, metavar="DIR", help="Where the real rig's calibration is.")
    group.addoption("--loop-back", default="23,24", metavar="A,B", help="Two GPIOs joined by a resistor.")
    group.addoption("--recordings", type=Path, metavar="DIR", help="Where guided runs are saved.")


@pytest.fixture(scope="session")
def program():
    """Finds a program on PATH. Without it the test is skipped, except in CI, where it fails."""

    def find(name):
        if path := shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin"):
            return path
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        return stop(f"{name} is not installed")

    return find


@pytest.fixture(autouse=True)
def _logging_as_it_was():
    """A command that sets up logging binds it to this test's standard error, which is closed afterwards."""
    root = logging.getLogger()
    level = root.level
    yield
    root.handlers[:] = [handler for handler in root.handlers if not isinstance(handler, LogHandler)]
    root.setLevel(level)


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def towerkeeper(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, with a state folder of its own."""
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run
