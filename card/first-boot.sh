#!/bin/bash
# Installs Towerkeeper from the boot partition, where prepare.py has put it. Runs on the Pi, as root.
#
# cloud-init runs `begin` only once. So that hands the work to a unit, which runs `attempt` until it
# succeeds, over a late network or a pulled plug.
set -euo pipefail

readonly BOOT=/boot/firmware
readonly LOG=$BOOT/towerkeeper-log.txt
readonly WORK=/var/lib/towerkeeper-first-boot
readonly UNIT=towerkeeper-first-boot.service

begin() {
    install -d --mode=700 "$WORK"
    cp -r "$BOOT/towerkeeper/." "$WORK"
    cat >"/etc/systemd/system/$UNIT" <<END
[Unit]
Description=Install Towerkeeper from the card
RequiresMountsFor=$BOOT
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/bash $WORK/first-boot.sh attempt
Restart=on-failure
RestartSec=20
RestartSteps=8
RestartMaxDelaySec=300

[Install]
WantedBy=multi-user.target
END
    systemctl enable --quiet "$UNIT"
    sync
    systemctl start --no-block "$UNIT"
}

# Any computer can read the boot partition, and a file that is only deleted can be brought back.
clear_card() {
    if [[ -d $BOOT/towerkeeper ]]; then find "$BOOT/towerkeeper" -path '*/keys/*' -exec shred --zero {} +; fi
    rm -rf "$BOOT/towerkeeper" "$BOOT/vendor-data"
}

run_installer() {
    local options=(--keys "$WORK/keys")
    if [[ -e $WORK/keys/hotspot-password ]]; then options+=(--hotspot); fi
    # The plug may have been pulled while apt ran.
    dpkg --configure --pending &&
        mkdir -p "$WORK/source" &&
        tar --extract --touch --file="$WORK/source.tar.gz" --directory="$WORK/source" &&
        "$WORK/source/systemd/install.sh" "${options[@]}"
}

# The log holds only the latest attempt, so that it cannot fill the partition.
attempt() {
    date >>"$WORK/attempts"
    exec >"$LOG" 2>&1
    trap sync EXIT
    clear_card
    echo "Installing Towerkeeper: attempt $(wc -l <"$WORK/attempts"), begun on $(date)."
    sync
    if ! run_installer; then
        nmcli device || true
        echo "Not installed yet. The Pi keeps trying. If it is offline, check the Wi-Fi's name and password."
        exit 1
    fi
    sync
    systemctl disable --quiet "$UNIT"
    rm -rf "/etc/systemd/system/$UNIT" "$WORK"
    echo "Towerkeeper is installed. Its page is at http://$(hostname).local:8470/, or at: $(hostname -I)"
    if [[ -e /run/towerkeeper-needs-reboot ]]; then systemctl --no-block reboot; fi
}

"$1"
