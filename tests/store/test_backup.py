"""`backup` and `restore`."""

import json
import os
import sqlite3
import stat
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.store.games import moves, stored, tipsy
from towerkeeper.cli import restore as restore_command
from towerkeeper.errors import UserError
from towerkeeper.store import backup
from towerkeeper.store.calibration import load_calibration
from towerkeeper.store.folder import sole_writer
from towerkeeper.store.journal import Journal
from towerkeeper.store.restore import restore_backup
from towerkeeper.web.key import read_key

FILES = {
    "calibration.json": b'{"format": 1, "counts_per_gram": -412.5}',
    "key": b"a-key-that-opens-no-real-table\n",
    "teeter-tiles.toml": b"format = 1\n",
    "profiles/tipsy-tower.json": b"{}",
    "mock/calibration.json": b'{"counts_per_gram": 1000}',
    "mock/profiles/labels/1.json": b"[]",
    "black-box/00001-tipsy-tower/recording.toml": b'game = "tipsy-tower"\n',
}
CONFIG = '[table]\nname = "Küche"\n'


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def repacked(path, changes):
    """As a backup would be that listed what it held. None removes a file."""
    with zipfile.ZipFile(path) as archive:
        held = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(held.pop(backup.MANIFEST))
    held |= {name: content for name, content in changes.items() if isinstance(content, bytes)}
    manifest |= {"files": list(held)} | changes.get(backup.MANIFEST, {})
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {**held, backup.MANIFEST: json.dumps(manifest)}.items():
            if changes.get(name, b"") is not None:
                archive.writestr(name, content)


@pytest.fixture
def old(tmp_path):
    Journal(tmp_path / "old").append(tipsy())
    (tmp_path / "rig.toml").write_text(CONFIG, "utf-8")
    return fill(tmp_path / "old", FILES)


@pytest.fixture
def saved(towerkeeper, tmp_path, old):
    ran = towerkeeper("backup", tmp_path / "table.zip", "--state", old, "--config", tmp_path / "rig.toml")
    assert (ran.status, ran.err) == (0, "")
    return tmp_path / "table.zip"


@pytest.fixture
def used(tmp_path):
    """Another table's state, which a restore will replace."""
    Journal(tmp_path / "used").append(tipsy(1, ("Ann", "Bo")))
    return fill(tmp_path / "used", {"key": b"another", "profiles/own.json": b"{}", "notes.txt": b"mine"})


def test_all_of_the_state_comes_back_on_a_fresh_machine(towerkeeper, saved, tmp_path):
    fresh, config = tmp_path / "new" / "state", tmp_path / "etc" / "config.toml"

    assert towerkeeper("restore", saved, "--state", fresh, "--config", config).status == 0

    assert stored(fresh) == moves(tipsy())
    assert tree(fresh) | {"journal.sqlite3": b""} == FILES | {"journal.sqlite3": b""}
    assert config.read_text("utf-8") == CONFIG
    assert {stat.S_IMODE(path.stat().st_mode) for path in (saved, fresh / "key", config)} == {0o600}


def test_a_backup_only_reads(towerkeeper, old, tmp_path):
    before = tree(old)
    with sole_writer(old):
        assert towerkeeper("backup", tmp_path / "table.zip", "--state", old).status == 0
    assert tree(old) == before


def test_no_backup_is_made_that_a_restore_would_refuse_for_its_config(towerkeeper, old, tmp_path):
    config = fill(tmp_path, {"typo.toml": b"[web]\nprot = 80"}) / "typo.toml"

    ran = towerkeeper("backup", tmp_path / "table.zip", "--state", old, "--config", config)

    assert (ran.status, "prot" in ran.err, (tmp_path / "table.zip").exists()) == (2, True, False)


def test_a_backup_in_mid_game_holds_whole_moves(old, tmp_path):
    journal, game, stop = Journal(old), tipsy(11), threading.Event()

    def play():
        while not stop.is_set():
            for entry in game:
                journal.append([entry])
                stop.wait(0.005)

    (player := threading.Thread(target=play)).start()
    try:
        for number in range(8):
            backup.write_backup(tmp_path / f"{number}.zip", old, None)
    finally:
        stop.set()
        player.join()
    for number in range(8):
        restore_backup(tmp_path / f"{number}.zip", tmp_path / "new", tmp_path / "unused.toml")
        *whole, last = stored(tmp_path / "new")
        assert [*whole[1:], last] == moves(*[game] * len(whole[1:]), game[: len(last)])


def test_the_old_state_is_set_aside_and_other_files_stay(towerkeeper, saved, used, tmp_path):
    before, config = tree(used), fill(tmp_path, {"mine.toml": b"# mine"}) / "mine.toml"
    config.chmod(0o640)

    ran = towerkeeper("restore", saved, "--state", used, "--config", config)

    (aside,) = used.glob("before-restore-*")
    assert str(aside) in ran.out
    assert tree(aside) | {"notes.txt": b"mine"} == before | {"replaced-config.toml": b"# mine"}
    assert (stored(used), (used / "notes.txt").exists()) == (moves(tipsy()), True)
    assert not (used / "profiles/own.json").exists()
    assert (config.read_text("utf-8"), stat.S_IMODE(config.stat().st_mode)) == (CONFIG, 0o640)


