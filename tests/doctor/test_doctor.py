import errno
import io
import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from tests.hw.bench import HX711, Script
from towerkeeper.cli.doctor import MockTester
from towerkeeper.config import Config
from towerkeeper.doctor.run import examine
from towerkeeper.store.calibration import Calibration, save_calibration
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.config import Pins
from towerkeeper_hw.mock.faults import FAULTS
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.world import Sensed, StillWorld

# For each lasting fault: the first check to fail, a word of its detail, and a word of its remedy.
FINDINGS = {
    "imu-missing": ("imu", "No MPU6050", "four wires"),
    "imu-frozen": ("imu", "frozen", "reset"),
    "imu-jammed": ("imu", "full scale", "reset"),
    "i2c-hung": ("i2c-lines", "hung", "Unplug the Pi"),
    "i2c-shorted": ("i2c-lines", "SDA is held low", "short"),
    "scale-drifting": ("scale", "drifting by about 0.2 g a second", "warm up"),
    "i2c-errors": ("i2c-errors", "Errors", "Reseat"),
    "i2c-slow": ("i2c-speed", "100 kHz", "i2c_arm_baudrate=400000"),
    "scale-missing": ("scale", "No NAU7802", "four wires"),
    "scale-spikes": ("scale", "spikes", "twist"),
    "scale-stuck": ("scale", "stuck", "off and on"),
    "scale-noisy": ("scale", "noisy", "loose wire"),
    "scale-overload": ("scale", "overloaded", "Take weight off"),
    "display-missing": ("display", "No display", "display.fitted"),
    "pico-unplugged": ("pico", "No Pico", "Plug"),
    "pico-garbage": ("pico", "Garbage", "cable"),
    "gpio-busy": ("pins", "busy", "systemctl stop"),
    "button-bounce": ("button-roll", "bounce", "Replace"),
    "button-stuck": ("buttons", "roll", "Free"),
}
WORKING = {
    "imu-substitute": ("imu", "substitute"),
    "imu-offset": ("imu", "calibrated away"),
    "scale-slow": ("scale", "11 samples a second"),
    "scale-cold": ("scale", "A NAU7802"),
}
ONCE = {"imu-reset", "imu-overflow"}
ONLY_IN_A_GAME = {"imu-misplaced"}


def checks_of(ran):
    checks = [json.loads(line) for line in ran.out.splitlines()]
    assert all(list(check) == ["check", "ok", "detail", "remedy"] for check in checks)
    assert all(check["detail"] and (check["ok"] or check["remedy"]) for check in checks)
    assert ran.status == int(not all(check["ok"] for check in checks))
    return {check["check"]: check for check in checks}


def failures(tmp_path, *, config=None, wired=None, world=None, tester=MockTester, seed=0, calibrated=True):
    config = config or Config()
    mock = MockRig(wired or config, world or StillWorld(), VirtualClock(), seed)
    gain = mock.counts_per_gram if calibrated else None
    checks = examine(config, mock.ports, tmp_path, None, tester(mock), gain)
    return {check.check: check for check in checks if not check.ok}


@pytest.fixture
def no_hardware(tmp_path, monkeypatch):
    """A config and a Python with which no real bus or pin can be reached, even on a Pi."""
    monkeypatch.setitem(sys.modules, "gpiozero.pins.lgpio", None)
    (tmp_path / "config.toml").write_text("i2c.bus = 9999")
    return tmp_path / "config.toml"


def test_every_fault_is_accounted_for():
    assert {*FINDINGS, *WORKING, *ONCE, *ONLY_IN_A_GAME} == set(FAULTS)


def test_a_healthy_mock_passes_and_leaves_nothing_behind(towerkeeper, tmp_path):
    checks = checks_of(towerkeeper("doctor", "--mock", "--json"))
    assert all(check["ok"] and not check["remedy"] for check in checks.values())
    assert {"imu-noise", "scale-rate", "ring-purple", "button-undo", "calibration", "disk"} < set(checks)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("seed", range(1, 5))
def test_other_healthy_rigs_pass(tmp_path, seed):
    config = Config(scale=HX711.scale, pico=HX711.pico, pins=Pins(racers=(25, 8))) if seed % 2 else Config()
    assert failures(tmp_path, config=config, seed=seed) == {}


