"""What each release stored still opens. That release wrote each file in `releases`: never write one again."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.store.games import files_holding, moves, stored, tipsy
from tests.store.test_backup import CONFIG, FILES, tree
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.store.calibration import load_calibration
from towerkeeper.store.disputes import dispute_ids, read_dispute
from towerkeeper.store.journal import Journal

RELEASES = Path(__file__).with_name("releases")


def includes(new, old):
    """Later versions may add fields."""
    if isinstance(old, dict):
        return all(includes(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(includes, new, old))
    return new == old


@pytest.fixture
def unzip(folder):
    def unzip(name, into=folder):
        with zipfile.ZipFile(RELEASES / name) as archive:
            archive.extractall(into)

    return unzip


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
@pytest.mark.parametrize("restored", [False, True], ids=["in place", "from a backup"])
def test_the_history_is_the_same_and_the_game_goes_on(
    towerkeeper, folder, tmp_path, unzip, release, restored
):
    if release == "0.2.0" and restored:
        assert towerkeeper("restore", RELEASES / "0.2.0-backup.zip").status == 0
    elif release == "0.2.0":
        unzip("0.2.0-backup.zip", tmp_path)
    elif restored:  # That version had no `backup`.
        unzip("0.1.0-state.zip", tmp_path / "old")
        towerkeeper("backup", tmp_path / "old.zip", "--state", tmp_path / "old")
        towerkeeper("restore", tmp_path / "old.zip")
    else:
        unzip("0.1.0-state.zip")
    history = json.loads((RELEASES / f"{release}-history.json").read_text("utf-8"))
    export = (RELEASES / f"{release}-moves.jsonl").read_text("utf-8")

    for _ in ("before a start", "after it"):
        assert includes(json.loads(towerkeeper("history", "--json").out), history)
        assert towerkeeper("history", "--export", "all").out == export
        with Harness(folder) as harness:
            assert (harness.view.state.piles, harness.view.state.turn) == (
                {"Annika": 11, "Zoë": 12},
                "Annika",
            )


def test_the_other_files_of_0_2_0_are_read(towerkeeper, folder):
    towerkeeper("restore", RELEASES / "0.2.0-backup.zip")
    (pawn,) = json.loads((folder / "mock/table.json").read_text())["pieces"]

    with Harness(folder) as harness:
        harness.wait(5)
        assert (harness.view.question, harness.view.mismatch) == (None, None)
        assert [piece.id for piece in harness.simulation.table.pieces] == [pawn["id"]]
        assert (harness.service.fall_replay.last.player, harness.service.fall_replay.last.count) == ("Zoë", 1)
    assert [read_dispute(folder, name)["call"] for name in dispute_ids(folder)] == ["a pawn was placed"]
    assert len(files_holding(folder, "Annika")) == 2


def test_a_backup_with_a_config_and_a_calibration_restores(towerkeeper, folder):
    assert towerkeeper("restore", RELEASES / "0.2.0-backup-with-config.zip").status == 0

    assert (stored(folder), load_calibration(folder).counts_per_gram) == (moves(tipsy()), -412.5)
    assert tree(folder).items() >= (FILES | {"config.toml": CONFIG.encode()}).items()


def test_a_journal_with_all_three_games_opens_and_plays_on(folder, towerkeeper):
    shutil.copytree(RELEASES / "0.1.0-three-games", folder)
    journal = Journal(folder)
    assert (journal.resume(), journal.notice) == ((tipsy(2), {"zero": 81234.5}), None)
    assert towerkeeper("history", "--export", "all").out == (folder / "moves.jsonl").read_text()
    assert journal.append(tipsy(3)[5:])
    found = json.loads(towerkeeper("history", "--json").out)
    assert (found["games"], found["finished"], found["recent"][0]["height"]) == (4, 3, 3)