def test_the_installed_config_is_replaced_only_with_the_installed_state(
    towerkeeper, saved, tmp_path, monkeypatch
):
    installed = fill(tmp_path, {"etc/config.toml": b""}) / "etc/config.toml"
    monkeypatch.setattr(restore_command, "SYSTEM_CONFIG", installed)

    towerkeeper("restore", saved, "--state", tmp_path / "trial")
    assert (installed.read_text(), (tmp_path / "trial/config.toml").read_text("utf-8")) == ("", CONFIG)
    towerkeeper("restore", saved)
    assert installed.read_text("utf-8") == CONFIG


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({backup.MANIFEST: {"format": 2, "files": {}}}, "is in format 2"),
        ({"state/key": None}, "not those that it lists"),
        ({"state/../outside": b""}, "no part of a table's state"),
        ({"state/profiles/../../outside": b""}, "no part of a table's state"),
        ({"state/\x1b[2J.sh": b""}, r"'state/\x1b[2J.sh'"),
        ({"state/journal.sqlite3": b"junk" * 99}, "its journal cannot be read"),
        ({"state/mock/calibration.json": b'{"format": 9}'}, "is in format 9"),
        ({"config.toml": b"[web]\nprot = 1"}, "table.zip: config.toml: unknown key web.prot"),
    ],
    ids=range(8),
)
def test_a_backup_that_fails_a_check_changes_nothing(towerkeeper, saved, used, tmp_path, changes, said):
    repacked(saved, changes)
    before = tree(tmp_path)

    ran = towerkeeper("restore", saved, "--state", used)

    assert (ran.status, said in ran.err) == (2, True), ran.err
    assert tree(tmp_path) == before


def test_a_newer_journal_is_refused(towerkeeper, saved, old, used):
    with closing(sqlite3.connect(old / "journal.sqlite3")) as db:
        db.execute("PRAGMA user_version = 99")
    repacked(saved, {"state/journal.sqlite3": (old / "journal.sqlite3").read_bytes()})

    assert "Upgrade first" in towerkeeper("restore", saved, "--state", used).err


def test_a_cut_or_garbled_backup_is_refused_or_gives_the_same_files(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    restore_backup(saved, tmp_path / "sound", tmp_path / "sound/config.toml")
    whole, refused = saved.read_bytes(), 0
    for at in range(0, len(whole), 37):
        for harmed in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x0C]) + whole[at + 1 :]):
            saved.write_bytes(harmed)
            folder = tmp_path / f"{at}-{len(harmed)}"
            try:
                restore_backup(saved, folder, folder / "config.toml")
            except UserError:
                refused += 1
                assert tree(folder) == {}
            else:
                assert tree(folder) == tree(tmp_path / "sound")
    assert refused > 1.5 * len(whole) / 37


def test_a_config_that_cannot_be_written_takes_the_restore_back(towerkeeper, saved, used):
    before = tree(used)

    ran = towerkeeper("restore", saved, "--state", used, "--config", used / "notes.txt" / "config.toml")

    assert (ran.status, tree(used), list(used.glob("before-*"))) == (2, before, [])


def test_a_restore_is_refused_beside_the_service(towerkeeper, saved, used):
    before = tree(used)
    with sole_writer(used):
        ran = towerkeeper("restore", saved, "--state", used)

    assert (ran.status, "already running" in ran.err, tree(used)) == (2, True, before)


def test_a_missing_plug_in_is_named_with_its_source(towerkeeper, old, tmp_path):
    fill(
        tmp_path, {"plugins.txt": b"absent-game /home/pi/my games/absent\n", "rig.toml": b"[weights.absent]"}
    )
    towerkeeper("backup", tmp_path / "table.zip", "--state", old, "--config", tmp_path / "rig.toml")

    ran = towerkeeper("restore", tmp_path / "table.zip")

    assert ran.status == 0
    assert "absent-game is not installed" in ran.out
    assert "install '/home/pi/my games/absent'" in ran.out


def test_a_backup_replaces_only_a_backup_and_says_what_it_leaves_out(towerkeeper, saved, used):
    assert "is no backup" in towerkeeper("backup", used / "journal.sqlite3", "--state", used).err
    assert "nothing to back up" in towerkeeper("backup", saved, "--state", used / "profiles").err
    ran = towerkeeper("backup", saved, "--state", used)

    assert (ran.status, ran.err.count("Left out"), "notes.txt" in ran.err) == (0, 1, True)


def test_a_backup_in_format_1_still_restores(towerkeeper, tmp_path):
    """The file was written by version 0.2.0. Never write it again: add another beside it."""
    ran = towerkeeper("restore", Path(__file__).with_name("backup-format-1.zip"))

    state = tmp_path / "state"
    assert (ran.status, stored(state), read_key(state)) == (0, moves(tipsy()), FILES["key"].decode().strip())
    assert load_calibration(state).counts_per_gram == -412.5
    assert tree(state).items() >= (FILES | {"config.toml": CONFIG.encode()}).items()