@pytest.mark.parametrize("fault", FINDINGS)
def test_a_lasting_fault_is_named_with_its_remedy(towerkeeper, fault):
    name, detail, remedy = FINDINGS[fault]
    checks = checks_of(towerkeeper("doctor", "--mock", "--fault", fault, "--json"))
    first, *others = (check for check in checks.values() if not check["ok"])

    assert (first["check"], detail in first["detail"], remedy in first["remedy"]) == (name, True, True)
    assert any(check["check"].startswith(fault.partition("-")[0]) for check in (first, *others))
    if name in ("imu", "scale", "display", "i2c-lines"):
        assert others == []


@pytest.mark.parametrize("fault", WORKING)
def test_what_works_passes_and_is_reported(towerkeeper, fault):
    name, words = WORKING[fault]
    ran = towerkeeper("doctor", "--mock", "--fault", fault, "--json")
    assert (ran.status, words in checks_of(ran)[name]["detail"]) == (0, True)


@pytest.mark.parametrize(("timeout_s", "number"), [(0.035, errno.EIO), (1.0, errno.ETIMEDOUT)])
def test_a_hung_bus_is_named_at_once_and_the_picos_scale_is_still_examined(tmp_path, timeout_s, number):
    config, clock = Config(scale=HX711.scale), VirtualClock()
    mock = MockRig(config, StillWorld(), clock)
    mock.bus.timeout_s, mock.bus.hung_errno = timeout_s, number
    mock.inject("i2c-hung")

    checks = {
        check.check: (check.ok, clock.now())
        for check in examine(config, mock.ports, tmp_path, mock_gain=mock.counts_per_gram)
    }

    assert [name for name, (ok, _) in checks.items() if not ok] == ["i2c-lines"]
    assert checks["i2c-lines"][1] < 2
    assert {"pico", "scale", "scale-rate"} < set(checks)


@pytest.mark.parametrize("seed", range(3))
def test_an_accelerometer_that_is_half_a_g_off_passes(tmp_path, seed):
    mock = MockRig(Config(), StillWorld(), VirtualClock(), seed)
    mock.imu.offset_g = 0.5
    mock.inject("imu-offset")

    assert all(check.ok for check in examine(Config(), mock.ports, tmp_path, mock_gain=1000))


@pytest.mark.parametrize(("faults", "words"), [((), "works"), (("--fault", "imu-misplaced"), "unplugged")])
def test_each_of_two_imus_is_examined_and_one_may_be_unplugged(towerkeeper, tmp_path, faults, words):
    (tmp_path / "rig.toml").write_text("imu.tower_address = 0x69")

    ran = towerkeeper("doctor", "--mock", "--json", "--config", tmp_path / "rig.toml", *faults)

    checks = checks_of(ran)
    assert (ran.status, checks["imu-plate"]["detail"]) == (0, "It works.")
    assert words in checks["imu-tower"]["detail"]


def test_the_mock_gets_the_part_that_its_fault_needs(towerkeeper, tmp_path):
    (tmp_path / "config.toml").write_text("imu.fitted = false")
    ran = towerkeeper("doctor", "--mock", "--config", tmp_path / "config.toml", "--fault", "imu-missing")
    assert (ran.status, "FAIL imu" in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(("--mock", "--fault", "x"), "scale-stuck"), (("--fault", "imu-missing"), "--mock")],
)
def test_a_wrong_fault_gets_one_message(towerkeeper, arguments, words):
    ran = towerkeeper("doctor", *arguments)
    assert (ran.status, ran.out, words in ran.err) == (2, "", True)


def test_with_no_hardware_it_says_what_is_missing(towerkeeper, no_hardware):
    checks = checks_of(towerkeeper("doctor", "--config", no_hardware, "--json"))
    assert "raspi-config" in checks["i2c-bus"]["remedy"]
    assert [name for name, check in checks.items() if check["ok"]] == ["disk"]


def test_the_hil_suite_fails_with_no_hardware(no_hardware):
    (no_hardware.parent / "lgpio.py").write_text("raise ImportError('not here')")
    ran = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "tests/hil",
            "-q",
            "--rig=real",
            f"--rig-config={no_hardware}",
            "--guided",
        ],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONPATH": str(no_hardware.parent), "PYTEST_ADDOPTS": "-p no:cacheprovider"},
        capture_output=True,
        text=True,
    )
    summary = ran.stdout.splitlines()[-1]
    assert (ran.returncode, "passed" in summary, "skipped" in summary) == (1, False, False)
    assert "There is no I2C bus 9999" in ran.stdout


