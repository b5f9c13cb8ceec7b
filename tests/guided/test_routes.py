import pytest

from tests.web.served import Served
from towerkeeper.service.messages import Tick
from towerkeeper.store.calibration import load_calibration

PATH = "/api/calibration"


@pytest.fixture
def served(tmp_path):
    served = Served(tmp_path / "state").open()
    served.speed = 40
    yield served
    served.close()


def measure(served, step, answer=""):
    assert served.post(f"{PATH}/measure", {"step": step, "answer": answer}).status == 200
    served.until(lambda: not served.get(PATH).json["run"]["measuring"])
    return served.get(PATH).json["run"]


def test_a_run_pauses_the_game_and_is_put_in_force_only_when_saved(served):
    served.start("tipsy-tower", "Red", "Blue")
    before = served.harness.core.calibration

    served.post(f"{PATH}/start")
    measure(served, 0)
    served.post(f"{PATH}/act", {"step": 1})
    served.until(lambda: not served.harness.simulation.table.busy)
    assert measure(served, 1, 50)["changed"]
    assert served.harness.core.calibration == before
    assert served.post(f"{PATH}/save").json["run"] is None

    served.wait(0.2)
    saved = load_calibration(served.folder / "mock")
    assert served.harness.core.calibration == saved
    assert saved.counts_per_gram == pytest.approx(2 * before.counts_per_gram, rel=0.005)
    assert (served.state["paused"], served.state["moves"]) == (True, 1)


def test_a_double_tap_skips_one_step_and_cancelling_saves_nothing(served):
    served.post(f"{PATH}/start")
    measure(served, 0)

    assert [served.post(f"{PATH}/skip", {"step": 1}).status for _ in range(2)] == [200, 409]
    assert served.post(f"{PATH}/cancel").json["run"] is None
    assert served.post(f"{PATH}/save").status == 409
    assert load_calibration(served.folder / "mock") is None


def test_a_step_is_done_again_once_however_often_that_is_asked(served):
    served.post(f"{PATH}/start")
    measure(served, 0)
    assert served.post(f"{PATH}/skip", {"step": 1}).json["run"]["last"] == 1

    first, second = (served.post(f"{PATH}/again", {"step": 2, "to": 1}) for _ in range(2))

    assert (first.json["run"]["outcomes"], second.status) == (["Zeroed."], 409)
    assert served.post(f"{PATH}/again", {"step": 1, "to": 7}).status == 400


def test_the_virtual_tower_can_be_tipped_only_if_no_other_game_stands(served):
    def skip_to_upright():
        run = served.post(f"{PATH}/start").json["run"]
        while run["steps"][len(run["outcomes"])]["kind"] != "upright":
            run = served.post(f"{PATH}/skip", {"step": len(run["outcomes"])}).json["run"]
        return len(run["outcomes"])

    served.start("teeter-tower", "Red")
    assert "Start Tipsy Tower" in served.post(f"{PATH}/act", {"step": skip_to_upright()}).json["error"]

    served.post(f"{PATH}/cancel")
    for move in ({"move": "placed", "piece": "tile"}, {"move": "placed", "piece": "die"}, {"move": "fell"}):
        served.move(**move)
    step = skip_to_upright()
    assert served.post(f"{PATH}/act", {"step": step}).status == 200
    assert "tip" in served.harness.simulation.table.acts


def test_a_calibration_that_is_left_keeps_what_it_has_measured(served):
    served.post(f"{PATH}/start")
    measure(served, 0)

    served.speed = 0
    # Emulating an hour of samples would take too long.
    served.harness.core.notify(Tick(served.harness.clock.now() + 3600))

    assert served.get(PATH).json["run"]["outcomes"] == ["Zeroed."]


def give_up_after_the_mass(served):
    served.post(f"{PATH}/start")
    measure(served, 0)
    served.post(f"{PATH}/act", {"step": 1})
    served.until(lambda: not served.harness.simulation.table.busy)
    measure(served, 1, 100)
    found = measure(served, 2)["found"]
    served.act("press", button="undo", seconds=1.5)
    served.until(lambda: served.get(PATH).json["run"] is None)
    return found


def test_players_hold_undo_and_play_and_the_owner_goes_on_calibrating_later(served):
    found = give_up_after_the_mass(served)

    assert served.start("tipsy-tower", "Red", "Blue")["moves"] == 1
    assert load_calibration(served.folder / "mock") is None

    run = served.post(f"{PATH}/start").json["run"]
    assert (run["outcomes"], run["step"]["kind"], run["changed"]) == (found[:2], "zero", True)
    served.post(f"{PATH}/cancel")
    assert served.post(f"{PATH}/start").json["run"]["outcomes"] == []


def test_a_calibration_of_other_games_begins_at_the_first_step(served):
    give_up_after_the_mass(served)

    assert served.post(f"{PATH}/start", {"games": ["tipsy-tower"]}).json["run"]["outcomes"] == []


def test_bad_answers_and_silent_sensors_are_explained(served):
    served.post(f"{PATH}/start")
    measure(served, 0)

    assert "grams" in served.post(f"{PATH}/measure", {"step": 1, "answer": "lots"}).json["error"]
    assert served.post(f"{PATH}/measure", {"step": "one"}).status == 400
    served.act("fault", name="imu-missing")
    served.act("fault", name="scale-missing")
    served.until(lambda: "The scale is not working" in served.get(PATH).json["run"]["fault"])
    assert "NAU7802" in measure(served, 1, "100")["refusal"]
