"""The installer's work on plug-ins, with real pip in scratch environments and no network."""

import os
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "systemd" / "plugins.py"
SOUND = "from towerkeeper.games.tipsy_tower import GAME"
OFFLINE = os.environ | {"PIP_NO_INDEX": "1"}


class Release:
    """An environment that borrows pip and Towerkeeper from the tests' own."""

    def __init__(self, folder):
        self.folder, self.settings = folder, folder.with_name("etc")
        venv.create(folder, symlinks=True)
        [self.packages] = folder.glob("lib/python*/site-packages")
        borrow = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
        (self.packages / "borrowed.pth").write_text(borrow)

    def python(self, *arguments):
        command = [self.folder / "bin/python", *arguments]
        return subprocess.run(command, env=OFFLINE, capture_output=True, text=True, check=False)

    def plugins(self, task, subject):
        """Its last word, if it fails."""
        ran = self.python(SCRIPT, self.settings, task, subject)
        return ran.stderr.splitlines()[-1] if ran.returncode else None

    def installed(self):
        return sorted(path.stem for path in self.packages.glob("*.dist-info"))

    def listed(self):
        return (self.settings / "plugins.txt").read_text().splitlines()


@pytest.fixture
def release(tmp_path):
    return Release(tmp_path / "release-1")


@pytest.fixture
def wheel(tmp_path):
    def make(name, version="1", code=SOUND, needs="towerkeeper", group="towerkeeper.games"):
        path, info = tmp_path / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Dist: {needs}\n"
        files = {
            f"{name}.py": code,
            f"{info}/METADATA": about,
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/entry_points.txt": f"[{group}]\n{name} = {name}:GAME\n",
            f"{info}/RECORD": "",
        }
        files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in files)
        with zipfile.ZipFile(path, "w") as archive:
            for file, text in files.items():
                archive.writestr(file, text)
        return path

    return make


def test_an_upgrade_keeps_plug_ins_whose_sources_are_gone_even_those_installed_by_hand(release, wheel):
    by_hand, added = wheel("ace", needs="Zig.Zag"), wheel("Zig_Zag")
    assert release.plugins("add", added) is None
    assert release.python("-m", "pip", "install", by_hand).returncode == 0
    by_hand.unlink()
    added.unlink()
    newer = Release(release.folder.with_name("release-2"))

    assert newer.plugins("carry", release.folder) is None

    assert newer.installed() == ["Zig_Zag-1", "ace-1"]
    assert newer.listed() == [f"ace {by_hand}", f"zig-zag {added}"]

    assert newer.plugins("remove", "ACE") is None
    assert (newer.installed(), newer.listed()) == (["Zig_Zag-1"], [f"zig-zag {added}"])
    assert newer.plugins("remove", "ace") == "There is no plug-in ace. Installed: zig-zag."
    assert newer.plugins("remove", "towerkeeper").startswith("There is no plug-in")


def test_a_version_that_does_not_load_leaves_the_one_before_it(release, wheel):
    good = wheel("ace")
    release.plugins("add", good)

    said = release.plugins("add", wheel("ace", "2", code="GAME = 7"))

    assert said == "The plug-in ace does not load. The plug-ins stay as they were."
    assert (release.installed(), release.listed()) == (["ace-1"], [f"ace {good}"])


def test_a_package_that_has_no_game_is_refused(release, wheel):
    assert "is no plug-in" in release.plugins("add", wheel("ace", group="other"))
    assert release.installed() == []


def test_a_plug_in_that_needs_another_towerkeeper_stops_an_upgrade_and_says_the_way_on(release, wheel):
    shelf = release.settings / "plugins" / "ace"
    shelf.mkdir(parents=True)
    (needy := wheel("ace", needs="towerkeeper>=999")).rename(shelf / needy.name)

    assert release.plugins("carry", "").endswith("--remove-plugin ace")
    assert release.installed() == []
    assert release.plugins("remove", "ace") is None
    assert release.plugins("carry", "") is None
