"""The example games, installed by pip outside the checkout, and played through the command alone."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMAND = Path(sys.executable).with_name("towerkeeper")


def installed(folder, *packages):
    sources = [shutil.copytree(package, folder / package.name) for package in packages]
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check")
    install = (sys.executable, "-m", "pip", "install", "--quiet", *offline, "--target", folder / "site")
    subprocess.run([*install, *sources], check=True)
    for source in sources:
        shutil.rmtree(source)
    return folder / "site"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return installed(tmp_path_factory.mktemp("plug-ins"), EXAMPLES / "coin-stack", EXAMPLES / "block-tower")


def towerkeeper(site, *arguments, given=None):
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, input=given, env=environment, cwd=site, capture_output=True, text=True)


def test_bots_play_coin_stack_and_its_journal_replays(site, tmp_path):
    played = towerkeeper(site, "autoplay", "coin-stack", "--seed", 1, "--state", tmp_path, "--json")
    end = json.loads(played.stdout.splitlines()[-1])
    assert (end["over"], end["losers"], end["wrong_calls"]) == (True, [end["turn"]], 0)
    assert end["coins"] > 3
    assert len(end["may_dodge"]) < 3

    moves = towerkeeper(site, "history", "--state", tmp_path, "--export", "last").stdout
    replayed = towerkeeper(site, "replay", "-", "--json", given=moves)
    assert replayed.returncode == 0
    assert json.loads(replayed.stdout.splitlines()[-1]).items() <= end.items()


def test_the_block_tower_starts_full_and_a_collapse_loses(site, tmp_path):
    played = towerkeeper(site, "autoplay", "block-tower", "--seed", 1, "--state", tmp_path, "--json")
    end = json.loads(played.stdout.splitlines()[-1])
    assert (end["over"], end["losers"], end["wrong_calls"]) == (True, [end["turn"]], 0)

    moves = towerkeeper(site, "history", "--state", tmp_path, "--export", "last").stdout
    words = [json.loads(line)["move"] for line in moves.splitlines()]
    assert (words[:4], words[-1]) == (["start", "removed", "placed", "settled"], "fell")
    assert (site / "block_tower" / "page" / "look.js").exists()


def test_the_tests_that_ship_with_the_examples_pass(site, tmp_path):
    tests = [shutil.copy(path, tmp_path) for path in EXAMPLES.glob("*/test_*.py")]
    command = [sys.executable, "-m", "pytest", "-q", *tests]

    ran = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(site)}, cwd=tmp_path, capture_output=True, text=True
    )

    assert "3 passed" in ran.stdout, ran.stdout


def test_a_broken_plug_in_is_named_and_costs_no_other_game(site, tmp_path):
    broken = shutil.copytree(site, tmp_path / "site")
    (broken / "coin_stack.py").write_text("import a_package_that_is_not_there")
    start = {"move": "start", "game": "tipsy-tower", "players": ["Red", "Blue"]}

    ran = towerkeeper(broken, "replay", "-", "--json", given=json.dumps(start))

    assert (ran.returncode, json.loads(ran.stdout)["turn"]) == (0, "Red")
    assert "coin-stack does not load" in ran.stderr
    assert "coin_stack.py, line 1" in ran.stderr
