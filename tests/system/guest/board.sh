#!/bin/sh
# Runs at each boot of the guest, and stands in for a Pi Zero 2 W's firmware and wiring.

if [ ! -e /boot/firmware/config.txt ]; then
    mkdir -p /boot/firmware
    printf '#dtparam=i2c_arm=on\ndtparam=audio=on\n\n[cm5]\ndtoverlay=dwc2\n' >/boot/firmware/config.txt
fi
if [ ! -e /etc/board-is-set-up ]; then
    if [ -e /boot/firmware/user-data ]; then
        # The guest has no network. apt's packages are hidden, as behind a late one, until a test shows them.
        mount -t tmpfs late-network /srv/debs
        mkdir /etc/systemd/system/towerkeeper-first-boot.service.d
        printf '[Service]\nEnvironment=PIP_NO_INDEX=1 PIP_FIND_LINKS=/mnt/wheels\n' \
            >/etc/systemd/system/towerkeeper-first-boot.service.d/pip.conf
    fi
    mkdir -p /etc/systemd/system/towerkeeper.service.d
    # Each pin library has its own way to learn the board.
    cat >/etc/systemd/system/towerkeeper.service.d/board.conf <<END
[Service]
BindReadOnlyPaths=/run/cpuinfo:/proc/cpuinfo
Environment=RPI_LGPIO_REVISION=902120
END
    cp /mnt/guest/sitecustomize.py /etc/python3.*/
    # Pi OS keeps its log in memory.
    mkdir -p /usr/lib/systemd/journald.conf.d
    printf '[Journal]\nStorage=volatile\n' >/usr/lib/systemd/journald.conf.d/40-rpi-volatile-storage.conf
    systemctl restart systemd-journald
    rm -rf /var/log/journal/*
    touch /etc/board-is-set-up
fi
printf 'Hardware\t: BCM2835\nRevision\t: 902120\nModel\t\t: Raspberry Pi Zero 2 W Rev 1.0\n' |
    cat /proc/cpuinfo - >/run/cpuinfo
mount --bind /run/cpuinfo /proc/cpuinfo

modprobe gpio-sim
mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
# add_chip NAME LABEL. Each gets the next number.
add_chip() {
    mkdir -p "/sys/kernel/config/gpio-sim/$1/bank"
    echo 28 >"/sys/kernel/config/gpio-sim/$1/bank/num_lines"
    echo "$2" >"/sys/kernel/config/gpio-sim/$1/bank/label"
    echo 1 >"/sys/kernel/config/gpio-sim/$1/live"
}
header=$(sed 's/.*header=//' /proc/cmdline)
for other in $(seq "$header"); do add_chip "other$other" "gpio-brcmstb@$other"; done
add_chip header pinctrl-bcm2835
ln -s "/sys/bus/gpio/devices/gpiochip$header" /run/header

# As on a Pi, the bus is there only if config.txt asked for it at boot. The PC's own bus takes number 0.
if grep -qx dtparam=i2c_arm=on /boot/firmware/config.txt; then
    modprobe i2c-piix4
    modprobe i2c-stub chip_addr=0x2a,0x68,0x70
fi

# Two radios that hear each other: the Pi's, and a phone's, which NetworkManager must not see.
modprobe mac80211_hwsim radios=2
ip netns add phone
iw phy phy1 set netns name phone
