"""A boot partition as Raspberry Pi Imager 2 leaves it, and the script that prepares one."""

import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
INSTANCE_ID = "rpi-imager-1790000000000"
SSID, PASSWORD = "Home", "on the fridge"

FILES = {
    "config.txt": "#dtparam=i2c_arm=on\ndtparam=audio=on\n\n[all]\n",
    "cmdline.txt": f"console=tty1 rootfstype=ext4 rootwait resize ds=nocloud;i={INSTANCE_ID}",
    "meta-data": f"instance-id: {INSTANCE_ID}\n",
    "user-data": """\
#cloud-config
manage_resolv_conf: false

hostname: Tower
manage_etc_hosts: true
packages:
- avahi-daemon
apt:
  preserve_sources_list: true
user:
  name: maker
  shell: /bin/bash
  lock_passwd: true
  sudo: null
runcmd:
  - [ touch, /etc/imager-ran ]
""",
    "network-config": f"""\
network:
  version: 2
  wifis:
    wlan0:
      dhcp4: true
      access-points:
        "{SSID}":
          password: "{PASSWORD}"
      optional: true
""",
}


def write_card(folder, changes=()):
    """A change to None leaves that file out."""
    folder.mkdir()
    for name, content in (FILES | dict(changes)).items():
        if content is not None:
            (folder / name).write_text(content, newline="")
    return folder


def prepare(boot, *options, checkout=CHECKOUT):
    """With no package but Python's own. The QR cards go beside `boot`."""
    command = [sys.executable, "-S", "-B", checkout / "card" / "prepare.py", boot, *options]
    return subprocess.run(command, cwd=boot.parent, capture_output=True, text=True, check=False)
