import errno
import io
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.web.served import Served
from towerkeeper.cli import _client
from towerkeeper.cli._guided import Guide
from towerkeeper.config import Config
from towerkeeper.errors import UserError
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import Calibration, load_calibration, save_calibration
from towerkeeper_hw.clock import VirtualClock

FORMAT_1 = Path(__file__).with_name("format-1")
OLD = Calibration(counts_per_gram=777.0, tip_degrees=17.0)


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def simulation(monkeypatch):
    """Stands in for the Pi, so that the command takes it for a real rig and asks a real person."""
    simulation = Simulation(Config(), VirtualClock())
    monkeypatch.setattr(_client, "real_ports", lambda config: simulation.chips.ports)
    return simulation


def test_the_mock_is_calibrated_apart_from_the_real_rig(towerkeeper, state):
    save_calibration(state, OLD)

    ran = towerkeeper("calibrate", "--mock", "--json", "--game", "teeter-tower")

    assert ran.status == 0, ran.err
    assert "Teeter Tower: good" in ran.err
    assert json.loads(ran.out)["calibration"]["grams"] == load_calibration(state / "mock").grams
    assert len(load_calibration(state / "mock").grams["teeter-tower"]) == 4
    assert load_calibration(state) == OLD


def test_a_failed_run_keeps_the_old_calibration(towerkeeper, state):
    save_calibration(state / "mock", OLD)

    ran = towerkeeper("calibrate", "--mock", "--fault", "scale-overload")

    assert (ran.status, "overload" in ran.err) == (2, True)
    assert load_calibration(state / "mock") == OLD


def test_stopping_half_way_saves_nothing(towerkeeper, state, simulation, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))

    ran = towerkeeper("calibrate")

    assert (ran.status, "as it was" in ran.err) == (2, True)
    assert load_calibration(state) is None


@pytest.fixture
def typing(simulation, monkeypatch):
    """Answers the prompts in turn. A number of grams goes on the plate first, and an exception is raised."""
    answers = []

    def read(guide, blocking):
        answer = answers.pop(0)
        if isinstance(answer, int):
            simulation.do({"do": "load", "grams": answer})
            while simulation.table.busy:
                guide._client.wait()
            answer = answers.pop(0)
        if not isinstance(answer, str):
            raise answer
        return answer

    monkeypatch.setattr(Guide, "_read", read)
    yield lambda *more: answers.extend(more)
    assert answers == []


def test_a_person_mends_a_slip_and_skips_the_rest(towerkeeper, state, simulation, typing):
    save_calibration(state, OLD)
    typing("", "heavy", "100", "100", 85, "10 x euro-2", "s", "s", "")

    ran = towerkeeper("calibrate", "--game", "tipsy-tower")

    assert ran.status == 0, ran.err
    assert ("Give the mass in grams" in ran.out, ran.out.count("no mass on the plate")) == (True, 2)
    saved = load_calibration(state)
    assert saved.counts_per_gram == pytest.approx(simulation.chips.counts_per_gram, rel=0.005)
    assert saved.tip_degrees == OLD.tip_degrees


