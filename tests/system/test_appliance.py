"""One Pi's life under real systemd, from a fresh card to the uninstall. Each test goes on from the last."""

import json
import re
import tomllib

import pytest

from tests.system.machine import eventually
from tests.system.table import (
    CONFIG,
    INSTALLER,
    PINS,
    STATE,
    api,
    game,
    games,
    install,
    journal,
    levels,
    play_a_turn,
    press,
    pull,
    register,
    start,
    state,
    unit,
    use_mock_hardware,
    use_real_hardware,
    wait_until_ready,
)
from towerkeeper_hw.drivers.ht16k33 import DIGIT_ADDRESSES
from towerkeeper_hw.outputs import PIP_PATTERNS

OUR_FILES = "find /boot /etc /opt /usr/local /var/lib -iname '*towerkeeper*' -not -path '/var/lib/systemd/*'"
KEPT = f"cat {CONFIG} /etc/towerkeeper/hotspot.toml /var/lib/towerkeeper/{{key,calibration.json}}"


def test_a_dry_run_changes_nothing(pi):
    files = "find /boot /etc /opt /usr/local -type f -printf '%p %T@\\n'"
    before = pi.shell(files)

    assert "Turning I2C on" in pi.shell("sudo -u red /mnt/checkout/systemd/install.sh --dry-run --hotspot")
    assert "Turning I2C on" in install(pi, "--dry-run --hotspot")
    assert pi.shell(files) == before


def test_the_installer_prints_the_link_and_asks_for_the_reboot_that_i2c_needs(pi):
    said = install(pi, "--hotspot")

    assert f"http://table.local:8470/?key={pi.shell('cat /var/lib/towerkeeper/key')}" in said
    assert said.endswith("sudo reboot")
    assert pi.shell("cat /boot/firmware/config.txt").endswith("dtparam=i2c_arm_baudrate=400000")
    assert pi.shell("find /opt/towerkeeper/current/lib -path '*/towerkeeper/__pycache__/config.*.pyc'")


def test_after_the_reboot_it_is_ready_and_wants_the_key(pi):
    pi.shell("logger --tag owner Before the reboot")
    pi.reboot()
    wait_until_ready(pi)

    assert unit(pi, "NRestarts") == "0"
    assert api(pi, "state") == {"game": None}
    assert pi.http("/api/state")[0] == 401
    assert pi.shell("cat /var/lib/towerkeeper/key") not in journal(pi)


def test_the_header_is_found_among_other_gpiochips(pi):
    assert pi.shell("readlink /run/header").endswith("gpiochip11")
    assert set(re.findall(r"gpiochip\d+", pi.shell(f"ls -l /proc/{unit(pi, 'MainPID')}/fd"))) == {
        "gpiochip11"
    }


def test_the_table_and_its_hotspot_are_named_after_the_host(pi):
    assert tomllib.loads(pi.shell(f"cat {CONFIG}"))["table"]["name"] == "table"
    assert pi.shell("nmcli --get-values 802-11-wireless.ssid connection show towerkeeper-hotspot") == "table"


def test_the_log_outlives_a_reboot_and_is_capped(pi):
    assert pi.shell("journalctl --boot=-1 --identifier=owner --output=cat") == "Before the reboot"
    assert re.search(r"System Journal .* max 64(\.0)?M", pi.shell("journalctl --boot -u systemd-journald"))


def test_the_installed_units_are_clean_and_tight(pi):
    units = "/etc/systemd/system/towerkeeper*.{service,path,timer}"

    assert pi.shell(f"systemd-analyze verify --recursive-errors=no {units}") == ""
    print(pi.shell("systemd-analyze security --threshold=25 towerkeeper | tail -n 1"))


def test_the_sandbox_is_in_force(pi):
    pid = unit(pi, "MainPID")
    process = dict(line.split(":", 1) for line in pi.shell(f"cat /proc/{pid}/status").splitlines())
    inside = f"nsenter --target {pid} --mount"

    assert pi.shell(f"ps -o user:20= {pid}") == "towerkeeper"
    assert [int(process[key]) for key in ("CapBnd", "NoNewPrivs", "Seccomp")] == [0, 1, 2]
    assert "Read-only" in pi.shell(f"{inside} touch /etc/towerkeeper/new", status=1)
    assert pi.shell(f"{inside} ls /home") == ""


