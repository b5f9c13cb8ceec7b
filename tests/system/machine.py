"""A Debian with real systemd under QEMU, with no network, driven through guest/agent.py."""

import json
import select
import subprocess
import time

from tests.card.imager import INSTANCE_ID

PATIENCE_S = 3600
"""Emulation on a busy machine can be a hundred times slower than a Pi. Only a failure waits this long."""


class Machine:
    def __init__(self, debian, disk, tests_disk, bootfs=None):
        """With `bootfs`, the image of a card's boot partition, cloud-init runs as it does on Pi OS."""
        boot = debian / "root" / "boot"
        self.disk, self.console = disk, disk.with_name("console.log")
        self._qemu = None
        self._command = [
            "qemu-system-x86_64",
            *("-accel", "tcg", "-m", "1024", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"),
            # lgpio's wheel for x86-64 uses instructions that QEMU's default processor lacks.
            *("-cpu", "Nehalem"),
            # The guest's clock counts instructions, one a nanosecond, so a busy host misses no deadline.
            *("-icount", "shift=0"),
            *("-kernel", next(boot.glob("vmlinuz-*")), "-initrd", next(boot.glob("initrd.img-*"))),
            *("-drive", f"file={disk},format=raw,if=virtio"),
            *("-drive", f"file={tests_disk},format=raw,if=virtio,readonly=on"),
            *("-chardev", f"file,id=console,path={self.console},append=on", "-serial", "chardev:console"),
            *("-chardev", "stdio,id=agent,signal=off", "-device", "virtio-serial"),
            *("-device", "virtserialport,chardev=agent,name=agent"),
        ]
        self._kernel = "root=/dev/vda console=ttyS0 quiet panic=-1 mitigations=off fsck.repair=yes"
        if bootfs:
            self._command += ["-drive", f"file={bootfs},format=raw,if=virtio"]
            self._kernel += f" systemd.mount-extra=/dev/vdc:/boot/firmware:vfat ds=nocloud;i={INSTANCE_ID}"
        else:
            self._kernel += " cloud-init=disabled"

    def boot(self, header=11):
        """`header` is the number of the gpiochip that has the Pi's pins."""
        command = [*self._command, "-append", f"{self._kernel} header={header}"]
        self._qemu = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._answer()

    def cut_power(self):
        """Whatever the guest has not yet handed to its disk is lost."""
        if self._qemu:
            self._qemu.kill()
            self._qemu.communicate()
            self._qemu = None

    def wait_until_off(self):
        self._qemu.communicate(timeout=PATIENCE_S)
        self._qemu = None

    def shut_down(self):
        self.shell("systemd-run --on-active=1 --timer-property=AccuracySec=1 systemctl poweroff")
        self.wait_until_off()

    def reboot(self, **options):
        self.shut_down()
        self.boot(**options)

    def put(self, path, in_base64):
        self._ask("put", path, in_base64)

    def shell(self, script, status=0):
        ended, output = self._ask("shell", script)
        assert ended == status, f"{script}\nended with {ended}:\n{output}"
        return output.strip()

    def http(self, path, body=None, key=None, host="127.0.0.1"):
        """The status and the text of the answer. The status is 0 if nothing answers."""
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        return self._ask("http", host, path, None if body is None else json.dumps(body), headers)

    def _ask(self, *question):
        self._qemu.stdin.write(json.dumps(question).encode() + b"\n")
        self._qemu.stdin.flush()
        return self._answer()

    def _answer(self):
        readable, _, _ = select.select([self._qemu.stdout], [], [], PATIENCE_S)
        line = self._qemu.stdout.readline() if readable else b""
        assert line, (
            f"The guest does not answer. Its console:\n{self.console.read_text(errors='replace')[-3000:]}"
        )
        return json.loads(line)


def eventually(look, patience_s=PATIENCE_S / 3):
    """Gives the first true thing that `look` returns."""
    deadline = time.monotonic() + patience_s
    while not (seen := look()):
        assert time.monotonic() < deadline, f"Still not so after {patience_s} s."
        time.sleep(0.5)
    return seen
