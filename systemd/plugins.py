"""Internal: install.sh's work on plug-ins. It runs in the virtual environment that it changes.

Each plug-in's wheel is kept beside the config, so that an upgrade needs neither its source nor its author.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from email import message_from_string
from importlib.metadata import Distribution, distributions
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

GROUP = "towerkeeper.games"
LOAD = f"""
import sys
from importlib.metadata import distribution
from towerkeeper.games import Game
for entry in distribution(sys.argv[1]).entry_points.select(group={GROUP!r}):
    if not isinstance(entry.load(), Game):
        sys.exit(entry.value + " is not a Game.")
"""


class Failed(Exception):
    """For the owner to read, below what pip or Python has said."""


class Shelf:
    """Each plug-in has a line in plugins.txt, its name and its source, and its wheel in plugins/NAME."""

    def __init__(self, settings: Path) -> None:
        self._list, self._wheels = settings / "plugins.txt", settings / "plugins"

    def wheels(self) -> dict[str, Path]:
        return {wheel.parent.name: wheel for wheel in sorted(self._wheels.glob("*/*.whl"))}

    def put(self, name: str, wheel: Path, source: str) -> None:
        older, folder = self.wheels().get(name), self._wheels / name
        folder.mkdir(parents=True, exist_ok=True)
        Path(shutil.copyfile(wheel, folder / "new")).replace(folder / wheel.name)
        if older and older.name != wheel.name:
            older.unlink()
        without_password = re.sub(r"(https?://)[^/]*@", r"\1", source)
        self._relist(name, f"{name} {without_password}\n")

    def drop(self, name: str) -> None:
        shutil.rmtree(self._wheels / name, ignore_errors=True)
        self._relist(name, "")

    def _relist(self, name: str, line: str) -> None:
        lines = self._list.read_bytes().splitlines(keepends=True) if self._list.exists() else []
        others = [each for each in lines if each.split()[:1] != [name.encode()]]
        new = self._list.with_suffix(".new")
        new.write_bytes(b"".join(sorted([*others, line.encode(errors="replace")])))
        new.replace(self._list)


def add(shelf: Shelf, source: str) -> None:
    """One that cannot be installed or does not load leaves its older version in place."""
    with TemporaryDirectory() as folder:
        _pip("wheel", "--no-deps", "--wheel-dir", folder, source, failure=f"{source} cannot be built.")
        [wheel] = Path(folder).glob("*.whl")
        if not (found := _plugins([wheel])):
            raise Failed(f"{source} is no plug-in: it adds no entry point to the group {GROUP}.")
        [name] = found
        _adopt(shelf, sys.path)
        _uninstall(name)
        try:
            _install(shelf, name, wheel)
        except Failed as error:
            _uninstall(name)
            if older := shelf.wheels().get(name):
                _install(shelf, name, older)
            raise Failed(f"{error} The plug-ins stay as they were.") from error
        shelf.put(name, wheel, source)
    print(f"Added {name}.")


def remove(shelf: Shelf, name: str) -> None:
    known = sorted({*shelf.wheels(), *_plugins(sys.path)})
    if _canonical(name) not in known:
        raise Failed(f"There is no plug-in {name}. Installed: {', '.join(known) or 'none'}.")
    _uninstall(_canonical(name))
    shelf.drop(_canonical(name))
    print(f"Removed {name}. Its games stay in the journal.")


def carry(shelf: Shelf, previous: str) -> None:
    """Brings every plug-in into a new version. `previous` is the old one's environment, if there is one."""
    _adopt(shelf, Path(previous).glob("lib/python*/site-packages") if previous else [])
    for name, wheel in shelf.wheels().items():
        try:
            _install(shelf, name, wheel)
        except Failed as error:
            raise Failed(
                f"{error} To go on without it, first run this with --remove-plugin {name}"
            ) from error
        print(f"Kept the plug-in {name}.")


def _adopt(shelf: Shelf, places: Iterable[Path | str]) -> None:
    """Shelves what was installed with pip by hand."""
    shelved = _plugins(shelf.wheels().values())
    for name, plugin in _plugins(places).items():
        if name not in shelved or shelved[name].version != plugin.version:
            origin = json.loads(plugin.read_text("direct_url.json") or "{}")
            source = origin.get("url", f"{name}=={plugin.version}")
            source = f"git+{source}" if "vcs_info" in origin else source.removeprefix("file://")
            with TemporaryDirectory() as folder:
                shelf.put(name, _repack(name, plugin, Path(folder)), source)


def _repack(name: str, plugin: Distribution, folder: Path) -> Path:
    """Makes a wheel of the installed files. pip writes bytecode, scripts and its own notes afresh."""
    tag = message_from_string(plugin.read_text("WHEEL") or "").get_all("Tag", ["py3-none-any"])[-1]
    wheel = folder / f"{name.replace('-', '_')}-{plugin.version}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
        for file in sorted(set(plugin.files or ())):
            if file.parts[0] != ".." and file.suffix != ".pyc" and Path(file.locate()).is_file():
                archive.write(file.locate(), str(file))
    return wheel


def _install(shelf: Shelf, name: str, wheel: Path) -> None:
    # What is there stays as it is. Above all, pip must not look on PyPI for Towerkeeper or another plug-in.
    settled = {other: f"{other} @ {file.as_uri()}" for other, file in shelf.wheels().items() if other != name}
    settled |= {_canonical(each.name): f"{each.name}=={each.version}" for each in distributions()}
    with NamedTemporaryFile("w") as pins:
        print(*settled.values(), sep="\n", file=pins, flush=True)
        failure = f"The plug-in {name} cannot be installed beside this version of Towerkeeper."
        _pip("install", "--prefer-binary", "--constraint", pins.name, wheel, failure=failure)
    _python("-c", LOAD, name, failure=f"The plug-in {name} does not load.")


def _uninstall(name: str) -> None:
    if name in _plugins(sys.path):
        _pip("uninstall", "--yes", name, failure=f"The plug-in {name} cannot be removed.")


def _plugins(places: Iterable[Path | str]) -> dict[str, Distribution]:
    """In folders of installed packages, or in wheels."""
    found = {_canonical(each.name): each for each in distributions(path=list(map(str, places)))}
    found.pop("towerkeeper", None)
    return {name: each for name, each in found.items() if each.entry_points.select(group=GROUP)}


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _pip(*arguments: Path | str, failure: str) -> None:
    _python(
        "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir", *arguments, failure=failure
    )


def _python(*arguments: Path | str, failure: str) -> None:
    # -P keeps the working directory off the path: it may well be the plug-in's source.
    if subprocess.run([sys.executable, "-P", *arguments], check=False).returncode:
        raise Failed(failure)


def main() -> None:
    tasks = {"add": add, "remove": remove, "carry": carry}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", type=Path)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("subject")
    asked = parser.parse_args()
    try:
        tasks[asked.task](Shelf(asked.settings), asked.subject)
    except (Failed, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
