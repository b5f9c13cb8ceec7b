"""`backup` and `restore`."""

import json
import re
import shutil
import sqlite3
import stat
import threading
import zipfile
from contextlib import closing
from unicodedata import normalize

import pytest

from tests.store.games import moves, stored, tipsy
from tests.store.kill import after_each_kill
from towerkeeper.cli import restore as restore_command
from towerkeeper.errors import UserError
from towerkeeper.store import backup
from towerkeeper.store.backup_file import MANIFEST
from towerkeeper.store.folder import sole_writer
from towerkeeper.store.journal import Journal
from towerkeeper.store.restore import restore_backup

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
    manifest = json.loads(held.pop(MANIFEST))
    held |= {name: content for name, content in changes.items() if isinstance(content, bytes)}
    manifest |= {"files": list(held)} | changes.get(MANIFEST, {})
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {**held, MANIFEST: json.dumps(manifest)}.items():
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


def test_all_of_the_state_comes_back_on_a_fresh_machine(towerkeeper, old, tmp_path):
    unforeseen = {"settings.ini": b"", "a plug-in/cards.txt": b"ace"}
    fill(old, unforeseen | {".draft-1": b"", "before-restore-1/key": b"", "journal-damaged-1.sqlite3": b""})
    towerkeeper("backup", saved := old / "table.zip", "--state", old, "--config", tmp_path / "rig.toml")
    fresh, config = tmp_path / "new" / "state", tmp_path / "etc" / "config.toml"

    assert towerkeeper("restore", saved, "--state", fresh, "--config", config).status == 0

    assert stored(fresh) == moves(tipsy())
    assert tree(fresh) | {"journal.sqlite3": b""} == FILES | unforeseen | {"journal.sqlite3": b""}
    assert config.read_text("utf-8") == CONFIG
    assert {stat.S_IMODE(path.stat().st_mode) for path in (saved, fresh / "key", config)} == {0o600}


def test_a_mocks_games_are_backed_up_and_restored_apart_from_real_ones(
    towerkeeper, folder, tmp_path, monkeypatch
):
    Journal(folder).append(real := tipsy(1, ("Ann", "Bo")))
    Journal(folder / "mock").append(tipsy())
    (tmp_path / "rig.toml").write_text(CONFIG, "utf-8")
    (installed := tmp_path / "installed.toml").touch()
    monkeypatch.setattr(restore_command, "SYSTEM_CONFIG", installed)
    towerkeeper("backup", saved := tmp_path / "mock.zip", "--mock", "--config", tmp_path / "rig.toml")
    shutil.rmtree(folder / "mock")

    assert towerkeeper("restore", saved, "--mock").status == 0

    assert (stored(folder), stored(folder / "mock")) == (moves(real), moves(tipsy()))
    assert installed.read_bytes() == b""


def test_a_restore_does_not_take_the_folder_of_a_running_mock(towerkeeper, saved, used):
    Journal(used / "mock").append(tipsy())
    before = tree(used)

    with sole_writer(used / "mock"):
        ran = towerkeeper("restore", saved, "--state", used)

    assert (ran.status, "already running" in ran.err, tree(used)) == (2, True, before)


def test_whoever_names_an_unzipped_backup_is_told_to_zip_it(towerkeeper, saved, tmp_path):
    shutil.unpack_archive(saved, tmp_path / "table")

    ran = towerkeeper("restore", tmp_path / "table")

    assert (ran.status, "zip it again" in ran.err) == (2, True)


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
        for number in range(3):
            backup.write_backup(tmp_path / f"{number}.zip", old, None)
    finally:
        stop.set()
        player.join()
    for number in range(3):
        restore_backup(tmp_path / f"{number}.zip", tmp_path / "new", tmp_path / "unused.toml")
        *whole, last = stored(tmp_path / "new")
        assert [*whole[1:], last] == moves(*[game] * len(whole[1:]), game[: len(last)])


def test_the_old_state_is_set_aside(towerkeeper, saved, used, tmp_path):
    before, config = tree(used), fill(tmp_path, {"mine.toml": b"# mine"}) / "mine.toml"
    config.chmod(0o644)

    ran = towerkeeper("restore", saved, "--state", used, "--config", config)

    (aside,) = used.glob("before-restore-*")
    assert str(aside) in ran.out
    assert tree(aside) == before | {"replaced-config.toml": b"# mine"}
    assert stored(used) == moves(tipsy())
    assert not (used / "profiles/own.json").exists()
    assert (config.read_text("utf-8"), stat.S_IMODE(config.stat().st_mode)) == (CONFIG, 0o640)


def test_a_folder_that_is_no_tables_keeps_its_other_files(towerkeeper, saved, tmp_path):
    home = fill(tmp_path / "home", {"notes.txt": b"mine"})
    assert towerkeeper("restore", saved, "--state", home).status == 0
    assert (home / "notes.txt").exists()


