#!/bin/bash
# Run by towerkeeper-hotspot.timer. Opens the hotspot if no known Wi-Fi connects, and tries the known
# networks again whenever no phone has joined it. The radio cannot do both at once.
set -euo pipefail
export LC_ALL=C
readonly HOTSPOT=towerkeeper-hotspot

look() {
    IFS=: read -r _ device state connection < <(
        nmcli --terse --fields TYPE,DEVICE,STATE,CONNECTION device | grep ^wifi:
    )
}

look || exit 0 # There is no radio.
if [[ $connection == "$HOTSPOT" ]]; then
    phones=$(iw dev "$device" station dump)
    profiles=$(nmcli --terse --fields TYPE,AUTOCONNECT connection show)
    [[ -z $phones && $profiles == *802-11-wireless:yes* ]] || exit 0
    nmcli connection down "$HOTSPOT" >/dev/null
elif [[ $state != disconnected && $state != connecting* ]]; then
    exit 0
fi

# NetworkManager joins a known network as soon as a scan shows one, and in the end gives up by itself.
nmcli device wifi list ifname "$device" --rescan yes >/dev/null || true
sleep 5
while look && [[ $state == connecting* ]]; do sleep 5; done
if [[ $state == disconnected ]]; then nmcli connection up "$HOTSPOT" >/dev/null; fi
