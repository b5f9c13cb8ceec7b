import os
import shutil
import zipfile
from contextlib import contextmanager

import pytest

from tests.system.images import (
    CHECKOUT,
    HERE,
    RELEASED,
    build_wheel,
    cached,
    guest_debian,
    guest_wheels,
    require,
    run,
)
from tests.system.machine import Machine
from tests.system.table import install


def pytest_addoption(parser):
    parser.addoption("--suite", choices=("trixie", "bookworm"), default="trixie", help="the guest's Debian")


def copy_checkout(folder):
    listing = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in listing.splitlines():
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)


def copy_release(folder):
    archive = folder.with_suffix(".tar")
    run("git", "archive", "--output", archive, RELEASED, cwd=CHECKOUT)
    shutil.unpack_archive(archive, folder)
    archive.unlink()


def spoil(wheel, folder):
    """A version that installs and imports, but that systemd cannot get ready."""
    folder.mkdir()
    with zipfile.ZipFile(wheel) as good, zipfile.ZipFile(folder / wheel.name, "w") as bad:
        for entry in good.infolist():
            data = good.read(entry)
            if entry.filename.endswith("/towerkeeper.service"):
                data = data.replace(b"Type=notify", b"Type=notify\nExecStartPre=/bin/false")
            bad.writestr(entry, data)


@pytest.fixture(scope="session")
def debian(request):
    if os.geteuid() != 0:
        pytest.fail("Building the guest needs root. Run this with sudo.", pytrace=False)
    require("mmdebstrap", "mke2fs", "qemu-system-x86_64")
    return guest_debian(request.config.getoption("suite"))


@pytest.fixture(scope="session")
def tests_disk(debian, tmp_path_factory):
    """A guest finds guest/, checkout/, released/, wheels/, good/ and spoilt/ under /mnt."""
    folder = tmp_path_factory.mktemp("tests-disk")
    files = folder / "files"
    copy_checkout(files / "checkout")
    copy_release(files / "released")
    shutil.copytree(HERE / "guest", files / "guest")
    wheel = build_wheel(files / "good", files / "checkout")
    spoil(wheel, files / "spoilt")
    for each in (build_wheel(folder, files / "released"), wheel):
        shutil.copytree(guest_wheels(debian, each), files / "wheels", dirs_exist_ok=True)
    run("mke2fs", "-q", "-t", "ext4", "-d", files, folder / "tests.img", "300M")
    return folder / "tests.img"


@pytest.fixture(scope="session")
def booted(debian, tests_disk, tmp_path_factory):
    @contextmanager
    def guest(card=debian / "disk.img", bootfs=None, **options):
        disk = tmp_path_factory.mktemp("pi") / "disk.img"
        run("cp", "--sparse=always", card, disk)
        machine = Machine(debian, disk, tests_disk, bootfs)
        try:
            machine.boot(**options)
            yield machine
        finally:
            machine.cut_power()
            disk.unlink()

    return guest


@pytest.fixture(scope="module")
def pi(booted):
    """With a fresh card."""
    with booted() as machine:
        yield machine


@pytest.fixture(scope="module")
def old_pi(debian, booted):
    """The released version has put itself on it, with a hotspot."""

    def build(folder):
        with booted() as machine:
            install(machine, "--hotspot", script="/mnt/released/systemd/install.sh")
            machine.shut_down()
            run("cp", "--sparse=always", machine.disk, folder)

    card = cached(f"{debian.name}-{RELEASED}", (HERE / "guest" / "board.sh").read_text(), build)
    with booted(card / "disk.img") as machine:
        yield machine
