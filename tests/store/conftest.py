import os

import pytest

from towerkeeper.store import history, journal, journal_rescue


@pytest.fixture
def folder(tmp_path):
    """The one that the `towerkeeper` fixture uses."""
    return tmp_path / "state"


@pytest.fixture
def path(folder):
    return folder / "journal.sqlite3"


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(journal, "PATIENCE_S", 0)
    monkeypatch.setattr(history, "PATIENCE_S", 0)
    monkeypatch.setattr(journal_rescue, "LONGEST_GAP", 50)
    monkeypatch.setattr(os, "fsync", lambda _: None)