def test_a_person_skips_a_step_of_a_drill_and_stops(towerkeeper, state, simulation, typing, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n\n"))
    assert "Calibrate first" in towerkeeper("drill", "--game", "tipsy-tower").err
    save_calibration(state, simulation.calibration)
    typing(2, "", 2, "", "x", "s", KeyboardInterrupt)

    ran = towerkeeper("drill", "--game", "tipsy-tower")

    assert ran.out.index("That step is left out") < ran.out.index("Take off each pawn")
    assert (ran.status, "The profile is as it was" in ran.err) == (2, True)
    assert not (state / "profiles").exists()


def test_it_works_through_the_service_that_is_running(towerkeeper, state):
    served = Served(state, keyed=True).open()
    served.speed = 100
    try:
        ran = towerkeeper("calibrate", "--mock", "--game", "tower-of-power", "--state", state)
        assert ran.status == 0, ran.err
        served.until(lambda: served.harness.core.calibration == load_calibration(state / "mock"))
        served.as_real_rig()
        assert "already running" in towerkeeper("calibrate", "--mock", "--state", state).err
    finally:
        served.close()


def test_a_person_goes_back_to_a_step(towerkeeper, state, simulation, typing):
    typing("b", "", 100, "150", "b", "100", "b 9", "s", "s", "back 5", "s", "")

    ran = towerkeeper("calibrate", "--game", "tipsy-tower")

    assert (ran.status, ran.out.count("2/6"), ran.out.count("5/6")) == (0, 2, 2)
    assert "This is the first step" in ran.out
    assert "not been done" in ran.out
    assert load_calibration(state).counts_per_gram == pytest.approx(
        simulation.chips.counts_per_gram, rel=0.005
    )


@pytest.mark.parametrize(
    ("then", "saved"),
    [(["", "s", "s", ""], True), (["save"], True), (["d"], False)],
)
def test_ctrl_c_asks_before_it_discards_what_was_measured(towerkeeper, state, typing, then, saved):
    typing("", 100, "100", KeyboardInterrupt, *then)

    ran = towerkeeper("calibrate", "--game", "tipsy-tower")

    assert (ran.status, load_calibration(state) is not None) == (0 if saved else 2, saved)


def test_an_answer_that_is_no_text_is_asked_for_again(towerkeeper, simulation, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\n12 \xd7 euro-1\ns\ns\n"), "utf-8"))

    ran = towerkeeper("calibrate", "--game", "tipsy-tower")

    assert (ran.status, "Give the mass in grams" in ran.out) == (0, True)


def test_a_folder_that_cannot_be_written_is_found_before_the_first_step(towerkeeper, tmp_path):
    (tmp_path / "file").touch()

    ran = towerkeeper("calibrate", "--mock", "--state", tmp_path / "file")

    assert (ran.status, ran.out) == (2, "")
    assert "Cannot write in" in ran.err


def test_the_mock_gets_the_part_that_its_fault_needs(towerkeeper):
    ran = towerkeeper("calibrate", "--mock", "--fault", "pico-unplugged")

    assert (ran.status, "No Pico" in ran.err) == (2, True)


def test_with_another_service_on_the_pins_it_says_how_to_reach_that(towerkeeper):
    ran = towerkeeper("calibrate", "--mock", "--fault", "gpio-busy")

    assert (ran.status, "its --state" in ran.err) == (2, True)


def test_a_calibration_in_format_1_still_opens():
    calibration = load_calibration(FORMAT_1)

    assert calibration.grams["tipsy-tower"]["pawn"] == pytest.approx(2, rel=0.03)
    assert calibration.counts_per_gram
    assert calibration.tip_degrees


def test_a_newer_file_is_left_untouched(towerkeeper, state):
    (state / "mock").mkdir(parents=True)
    newer = state / "mock" / "calibration.json"
    newer.write_text('{"format": 2, "curve": []}')

    assert "Upgrade Towerkeeper" in towerkeeper("calibrate", "--mock").err
    with pytest.raises(UserError, match="format 2"):
        save_calibration(state / "mock", OLD)
    assert newer.read_text() == '{"format": 2, "curve": []}'


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", "[" * 4000, '{"counts_per_gram": 0}', '{"counts_per_gram": NaN}', '{"tip_degres": 9}'],
    ids=range(7),
)
def test_a_damaged_file_is_named_and_can_be_replaced(tmp_path, text):
    (tmp_path / "calibration.json").write_text(text)

    with pytest.raises(UserError, match=r"calibration\.json is damaged"):
        load_calibration(tmp_path)
    save_calibration(tmp_path, OLD)
    assert load_calibration(tmp_path) == OLD


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    folder = Path(shutil.copytree(FORMAT_1, tmp_path / "state"))

    def full(handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)

    with pytest.raises(UserError, match="No space left"):
        save_calibration(folder, OLD)
    assert load_calibration(folder) == load_calibration(FORMAT_1)
    assert [path.name for path in folder.iterdir()] == ["calibration.json"]
