#!/usr/bin/env python3
"""Puts Towerkeeper on an SD card that Raspberry Pi Imager 2 has just written. The Pi then installs it itself.

This runs on your own computer, with Python 3.9 or later and no other package.
"""

from __future__ import annotations

import argparse
import io
import os
import re
import secrets
import string
import sys
import tarfile
from itertools import count
from pathlib import Path

import qr_code

CHECKOUT = Path(__file__).resolve().parents[1]
SOURCES = ("pyproject.toml", "README.md", "LICENSE", "controller", "hw/towerkeeper_hw", "systemd")
FOLDER, LOG = "towerkeeper", "towerkeeper-log.txt"
PORT, HOTSPOT_ADDRESS = 8470, "10.42.0.1"
# cloud-init runs this file once, as well as Imager's user-data, which therefore needs no editing.
VENDOR_DATA = f"#!/bin/sh\nexec bash /boot/firmware/{FOLDER}/first-boot.sh begin\n"
WRITE_AGAIN = (
    "Write the card again with Raspberry Pi Imager 2 or later. Choose Raspberry Pi OS Lite (64-bit), "
    "and set a host name, a user and your Wi-Fi."
)


class Refused(Exception):
    """The card cannot be prepared, and has not been changed."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boot", nargs="?", type=Path, help="the card's drive, bootfs (default: look for it)")
    parser.add_argument("--hotspot", action="store_true", help="open a hotspot where no known Wi-Fi is")
    parser.add_argument("--save-in", type=Path, default=Path(), metavar="FOLDER", help="for the QR cards")
    arguments = parser.parse_args()
    try:
        prepare(arguments.boot or find_boot_partition(), arguments.hotspot, arguments.save_in)
    except Refused as refusal:
        print(f"{refusal}\nNothing on the card was changed.", file=sys.stderr)
        return 2
    except OSError as error:
        print(
            f"{error}\nCheck that the card is neither locked nor full, and run this again.", file=sys.stderr
        )
        return 2
    return 0


def prepare(boot: Path, hotspot: bool, save_in: Path) -> None:
    check_card(boot)
    if save_in.resolve().is_relative_to(boot.resolve()):
        raise Refused("The QR cards hold keys, so they cannot go on the SD card. Pass --save-in FOLDER.")
    host = describe_settings(boot)
    keys = choose_keys(boot / FOLDER / "keys", hotspot)
    files = {f"keys/{name}": f"{key}\n".encode() for name, key in keys.items()}
    files["first-boot.sh"] = unix_text(Path(__file__).with_name("first-boot.sh"))
    files["source.tar.gz"] = source_archive()
    # The QR cards come first and cloud-init's file last, so that no Pi starts with keys that nobody has.
    cards = save_cards(save_in, host, keys)
    for name, content in files.items():
        write(boot / FOLDER / name, content)
    write(boot / "vendor-data", VENDOR_DATA.encode())
    print(
        "\nThe card is ready. Eject it, put it in the Pi, and plug the Pi in. It needs the internet while it",
        "installs, and restarts once. Then open this link, which holds the owner's key:",
        f"\n    {link(f'{host}.local', keys['key'])}\n",
        f"The same link is a QR code in {cards[0]}. Keep that one to yourself.",
        f"Print {cards[1]} for the table: guests can play with it, but cannot change the rig.",
        f"If the page does not open within half an hour, read {LOG} on the card.",
        sep="\n",
    )


def find_boot_partition() -> Path:
    if os.name == "nt":
        places = [Path(f"{letter}:/") for letter in string.ascii_uppercase[2:]]
    else:
        patterns = ("Volumes/bootfs*", "media/bootfs*", "media/*/bootfs*", "run/media/*/bootfs*")
        places = [place for pattern in patterns for place in Path("/").glob(pattern)]
    found = [place for place in places if is_boot_partition(place)]
    if len(found) > 1:
        raise Refused(f"There are several cards: {', '.join(map(str, found))}. Name the one to prepare.")
    if not found:
        raise Refused(
            "Found no Raspberry Pi card. Imager ejects it, so take it out and put it in again. "
            "If its drive, bootfs, is already open, give its path."
        )
    return found[0]


def is_boot_partition(place: Path) -> bool:
    return all(os.access(place / name, os.R_OK) for name in ("config.txt", "cmdline.txt"))


def check_card(boot: Path) -> None:
    if not is_boot_partition(boot):
        raise Refused(f"{boot} is not a Raspberry Pi card's boot partition, which has config.txt on it.")
    if (boot / LOG).exists():
        outcome = read(boot / LOG).strip().rpartition("\n")[2]
        raise Refused(
            f"A Pi has already started from this card. Its {LOG} ends:\n    {outcome}\n"
            "To upgrade it, see docs/install.md. To start afresh, write it again with Imager."
        )
    if (boot / "kernel7.img").exists():
        raise Refused(f"This card holds the 32-bit Raspberry Pi OS. {WRITE_AGAIN}")
    if not (boot / "user-data").exists():
        raise Refused(f"This card's system has no cloud-init, so it is older than Trixie. {WRITE_AGAIN}")
    if (boot / "firstrun.sh").exists():
        raise Refused(f"Found the settings of Imager 1 (firstrun.sh), and not cloud-init's. {WRITE_AGAIN}")
    if not settings(boot / "user-data"):
        raise Refused(f"Found no settings on this card. Imager 1 applies none to this system. {WRITE_AGAIN}")
    if read(boot / "vendor-data").strip() not in ("", VENDOR_DATA.strip()):
        raise Refused(
            "Found another program's vendor-data. Remove it, or use the installer: docs/install.md."
        )


def describe_settings(boot: Path) -> str:
    """Prints what Imager has set, and returns the host name."""
    user_data = settings(boot / "user-data")
    named = re.search(r"""^hostname:[ \t]*["']?([a-zA-Z0-9-]{1,63})""", user_data, re.MULTILINE)
    host = named[1].lower() if named else "raspberrypi"
    print(f"Found Imager's settings on {boot}, and left them as they are. The table will be called {host}.")
    if "access-points:" not in settings(boot / "network-config"):
        print("No Wi-Fi is set, so the Pi needs an Ethernet cable while it installs.")
    if not re.search("^users?:", user_data, re.MULTILINE):
        print("No user is set, so the Pi may wait for one to be typed at its own keyboard.")
    if "resize" not in read(boot / "cmdline.txt").split():  # Pi OS removes the word at its first start.
        print("A Pi may have started from this card already. If so, it will not install: write it again.")
    return host


