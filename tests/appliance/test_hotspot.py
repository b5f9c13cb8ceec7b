"""The hotspot's choices, against a scripted NetworkManager. tests/system/test_card.py has a real one."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "systemd" / "hotspot.sh"
OPEN, HOME = "connected:towerkeeper-hotspot", "connected:Home"
CONNECTING, IDLE = "connecting (getting IP configuration):Home", "disconnected:"
# Each look at the radio takes the next state from the file `states`, until only one is left.
FAKES = """
nmcli() {
    case $* in
    *STATE*) echo "wifi:wlan0:$(head -n 1 states)"; sed -i '1{$!d}' states ;;
    *AUTOCONNECT*) echo "802-11-wireless:$KNOWN:home" ;;
    *--rescan*) echo "$SEEN" ;;
    *.ssid*) echo Home ;;
    connection*) echo "$2-${3#towerkeeper-}" >&2 ;;
    esac
}
iw() { printf %s "$PHONES"; }
sleep() { :; }
"""


@pytest.mark.parametrize(
    ("states", "around", "done"),
    [
        ([HOME], "", ""),
        (["unavailable:"], "", ""),
        ([IDLE], "SEEN=Homely", "up-hotspot"),
        ([CONNECTING] * 20 + [HOME], "SEEN=Home", ""),
        ([CONNECTING] * 20 + [IDLE], "", "up-hotspot"),
        ([OPEN], "PHONES=Station SEEN=Home", ""),
        ([OPEN], "KNOWN=no", ""),
        ([OPEN, IDLE, CONNECTING, HOME], "SEEN=Home", "down-hotspot"),
        ([OPEN, IDLE, IDLE, HOME], "SEEN=Home", "down-hotspot up-home"),
        ([OPEN, IDLE], "SEEN=Home", "down-hotspot up-home up-home up-hotspot"),
        ([OPEN, IDLE], "", "down-hotspot up-hotspot"),
    ],
)
def test_it_never_takes_the_radio_from_a_network_or_a_phone(tmp_path, states, around, done):
    (tmp_path / "states").write_text("".join(f"{state}\n" for state in states))
    script = f"KNOWN=yes PHONES= SEEN= {around}\n{FAKES}\nsource {SCRIPT}"

    ran = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)

    assert ran.stderr.split() == done.split()
