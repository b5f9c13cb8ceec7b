"""The `pi` extra on the Pi's architecture: Debian's arm64 Pythons, run by qemu-user."""

import json
import os
import shlex

import pytest

from tests.system.images import CHECKOUT, arm_debian, build_wheel, require, run

LOOK = """
import json, pkgutil, platform, importlib, importlib.metadata
import towerkeeper, towerkeeper_hw, lgpio, RPi.GPIO
from gpiozero.pins.lgpio import LGPIOFactory
from gpiozero.pins.rpigpio import RPiGPIOFactory

for package in (towerkeeper, towerkeeper_hw):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        try:
            importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            assert error.name in ("matplotlib", "aiomqtt", "pytest"), error  # the other extras
print(json.dumps({
    "machine": platform.machine(),
    "python": platform.python_version(),
    "lgpio's C library": lgpio.error_text(lgpio.GPIO_BUSY),
    "RPi from": importlib.metadata.packages_distributions()["RPi"],
}))
"""

AS_A_PI_ZERO_2 = {
    "RPI_LGPIO_REVISION": "902120",
    "BLINKA_FORCECHIP": "BCM2XXX",
    "BLINKA_FORCEBOARD": "RASPBERRY_PI_ZERO_2_W",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


@pytest.mark.parametrize(("suite", "version"), [("bookworm", "3.11."), ("trixie", "3.13.")])
def test_the_pi_extra_installs_imports_and_plays_on_aarch64(wheel, tmp_path, suite, version):
    require("mmdebstrap", "qemu-aarch64-static")
    root = arm_debian(suite)
    if not (root / "lib").exists():  # Debian counts on this link, and no package holds it
        (root / "lib").symlink_to("usr/lib")
    # A Zero 2 W's core. The default has pointer authentication, which is very slow to emulate.
    emulate = ["qemu-aarch64-static", "-cpu", "cortex-a53", "-L", str(root)]
    venv = tmp_path / "venv"
    run(*emulate, root / "usr/bin/python3", "-m", "venv", "--without-pip", venv)
    pip = next(root.glob("usr/share/python-wheels/pip-*.whl"))
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH={pip} exec {shlex.join(emulate)} {venv}/bin/python "$@"\n')
    python.chmod(0o755)

    # A Pi need not have a compiler, so no dependency may want one.
    install = 'source "$1"; install_package "$2" "$(requirement "$3")"'
    only_wheels = os.environ | {"PIP_ONLY_BINARY": ":all:"}
    run("bash", "-c", install, "bash", CHECKOUT / "systemd/install.sh", python, wheel, env=only_wheels)

    on_a_pi = {"cwd": tmp_path, "env": os.environ | AS_A_PI_ZERO_2}
    seen = json.loads(run(python, "-c", LOOK, **on_a_pi))
    assert seen.pop("python").startswith(version)
    assert seen == {"machine": "aarch64", "lgpio's C library": "GPIO busy", "RPi from": ["rpi-lgpio"]}

    game = ("autoplay", "tipsy-tower", "--players", "2", "--seed", "1", "--json")
    end = json.loads(run(python, venv / "bin/towerkeeper", *game, **on_a_pi).splitlines()[-1])
    assert end["calls"] > 0
    assert end["wrong_calls"] == 0
