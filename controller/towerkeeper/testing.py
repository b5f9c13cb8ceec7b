"""Fixtures that play a game through the whole service: `pytest_plugins = ["towerkeeper.testing"]`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from towerkeeper.config import load_config
from towerkeeper.sim.mock.harness import Harness

__all__ = ["Harness", "load_config", "set_up", "table"]


@pytest.fixture
def set_up(tmp_path: Path) -> Iterator[Callable[..., Harness]]:
    """Makes a `Harness` with a `config` or a `seed` of your choice, and closes it after the test."""
    with ExitStack() as stack:
        yield lambda config=None, **more: stack.enter_context(Harness(tmp_path, config, **more))


@pytest.fixture
def table(set_up: Callable[..., Harness]) -> Harness:
    return set_up()