@pytest.mark.parametrize("config", ["etc/config.toml", "state/config.toml"])
def test_after_a_kill_the_next_start_has_the_old_table_or_the_new(saved, used, tmp_path, config):
    root = fill(tmp_path / "root", {config: b"# mine"})
    state = shutil.copytree(used, root / "state", dirs_exist_ok=True)
    before, outcomes = tree(root), []

    for _ in after_each_kill(root, lambda: restore_backup(saved, state, root / config)):
        with sole_writer(state):
            outcomes.append(
                {name: content for name, content in tree(root).items() if "etc/.draft" not in name}
            )

    def undated(files):
        return {re.sub(r"restore-[-\d]+", "", name): content for name, content in files.items()}

    assert (outcomes[0], stored(state), len(outcomes) > 9) == (before, moves(tipsy()), True)
    assert all(undated(each) in (before, undated(outcomes[-1])) for each in outcomes)


@pytest.mark.parametrize("slash", "/\\", ids=["macOS", "Windows"])
def test_a_backup_that_was_unzipped_and_zipped_again_is_restored(towerkeeper, old, folder, tmp_path, slash):
    backup.write_backup(saved := tmp_path / "table.zip", fill(old, {"süd.toml": b""}), None)
    with zipfile.ZipFile(saved) as archive, zipfile.ZipFile(tmp_path / "again.zip", "w") as again:
        for name in ("table/", "table/state/", "table/state/.DS_Store", f"__MACOSX/table/._{MANIFEST}"):
            again.writestr(name, "")
        for name in archive.namelist():
            again.writestr(normalize("NFD", f"table/{name}").replace("/", slash), archive.read(name))

    assert towerkeeper("restore", tmp_path / "again.zip").status == 0
    assert (stored(folder), (folder / "süd.toml").exists()) == (moves(tipsy()), True)


def test_a_backup_of_a_write_that_a_crash_cut_short_has_the_moves_before_it(old, folder, tmp_path):
    with closing(sqlite3.connect(old / "journal.sqlite3", isolation_level=None)) as db:
        db.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM moves; CREATE TABLE spill (bytes)")
        db.execute("INSERT INTO spill VALUES (zeroblob(200000))")
        crashed = shutil.copytree(old, tmp_path / "crashed")

    assert backup.write_backup(tmp_path / "table.zip", crashed, None) == []
    restore_backup(tmp_path / "table.zip", folder, tmp_path / "unused.toml")
    assert stored(folder) == moves(tipsy())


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
        ({MANIFEST: {"format": 2, "files": {}}}, "is in format 2"),
        ({"state/key": None}, "it lacks 'state/key'"),
        ({"state/../outside": b""}, "no part of a table's state"),
        ({"state/profiles/../../outside": b""}, "no part of a table's state"),
        ({"\x1b[2J.sh": b""}, r"'\x1b[2J.sh'"),
        ({"state/names.json": b'{"format": 2}'}, "names.json is in format 2"),
        ({"state/profiles/tipsy-tower.json": b'{"format": 9}'}, "is in format 9"),
        ({"state/journal.sqlite3": b"junk" * 99}, "its journal cannot be read"),
        ({"state/mock/calibration.json": b'{"format": 9}'}, "is in format 9"),
        ({"config.toml": b"[web]\nprot = 1"}, "the backup's config.toml: unknown key web.prot"),
    ],
    ids=range(10),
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


def test_a_cut_or_garbled_backup_is_refused_or_gives_the_same_files(saved, tmp_path):
    restore_backup(saved, tmp_path / "sound", tmp_path / "sound/config.toml")
    whole, refused = saved.read_bytes(), 0
    for at in range(0, len(whole), 101):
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
    assert refused > 1.5 * len(whole) / 101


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


def test_a_backup_replaces_only_a_backup_that_it_outgrows(towerkeeper, saved, old, used):
    assert "is no backup" in towerkeeper("backup", used / "journal.sqlite3", "--state", used).err
    (used / "empty").mkdir()
    assert "nothing to back up" in towerkeeper("backup", saved, "--state", used / "empty").err
    assert towerkeeper("backup", saved, "--state", old).err == ""
    longer = saved.read_bytes()
    (used / "link").symlink_to(old / "key")

    ran = towerkeeper("backup", saved, "--state", used)

    (kept,) = saved.parent.glob("table-replaced-*.zip")
    assert (ran.status, kept.read_bytes(), str(kept) in ran.err, ran.err.count("Left out")) == (
        0,
        longer,
        True,
        1,
    )


def test_a_backup_that_does_not_read_back_replaces_nothing(towerkeeper, saved, old):
    before = saved.read_bytes()

    ran = towerkeeper("backup", saved, "--state", fill(old, {"names.json": b'{"format": 2}'}))

    assert (ran.status, "names.json is in format 2" in ran.err, saved.read_bytes()) == (2, True, before)
