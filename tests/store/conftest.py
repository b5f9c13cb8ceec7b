import pytest

from towerkeeper.store import history, journal


@pytest.fixture
def folder(tmp_path):
    """The one that the `towerkeeper` fixture uses."""
    return tmp_path / "state"


@pytest.fixture
def path(folder):
    return folder / "journal.sqlite3"


@pytest.fixture(autouse=True)
def _no_patience(monkeypatch):
    monkeypatch.setattr(journal, "PATIENCE_S", 0)
    monkeypatch.setattr(history, "PATIENCE_S", 0)