def test_a_strip_that_is_allowed_too_little_current_is_not_blamed_on_its_wires(towerkeeper, tmp_path):
    (tmp_path / "rig.toml").write_text("[pico]\nstrip_leds = 60\nstrip_milliamps = 50")

    check = checks_of(towerkeeper("doctor", "--mock", "--json", "--config", tmp_path / "rig.toml"))[
        "strip-red"
    ]

    assert (check["ok"], "pico.strip_milliamps" in check["remedy"]) == (False, True)


def test_lights_and_a_buzzer_that_are_not_fitted_are_not_tried(towerkeeper, tmp_path):
    bare = "pins = {pips = [], buzzer = false, rings.blue = false, roll = 18}\ndisplay.fitted = false"
    (tmp_path / "rig.toml").write_text(bare)

    ran = towerkeeper("doctor", "--mock", "--json", "--config", tmp_path / "rig.toml")

    assert (ran.status, {"die-red", "ring-green"} < set(checks_of(ran))) == (0, True)
    assert not {"die-1", "ring-blue", "buzzer", "display"} & set(checks_of(ran))


@pytest.mark.parametrize(("host", "ok"), [("mqtt://127.0.0.1", False), ("127.0.0.1", True)])
def test_the_mqtt_settings_are_checked(towerkeeper, tmp_path, host, ok):
    (tmp_path / "rig.toml").write_text(f'mqtt.host = "{host}"')

    check = checks_of(towerkeeper("doctor", "--mock", "--json", "--config", tmp_path / "rig.toml"))["mqtt"]

    assert (check["ok"], "mqtt.host" in check["detail"]) == (ok, not ok)


def test_swapped_wires_are_found_by_the_walk(tmp_path):
    found = failures(tmp_path, wired=Config(pins=Pins(die_rgb=(26, 19, 13), roll=6, undo=5)))
    assert list(found) == ["die-red", "die-blue", "button-roll", "button-undo"]
    assert "GPIO 13" in found["die-red"].remedy
    assert "came from undo" in found["button-roll"].detail


@pytest.mark.parametrize(("seconds", "words"), [(0, "No press"), (99, "sticks")])
def test_a_button_that_never_closes_or_never_opens_is_found(tmp_path, seconds, words):
    class Presser(MockTester):
        def press(self, button):
            self._mock.press(button, seconds if button == "undo" else 0.1)

    assert words in failures(tmp_path, tester=Presser)["button-undo"].detail


def test_the_walk_asks_whoever_is_at_the_terminal(towerkeeper, monkeypatch):
    mock = MockRig(Config(), StillWorld(), VirtualClock())
    monkeypatch.setattr("towerkeeper.cli.doctor.real_ports", lambda config: mock.ports)
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n" + "\n" * 20))
    ran = towerkeeper("doctor", "--walk", "--json")
    checks = checks_of(ran)
    assert [checks[f"die-{face}"]["ok"] for face in (1, 2, 4)] == [True, False, True]
    assert "Press the undo button" in ran.err


def test_a_table_that_shakes_fails_both_noise_checks(tmp_path):
    rng = Random(0)
    shaking = Script(lambda time_s: Sensed(grams=rng.gauss(100, 2), az_g=1 + 0.2 * math.sin(300 * time_s)))
    assert list(failures(tmp_path, world=shaking)) == ["imu-noise", "scale-noise"]


def test_the_calibration_may_be_missing_damaged_or_sound(tmp_path):
    assert "not calibrated" in failures(tmp_path, calibrated=False)["calibration"].detail
    (tmp_path / "calibration.json").write_text("{")
    assert "damaged" in failures(tmp_path, calibrated=False)["calibration"].detail
    save_calibration(tmp_path, Calibration(counts_per_gram=-1200))
    assert failures(tmp_path, calibrated=False) == {}


def test_a_state_folder_that_cannot_be_written_or_is_nearly_full_fails(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    assert "Cannot write" in failures(tmp_path / "file" / "state")["disk"].detail
    usage = shutil.disk_usage(tmp_path)._replace(free=3_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert "3 MB free" in failures(tmp_path)["disk"].detail
