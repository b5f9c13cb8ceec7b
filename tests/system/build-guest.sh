#!/bin/bash
# Builds a Debian for QEMU: build-guest.sh SUITE FOLDER leaves FOLDER/root and FOLDER/disk.img.
set -euo pipefail
suite=$1
folder=$2
root=$folder/root

like_pi_os=systemd,systemd-sysv,udev,dbus,kmod,procps,sudo,git,python3,python3-venv,iproute2,e2fsprogs
like_pi_os+=,avahi-daemon,libnss-mdns,network-manager,wpasupplicant,dnsmasq-base,wireless-regdb,cloud-init,netplan.io
for_tests=linux-image-amd64,iw,i2c-tools
for_building=linux-headers-amd64,make,gcc,libc6-dev,python3-dev,swig,xz-utils,ca-certificates

# shellcheck disable=SC2016  # the hook's own shell expands these
mmdebstrap --variant=minbase --include="$like_pi_os,$for_tests,$for_building" \
    --customize-hook='mkdir -p "$1/srv/debs/partial" && chroot "$1" apt-get install --yes --download-only \
        --no-install-recommends -o Dir::Cache::Archives=/srv/debs espeak-ng alsa-utils' \
    --customize-hook='chroot "$1" sh -c "cd /usr/src &&
        apt-get download \$(apt-cache depends linux-source | sed -n \"s/.*Depends: //p\")"' \
    "$suite" "$root" http://deb.debian.org/debian

# The guest has no network, so what the installer asks apt for is in a repository on its disk.
for deb in "$root"/srv/debs/*.deb; do
    dpkg-deb --field "$deb"
    printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "${deb##*/}" "$(stat -c %s "$deb")" "$(sha256sum <"$deb")"
done >"$root/srv/debs/Packages"
echo 'deb [trusted=yes] file:/srv/debs ./' >"$root/etc/apt/sources.list"

# Debian's kernel leaves out gpio-sim, and the interrupt simulator that it needs. As a module,
# the latter wants a licence line, and a way to raise an interrupt that the kernel exports.
modules=$root/usr/src/gpio-sim
mkdir "$modules"
dpkg-deb --fsys-tarfile "$root"/usr/src/linux-source-*.deb |
    tar -xO --wildcards '*/linux-source-*.tar.xz' |
    tar -xJ -C "$modules" --transform 's|.*/||' --wildcards \
        '*/drivers/gpio/gpio-sim.c' '*/drivers/gpio/gpiolib.h' '*/kernel/irq/irq_sim.c'
rm "$root"/usr/src/linux-source-*.deb
sed -i 's/handle_simple_irq(irq_to_desc(irqnum))/generic_handle_irq(irqnum)/' "$modules/irq_sim.c"
printf '#include <linux/module.h>\nMODULE_LICENSE("GPL");\n' >>"$modules/irq_sim.c"
echo 'obj-m := gpio-sim.o irq_sim.o' >"$modules/Makefile"
kernel=$(basename "$root"/lib/modules/*)
chroot "$root" make -C "/lib/modules/$kernel/build" M=/usr/src/gpio-sim modules
install -D -t "$root/lib/modules/$kernel/extra" "$modules"/*.ko
chroot "$root" depmod "$kernel"

# As on Pi OS, cloud-init looks only on the boot partition, and its network is NetworkManager's.
cat >"$root/etc/cloud/cloud.cfg.d/99_like-pi-os.cfg" <<END
datasource_list: [NoCloud, None]
datasource:
  NoCloud:
    seedfrom: file:///boot/firmware/
system_info:
  network:
    renderers: [netplan]
    activators: [netplan]
END
for unit in cloud-init-main cloud-init-local; do
    printf '[Unit]\nRequiresMountsFor=/boot/firmware\n' |
        install -D --mode=644 /dev/stdin "$root/etc/systemd/system/$unit.service.d/boot.conf"
done
echo 'network: {version: 2, renderer: NetworkManager}' |
    install -D --mode=600 /dev/stdin "$root/usr/lib/netplan/00-network-manager-all.yaml"

# The tests' own files change often, so they come on a second disk.
echo 'table' >"$root/etc/hostname"
printf '/dev/vda / ext4 defaults 0 1\n/dev/vdb /mnt ext4 ro 0 0\n' >"$root/etc/fstab"
cat >"$root/etc/systemd/system/board.service" <<UNIT
[Unit]
Description=What a Pi's firmware and wiring would provide
RequiresMountsFor=/mnt
Before=towerkeeper.service NetworkManager.service agent.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -e /mnt/guest/board.sh
StandardOutput=journal+console
[Install]
WantedBy=multi-user.target
UNIT
cat >"$root/etc/systemd/system/agent.service" <<UNIT
[Unit]
Description=Runs what the tests ask for
RequiresMountsFor=/mnt
[Service]
ExecStart=/usr/bin/python3 /mnt/guest/agent.py
StandardOutput=journal+console
[Install]
WantedBy=multi-user.target
UNIT
chroot "$root" systemctl enable board.service agent.service
chroot "$root" useradd --create-home red
mke2fs -q -t ext4 -d "$root" "$folder/disk.img" 4G
