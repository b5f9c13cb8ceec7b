import subprocess
from pathlib import Path

import pytest

SYSTEMD = Path(__file__).resolve().parents[2] / "systemd"


@pytest.fixture
def verify(program, tmp_path):
    """Checks copies of the units. systemd-analyze wants their programs to exist, so `true` stands in."""

    def check(edit=lambda text: text):
        for unit in (*SYSTEMD.glob("*.service"), *SYSTEMD.glob("*.path"), *SYSTEMD.glob("*.timer")):
            text = unit.read_text().replace("=/opt/towerkeeper/current/bin/towerkeeper ", "=/bin/true ")
            (tmp_path / unit.name).write_text(edit(text))
        command = [program("systemd-analyze"), "verify", "--recursive-errors=no", *tmp_path.iterdir()]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return check


def test_the_units_are_clean(verify):
    ran = verify()

    assert (ran.returncode, ran.stdout + ran.stderr) == (0, "")


def test_a_misspelt_key_would_be_noticed(verify):
    assert verify(lambda text: text.replace("WatchdogSec", "WatchDogSec")).returncode != 0


def test_the_sandbox_scores_at_most_two_and_a_half(program):
    command = [program("systemd-analyze"), "security", "--offline=true", "--threshold=25"]

    ran = subprocess.run([*command, SYSTEMD / "towerkeeper.service"], capture_output=True, check=False)

    assert ran.returncode == 0, ran.stdout.decode()
