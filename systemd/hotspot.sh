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

known_networks() {
    nmcli --terse --fields TYPE,AUTOCONNECT,UUID connection show | sed -n 's/^802-11-wireless:yes://p'
}

# NetworkManager may have begun to connect by itself. In the end it succeeds or gives up.
exit_unless_idle() {
    while look && [[ $state == connecting* ]]; do sleep 5; done
    [[ $state == disconnected ]] || exit 0
}

look || exit 0 # There is no radio.
if [[ $connection == "$HOTSPOT" ]]; then
    phones=$(iw dev "$device" station dump)
    [[ -z $phones && $(known_networks) ]] || exit 0
    nmcli connection down "$HOTSPOT" >/dev/null
fi

# Each is asked for by name, since a plain scan can miss a network. An absent one takes about 25 s.
for uuid in $(known_networks); do
    exit_unless_idle
    nmcli connection up "$uuid" &>/dev/null || true
done
exit_unless_idle
nmcli connection up "$HOTSPOT" >/dev/null
