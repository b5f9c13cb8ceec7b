"""The guest as its owner meets it: the service, the page's API, and the wires."""

import json

from tests.system.machine import eventually
from towerkeeper_hw.config import Pins

PINS = Pins()
LINES = "/run/header/sim_gpio"
CONFIG = "/etc/towerkeeper/config.toml"
STATE = "/var/lib/towerkeeper"
INSTALLER = "/opt/towerkeeper/current/share/towerkeeper/install.sh"
PIP = "PIP_NO_INDEX=1 PIP_FIND_LINKS=/mnt/wheels"
DROP_IN = "/etc/systemd/system/towerkeeper.service.d/mock.conf"


def install(pi, options="", status=0, script="/mnt/checkout/systemd/install.sh"):
    return pi.shell(f"{PIP} {script} {options}", status)


def unit(pi, name):
    return pi.shell(f"systemctl show towerkeeper --value --property={name}")


def wait_until_ready(pi):
    eventually(lambda: unit(pi, "ActiveState") == "active")


def journal(pi, options=""):
    """Of the service's present run."""
    run = unit(pi, "InvocationID")
    return pi.shell(f"journalctl --sync; journalctl --output=cat {options} _SYSTEMD_INVOCATION_ID={run}")


def use_mock_hardware(pi):
    command = "/opt/towerkeeper/current/bin/towerkeeper run --mock --host 0.0.0.0"
    command += f" --state {STATE}"
    pi.shell(f"printf '[Service]\\nExecStart=\\nExecStart={command}\\n' >{DROP_IN}")
    pi.shell("systemctl daemon-reload; systemctl restart towerkeeper; sync")


def use_real_hardware(pi):
    pi.shell(f"rm {DROP_IN}; systemctl daemon-reload; systemctl restart towerkeeper")


def api(pi, path, body=None):
    status, text = pi.http(f"/api/{path}", body, key=pi.shell("cat /var/lib/towerkeeper/key"))
    assert status == 200, text
    return json.loads(text)


def state(pi, *keys):
    whole = api(pi, "state")
    return tuple(whole[key] for key in keys)


def game(pi):
    """All that must outlive a restart."""
    return state(pi, "game", "turn", "phase", "piles", "on_tower", "moves", "question")


def games(pi):
    return [each["name"] for each in api(pi, "games")["games"]]


def start(pi, name):
    api(pi, "moves", {"move": "start", "game": name, "players": ["Red", "Blue"], "first": "Red", "seed": 1})


def play_a_turn(pi):
    """On the virtual table: only the sensors tell the referee of the pawn."""
    (on_tower,) = state(pi, "on_tower")
    api(pi, "mock", {"do": "press", "button": "roll"})
    eventually(lambda: state(pi, "phase") == ("place",))
    api(pi, "mock", {"do": "place", "piece": "pawn"})
    eventually(lambda: state(pi, "phase", "on_tower") == ("roll", on_tower + 1))


def pull(pins, way):
    """A script that pulls gpio-sim's lines: down as a pressed button does, or up again."""
    return "".join(f"echo pull-{way} >{LINES}{pin}/pull\n" for pin in pins)


def press(pi, pin):
    """Returns when the die has come to rest."""
    pi.shell(pull([pin], "down") + "sleep 0.3\n" + pull([pin], "up") + "sleep 3")


def levels(pi, pins):
    return tuple(map(int, pi.shell("cat " + " ".join(f"{LINES}{pin}/value" for pin in pins)).split()))


def register(pi, address, number):
    """From the memory of i2c-stub."""
    return int(pi.shell(f"i2cget -y 1 {address} {number}"), 16)
