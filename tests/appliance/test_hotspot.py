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
    connection*) echo "$2-${3#towerkeeper-}" >>done ;;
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
        ([IDLE], "", "up-home up-hotspot"),
        ([CONNECTING] * 20 + [HOME], "", ""),
        ([CONNECTING] * 20 + [IDLE], "", "up-home up-hotspot"),
        ([OPEN], "PHONES=Station", ""),
        ([OPEN], "KNOWN=no", ""),
        ([OPEN, IDLE, HOME], "", "down-hotspot up-home"),
        ([OPEN, IDLE], "", "down-hotspot up-home up-hotspot"),
    ],
)
def test_it_never_takes_the_radio_from_a_network_or_a_phone(tmp_path, states, around, done):
    (tmp_path / "states").write_text("".join(f"{state}\n" for state in states))
    (tmp_path / "done").touch()
    script = f"KNOWN=yes PHONES= {around}\n{FAKES}\nsource {SCRIPT}"

    subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)

    assert (tmp_path / "done").read_text().split() == done.split()
