"""/api/settings, and how it combines with the config file."""

import zipfile

import pytest

from towerkeeper.config import Config, Speech, TableSection
from towerkeeper.service.settings import FILE_NAME, Settings
from towerkeeper.store.backup import write_backup
from towerkeeper.web.key import Role, ensure_key

PATH = "/api/settings"
FILE = Config(table=TableSection(name="den"), speech=Speech(volume=70), boxes={"teeter-tower": {"dice": 40}})
CHANGES = {
    "table": {"name": "Küche", "hidden_games": ["tipsy-tower"]},
    "speech": {"level": "calls"},
    "boxes": {"tipsy-tower": {"pawns": 20}},
}


def test_settings_hold_at_once_and_after_a_restart_and_are_in_a_backup(serving, tmp_path):
    served = serving(FILE)
    changed = served.post(PATH, CHANGES).json

    assert (changed["table"]["name"], changed["speech"]["volume"]) == ("Küche", 70)
    assert changed["boxes"] == {"teeter-tower": {"dice": 40}, "tipsy-tower": {"pawns": 20}}
    assert [game["hidden"] for game in served.get("/api/games").json["games"]] == [True, False, False]
    served.until(lambda: served.harness.view.prompt.startswith("Teeter Tower?"))
    assert served.start("tipsy-tower", "Ann", "Bob")["piles"] == {"Ann": 10, "Bob": 10}
    assert served.harness.said[-1] == "Tipsy Tower. Ann begins."

    served.shut()
    served.reboot()
    assert served.open().get(PATH).json == changed == served.post(PATH, changed).json
    write_backup(tmp_path / "backup.zip", served.folder, None)
    assert f"state/{FILE_NAME}" in zipfile.ZipFile(tmp_path / "backup.zip").namelist()

    back = served.post(PATH, {"table": {"name": None}, "boxes": None}).json
    assert (back["table"]["name"], back["boxes"], back["speech"]["level"]) == ("den", FILE.boxes, "calls")


def test_a_bad_value_is_refused_by_name_and_nothing_changes(served, program):
    program("espeak-ng")
    before = served.get(PATH).json
    for patch, name in [
        ({"speech": {"volume": 101}, "table": {"name": "kept out"}}, "speech.volume"),
        ({"speech": {"volume": True}}, "speech.volume"),
        ({"speech": {"volum": 5}}, "Did you mean speech.volume?"),
        ({"speech": {"volum": None}}, "speech.volum"),
        ({"speech": {"level": "loud"}}, "speech.level is one of"),
        ({"speech": {"voice": "nobody"}}, "speech.voice"),
        ({"speech": {"piper_voice": "../other"}}, "speech.piper_voice"),
        ({"speech": {"device": "null"}}, "speech.device can be set only in the config file"),
        ({"web": {"port": 1}}, "web can be set only in the config file"),
        ({"table": 3}, "table"),
        ({"table": {"name": " "}}, "table.name"),
        ({"table": {"hidden_games": ["chess"]}}, "table.hidden_games"),
        ({"table": {"hidden_games": list(served.harness.core.games)}}, "hides every game"),
        ({"boxes": {"chess": {"pawns": 8}}}, "boxes"),
        ({"boxes": {"tipsy-tower": {"pawns": 99}}}, "boxes.tipsy-tower.pawns"),
        ({"boxes": {"teeter-tower": {"dice": 5}}}, "boxes.teeter-tower"),
    ]:
        answer = served.post(PATH, patch)
        assert (answer.status, name in answer.json.get("error", "")) == (400, True), (patch, answer.json)

    assert served.get(PATH).json == before


def test_they_are_the_owners(serving):
    served = serving(keyed=True)
    guest = f"Bearer {ensure_key(served.folder, Role.GUEST)}"

    assert served.get(PATH, Authorization=guest).status == 403
    assert served.post(PATH, CHANGES, Authorization=guest).status == 403


def test_the_two_buttons_mute_it_even_when_nothing_can_be_saved(served):
    (served.folder / FILE_NAME).mkdir()
    assert "Cannot save" in served.post(PATH, CHANGES).json["error"]

    served.act("press", button="both", seconds=1.2)
    served.until(lambda: served.harness.said[-1] == "")
    served.start("tipsy-tower", "Ann", "Bob")
    assert (served.get(PATH).json["table"]["sound"], served.harness.said[-1]) == (False, "")

    served.act("press", button="both", seconds=1.2)
    served.until(lambda: served.harness.said[-1])
    assert served.state["moves"] == 1


@pytest.mark.parametrize(
    ("saved", "name"),
    [
        ('{"table": {"name": "Küche", "hidden_games": ["removed"]}}', "Küche"),
        ('{"table"', "den"),
        ("[]", "den"),
    ],
)
def test_saved_settings_never_keep_the_service_from_starting(tmp_path, caplog, saved, name):
    (tmp_path / FILE_NAME).write_text(saved)

    assert Settings(FILE, tmp_path).config.table.name == name
    assert FILE_NAME in caplog.text
