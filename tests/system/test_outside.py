"""Installed as a stranger would install it, far from the checkout. Needs PyPI, and neither root nor QEMU."""

import json
import re
import signal
import subprocess
import sys
import urllib.request

import pytest

from tests.system.images import CHECKOUT, build_wheel, run

PACKAGE = CHECKOUT / "controller" / "towerkeeper"
PAGE = {"static": PACKAGE / "web" / "static"}
PAGE |= {f"static/games/{page.parent.name.replace('_', '-')}": page for page in PACKAGE.glob("games/*/page")}


@pytest.fixture(scope="module", params=["wheel", "git URL"])
def venv(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    source = build_wheel(folder) if request.param == "wheel" else f"git+{CHECKOUT.as_uri()}"
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "--quiet", source, cwd=folder)
    return folder / "venv"


@pytest.mark.parametrize("game", ["tipsy-tower", "teeter-tower", "tower-of-power"])
def test_it_plays_a_game(venv, tmp_path, game):
    options = ("--players", "2", "--seed", "1", "--json")

    end = json.loads(run(venv / "bin/towerkeeper", "autoplay", game, *options, cwd=tmp_path).splitlines()[-1])

    assert (end["game"], end["over"], end["wrong_calls"]) == (game, True, 0)


def test_it_serves_every_file_of_its_page(venv, tmp_path):
    command = [venv / "bin/towerkeeper", "run", "--mock", "--state", "state", "--port", "0"]
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as service:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in service.stdout)
            address = next(filter(None, addresses))[0]

            assert b"<title>" in fetch(address).read()
            assert json.load(fetch(f"{address}/api/state")) == {"game": None}
            for place, folder in PAGE.items():
                files = run("git", "ls-files", cwd=folder).split()
                assert files
                for name in files:
                    assert fetch(f"{address}/{place}/{name}").read(), name
        finally:
            service.send_signal(signal.SIGTERM)
    assert service.returncode == 0


def test_it_brings_its_units_and_installer(venv):
    shipped = {path.name for path in (venv / "share" / "towerkeeper").iterdir()}

    assert shipped - {"__pycache__"} == set(run("git", "ls-files", cwd=CHECKOUT / "systemd").split())
