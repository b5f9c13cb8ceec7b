"""The routes of the drill, the profiles and the disputes."""

import pytest

from towerkeeper.detect import Profile
from towerkeeper.store.calibration import Calibration

TIPSY = {"game": "tipsy-tower"}


def profile(served):
    return next(
        each for each in served.get("/api/profiles").json["profiles"] if each["game"] == TIPSY["game"]
    )


def test_a_drill_is_no_part_of_the_game_that_it_pauses_nor_of_a_calibration(served):
    served.start("teeter-tower", "Red")
    served.sensed("place", piece="tile")
    moves = served.state["moves"]

    assert served.post("/api/drill/start", TIPSY).status == 200
    served.until(lambda: served.get("/api/drill").json["run"]["number"] == 1)
    spoken = len(served.harness.said)
    served.post("/api/drill/act", {"step": 1})
    served.until(lambda: served.get("/api/drill").json["run"]["done"] == 1)
    assert "Put a pawn on, as you would in a game." in list(served.harness.said)[spoken:]
    refused = [
        served.post("/api/drill/skip", {"step": 1}),
        served.post("/api/drill/start", TIPSY),
        served.post("/api/calibration/start"),
        served.post("/api/resume"),
    ]
    served.post("/api/calibration/cancel")
    assert served.get("/api/drill").json["run"]
    assert served.post("/api/drill/cancel").json["run"] is None
    served.post("/api/resume")
    served.wait(5)

    assert [answer.status for answer in refused] == [409] * 4
    assert (served.state["moves"], served.state["question"], served.state["mismatch"]) == (moves, None, None)
    served.sensed("place", piece="die")


def test_holding_undo_gives_a_drill_up(served):
    served.post("/api/drill/start", TIPSY)
    served.act("press", button="undo", seconds=1.5)
    served.until(lambda: served.get("/api/drill").json["run"] is None)

    assert served.start("tipsy-tower", "Red", "Blue")["moves"] == 1


def test_a_drill_says_what_it_lacks(served):
    served.harness.core.recalibrate(Calibration())
    served.wait(0.5)
    assert "Calibrate first" in served.post("/api/drill/start", TIPSY).json["error"]
    assert "no game 'chess'" in served.post("/api/drill/start", {"game": "chess"}).json["error"]
    assert served.post("/api/drill/skip", {"step": 0}).status == 409
    assert not served.harness.view.calibrating


def test_an_owner_has_it_forget(served):
    file = served.folder / "mock" / "profiles" / "tipsy-tower.json"
    served.harness.service.learner.profiles.keep(Profile(game="tipsy-tower", piece_grams=2.1))
    assert (profile(served)["learnt"], file.exists()) == (["A pawn: 2.10 g"], True)

    served.post("/api/profiles/forget", TIPSY)
    assert (profile(served)["learnt"], file.exists()) == ([], False)


@pytest.mark.parametrize("name", ["1.zip", "00001-tipsy-tower", "..%2Fmock.zip"])
def test_a_dispute_that_is_not_there_is_not_found(served, name):
    assert served.get("/api/disputes").json == {"disputes": []}
    assert served.get(f"/api/disputes/{name}").status == 404
