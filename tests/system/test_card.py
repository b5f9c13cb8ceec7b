"""A Pi's first start from a prepared card, under real cloud-init. Each test goes on from the last."""

import re
from types import SimpleNamespace

import pytest

from tests.card.imager import PASSWORD, SSID, prepare, write_card
from tests.system.images import require, run
from tests.system.machine import eventually
from tests.system.table import wait_until_ready

LOG = "/boot/firmware/towerkeeper-log.txt"
HOTSPOT = "towerkeeper-hotspot"


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    require("mkfs.vfat", "mcopy")
    boot = write_card(tmp_path_factory.mktemp("card") / "bootfs")
    said = prepare(boot, "--hotspot").stdout
    image = boot.with_suffix(".img")
    run("mkfs.vfat", "-C", "-F", "32", "-n", "bootfs", image, "65536")
    run("mcopy", "-s", "-i", image, *boot.iterdir(), "::")
    secrets = {path.name: path.read_text().strip() for path in (boot / "towerkeeper" / "keys").iterdir()}
    host, key = re.search(r"http://(.+):8470/\?key=(\S+)", said).groups()
    return SimpleNamespace(image=image, host=host, key=key, secrets=secrets)


@pytest.fixture(scope="module")
def pi(booted, card):
    with booted(bootfs=card.image) as machine:
        yield machine


def connection(pi):
    return pi.shell("nmcli --get-values GENERAL.CONNECTION device show wlan0")


def choose_wifi(pi):
    """Does now what the timer does every five minutes."""
    pi.shell(f"systemctl start {HOTSPOT}.service")
    return connection(pi)


def test_while_the_network_is_late_the_log_on_the_card_says_so(pi):
    log = eventually(lambda: "Not installed" in (log := pi.shell(f"sleep 5; cat {LOG} || true")) and log)

    assert "The Pi keeps trying" in log
    assert pi.shell("stat -c %a /var/lib/towerkeeper-first-boot") == "700"
    print(log)


def test_then_it_installs_and_restarts_by_itself(pi, card):
    pi.shell("umount /srv/debs")

    pi.wait_until_off()

    log = run("mtype", "-i", card.image, "::towerkeeper-log.txt")
    assert "Towerkeeper is installed" in log.splitlines()[-1]
    print(log)


def test_no_key_is_left_on_the_boot_partition_even_in_its_free_space(card):
    whole = card.image.read_bytes()

    assert len(card.secrets) == 3
    assert [name for name, secret in card.secrets.items() if secret.encode() in whole] == []


def test_it_serves_the_page_to_the_printed_key_and_imagers_settings_hold(pi, card):
    pi.boot()
    wait_until_ready(pi)

    status, page = pi.http("/", key=card.key)
    assert (status, "<title>" in page) == (200, True)
    assert [pi.http("/api/state", key=key)[0] for key in (card.secrets["guest-key"], None)] == [200, 401]
    assert pi.shell("hostname").lower() + ".local" == card.host
    pi.shell("id maker; test -e /etc/imager-ran; test ! -e /var/lib/towerkeeper-first-boot")
    assert card.secrets["hotspot-password"] in pi.shell("cat /etc/towerkeeper/hotspot.toml")


def test_with_no_known_network_it_opens_the_hotspot_and_keeps_it_for_a_phone(pi, card):
    assert choose_wifi(pi) == HOTSPOT
    eventually(lambda: pi.http("/api/state", key=card.key, host=card.host)[0] == 200)
    pi.shell(f"""
        wpa_passphrase tower {card.secrets["hotspot-password"]} >/run/phone.conf
        ip netns exec phone wpa_supplicant -B -i wlan1 -c /run/phone.conf -P /run/phone.pid""")
    eventually(lambda: "state UP" in pi.shell("sleep 1; ip -n phone link"))
    opened = "journalctl --sync; journalctl --boot -u NetworkManager | grep -c 'Activation: starting'"
    before = pi.shell(opened)

    assert (choose_wifi(pi), pi.shell(opened)) == (HOTSPOT, before)
    pi.shell("kill $(cat /run/phone.pid); sleep 2")


def test_it_goes_back_to_a_known_network_and_waits_while_that_is_slow_to_give_an_address(pi):
    dhcp = "dnsmasq --port=0 --interface=wlan1 --dhcp-range=192.168.7.10,192.168.7.20 --leasefile-ro"
    as_access_point = "s/}/mode=2\\nfrequency=2412\\nproto=RSN\\n}/"
    pi.shell(f"""
        wpa_passphrase {SSID} '{PASSWORD}' | sed '{as_access_point}' >/run/home.conf
        ip netns exec phone wpa_supplicant -B -i wlan1 -c /run/home.conf
        ip -n phone address add 192.168.7.1/24 dev wlan1
        sleep 3
        systemd-run --on-active=25 --timer-property=AccuracySec=1 ip netns exec phone {dhcp} --no-daemon""")

    assert choose_wifi(pi).endswith(SSID)
    assert "192.168.7." in pi.shell("ip address show wlan0")


def test_the_wi_fi_settings_outlive_netplans_files_being_emptied(pi):
    pi.shell("truncate --size=0 /etc/netplan/*.yaml; netplan generate; nmcli connection reload")

    files = pi.shell("nmcli --terse --fields NAME,FILENAME connection show")
    assert re.search(f"{SSID}:/etc/NetworkManager/", files)
    pi.shell(f"nmcli connection up netplan-wlan0-{SSID}")
