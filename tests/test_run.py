"""`towerkeeper run`, as a process in real time."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from urllib.request import urlopen

import pytest

from towerkeeper.store.calibration import Calibration, save_calibration

COMMAND = Path(sys.executable).with_name("towerkeeper")


class Running:
    def __init__(self, folder, command=(COMMAND,), state="own"):
        self.sound, config = folder / "speech.raw", folder / "rig.toml"
        config.write_text(f'[speech]\ndevice = "file:FILE={self.sound},FORMAT=raw"')
        arguments = [*command, "run", "--mock", "--port", "0", "--config", config]
        arguments += ["--state", folder / state] if state else []
        self.process = subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True)
        self.url = next(
            found[0] for line in self.process.stderr if (found := re.search(r"http://[^/\s]+", line))
        )

    def ask(self, path, **body):
        with urlopen(f"{self.url}/api/{path}", json.dumps(body).encode() if body else None, 30) as reply:
            return json.load(reply)

    def until(self, path, condition):
        """Gives up only when a loaded machine cannot be the cause."""
        for _ in range(600):
            if condition(answer := self.ask(path)):
                return answer
            time.sleep(0.1)
        return pytest.fail(f"/api/{path} stayed at {answer}")


@pytest.fixture
def run(tmp_path):
    started = []
    yield lambda **options: started.append(Running(tmp_path, **options)) or started[-1]
    for running in started:
        running.process.kill()
        running.process.wait()
        running.process.stderr.close()


def test_a_turn_is_played_through_the_mock_and_outlives_a_kill(run):
    rig = run()
    assert rig.ask("state") == {"game": None}
    assert rig.ask("health")["version"] == version("towerkeeper")
    rig.ask("moves", move="start", game="tipsy-tower", players=["Red", "Blue"])
    rig.ask("mock", do="press", button="roll")
    shown, face = rig.until("mock", lambda pins: pins["rings"]), rig.ask("state")["face"]
    assert (shown["die"]["colour"], shown["rings"]) == (face, [face])
    rig.ask("mock", do="place", piece="pawn")
    before = rig.until("state", lambda state: state["turn"] == "Blue")

    rig.process.kill()
    rig = run()
    assert rig.ask("state") == before
    rig.ask("mock", do="bump")
    rig.ask("mock", do="knock")
    after = rig.until("state", lambda state: state["moves"] > 3)
    assert (after["moves"], after["turn"], after["piles"]) == (4, "Blue", {"Red": 12, "Blue": 12})

    rig.process.terminate()
    assert rig.process.wait(30) == 0


@pytest.mark.parametrize("fitted", [True, False])
def test_the_log_asks_for_a_calibration_unless_the_page_has_left_the_scale_out(run, tmp_path, fitted):
    save_calibration(tmp_path / "own/mock", Calibration())
    (tmp_path / "own/settings.json").write_text(json.dumps({"scale": {"fitted": fitted}}))
    rig = run()
    assert not rig.ask("health")["calibrated"]
    rig.process.terminate()

    assert ("towerkeeper calibrate" in rig.process.stderr.read()) == fitted


def test_the_log_names_seats_and_a_mock_keeps_its_games_apart(run, towerkeeper, tmp_path):
    rig = run(state=None)
    rig.ask("moves", move="start", game="tipsy-tower", players=["Annika", "Borislav"], first="Borislav")
    rig.ask("moves", move="join", player="Cyrus")
    rig.ask("moves", move="undo")
    rig.process.terminate()

    log = rig.process.communicate()[1]

    assert "Seat 2 begins" in log
    assert (log.count("Seat 3"), re.findall("Annika|Borislav|Cyrus", log)) == (2, [])
    assert "add --mock" in towerkeeper("history").out
    assert "Tipsy Tower" in towerkeeper("history", "--mock").out
    assert not (tmp_path / "state/mock/mock").exists()


def test_the_log_has_no_typed_drink_and_repeats_no_call_after_a_restart(run):
    rig, log = run(), ""
    rig.ask("moves", move="start", game="tower-of-power", players=["Jürgen", "Bo"])
    rig.ask("moves", move="named", level=1, drink="Jürgens Bier")
    rig.ask("moves", move="roll", face=6)
    rig.process.terminate()
    log += rig.process.communicate()[1]

    rig = run()
    rig.ask("pause", after=3)
    rig.ask("moves", move="placed", piece="level")
    rig.process.terminate()
    log += rig.process.communicate()[1]

    assert (log.count("rolled 6"), log.count("built level 1"), "Jürgen" in log) == (1, 1, False)


HANGING = """
import threading
from towerkeeper.cli import main
from towerkeeper.games import installed_games
from towerkeeper.service import plugin_guard, runner

def hang(*_):
    threading.Event().wait()

plugin_guard.HUNG_AFTER_S, runner.ORDERLY_STOP_S = 0.5, 0
game = installed_games()["tipsy-tower"]
game.judge.narrate = type(game).setup_steps = hang
main()
"""


@pytest.mark.parametrize("path", ["moves", "games/tipsy-tower/steps"])
def test_health_names_a_game_that_hangs_and_the_service_still_stops(run, path):
    rig = run(command=[sys.executable, "-c", HANGING])
    rig.ask("moves", move="start", game="tipsy-tower", players=["Red", "Blue"])
    with suppress(TimeoutError):
        urlopen(f"{rig.url}/api/{path}", b'{"move": "roll"}' if path == "moves" else None, 0.5)

    health = rig.until("health", lambda health: health["status"] == "stuck")
    rig.process.terminate()

    assert ("tipsy-tower hangs" in health["problem"], rig.process.wait(30)) == (True, 0)


def test_it_speaks_and_a_speaker_that_hangs_holds_nothing_up(run, program):
    program("espeak-ng")
    program("aplay")
    rig = run()
    rig.until("state", lambda _: rig.sound.exists() and any(rig.sound.read_bytes()))
    os.mkfifo(deaf := rig.sound.with_name("deaf"))  # Nobody reads it, so aplay waits for ever.
    deaf.replace(rig.sound)

    rig.ask("moves", move="start", game="tipsy-tower", players=["--version", "[[Blue]]"])
    for _ in range(5):
        assert rig.ask("moves", move="roll")["phase"] == "place"
        assert rig.ask("moves", move="undo")["phase"] == "roll"

    rig.process.terminate()
    assert rig.process.wait(30) == 0


def test_it_tells_its_version(towerkeeper):
    assert towerkeeper("--version") == (0, f"towerkeeper {version('towerkeeper')}\n", "")


def test_without_a_bus_it_says_what_to_do_and_does_not_fall_back_to_the_mock(towerkeeper, tmp_path):
    (config := tmp_path / "rig.toml").write_text("[i2c]\nbus = 9999")

    ran = towerkeeper("run", "--config", config, "--port", 0)

    assert ran.status == 2
    assert "/dev/i2c-9999" in ran.err
    assert "raspi-config" in ran.err
