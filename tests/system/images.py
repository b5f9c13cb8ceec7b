"""The Debians and wheels that the system tests need. What is slow to make is cached."""

import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "towerkeeper" / "system"
EXTRAS = "pi,mqtt,plot"
RELEASED = "5fde1f9"
"""The commit that owners upgrade from."""
PACKAGES = {
    "mcopy": "mtools",
    "mke2fs": "e2fsprogs",
    "mkfs.vfat": "dosfstools",
    "mmdebstrap": "mmdebstrap",
    "qemu-aarch64-static": "qemu-user-static",
    "qemu-system-x86_64": "qemu-system-x86",
}


def run(*command, **options):
    """Gives the command's output, or fails with it."""
    ran = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert ran.returncode == 0, f"{command}\n{ran.stdout[-3000:]}\n{ran.stderr[-3000:]}"
    return ran.stdout


def require(*programs):
    """Fails, where other tests would skip: these run only when they are asked for."""
    if packages := [PACKAGES[program] for program in programs if not shutil.which(program)]:
        pytest.fail(f"First run: sudo apt install {' '.join(packages)}", pytrace=False)


def cached(name, recipe, build):
    """A folder that `build` has filled. A changed recipe gets a new one."""
    folder = CACHE / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        build(partial)
        partial.rename(folder)
    return folder


def build_wheel(folder, source=CHECKOUT):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, source)
    return next(folder.glob("towerkeeper-*.whl"))


def guest_debian(suite):
    script = HERE / "build-guest.sh"
    return cached(suite, script.read_text(), lambda folder: run(script, suite, folder))


def guest_wheels(debian, wheel):
    """All that the installer will ask pip for, got by the guest's own Python. The guest has no network."""
    root = debian / "root"

    def build(folder):
        work = root / "tmp" / "wheels"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        shutil.copy(wheel, work)
        shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "etc/ssl/certs")
        script = f"""
            cd /tmp/wheels && python3 -m venv venv
            venv/bin/pip wheel --wheel-dir out './{wheel.name}[{EXTRAS}]' hatchling
            venv/bin/pip wheel --wheel-dir out --no-deps rpi-lgpio
            rm out/{wheel.name}
        """
        run("chroot", root, "/bin/sh", "-ec", script)
        shutil.copytree(work / "out", folder, dirs_exist_ok=True)

    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read(next(name for name in archive.namelist() if name.endswith("/METADATA")))
    needs = [line for line in metadata.decode().splitlines() if line.startswith("Requires-Dist:")]
    return cached(f"{debian.name}-wheels", "\n".join([EXTRAS, *needs]), build)


def arm_debian(suite):
    options = ("--variant=extract", "--arch=arm64", "--skip=check/qemu", "--include=python3-venv,libstdc++6")
    return cached(
        f"{suite}-arm64",
        " ".join(options),
        lambda folder: run("mmdebstrap", *options, suite, folder, "http://deb.debian.org/debian"),
    )
