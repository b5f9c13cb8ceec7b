"""Every game is a labelled recording."""

import json
import zipfile

from tests.web.served import Served
from towerkeeper.referee.commands import Pause, TakeBack
from towerkeeper.rules import Fell, Placed

TIPSY = "tipsy-tower"


def actions(table):
    return [truth.action for truth in table.service.recorder.latest.truths()]


def test_a_game_is_downloaded_scored_and_learnt_from_and_names_nobody(tmp_path, towerkeeper):
    served, file = Served(tmp_path / "state").open(), tmp_path / "game.zip"
    served.speed = 100
    try:
        assert served.get("/api/recording.zip").status == 404
        served.start(TIPSY, "Zebedee", "Quentin")
        for act in ("place", "place", "knock"):
            served.wait(3)
            served.move("roll") if act == "place" else None
            served.sensed(act)
        served.wait(3)
        file.write_bytes(served.get("/api/recording.zip").body)
        recorded = towerkeeper("record", tmp_path / "raw", "--seconds", 1, "--state", served.folder)
        assert (recorded.status, served.state["paused"]) == (0, False), recorded.err
    finally:
        served.close()

    score = json.loads(towerkeeper("score", file, "--json").out)
    assert (score["calls"], score["right"], score["falls_caught"]) == (3, 3, 1)
    assert towerkeeper("learn", file, "--out", tmp_path / "profile.json").status == 0
    assert (tmp_path / "raw" / "load.csv").read_text().count("\n") > 50
    with zipfile.ZipFile(file) as archive:
        assert not any(b"Zebedee" in archive.read(name) for name in archive.namelist())


def test_corrections_are_its_truth_a_pause_is_left_out_and_a_new_game_replaces_it(table):
    table.start(TIPSY, "Red", "Blue")
    table.take_turns(1)
    table.press("roll")
    table.by_phone(Placed(piece="pawn"))
    table.do("place")
    table.do("knock")
    table.order(TakeBack())
    assert actions(table) == ["place", "place", "undone"]
    table.by_phone(Fell(piece="pawn"))
    assert actions(table) == ["place", "place", "knock"]

    table.order(Pause())
    paused_at = table.clock.now()
    table.do("knock")
    assert actions(table) == ["place", "place", "knock"]
    assert not list(table.service.recorder.latest.buffer.samples(after=paused_at))

    table.start(TIPSY, "Red", "Blue")
    table.wait(0.2)
    assert actions(table) == []