def test_smbus2_reaches_the_chips_addresses(pi):
    """i2c-stub is only memory. No chip in it ever comes out of reset, which is as far as the drivers get."""
    pi.shell("i2cset -y 1 0x68 0x75 0x68")

    eventually(lambda: "does not come out of reset" in api(pi, "health")["imu"]["detail"])
    eventually(lambda: "does not power up" in api(pi, "health")["scale"]["detail"])
    assert api(pi, "health")["display"]["ok"]
    eventually(lambda: "does not power up" in journal(pi, "--priority=warning"))


def test_faults_that_last_do_not_flood_the_journal(pi):
    before = len(journal(pi).splitlines())
    pi.shell("sleep 20")

    assert len(journal(pi).splitlines()) <= before + 2


@pytest.mark.parametrize("factory", ["rpi-gpio", "lgpio"])
def test_a_button_rolls_the_die_and_a_stop_turns_the_lights_off(pi, factory):
    pi.shell(f"sed -i 's/^factory = .*/factory = \"{factory}\"/' {CONFIG}; systemctl restart towerkeeper")
    start(pi, "tower-of-power")

    press(pi, PINS.roll)
    assert state(pi, "moves") == (2,)
    face = int(re.search(r"[1-6]", state(pi, "call")[0]["text"])[0])
    assert levels(pi, PINS.pips) == tuple(PIP_PATTERNS[face])
    assert any(register(pi, 0x70, digit) for digit in DIGIT_ADDRESSES)

    # A released line of gpio-sim goes low anyway, unlike a Pi's. So ask the kernel what was written.
    writes = pi.shell("""
        cd /sys/kernel/tracing; echo >trace; echo 'get == 0' >events/gpio/gpio_value/filter
        echo 1 >events/gpio/gpio_value/enable; systemctl stop towerkeeper
        echo 0 >events/gpio/gpio_value/enable; cat trace""")
    base = int(pi.shell("cat $(dirname $(grep -l pinctrl /sys/class/gpio/*/label))/base"))
    last = {int(line) - base: int(level) for line, level in re.findall(r"(\d+) set (\d)", writes)}
    assert {last.get(pin) for pin, lit in zip(PINS.pips, PIP_PATTERNS[face], strict=True) if lit} == {0}
    assert not any(register(pi, 0x70, digit) for digit in DIGIT_ADDRESSES)
    assert unit(pi, "Result") == "success"


def test_a_pico_that_is_plugged_in_later_is_greeted_from_the_sandbox(pi):
    """A USB gadget with the Pico's identity, on a virtual host controller. It has no firmware to answer."""
    pi.shell(f"printf '[pico]\\nstrip_leds = 8\\n' >>{CONFIG}; systemctl start towerkeeper")

    pi.shell("modprobe dummy_hcd; modprobe g_serial idVendor=0x2e8a idProduct=0x0005")
    assert "$HELLO" in pi.shell("stty -F /dev/ttyGS0 raw -echo; timeout 60 grep -a -m 1 HELLO /dev/ttyGS0")
    assert "ID_MM_DEVICE_IGNORE=1" in pi.shell("udevadm info /dev/ttyACM0")

    pi.shell(f"rmmod g_serial dummy_hcd; sed -i '/pico/,$d' {CONFIG}")


def test_a_speaker_that_is_plugged_in_later_is_heard_from_the_sandbox(pi):
    """ALSA's loopback card gives back what is played to it."""
    assert "speech" not in journal(pi, "--priority=warning")
    pi.shell("""
        modprobe snd-aloop; udevadm settle
        systemd-run --unit=ear arecord -D hw:Loopback,1 -f S16_LE -r 48000 -c 2 -t raw /run/heard""")

    api(pi, "moves", {"move": "next"})

    eventually(lambda: int(pi.shell("sleep 1; tr -d '\\0' </run/heard | wc -c")) > 48000)
    pi.shell("systemctl stop ear; rm /run/heard")


def test_sudo_towerkeeper_works_on_the_services_state(pi):
    def as_red(command, status=0):
        return pi.shell(f"cd /home/red; SUDO_UID=$(id -u red) SUDO_GID=$(id -g red) {command}", status)

    assert "Run: sudo towerkeeper link" in as_red("sudo -u red towerkeeper link", status=2)
    assert json.loads(as_red("towerkeeper history --json"))["games"] == 2
    as_red("towerkeeper link --card card.svg")
    assert "Join the Wi-Fi" in as_red("sudo -u red cat card.svg")

    checks = as_red("towerkeeper doctor", status=1)
    assert "Pausing the service" in checks
    assert "busy" not in checks
    wait_until_ready(pi)
    assert pi.shell("find /var/lib/towerkeeper -not -user towerkeeper") == ""


