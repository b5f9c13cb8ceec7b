"""The guests' key, and screens that join by a code. Every server here listens on loopback."""

import json
import re

import pytest

from tests.web.listener import Listener
from towerkeeper.config import Config, TableSection
from towerkeeper.web import join
from towerkeeper.web.client import KEY_REPLACED
from towerkeeper.web.key import Role, ensure_key, read_key

START = {"move": "start", "game": "tipsy-tower", "players": ["Red", "Blue"]}


@pytest.fixture
def served(serving):
    return serving(Config(table=TableSection(name="<b>Den $code")), keyed=True)


@pytest.fixture
def owner(served):
    return {"Authorization": f"Bearer {read_key(served.folder)}"}


@pytest.fixture
def guest(served, towerkeeper):
    key = json.loads(towerkeeper("link", "--guest", "--json", "--state", served.folder).out)["key"]
    return {"Authorization": f"Bearer {key}"}


def cookie(answer):
    return {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}


def code_on(answer):
    return re.search(r'class="code">([\d ]+)<', answer.body.decode())[1]


def test_a_phone_with_an_old_card_is_told_so_and_a_new_screen_is_not(served, guest, towerkeeper):
    old_key = read_key(served.folder, Role.GUEST)
    towerkeeper("link", "--guest", "--new-key", "--json", "--state", served.folder)

    scanned = served.get(f"/?key={old_key}")

    for answer in (scanned, served.get("/", **cookie(scanned)), served.get("/api/state", **guest)):
        assert (answer.status, b"out of date" in answer.body) == (401, True)
    assert b"out of date" not in served.get("/").body


def test_the_owner_downloads_a_backup_that_restores(served, owner, towerkeeper, tmp_path):
    served.harness.service.config_file = tmp_path / "rig.toml"
    (tmp_path / "rig.toml").write_text("# mine")
    served.post("/api/moves", START, **owner)

    answer = served.get("/api/backup.zip", **owner)

    (tmp_path / "table.zip").write_bytes(answer.body)
    assert 'attachment; filename="towerkeeper-' in answer.headers["Content-Disposition"]
    assert towerkeeper("restore", tmp_path / "table.zip", "--state", new := tmp_path / "new").status == 0
    assert "Tipsy Tower" in towerkeeper("history", "--state", new).out
    assert (read_key(new), (new / "config.toml").read_text()) == (read_key(served.folder), "# mine")


def test_a_guest_plays(served, guest):
    assert served.post("/api/moves", START, **guest).status == 200
    assert {served.get(path, **guest).status for path in ("/", "/api/history", "/api/health")} == {200}
    assert served.get("/api/access", **guest).json == {"keyed": True, "owner": False}


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/api/calibration"),
        ("GET", "/api/backup.zip"),
        ("POST", "/api/calibration/start"),
        ("GET", "/api/%63alibration"),
        ("POST", "/api/drill/start"),
        ("GET", "/api/disputes/1.zip"),
        ("GET", "/api/profile"),
        ("POST", "/api/names/forget"),
    ],
)
def test_a_guest_is_kept_from_what_is_the_owners(served, guest, owner, method, path):
    refusal = served.ask(method, path, **guest)

    assert (refusal.status, "owner" in refusal.json["error"]) == (403, True)
    assert served.ask(method, path, **owner).status not in (401, 403)


def test_a_new_guests_key_leaves_the_owner_in_and_a_new_key_shuts_out_both(served, guest, owner, towerkeeper):
    with Listener(served, **guest) as page:
        towerkeeper("link", "--guest", "--new-key", "--state", served.folder)
        assert page.close_code() == KEY_REPLACED
    newer = {"Authorization": f"Bearer {read_key(served.folder, Role.GUEST)}"}
    assert [served.get("/api/state", **key).status for key in (guest, newer, owner)] == [401, 200, 200]

    towerkeeper("link", "--new-key", "--state", served.folder)

    assert [served.get("/api/state", **key).status for key in (newer, owner)] == [401, 401]


def test_an_owner_who_scans_the_guests_card_stays_the_owner(served):
    kept = cookie(served.get(f"/?key={read_key(served.folder)}"))

    kept = cookie(served.get(f"/?key={ensure_key(served.folder, Role.GUEST)}", **kept))

    assert served.get("/api/access", **kept).json["owner"]


@pytest.mark.parametrize(("by", "as_owner"), [("guest", False), ("owner", False), ("owner", True)])
def test_a_screen_joins_by_its_code_and_no_other_does(served, request, by, as_owner):
    tv, other = served.get("/"), served.get("/")
    assert (tv.status, code_on(served.get("/", **cookie(tv)))) == (401, code_on(tv))
    assert "&lt;b&gt;Den $code" in tv.body.decode()

    approval = {"code": code_on(tv), "owner": as_owner}
    assert served.post("/api/screens", approval, **request.getfixturevalue(by)).status == 200

    assert served.get("/", **cookie(other)).status == 401
    assert served.get("/api/access", **cookie(served.get("/", **cookie(tv)))).json["owner"] == as_owner
    assert served.get("/", **cookie(tv)).status == 401


def test_only_a_key_approves_and_never_with_more_than_its_own_powers(served, guest):
    tv = served.get("/")

    assert served.post("/api/screens", {"code": code_on(tv)}, **cookie(tv)).status == 401
    assert served.post("/api/screens", {"code": code_on(tv), "owner": True}, **guest).status == 403
    assert served.post("/api/screens", {"code": "12"}, **guest).status == 409
    assert served.get("/", **cookie(tv)).status == 401


def test_a_code_ends_when_its_screen_is_gone_or_it_is_old():
    screens = join.WaitingScreens()
    gone, staying = screens.visit("", "a", 0), screens.visit("", "b", 0)
    assert screens.visit(staying.ticket, "b", 60) is staying
    assert not screens.approve(gone.code, "key", 61)
    for now in range(120, join.LIFE_S + 1, 60):
        assert screens.visit(staying.ticket, "b", now) is staying
    assert not screens.approve(staying.code, "key", join.LIFE_S + 1)


def test_one_address_that_keeps_asking_crowds_out_only_itself():
    screens = join.WaitingScreens()
    tv = screens.visit("", "tv", 0)
    codes = [screens.visit("", "pest", 1).code for _ in range(200)]

    assert sum(screens.approve(code, "key", 2) for code in codes) == join.MOST_PER_ADDRESS
    assert screens.approve(tv.code, "key", 2)
