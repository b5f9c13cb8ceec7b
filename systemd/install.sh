#!/bin/bash
# Installs Towerkeeper as a service on Raspberry Pi OS. See docs/install.md, or run it with --help.
#
# Each version gets a virtual environment of its own, and brings its units with it in share/towerkeeper.
# The running version is not touched until the new one is built, and is not deleted until that one is ready.
set -euo pipefail

readonly PREFIX=/opt/towerkeeper
readonly CURRENT=$PREFIX/current
readonly PIPER=$PREFIX/piper
readonly SETTINGS=/etc/towerkeeper
readonly STATE=/var/lib/towerkeeper
readonly UNITS=/etc/systemd/system
readonly RULES=/etc/udev/rules.d/70-towerkeeper.rules
readonly LOG_SETTINGS=/etc/systemd/journald.conf.d/70-towerkeeper.conf
readonly WIFI_SETTINGS=/etc/NetworkManager/conf.d/towerkeeper.conf
readonly COMMAND=/usr/local/bin/towerkeeper
readonly BOOT_CONFIG=/boot/firmware/config.txt
readonly REBOOT_MARK=/run/towerkeeper-needs-reboot
readonly PROFILES=/etc/NetworkManager/system-connections
readonly HOTSPOT_PROFILE=$PROFILES/towerkeeper-hotspot.nmconnection
readonly HOTSPOT_ADDRESS=10.42.0.1

# Pi OS points pip at piwheels, whose builds of Adafruit-Blinka can ask for the original RPi.GPIO,
# and that overwrites rpi-lgpio.
export PIP_CONFIG_FILE=${PIP_CONFIG_FILE:-/dev/null}

task=install_or_upgrade
package=
keys=
plugin_changes=() # pairs: add and a source, or remove and a name
hotspot=keep
voice=       # Piper's: a name on its hub, or a file
purge=false
dry_run=false

release=     # the virtual environment that is being installed
previous=    # the one that it replaces
was_running=false