def test_a_phone_joins_the_hotspot_and_finds_the_page(pi):
    hotspot = tomllib.loads(pi.shell("cat /etc/towerkeeper/hotspot.toml"))
    link = json.loads(pi.shell("towerkeeper link --json"))
    eventually(lambda: "towerkeeper-hotspot" in pi.shell("nmcli connection show --active"))

    pi.shell(f"""
        wpa_passphrase {hotspot["ssid"]} {hotspot["password"]} >/run/phone.conf
        ip netns exec phone wpa_supplicant -B -i wlan1 -c /run/phone.conf -f /run/phone.log
        ip -n phone address add 10.42.0.2/24 dev wlan1""")
    eventually(lambda: "LOWER_UP" in (radio := pi.shell("ip -n phone link")) and "state UP" in radio)

    browser = "r.build_opener(r.HTTPCookieProcessor)"
    fetch = f"import sys, urllib.request as r; print({browser}.open(sys.argv[1]).read())"
    assert "<title>" in pi.shell(f"ip netns exec phone python3 -c '{fetch}' '{link['url']}'")
    assert pi.shell("getent hosts table.local")
    assert pi.http("/api/state", key=link["key"], host="table.local")[0] == 200


def test_networkmanager_is_told_to_keep_wi_fi_awake(pi):
    """The simulated radio cannot doze in any case."""
    assert "match-device=type:wifi\nwifi.powersave=2" in pi.shell("NetworkManager --print-config")


def test_a_bad_config_is_named_in_the_journal_and_tried_again_slowly(pi):
    pi.shell(f"sed -i '/^factory/a factroy = 1' {CONFIG}; systemctl restart --no-block towerkeeper; sleep 15")

    said = pi.shell("journalctl --sync; journalctl --unit=towerkeeper --output=cat")
    assert said.count("Did you mean pins.factory?") == 1

    pi.shell(f"sed -i /factroy/d {CONFIG}")
    wait_until_ready(pi)


def test_the_sensors_referee_a_game_in_the_sandbox(pi):
    use_mock_hardware(pi)
    start(pi, "tipsy-tower")

    play_a_turn(pi)
    play_a_turn(pi)
    api(pi, "mock", {"do": "knock"})

    eventually(lambda: state(pi, "on_tower") == (1,))
    assert state(pi, "turn", "piles", "question") == ("Red", {"Red": 11, "Blue": 12}, None)


def test_a_dispute_is_saved_in_the_sandbox(pi):
    api(pi, "take-back", {})
    api(pi, "moves", {"move": "fell"})

    [dispute] = api(pi, "disputes")["disputes"]
    assert dispute["call"] == "a pawn fell"
    assert "Cannot" not in journal(pi, "--priority=warning")
    eventually(lambda: state(pi, "on_tower", "mismatch") == (1, None))
    pi.shell(f"towerkeeper plot {STATE}/black-box/{dispute['id']} /tmp/a.png; test -s /tmp/a.png")


@pytest.mark.parametrize("jump", ["+400 days", "-10 years"])
def test_a_jump_of_the_wall_clock_changes_no_call(pi, jump):
    before, pid = game(pi), unit(pi, "MainPID")

    pi.shell(f"date --set='{jump}'; sleep 5")
    assert game(pi) == before

    play_a_turn(pi)
    assert state(pi, "moves", "question") == (before[-2] + 2, None)
    assert unit(pi, "MainPID") == pid


def test_the_watchdog_restarts_a_frozen_process_and_the_game_goes_on(pi):
    before, pid, run = game(pi), unit(pi, "MainPID"), unit(pi, "InvocationID")

    pi.shell(f"kill -STOP {pid}")
    eventually(lambda: unit(pi, "MainPID") != pid and unit(pi, "ActiveState") == "active")

    assert "Watchdog timeout" in pi.shell(f"journalctl --output=cat INVOCATION_ID={run}")
    assert "most recent call first" in pi.shell(f"journalctl --output=cat _SYSTEMD_INVOCATION_ID={run}")
    pi.shell("sleep 5")
    assert game(pi) == before