def choose_keys(folder: Path, hotspot: bool) -> dict[str, str]:
    """A card that was prepared before keeps its keys and its hotspot, so that printed cards stay valid."""
    keys = {"key": secrets.token_urlsafe(16), "guest-key": secrets.token_urlsafe(16)}
    if hotspot or (folder / "hotspot-password").exists():
        # No letters that look alike, since it may be typed from a card.
        keys["hotspot-password"] = "".join(
            secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(12)
        )
    kept = {name: key for name in keys if len(key := read(folder / name).strip()) == len(keys[name])}
    if kept:
        print("Found Towerkeeper on it already. The program is replaced, and the keys are kept.")
    return keys | kept


def source_archive() -> bytes:
    """A copy made on Windows has lost its executable bits, and may have its line ends."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for path in sorted(
            path for name in SOURCES for path in (CHECKOUT / name, *(CHECKOUT / name).rglob("*"))
        ):
            name = path.relative_to(CHECKOUT).as_posix()
            if path.is_dir() or re.search(r"/(\.|__pycache__)", name):
                continue
            content = unix_text(path) if name.startswith("systemd/") else path.read_bytes()
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755 if path.suffix == ".sh" else 0o644
            tar.addfile(entry, io.BytesIO(content))
    return archive.getvalue()


def link(host: str, key: str) -> str:
    return f"http://{host}:{PORT}/?key={key}"


def save_cards(folder: Path, host: str, keys: dict[str, str]) -> list[Path]:
    """Never overwrites a different card, which may be the only copy of another table's key."""
    folder.mkdir(parents=True, exist_ok=True)
    saved = []
    for role, key in (("owner", keys["key"]), ("guests", keys["guest-key"])):
        drawing = draw_card(host, role, key, keys.get("hotspot-password"))
        paths = (folder / f"{host}-{role}-card{f'-{n}' * (n > 1)}.svg" for n in count(1))
        saved.append(next(path for path in paths if read(path) in ("", drawing)))
        saved[-1].touch(0o600)
        saved[-1].write_text(drawing, encoding="utf-8")
    return saved


def draw_card(host: str, role: str, key: str, password: str | None) -> str:
    """An A6 page. Each panel is a title, what its QR code holds, and a caption."""
    panels = [("Scan to open the table", link(f"{host}.local", key), f"{host}.local:{PORT}")]
    footer = "Keep this card to yourself: it can change the rig." if role == "owner" else ""
    if password:
        panels = [
            ("At home", *panels[0][1:]),
            (
                "Elsewhere: join the Wi-Fi",
                f"WIFI:T:WPA;S:{host[-32:]};P:{password};;",
                f"Password: {password}",
            ),
            ("Then open the table", link(HOTSPOT_ADDRESS, key), "If it fails, turn mobile data off"),
        ]
    side = 35 if password else 52
    parts = [text(74, 17, 9, 130, host), text(74, 98, 3.5, 130, footer)]
    for number, (title, data, caption) in enumerate(panels):
        x, top = 74 + 47 * (number - (len(panels) - 1) / 2), 57 - side / 2
        rows = enumerate(qr_code.encode(data))
        squares = "".join(f"M{n} {y}h1v1h-1z" for y, row in rows for n, dark in enumerate(row) if dark)
        place = f"translate({x - side / 2} {top}) scale({side / qr_code.SIDE:.4f})"
        parts.append(f'<path transform="{place}" d="{squares}" fill="#000" shape-rendering="crispEdges"/>')
        parts += [
            text(x, top - 5, side / 11, side + 20, title),
            text(x, top + side + 8, 3, side + 20, caption),
        ]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="148mm" height="105mm" viewBox="0 0 148 105" '
        'font-family="sans-serif" text-anchor="middle" fill="#1d1740">'
        f'<rect x="2" y="2" width="144" height="101" rx="5" fill="#fff" stroke="#1d1740" stroke-width=".5"/>'
        f"{''.join(parts)}</svg>\n"
    )


def text(x: float, y: float, size: float, room: float, words: str) -> str:
    """Shrinks to fit `room`, taking a letter to be two thirds as wide as it is tall."""
    return f'<text x="{x}" y="{y}" font-size="{min(size, 1.5 * room / (len(words) or 1)):.2f}">{words}</text>'


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""


def settings(path: Path) -> str:
    """Without comments, which are all that Pi OS's own files hold."""
    return re.sub(r"(?m)^[ \t]*#.*", "", read(path)).strip()


def unix_text(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


def write(path: Path, content: bytes) -> None:
    """In place, so that no second copy of a key stays in the card's free space."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("r+b" if path.exists() else "wb") as file:
        file.write(content)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())


if __name__ == "__main__":
    sys.exit(main())