usage() {
    cat <<END
Usage: sudo $0 [OPTION]...

Installs Towerkeeper as a service, or upgrades it. Config, calibration, games and plug-ins are kept.

  --from SOURCE         A checkout, a wheel or a git URL (git+https://HOST/PATH@TAG).
                        Without it, the checkout that holds this script.
  --hotspot             Open a Wi-Fi hotspot when no known network is found at start-up.
  --no-hotspot          Remove the hotspot.
  --piper[=VOICE]       Only add a natural voice: a name from Piper's hub (en_US-ljspeech-medium if left out),
                        or an .onnx file. Piper is another project's, under the GPL, and takes 240 MB of memory.
  --no-piper            Only remove Piper and its voices.
  --add-plugin SOURCE   Only add or update a game: a folder, a wheel, a git URL, or NAME==VERSION on PyPI.
  --remove-plugin NAME  Only remove one.
  --keys FOLDER         Use the keys that card/prepare.py made, and print none.
  --uninstall           Remove the service and the program.
  --purge               With --uninstall, also delete config, calibration, games and plug-ins.
  --dry-run             Print what would be done, and change nothing. Needs no sudo.
END
}

say() { printf '==> %s\n' "$*"; }

fail() {
    printf '%s\n' "$1" >&2
    exit "${2:-2}"
}

# Every change to the machine goes through `run` or `write`, so that a dry run can only print it.
run() {
    if $dry_run; then printf '    %s\n' "$*"; else "$@"; fi
}

# write PATH MODE GROUP, from standard input. A power cut leaves the old file or the new one.
write() {
    if $dry_run; then
        cat >/dev/null
        printf '    write %s\n' "$1"
    else
        install -D --mode="$2" --group="$3" /dev/stdin "$1.new"
        sync "$1.new"
        mv "$1.new" "$1"
    fi
}

parse_arguments() {
    while (($#)); do
        case $1 in
        --from=* | --keys=* | --add-plugin=* | --remove-plugin=*) set -- "$1" "${1%%=*}" "${1#*=}" "${@:2}" ;;
        --from)
            [[ ${2:-} ]] || fail "--from needs a checkout, a wheel or a git URL."
            package=$2
            shift
            ;;
        --keys)
            [[ -f ${2:-}/key && -f $2/guest-key ]] || fail "--keys needs a folder that holds key and guest-key."
            keys=$2
            shift
            ;;
        --add-plugin)
            [[ ${2:-} ]] || fail "--add-plugin needs a folder, a wheel, a git URL or NAME==VERSION."
            plugin_changes+=(add "$(plugin_source "$2")")
            shift
            ;;
        --remove-plugin)
            [[ ${2:-} == [[:alnum:]]* ]] || fail "--remove-plugin needs a name from $SETTINGS/plugins.txt."
            plugin_changes+=(remove "$2")
            shift
            ;;
        --piper) voice=en_US-ljspeech-medium ;;
        --piper=*) voice=$(voice_source "${1#*=}") ;;
        --no-piper) voice=none ;;
        --hotspot) hotspot=add ;;
        --no-hotspot) hotspot=remove ;;
        --uninstall) task=uninstall ;;
        --purge) purge=true ;;
        --dry-run) dry_run=true ;;
        -h | --help) usage && exit ;;
        *) fail "Unknown option $1. Try --help." ;;
        esac
        shift
    done
    if [[ $task == uninstall ]]; then
        [[ -z $package$voice${plugin_changes[*]} && $hotspot == keep ]] ||
            fail "--uninstall goes only with --purge and --dry-run."
    elif $purge; then
        fail "--purge goes with --uninstall."
    elif [[ $voice ]]; then
        [[ -z $package${plugin_changes[*]} && $hotspot == keep ]] || fail "Add or remove Piper in a run of its own."
        task=change_voice
    elif ((${#plugin_changes[@]})); then
        [[ -z $package && $hotspot == keep ]] || fail "Install first, then change the plug-ins in a run of their own."
        task=change_plugins
    fi
}

# Never a bare name: a mistyped folder would fetch a stranger's package, and run it as root.
plugin_source() {
    if [[ $1 == *.whl && -f $1 || -f $1/pyproject.toml || -f $1/setup.py ]]; then
        realpath -- "$1"
    elif [[ $1 == git+* || $1 =~ ^[[:alnum:]][[:alnum:]._-]*==[[:alnum:].]+$ ]]; then
        echo "$1"
    else
        fail "$1 is no plug-in's folder, wheel or git URL. For one on PyPI, give NAME==VERSION."
    fi
}

voice_source() {
    if [[ $1 == *.onnx && -f $1 && -f $1.json ]]; then
        realpath --no-symlinks -- "$1"
    elif [[ $1 =~ ^[a-z]+_[A-Z]+-[[:alnum:]_]+-[a-z_]+$ ]]; then
        echo "$1"
    else
        fail "$1 is no voice. Give a name such as en_US-ljspeech-medium, or an .onnx file with its .onnx.json beside it."
    fi
}

# What to ask pip for. Never a bare name: whatever PyPI has under it is not this project.
requirement() {
    local from=$1
    if [[ $from == git+* ]]; then
        # Bookworm's pip takes no URL without a host here.
        echo "towerkeeper[pi,mqtt,plot] @ ${from/#git+file:\/\/\//git+file://localhost/}"
    elif [[ $from == *.whl && -f $from || -d $from/controller/towerkeeper ]]; then
        echo "$(realpath -- "$from")[pi,mqtt,plot]"
    else
        fail "$from is no Towerkeeper checkout, wheel or git URL. Name one with --from; a URL starts with git+."
    fi
}

unfit_because() {
    if [[ ! -f $BOOT_CONFIG || ! -d /run/systemd/system ]]; then
        echo "This is not Raspberry Pi OS Bookworm or later: $BOOT_CONFIG or systemd is missing."
    elif [[ $(getconf LONG_BIT) != 64 ]]; then
        echo "This Pi OS is 32-bit. Write the 64-bit one to the card."
    fi
}

install_debian_packages() {
    local name missing=()
    for name; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
            missing+=("$name")
    done
    if ((${#missing[@]})); then
        say "Installing ${missing[*]}"
        run apt-get update -qq
        run env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
}

# install_package PYTHON REQUIREMENT
install_package() {
    # The bytecode is compiled now because the service cannot write it.
    local pip=("$1" -m pip install --quiet --disable-pip-version-check --no-cache-dir --prefer-binary --compile)
    run "${pip[@]}" "$2"
    # It asks for lgpio by name, which from Python 3.13 on only adafruit-lgpio provides without a compiler.
    run "${pip[@]}" --no-deps 'rpi-lgpio>=0.6'
}

build_release() {
    say "Building the new version. On a Pi Zero this takes several minutes"
    # Numbered, since a Pi's clock cannot be trusted to go forwards.
    local number=1
    while [[ -e $PREFIX/release-$number ]]; do ((number++)); done
    release=$PREFIX/release-$number
    run /usr/bin/python3 -m venv "$release"
    install_package "$release/bin/python" "$1"
    run "$release/bin/python" "$release/share/towerkeeper/plugins.py" "$SETTINGS" carry "$previous"
    # Whatever can be found wrong now is found while the old version still runs.
    run env --chdir="$release" "$release/bin/python" -c '
import sys, lgpio, towerkeeper.cli.run
from towerkeeper.config import load_config
from towerkeeper.errors import UserError
try: load_config(None)
except UserError as error: sys.exit(str(error))'
}

# Prints config.txt with I2C on at 400 kHz. The last setting wins, and only [all] is sure to hold on this Pi.
with_fast_i2c() {
    awk '
        { print; sub(/[ \t\r]+$/, "") }
        /^\[/ { filtered = $0 != "[all]" }
        sub(/^dtparam=/, "") {
            for (i = 1; i <= split($0, settings, ","); i++) {
                value = split(settings[i], pair, "=") > 1 ? pair[2] : "on"
                if (pair[1] ~ /^i2c(_arm|1)?$/) on = value == "on" && (on || !filtered)
                if (pair[1] ~ /^i2c(_arm|1)?_baudrate$/) fast = value == 400000 && (fast || !filtered)
            }
        }
        END {
            if (!(on && fast))
                print "\n[all]\n# For Towerkeeper\ndtparam=i2c_arm=on\ndtparam=i2c_arm_baudrate=400000"
        }'
}

enable_i2c() {
    if [[ -f $BOOT_CONFIG && $(with_fast_i2c <"$BOOT_CONFIG") == "$(<"$BOOT_CONFIG")" ]]; then return; fi
    say "Turning I2C on at 400 kHz in $BOOT_CONFIG"
    if ! $dry_run; then
        # Not `write`: this file system has no owners to set.
        with_fast_i2c <"$BOOT_CONFIG" >"$BOOT_CONFIG.new"
        sync "$BOOT_CONFIG.new"
    fi
    run mv "$BOOT_CONFIG.new" "$BOOT_CONFIG"
    run touch "$REBOOT_MARK"
}

# What a phone finds as NAME.local. It is safe in TOML, in sed and in an MQTT topic.
host_name() {
    local name=${HOSTNAME%%.*}
    name=${name,,}
    echo "${name//[^a-z0-9-]/-}"
}

# first_config TEMPLATE STATE. A table that has played keeps its name and topics, even if its config is gone.
first_config() {
    $dry_run || cat "$1"
    [[ -e $2/journal.sqlite3 ]] || printf '\n[table]\nname = "%s"\n' "$(host_name)"
}

reload_log_and_wifi() {
    run systemctl restart systemd-journald.service
    run journalctl --flush
    run nmcli general reload conf 2>/dev/null || true # NetworkManager may not be running
}

# On Trixie, Wi-Fi settings live in netplan's files, which a pulled plug can leave empty. NetworkManager
# then falls back on a file of its own that has the same UUID.
protect_wifi() {
    local uuid type file
    while IFS=: read -r uuid type file; do
        if [[ $type == 802-11-wireless && $file == /run/NetworkManager/system-connections/netplan-* ]]; then
            say "Keeping a copy of the Wi-Fi settings in ${file##*/}"
            run sed "/^uuid=/d; /^\[connection]/a uuid=$uuid" "$file" | write "$PROFILES/$uuid.nmconnection" 600 root
        fi
    done < <(LC_ALL=C nmcli --terse --escape no --fields UUID,TYPE,FILENAME connection show 2>/dev/null)
}

prepare_machine() {
    local share=$release/share/towerkeeper
    run systemd-sysusers "$share/sysusers.conf"
    run install -d --mode=700 --owner=towerkeeper --group=towerkeeper "$STATE"
    [[ -e $SETTINGS/config.toml ]] ||
        first_config "$share/config.toml" "$STATE" | write "$SETTINGS/config.toml" 640 towerkeeper
    # It may hold the MQTT password.
    run chgrp towerkeeper "$SETTINGS/config.toml"
    run chmod 640 "$SETTINGS/config.toml"
    if [[ $keys ]]; then
        run install --mode=600 --owner=towerkeeper --group=towerkeeper "$keys"/{key,guest-key} "$STATE"
    fi
    run install -D --mode=644 "$share/journald.conf" "$LOG_SETTINGS"
    run install -D --mode=644 "$share/wifi.conf" "$WIFI_SETTINGS"
    reload_log_and_wifi
    run systemctl enable --quiet --now avahi-daemon.service ||
        say "Avahi does not start, so the .local name will not work. Use the Pi's address"
    enable_i2c
}

switch_to() {
    local share=$1/share/towerkeeper
    run install --mode=644 --target-directory="$UNITS" "$share"/towerkeeper*.{service,path,timer}
    run install --mode=644 "$share/70-towerkeeper.rules" "$RULES"
    run install --mode=755 "$share/towerkeeper.sh" "$COMMAND"
    run sync
    run ln -sfT "$1" "$CURRENT.new"
    run mv -T "$CURRENT.new" "$CURRENT"
    run systemctl daemon-reload
    run systemctl enable --quiet towerkeeper.service
}

start_service() {
    run modprobe i2c-dev
    run udevadm control --reload
    run udevadm trigger --settle --subsystem-match={i2c-dev,gpio,tty}
    if [[ -e /dev/i2c-1 ]] || $was_running || $dry_run; then
        say "Starting the service"
        # This returns when the service has said that it is ready.
        run systemctl restart towerkeeper.service 2>/dev/null && return
        journalctl --unit=towerkeeper.service --lines=15 --output=cat --no-pager >&2
        if $was_running; then fail "The new version does not start." 1; fi
        release=  # With nothing better to go back to, it stays, and goes on trying.
        fail "Towerkeeper is installed, but does not start. For a remedy: sudo towerkeeper doctor" 1
    fi
    run touch "$REBOOT_MARK"
}

# Runs on any way out of an installation that is not complete.
roll_back() {
    set +e
    trap '' HUP INT TERM PIPE
    [[ $release ]] || return
    if [[ $previous && $(readlink "$CURRENT") == "$release" ]]; then
        switch_to "$previous"
        if $was_running; then systemctl restart towerkeeper.service; fi
    fi
    [[ $(readlink "$CURRENT") == "$release" ]] || rm -rf "$release"
    if [[ $previous ]]; then
        echo "The upgrade failed. The old version stays, and is $(systemctl is-active towerkeeper.service)." >&2
    else
        echo "The installation failed. Mend the cause above, and run this again." >&2
    fi
}

add_hotspot() {
    if [[ ! -e $SETTINGS/hotspot.toml || ! -e $HOTSPOT_PROFILE ]]; then
        say "Adding the hotspot"
        local ssid password
        # An SSID has 32 bytes at most, and a venue numbers its tables at the end.
        ssid=$(host_name | tail -c 33)
        # No letters that look alike, since it may be typed from a card.
        password=$(head -c 1000 /dev/urandom | LC_ALL=C tr -dc 'a-hjkmnp-z2-9' | cut -c 1-12)
        if [[ $keys && -f $keys/hotspot-password ]]; then password=$(<"$keys/hotspot-password"); fi
        # The password goes in on standard input, since other users can read a command line.
        run sed --file=- "$release/share/towerkeeper/hotspot.nmconnection" \
            <<<"s/@SSID@/$ssid/; s/@PASSWORD@/$password/; s/@ADDRESS@/$HOTSPOT_ADDRESS/" |
            write "$HOTSPOT_PROFILE" 600 root
        printf 'ssid = "%s"\npassword = "%s"\naddress = "%s"\n' "$ssid" "$password" "$HOTSPOT_ADDRESS" |
            write "$SETTINGS/hotspot.toml" 640 towerkeeper
    fi
    run nmcli connection load "$HOTSPOT_PROFILE"
    run systemctl enable --quiet --now towerkeeper-hotspot.timer
    if ! $dry_run && [[ $(LC_ALL=C nmcli radio wifi) != enabled ]]; then
        say "Wi-Fi is off. Pi OS keeps it so until it knows the country: sudo raspi-config nonint do_wifi_country XX"
    fi
}

remove_hotspot() {
    [[ -e $HOTSPOT_PROFILE || -e $SETTINGS/hotspot.toml ]] || return 0
    say "Removing the hotspot"
    run rm -f "$HOTSPOT_PROFILE" "$SETTINGS/hotspot.toml"
    stop_for_good towerkeeper-hotspot.timer
    run nmcli connection reload || true  # NetworkManager may not be running
}

stop_for_good() {
    if [[ -e $UNITS/$1 ]]; then run systemctl disable --quiet --now "$1"; fi
}

install_or_upgrade() {
    local wanted old packages=(python3-venv avahi-daemon espeak-ng alsa-utils)
    wanted=$(requirement "${package:-$(realpath -- "$(dirname -- "$0")/..")}")
    if [[ $(unfit_because) ]]; then
        if $dry_run; then say "$(unfit_because) A real run would stop here"; else fail "$(unfit_because)"; fi
    fi
    previous=$(readlink "$CURRENT" || true)
    if systemctl is-active --quiet towerkeeper.service 2>/dev/null; then was_running=true; fi

    if [[ $package == git+* ]]; then packages+=(git); fi
    if [[ $hotspot == add || -e $HOTSPOT_PROFILE ]]; then packages+=(network-manager dnsmasq-base iw); fi
    protect_wifi
    install_debian_packages "${packages[@]}"
    $dry_run || trap roll_back EXIT
    build_release "$wanted"
    prepare_machine
    switch_to "$release"
    start_service
    trap - EXIT

    for old in "$PREFIX"/release-*; do
        if [[ -e $old && $old != "$release" ]]; then run rm -rf "$old"; fi
    done
    case $hotspot in
    add) add_hotspot ;;
    remove) remove_hotspot ;;
    esac
    [[ $keys ]] || run "$COMMAND" link
    [[ -e $PIPER ]] || say "For a natural voice in place of espeak-ng's, run this again with --piper"
    run sync
    if [[ -e $REBOOT_MARK ]]; then say "I2C needs a reboot. Towerkeeper then starts by itself: sudo reboot"; fi
}

change_plugins() {
    local python=$CURRENT/bin/python
    if [[ ! -e $python ]] && ! $dry_run; then
        # A plug-in that an uninstall has kept may be what stops the next installation.
        [[ " ${plugin_changes[*]}" != *" add "* ]] || fail "Install Towerkeeper first: run this with no option."
        python=/usr/bin/python3
    fi
    if [[ " ${plugin_changes[*]}" == *" git+"* ]]; then install_debian_packages git; fi
    set -- "${plugin_changes[@]}"
    while (($#)); do
        run "$python" "$(dirname -- "$0")/plugins.py" "$SETTINGS" "$1" "$2"
        run sync
        if [[ $python == "$CURRENT"/* ]]; then run systemctl try-restart towerkeeper.service; fi
        shift 2
    done
}

# install_piper FOLDER VOICE. Piper is under the GPL, so it has an environment of its own, and is only ever run.
install_piper() {
    local draft=$1/voices/draft
    run /usr/bin/python3 -m venv "$1"
    run "$1/bin/python" -m pip install --quiet --disable-pip-version-check --no-cache-dir --only-binary=:all: \
        'piper-tts>=1.3,<2'
    run rm -rf "$draft"
    run mkdir -p "$draft"
    if [[ $2 == /* ]]; then
        run install --mode=644 --target-directory="$draft" "$2" "$2.json"
    else
        run "$1/bin/python" -m piper.download_voices --data-dir "$draft" "$2"
    fi
    # The service sees a voice only once it is whole and has spoken.
    local model=$draft/${2##*/}
    model=${model%.onnx}.onnx
    run "$1/bin/piper" --model "$model" --output-file "$draft/trial.wav" <<<Ready. ||
        fail "Piper cannot speak with $2." 1
    run mv --target-directory="$1/voices" "$model.json" "$model"
    run rm -rf "$draft"
}

change_voice() {
    [[ -e $CURRENT ]] || $dry_run || fail "Install Towerkeeper first: run this with no option."
    if [[ $voice == none ]]; then
        run rm -rf "$PIPER" "$STATE/.speech"
    else
        say "Installing Piper and the voice $voice"
        install_piper "$PIPER" "$voice"
    fi
    run sync
    run systemctl try-restart towerkeeper.service
}

uninstall() {
    say "Removing the service and the program. I2C stays on"
    stop_for_good towerkeeper.service
    remove_hotspot
    run rm -rf "$UNITS"/towerkeeper{.service,-poweroff.{path,service},-hotspot.{timer,service}} \
        "$RULES" "$LOG_SETTINGS" "$WIFI_SETTINGS" "$COMMAND" "$PREFIX"
    run systemctl daemon-reload
    reload_log_and_wifi
    if $purge; then
        say "Deleting config, calibration, games and plug-ins"
        run rm -rf "$SETTINGS" "$STATE" "$UNITS/towerkeeper.service.d"
        if getent passwd towerkeeper >/dev/null; then run userdel towerkeeper; fi
    else
        say "Config, calibration, games and plug-ins stay in $SETTINGS and $STATE"
    fi
}

main() {
    parse_arguments "$@"
    umask 022
    if $dry_run; then
        say "A dry run: nothing is changed"
    else
        ((EUID == 0)) || fail "This needs root: sudo $0 $*"
        exec 9>/run/towerkeeper-install.lock
        flock --nonblock 9 || fail "Another installer is running. Wait for it to end."
    fi
    "$task"
}

# Tests source this file for its functions.
if [[ ${BASH_SOURCE[0]:-$0} == "$0" ]]; then main "$@"; fi