def test_after_a_power_cut_it_is_the_same_turn(pi):
    play_a_turn(pi)
    before = game(pi)

    pi.cut_power()
    pi.boot()
    wait_until_ready(pi)

    pi.shell("sleep 5")
    assert game(pi) == before
    play_a_turn(pi)


def test_a_plug_in_is_added_in_mid_game(pi):
    use_real_hardware(pi)
    before = game(pi)
    pi.shell("cp -r /mnt/checkout/examples/coin-stack /srv")

    install(pi, "--add-plugin /srv/coin-stack", script=INSTALLER)

    assert "coin-stack" in games(pi)
    assert game(pi) == before


def test_an_upgrade_from_a_git_url_keeps_config_calibration_game_and_plug_in(pi):
    pi.shell("""
        cd /var/lib/towerkeeper
        echo '{"format": 1, "counts_per_gram": 1000.0, "noise_grams": 0.05}' >calibration.json
        chown towerkeeper: calibration.json
        rm -r /srv/coin-stack; cp -r /mnt/checkout /srv/newer; cd /srv/newer
        sed -i 's/^version = .*/version = "99.0"/' pyproject.toml
        git init -q; git add .; git -c user.name=Red -c user.email=red@example.org commit -qm Newer""")
    before, kept = game(pi), pi.shell(KEPT)

    said = install(pi, "--from git+file:///srv/newer")

    assert "reboot" not in said
    assert pi.shell("ls -d /opt/towerkeeper/*/lib/*/site-packages/towerkeeper-99.0.dist-info")
    assert pi.shell("ls /opt/towerkeeper").split() == ["current", "release-2"]
    assert "release-2" in pi.shell(f"cat /proc/{unit(pi, 'MainPID')}/cmdline")
    assert (game(pi), pi.shell(KEPT)) == (before, kept)
    assert api(pi, "health")["calibrated"]
    assert "coin-stack" in games(pi)


def test_a_plug_in_is_removed(pi):
    install(pi, "--remove-plugin coin-stack", script=INSTALLER)

    assert games(pi) == ["tipsy-tower", "teeter-tower", "tower-of-power"]
    assert pi.shell("cat /etc/towerkeeper/plugins.txt; ls /etc/towerkeeper/plugins") == ""


def test_an_upgrade_that_cannot_be_built_never_stops_the_service(pi):
    pid = unit(pi, "MainPID")
    pi.shell("head -c 5000 /mnt/good/*.whl >/tmp/towerkeeper-1.0-py3-none-any.whl")

    said = install(pi, "--from /tmp/towerkeeper-1.0-py3-none-any.whl", status=1)

    assert said.endswith("The old version stays, and is active.")
    assert unit(pi, "MainPID") == pid
    assert pi.shell("ls /opt/towerkeeper").split() == ["current", "release-2"]


def test_an_upgrade_that_does_not_start_is_rolled_back(pi):
    before = game(pi)

    said = install(pi, "--from /mnt/spoilt/*.whl", status=1)

    assert "The new version does not start." in said
    assert said.endswith("The old version stays, and is active.")
    assert pi.shell("ls /opt/towerkeeper").split() == ["current", "release-2"]
    assert game(pi) == before


def test_holding_both_buttons_shuts_down_and_the_game_is_there_next_time(pi):
    before = game(pi)

    pi.shell(pull([PINS.roll, PINS.undo], "down"))
    pi.wait_until_off()
    assert "Power down" in pi.console.read_text(errors="replace")

    pi.boot()
    wait_until_ready(pi)
    assert game(pi) == before


def test_the_uninstall_keeps_only_config_and_state_and_a_purge_nothing(pi):
    install(pi, "--uninstall", script=INSTALLER)

    assert pi.http("/api/state")[0] == 0
    assert "towerkeeper" not in pi.shell("nmcli connection show; systemctl list-units --state=active")
    assert set(pi.shell(OUR_FILES).split()) == {
        "/etc/towerkeeper",
        "/etc/systemd/system/towerkeeper.service.d",
        "/var/lib/towerkeeper",
    }
    assert "powersave" not in pi.shell("NetworkManager --print-config")
    pi.shell("logger --tag owner After the uninstall; journalctl --sync")
    assert "After the uninstall" in pi.shell("journalctl --directory=/run/log/journal --identifier=owner")

    install(pi, "--uninstall --purge")
    assert pi.shell(OUR_FILES) == ""
    pi.shell("getent passwd towerkeeper", status=2)
