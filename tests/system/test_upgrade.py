"""A rig kept for years: the released version is upgraded in mid-game, and then its card is replaced."""

import json

import pytest

from tests.system.table import (
    CONFIG,
    INSTALLER,
    PINS,
    PIP,
    STATE,
    api,
    game,
    games,
    install,
    press,
    start,
    state,
    unit,
    wait_until_ready,
)

OWNERS_FILES = f"cat {CONFIG} {STATE}/{{key,calibration.json,teeter-tiles.toml}}"
HOTSPOT = "cat /etc/towerkeeper/hotspot.toml /etc/NetworkManager/system-connections/towerkeeper*"


def play(pi, *moves):
    for move in moves:
        api(pi, "moves", move)


def history(pi):
    whole = json.loads(pi.shell("towerkeeper history --json"))
    return whole["games"], sorted(player["name"] for player in whole["players"])


def all_that_is_kept(pi):
    return game(pi), history(pi), pi.shell(OWNERS_FILES), api(pi, "health")["calibrated"]


@pytest.fixture(scope="module")
def in_mid_game(old_pi):
    """Calibrated, with tiles of its own, a comment in its config, and a plug-in whose source is gone."""
    wait_until_ready(old_pi)
    old_pi.shell(f"""
        echo '# By the window' >>{CONFIG}
        install -o towerkeeper /mnt/released/tests/calibrate/format-1/calibration.json {STATE}
        install -o towerkeeper /mnt/released/controller/towerkeeper/games/teeter_tower/tiles.toml \
            {STATE}/teeter-tiles.toml
        cp -r /mnt/released/examples/coin-stack /srv
        {PIP} {INSTALLER} --add-plugin /srv/coin-stack
        rm -r /srv/coin-stack
        systemctl restart towerkeeper""")
    start(old_pi, "coin-stack")
    start(old_pi, "tipsy-tower")
    a_turn = ({"move": "roll"}, {"move": "placed", "piece": "pawn"})
    play(old_pi, *a_turn * 3, {"move": "fell", "count": 1})
    assert state(old_pi, "turn", "piles") == ("Blue", {"Red": 11, "Blue": 11})
    return old_pi


def test_an_upgrade_from_the_released_version_keeps_everything(in_mid_game):
    """The released example imports names that have moved, so it is replaced as the changelog says."""
    pi = in_mid_game
    before, hotspot = all_that_is_kept(pi), pi.shell(HOTSPOT)

    install(pi, "--remove-plugin coin-stack")
    said = install(pi)
    pi.shell("cp -r /mnt/checkout/examples/coin-stack /srv")
    install(pi, "--add-plugin /srv/coin-stack", script=INSTALLER)

    assert "reboot" not in said
    assert "release-2" in pi.shell(f"cat /proc/{unit(pi, 'MainPID')}/cmdline")
    assert (all_that_is_kept(pi), pi.shell(HOTSPOT)) == (before, hotspot)
    assert "coin-stack" in games(pi)
    assert pi.shell(f"stat -c '%a %G' {CONFIG}") == "640 towerkeeper"
    assert pi.shell("cat /etc/towerkeeper/plugins.txt") == "coin-stack /srv/coin-stack"


def test_the_table_and_its_hotspot_keep_their_names(in_mid_game):
    assert ">table</text>" in in_mid_game.shell("towerkeeper link --card -")
    assert "ssid=table\n" in in_mid_game.shell(HOTSPOT)


def test_the_game_goes_on_when_a_new_kernel_renumbers_the_header(in_mid_game):
    pi = in_mid_game

    pi.reboot(header=13)
    wait_until_ready(pi)
    press(pi, PINS.roll)

    assert state(pi, "turn", "phase", "on_tower") == ("Blue", "place", 2)


def test_a_backup_made_in_mid_game_is_restored_onto_a_fresh_card(in_mid_game, booted):
    before, pid = all_that_is_kept(in_mid_game), unit(in_mid_game, "MainPID")
    in_mid_game.shell("mkdir /srv/stick; SUDO_UID=$(id -u red) towerkeeper backup /srv/stick/table.zip")
    assert in_mid_game.shell("stat -c '%U %a' /srv/stick/table.zip") == "red 600"
    assert unit(in_mid_game, "MainPID") == pid
    backup = in_mid_game.shell("base64 -w 0 /srv/stick/table.zip")
    in_mid_game.cut_power()

    with booted() as pi:
        install(pi, "--from /mnt/good/*.whl")
        pi.reboot()
        wait_until_ready(pi)
        pi.put("/home/red/table.zip", backup)

        said = pi.shell("cd /home/red; towerkeeper restore table.zip")

        wait_until_ready(pi)
        assert all_that_is_kept(pi) == before
        assert pi.shell(f"find {STATE} -not -user towerkeeper") == ""
        assert f"{INSTALLER} --add-plugin /srv/coin-stack" in said
        play(pi, {"move": "placed", "piece": "pawn"})
        assert state(pi, "turn", "on_tower") == ("Red", 3)
