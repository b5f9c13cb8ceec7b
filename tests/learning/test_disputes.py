import io
import json
import zipfile
from pathlib import Path

import pytest

from towerkeeper.config import Config, Mqtt, TableSection
from towerkeeper.games import read_move
from towerkeeper.referee.commands import Answer, Matches, Pause, Resume, TakeBack
from towerkeeper.rules import Fell, Roll
from towerkeeper.store.disputes import Dispute, dispute_files, dispute_ids, read_dispute, save_dispute
from towerkeeper.web.recordings import zipped

TIPSY = "tipsy-tower"


@pytest.fixture
def fallen(set_up):
    config = Config(table=TableSection(name="Attic"), mqtt=Mqtt(username="gatekeeper", password="sesame"))
    table = set_up(config)
    table.start(TIPSY, "Zebedee", "Quentin")
    table.take_turns(3)
    table.do("knock", count=2)
    return table


def zip_dispute(folder, name):
    return zipped(name, dispute_files(folder, name)).read()


def disputes(folder):
    return [read_dispute(folder, name) for name in dispute_ids(folder)]


def test_six_presses_of_one_correction_make_one_dispute_and_the_next_makes_another(fallen, tmp_path):
    fallen.order(TakeBack())
    for _ in range(2):
        fallen.by_phone(Fell(piece="pawn"))
        fallen.order(TakeBack())
    fallen.order(Matches())
    [first] = disputes(tmp_path)

    fallen.take_turns(1)
    fallen.order(TakeBack())

    assert first["call"] == "2 pawns fell"
    assert first["correction"] == [
        "Undone: 2 pawns fell",
        *["Called by hand: a pawn fell", "Undone: a pawn fell"] * 2,
        "The table was kept as it was",
    ]
    [event] = first["events"]
    assert (event.event, bool(event.why), event.confidence > 0.9) == ("fell", True, True)
    before = next(grams for at, grams, *_ in first["points"] if at > event.at - 1)
    assert before - first["points"][-1][1] == pytest.approx(4, abs=1)
    assert [each["call"] for each in disputes(tmp_path)] == ["a pawn was placed", "2 pawns fell"]


def test_its_file_holds_the_call_even_after_90_seconds(fallen, tmp_path, towerkeeper):
    fallen.wait(90)
    fallen.order(TakeBack())
    [name], file = dispute_ids(tmp_path), tmp_path / "report.zip"
    file.write_bytes(zip_dispute(tmp_path, name))

    told = [json.loads(line) for line in towerkeeper("detect", file, "--json").out.splitlines()]
    score = json.loads(towerkeeper("score", file, "--json").out)

    [event] = read_dispute(tmp_path, name)["events"]
    [fall] = (line for line in told if line["event"] == "fell" and line["final"])
    assert (fall["at"], fall["grams"]) == pytest.approx((event.at, event.grams), abs=0.1)
    assert (score["right"], score["wrong"], score["false_falls"]) == (3, 1, 1)
    assert read_dispute(tmp_path, name)["points"]


def test_after_a_restart_it_says_that_the_call_is_too_old(fallen, tmp_path, towerkeeper):
    fallen.restart()
    fallen.wait(3)
    fallen.order(TakeBack())

    [dispute] = disputes(tmp_path)
    assert (dispute["call"], "too old" in dispute["problem"]) == ("2 pawns fell", True)
    assert "too old" in towerkeeper("detect", tmp_path / "black-box" / dispute["id"]).err


def test_a_dispute_of_version_0_2_is_listed_and_replays(towerkeeper):
    state = Path(__file__).with_name("format-1") / "state"

    [dispute] = disputes(state)
    score = json.loads(towerkeeper("score", state / "black-box" / dispute["id"], "--json").out)

    assert (dispute["correction"][0], dispute["problem"]) == ("Undone: a pawn fell", None)
    assert (score["calls"], score["falls"], bool(dispute["points"])) == (2, 1, True)


