"""What import-linter cannot hold of the layout: names, JavaScript, and what a run really loads."""

import ast
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
OWN_GAMES = sorted(judge.parent for judge in CHECKOUT.glob("controller/towerkeeper/games/*/judge.py"))
GAMES = [*OWN_GAMES, *sorted(path for path in CHECKOUT.glob("examples/*") if path.is_dir())]
PUBLIC = ("towerkeeper.rules", "towerkeeper.detect", "towerkeeper.games", "towerkeeper.sim")
RELEASED = {
    "towerkeeper.rules": (
        "Face Fell Malformed Match Move Options Placed Refused Removed Roll Rules Settled Start State "
        "Undo one "
    ),
    "towerkeeper.detect": ("Batch Detector Event ImuSample LoadSample Memory Merger Reading Settings Tower "),
    "towerkeeper.games": (
        "Ask Call Change Choice Game Judge Look Mismatch Outputs Verdict "
        "advance call find_game installed_games offer read_move yes_or_no "
    ),
}


def sources(*folders, suffixes=(".py", ".js")):
    return [path for folder in folders for path in folder.rglob("*") if path.suffix in suffixes]


def test_at_most_five_source_files_outside_the_games_name_one():
    outside = set(sources(*(CHECKOUT / top for top in ("controller", "hw", "firmware")))) - set(
        sources(*GAMES)
    )
    a_game = re.compile("tipsy|teeter|tower.of.power", re.IGNORECASE)

    naming = {path.name for path in outside if a_game.search(path.read_text(encoding="utf-8"))}

    assert "registry.py" in naming
    assert len(naming) <= 5, naming


@pytest.mark.parametrize("folder", OWN_GAMES, ids=lambda folder: folder.name)
def test_each_game_has_the_same_files(folder):
    parts = ("rules.py", "judge.py", "look.py", "table.py", "bots.py", "scenery.py", "page/look.js")

    assert [part for part in parts if not (folder / part).exists()] == []


@pytest.mark.parametrize("folder", GAMES, ids=lambda folder: folder.name)
def test_a_game_imports_only_public_names(folder):
    imported = {
        (node.module, alias.name)
        for path in sources(folder, suffixes=(".py",))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith("towerkeeper")
        and not node.module.startswith(f"towerkeeper.games.{folder.name}")
        for alias in node.names
    }
    scripts = "".join(path.read_text(encoding="utf-8") for path in sources(folder, suffixes=(".js",)))

    assert imported
    assert imported <= {(module, name) for module in PUBLIC for name in import_module(module).__all__}
    assert set(re.findall(r'(?:from |import\()"(?!\./)(.+?)"', scripts)) <= {"/static/kit.js"}


@pytest.mark.parametrize("module", RELEASED)
def test_every_released_name_is_still_there(module):
    found = import_module(module)

    assert {*RELEASED[module].split()} <= {name for name in found.__all__ if hasattr(found, name)}


def test_a_real_run_loads_no_simulator(tmp_path):
    """It stops where it would ask for the pins."""
    code = f"""
import sys
from towerkeeper.cli import calibrate, drill, main, record, run
from towerkeeper.games import installed_games
run.Service = lambda *_, **__: sys.exit(print(len(installed_games()), *sys.modules))
main(["run", "--state", {str(tmp_path)!r}])
"""
    games, *loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert int(games) >= len(OWN_GAMES) == 3
    assert [name for name in loaded if re.match(r"towerkeeper(_hw)?\.(sim|mock|terminal)\b", name)] == []
