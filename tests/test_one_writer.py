"""One program at a time writes to a state folder."""

import pytest

from towerkeeper.sim.mock.harness import Harness


def tree(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def harness(tmp_path):
    with Harness(tmp_path / "table") as harness:
        harness.start("tipsy-tower", "Red", "Blue")
        (tmp_path / "alias").symlink_to(tmp_path / "table")
        yield harness


@pytest.mark.parametrize("command", ["run --mock --port 0", "autoplay tipsy-tower", "calibrate --mock"])
def test_a_second_writer_is_refused_before_it_writes(towerkeeper, harness, tmp_path, command):
    before = tree(tmp_path / "table")

    ran = towerkeeper(*command.split(), "--state", tmp_path / "alias")

    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert f"already running on the state folder {tmp_path / 'alias'}" in ran.err
    assert tree(tmp_path / "table") == before


@pytest.mark.parametrize("command", ["history", "link --json", "doctor --mock"])
def test_readers_run_beside_it(towerkeeper, harness, tmp_path, command):
    assert towerkeeper(*command.split(), "--state", tmp_path / "table").status == 0


def test_the_folder_is_free_again_once_it_has_stopped(harness, tmp_path):
    harness.close()

    with Harness(tmp_path / "table") as later:
        assert later.view.state.players == ("Red", "Blue")
