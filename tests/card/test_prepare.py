"""What card/prepare.py does to a boot partition. tests/system/test_card.py boots one."""

import re
import runpy
import shutil
import tarfile

import pytest
import segno

from tests.card.imager import CHECKOUT, FILES, prepare, write_card
from towerkeeper.config import Web
from towerkeeper.web.key import read_key

qr_code = runpy.run_path(CHECKOUT / "card" / "qr_code.py")


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def squares(text):
    rows = enumerate(qr_code["encode"](text))
    return "".join(f"M{x} {y}h1v1h-1z" for y, row in rows for x, dark in enumerate(row) if dark)


@pytest.mark.parametrize("length", [1, 50, 67, 134])
def test_the_qr_code_is_the_one_that_segno_makes(length, monkeypatch):
    # segno pads data that ends on a whole byte with one more, which the standard does not ask for.
    monkeypatch.setattr(segno.encoder, "write_padding_bits", lambda *_: None)
    text = ("http://tower.local:8470/?key=Az_-09" * 4)[:length]

    theirs = segno.make_qr(text, version=6, error="l", mask=0, mode="byte", boost_error=False)

    assert qr_code["encode"](text) == [list(map(bool, row)) for row in theirs.matrix]


def test_it_prints_the_owners_link_saves_both_cards_and_leaves_imagers_files_alone(tmp_path):
    boot = write_card(tmp_path / "bootfs")

    ran = prepare(boot)

    keys, link = boot / "towerkeeper" / "keys", f"http://tower.local:{Web().port}/?key="
    owners, guests = link + read_key(keys), link + read_key(keys, "guest-key")
    assert (ran.returncode, owners in ran.stdout, owners != guests) == (0, True, True)
    assert squares(owners) in (tmp_path / "tower-owner-card.svg").read_text()
    assert squares(guests) in (tmp_path / "tower-guests-card.svg").read_text()
    assert {name: (boot / name).read_text() for name in FILES} == FILES


def test_a_second_run_keeps_the_keys_and_the_hotspot_and_says_so(tmp_path):
    boot = write_card(tmp_path / "bootfs")
    first, before = prepare(boot, "--hotspot"), contents(tmp_path)

    second = prepare(boot)

    after = contents(tmp_path)
    assert {name for name in after if after[name] != before.get(name)} <= {"bootfs/towerkeeper/source.tar.gz"}
    assert "the keys are kept" in second.stdout
    assert re.findall(r"http\S+", first.stdout) == re.findall(r"http\S+", second.stdout)


def test_another_sd_card_with_the_same_name_does_not_overwrite_the_first_ones_qr_cards(tmp_path):
    prepare(write_card(tmp_path / "one"))
    first = (tmp_path / "tower-owner-card.svg").read_text()

    assert "tower-owner-card-2.svg" in prepare(write_card(tmp_path / "two")).stdout
    assert (tmp_path / "tower-owner-card.svg").read_text() == first


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"firstrun.sh": "#!/bin/bash\n"}, "the settings of Imager 1"),
        ({"user-data": "#cloud-config\n\n#hostname: raspberrypi\n"}, "Imager 1 applies none"),
        ({"user-data": None}, "older than Trixie"),
        ({"kernel7.img": ""}, "32-bit"),
        ({"config.txt": None}, "not a Raspberry Pi card's boot partition"),
        ({"vendor-data": "#cloud-config\ntimezone: UTC\n"}, "another program's vendor-data"),
        ({"towerkeeper-log.txt": "==> Building\nTowerkeeper is installed.\n"}, "Towerkeeper is installed."),
    ],
)
def test_a_card_that_would_not_install_is_left_unchanged_and_told_why(tmp_path, changes, words):
    boot = write_card(tmp_path / "bootfs", changes)
    before = contents(tmp_path)

    ran = prepare(boot)

    assert (ran.returncode, words in ran.stderr, contents(tmp_path)) == (2, True, before)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"network-config": "#network:\n#  access-points:\n"}, "needs an Ethernet cable"),
        ({"user-data": "#cloud-config\ntimezone: UTC\n"}, "http://raspberrypi.local"),
        ({"user-data": '\ufeff#cloud-config\r\nhostname: "pub-3" # Mine\r\n'}, "http://pub-3.local"),
        ({"cmdline.txt": "console=tty1 rootwait"}, "may have started from this card"),
    ],
)
def test_it_says_what_it_found(tmp_path, changes, words):
    ran = prepare(write_card(tmp_path / "bootfs", changes))

    assert (ran.returncode, words in ran.stdout) == (0, True)


def test_the_qr_cards_are_never_saved_on_the_sd_card(tmp_path):
    boot = write_card(tmp_path / "bootfs")

    assert prepare(boot, "--save-in", boot / "cards").returncode == 2


def test_a_copy_made_on_windows_gives_scripts_that_run(tmp_path):
    copy, boot = tmp_path / "copy", write_card(tmp_path / "bootfs")
    for name in ("card", "systemd"):
        shutil.copytree(CHECKOUT / name, copy / name, copy_function=shutil.copyfile)
    for name in ("pyproject.toml", "README.md", "LICENSE", "controller", "hw/towerkeeper_hw"):
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).touch()
    for script in copy.glob("*/*.sh"):
        script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))

    assert prepare(boot, checkout=copy).returncode == 0

    with tarfile.open(boot / "towerkeeper" / "source.tar.gz") as tar:
        assert tar.getmember("systemd/install.sh").mode == 0o755
        assert tar.extractfile("systemd/install.sh").read() == (CHECKOUT / "systemd/install.sh").read_bytes()
    assert b"\r" not in (boot / "towerkeeper" / "first-boot.sh").read_bytes()
