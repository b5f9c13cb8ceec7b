"""The hotspot's choices, against a scripted NetworkManager. tests/system/test_card.py has a real one."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "systemd" / "hotspot.sh"
OPEN, HOME = "connected:towerkeeper-hotspot", "connected:Home"
CONNECTING, IDLE = "connecting (getting IP configuration):Home", "disconnected:"
# Each look at the radio takes the next state from the file `states`.
FAKES = """
nmcli() {
    case $* in
    *STATE*) echo "wifi:wlan0:$(head -n 1 states)"; sed -i 1d states ;;
    *AUTOCONNECT*) echo "802-11-wireless:$KNOWN" ;;
    connection*) echo "$2" >&2 ;;
    esac
}
iw() { printf %s "$PHONES"; }
sleep() { :; }
"""


@pytest.mark.parametrize(
    ("states", "known", "phones", "done"),
    [
        ([HOME], "yes", "", ""),
        (["unavailable:"], "yes", "", ""),
        ([IDLE, IDLE], "yes", "", "up"),
        ([CONNECTING] * 20 + [HOME], "yes", "", ""),
        ([CONNECTING] * 20 + [IDLE], "yes", "", "up"),
        ([OPEN], "yes", "Station 02:00:00:00:01:00", ""),
        ([OPEN], "no", "", ""),
        ([OPEN, CONNECTING, HOME], "yes", "", "down"),
        ([OPEN, IDLE], "yes", "", "down up"),
    ],
)
def test_it_never_takes_the_radio_from_a_network_or_a_phone(tmp_path, states, known, phones, done):
    (tmp_path / "states").write_text("".join(f"{state}\n" for state in states))
    script = f"KNOWN={known} PHONES='{phones}'\n{FAKES}\nsource {SCRIPT}"

    ran = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)

    assert ran.stderr.split() == done.split()