def test_the_oldest_disputes_make_room_and_other_files_stay(tmp_path, monkeypatch):
    monkeypatch.setattr("towerkeeper.store.disputes.MAX_BYTES", 150_000)

    def save():
        return save_dispute(tmp_path, Dispute(game=TIPSY), {"load.csv": [bytes(20_000)]})

    (save().parent / "notes.txt").write_text("mine")
    names = [save().name for _ in range(20)]

    *kept, notes = sorted(path.name for path in (tmp_path / "black-box").iterdir())
    assert (notes, kept) == ("notes.txt", names[-len(kept) :])
    assert 1 < len(kept) < 8


def test_its_file_holds_the_circumstances_and_no_name_or_password(fallen, tmp_path):
    fallen.by_phone(
        read_move({"move": "amend", "piles": {"Zebedee": 11}, "on_tower": 2, "turn": "Zebedee"}, TIPSY)
    )
    [name] = dispute_ids(tmp_path)

    with zipfile.ZipFile(io.BytesIO(zip_dispute(tmp_path, name))) as archive:
        files = {each.removeprefix(f"{name}/"): archive.read(each) for each in archive.namelist()}

    note = json.loads(files["dispute.json"])
    assert (note["call"], note["correction"]) == ("2 pawns fell", ["The score was fixed"])
    assert note["version"]
    assert json.loads(files["config.json"])["thresholds"]["settle_s"] == 3
    assert json.loads(files["calibration.json"])["counts_per_gram"]
    assert json.loads(files["profile.json"])["game"] == TIPSY
    for secret in (b"Zebedee", b"Quentin", b"Attic", b"gatekeeper", b"sesame"):
        assert not any(secret in content for content in files.values())


def test_a_press_that_the_prompt_asks_for_is_no_dispute(table, tmp_path):
    table.start("tower-of-power", "Red", "Blue")
    for _ in range(3):
        table.by_phone(Roll(face=6))
        table.do("place")
    table.do("knock")
    table.do("place", grams=150)
    assert "Press Roll if its weight has changed" in table.view.prompt

    table.press("roll")
    assert (table.state.phase, disputes(tmp_path)) == ("roll", [])


def test_an_answer_is_no_dispute_and_a_missed_fall_is_one(table, tmp_path):
    table.start(TIPSY, "Red", "Blue")
    table.press("roll")
    table.order(Pause())
    table.do("place")
    table.order(Resume())
    table.wait(2)
    table.order(Answer(table.view.question.id, 0))
    assert not dispute_ids(tmp_path)

    table.take_turns(1)
    table.wait(15)
    table.by_phone(Fell(piece="pawn"))

    [dispute] = disputes(tmp_path)
    truths = (tmp_path / "black-box" / dispute["id"] / "truth.jsonl").read_text().splitlines()
    assert (dispute["call"], dispute["correction"]) == (None, ["Called by hand: a pawn fell"])
    assert [json.loads(line)["action"] for line in truths] == ["place", "knock"]


@pytest.mark.parametrize("note", [None, "{", "[]"])
def test_a_dispute_with_no_note_or_a_damaged_one_is_still_listed(tmp_path, note):
    (folder := tmp_path / "black-box" / "00003-teeter-tower").mkdir(parents=True)
    if note:
        (folder / "dispute.json").write_text(note)

    assert [(each["id"], each["game"]) for each in disputes(tmp_path)] == [(folder.name, "teeter-tower")]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (None, "no zip file"),
        (["notes.txt"], "one recording's"),
        (["a/load.csv", "b/load.csv"], "one recording's"),
    ],
)
def test_a_zip_of_something_else_names_the_cause(tmp_path, towerkeeper, names, cause):
    (file := tmp_path / "other.zip").write_text("text")
    if names:
        with zipfile.ZipFile(file, "w") as archive:
            for name in names:
                archive.writestr(name, "")

    ran = towerkeeper("detect", file)

    assert (ran.status, cause in ran.err) == (2, True)
