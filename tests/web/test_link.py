"""`towerkeeper link`"""

import io
import json
import re
import stat
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
import segno

from towerkeeper.web.addresses import local_name
from towerkeeper.web.key import Role, read_key

SVG = "{http://www.w3.org/2000/svg}"
HOTSPOT = 'ssid = "a;b"\npassword = "p<w>12345"\naddress = "10.42.0.1"'


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text('[table]\nname = "<Bar> & grill"\n[web]\nhost = "0.0.0.0"\nport = 8001\n')
    return path


def squares(data):
    matrix = segno.make_qr(data, error="m").matrix
    return [(str(x), str(y)) for y, row in enumerate(matrix) for x, dark in enumerate(row) if dark]


def test_the_link_carries_the_key_which_stays_until_it_is_replaced(towerkeeper, config, tmp_path):
    first, again, new = (
        json.loads(towerkeeper("link", "--config", config, "--json", *more).out)
        for more in ([], [], ["--new-key"])
    )

    assert first["url"] == f"http://{local_name()}:8001/?key={first['key']}"
    assert first == again
    assert first["key"] != new["key"] == read_key(tmp_path / "state")


def test_the_terminal_shows_the_links_own_qr_code(towerkeeper, config, tmp_path):
    shown = towerkeeper("link", "--config", config, "--host", "192.0.2.7").out

    link, code = f"http://192.0.2.7:8001/?key={read_key(tmp_path / 'state')}", io.StringIO()
    segno.make_qr(link).terminal(code, compact=True, border=2)
    assert shown == f"{code.getvalue()}{link}\n"


def test_a_service_on_loopback_is_said_to_be_out_of_a_phones_reach(towerkeeper, config):
    assert "--host 0.0.0.0" in towerkeeper("link", "--config", config, "--host", "127.0.0.1").out


@pytest.mark.parametrize(("address", "first"), [("10.42.0.1", "10.42.0.1"), ("192.0.2.7", local_name())])
def test_the_hotspots_link_comes_first_only_while_it_is_open(
    towerkeeper, config, monkeypatch, address, first
):
    config.with_name("hotspot.toml").write_text(HOTSPOT)
    monkeypatch.setattr(import_module("towerkeeper.cli.link"), "network_addresses", lambda: [address])

    said = json.loads(towerkeeper("link", "--config", config, "--json").out)

    hosts = [urlsplit(link).hostname for link in (said["url"], *said["others"])]
    assert hosts[0] == first
    assert sorted(hosts) == sorted({local_name(), address, "10.42.0.1"})


def test_the_card_works_at_home_and_on_the_hotspot_and_names_stay_text(towerkeeper, config, tmp_path):
    config.with_name("hotspot.toml").write_text(HOTSPOT)
    card = tmp_path / "card.svg"

    assert towerkeeper("link", "--config", config, "--card", card).status == 0

    drawing = ElementTree.parse(card)
    key = read_key(tmp_path / "state", Role.GUEST)
    home, away = (f"http://{host}:8001/?key={key}" for host in (local_name(), "10.42.0.1"))
    codes = [re.findall(r"M(\d+) (\d+)", path.get("d")) for path in drawing.iter(f"{SVG}path")]
    assert codes == [squares(home), squares(r"WIFI:T:WPA;S:a\;b;P:p<w>12345;;"), squares(away)]
    assert "stay connected" in card.read_text()
    assert {"<Bar> & grill", "Password: p<w>12345"} <= {text.text for text in drawing.iter(f"{SVG}text")}
    assert stat.S_IMODE(card.stat().st_mode) == 0o600
    assert towerkeeper("link", "--config", config, "--card", "-").out == card.read_text()


def test_a_card_has_the_owners_key_only_if_that_is_asked_for(towerkeeper, config, tmp_path):
    card = ElementTree.fromstring(towerkeeper("link", "--config", config, "--owner", "--card", "-").out)

    link = f"http://{local_name()}:8001/?key={read_key(tmp_path / 'state')}"
    assert re.findall(r"M(\d+) (\d+)", card.find(f"{SVG}path").get("d")) == squares(link)


def test_the_crib_has_this_rigs_games_and_no_key(towerkeeper, config, tmp_path):
    config.write_text('[table]\nname = "<Bar> & grill"\nhidden_games = ["teeter-tower"]')
    crib = tmp_path / "crib.svg"

    assert str(crib) in towerkeeper("link", "--config", config, "--crib", crib).out

    texts = [text.text for text in ElementTree.parse(crib).iter(f"{SVG}text")]
    assert {"<Bar> & grill", "Tipsy Tower", "Tower of Power", "Undo the last call"} <= {*texts}
    assert "Teeter Tower" not in texts
    assert read_key(tmp_path / "state") not in crib.read_text()


def test_a_new_key_is_made_even_if_only_the_crib_is_printed(towerkeeper, tmp_path):
    old = json.loads(towerkeeper("link", "--json").out)["key"]

    crib = towerkeeper("link", "--new-key", "--crib", "-").out

    assert ElementTree.fromstring(crib).tag == f"{SVG}svg"
    assert read_key(tmp_path / "state") not in (old, None)


def test_the_manual_shows_the_crib_as_it_is(towerkeeper):
    assert (
        towerkeeper("link", "--crib", "-").out
        == (Path(__file__).parents[2] / "docs/img/crib.svg").read_text()
    )


def test_a_mistake_is_named_and_costs_no_key(towerkeeper, config, tmp_path):
    key = json.loads(towerkeeper("link", "--config", config, "--json").out)["key"]
    mistakes = {
        "card.svg": ("--new-key", "--card", tmp_path / "card.pdf"),
        "crib.svg": ("--new-key", "--crib", tmp_path / "crib.pdf"),
        "two pages": ("--card", tmp_path / "one.svg", "--crib", tmp_path / "one.svg"),
        "Cannot write the card": ("--card", tmp_path / "nowhere" / "card.svg"),
        "Cannot keep the key": ("--state", config / "state"),
    }
    for said, arguments in mistakes.items():
        ran = towerkeeper("link", "--config", config, *arguments)
        assert ran.status == 2
        assert said in ran.err
    assert read_key(tmp_path / "state") == key
