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

# The known networks that a scan shows. A hidden one can only be found by trying it.
networks_in_reach() {
    local seen type autoconnect uuid
    seen=$(nmcli --get-values SSID device wifi list ifname "$device" --rescan yes) || true
    while IFS=: read -r type autoconnect uuid; do
        if [[ $type:$autoconnect != 802-11-wireless:yes ]]; then continue; fi
        if [[ $(nmcli --get-values 802-11-wireless.hidden connection show "$uuid") == yes ]] ||
            grep -qxFe "$(nmcli --get-values 802-11-wireless.ssid connection show "$uuid")" <<<"$seen"; then
            echo "$uuid"
        fi
    done < <(nmcli --terse --fields TYPE,AUTOCONNECT,UUID connection show)
}

# NetworkManager may have begun to connect by itself. In the end it succeeds or gives up.
exit_unless_idle() {
    while look && [[ $state == connecting* ]]; do sleep 5; done
    [[ $state == disconnected ]] || exit 0
}

look || exit 0 # There is no radio.
if [[ $connection == "$HOTSPOT" ]]; then
    phones=$(iw dev "$device" station dump)
    profiles=$(nmcli --terse --fields TYPE,AUTOCONNECT connection show)
    [[ -z $phones && $profiles == *802-11-wireless:yes* ]] || exit 0
    nmcli connection down "$HOTSPOT" >/dev/null
fi

# The first scan after the hotspot has closed can miss a network.
for _ in 1 2; do
    exit_unless_idle
    for uuid in $(networks_in_reach); do
        exit_unless_idle
        nmcli connection up "$uuid" >/dev/null || true
    done
done
exit_unless_idle
nmcli connection up "$HOTSPOT" >/dev/null
