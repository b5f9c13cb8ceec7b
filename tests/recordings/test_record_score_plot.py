import json
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.recordings.made_up import BARE, imu_csv, load_csv, save
from towerkeeper.cli import _client, plot
from towerkeeper.config import Config
from towerkeeper.detect import Event
from towerkeeper.recordings.plot import Envelope
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.score import Score
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.store.calibration import Calibration, save_calibration
from towerkeeper_hw.clock import VirtualClock


@pytest.fixture
def simulated(towerkeeper, tmp_path):
    folder = tmp_path / "$tipsy$"
    assert towerkeeper("record", folder, "--mock", "--seconds", 22, "--seed", 2).status == 0
    return folder


@pytest.fixture
def simulation(monkeypatch):
    """Stands in for the Pi."""
    simulation = Simulation(Config(), VirtualClock())
    monkeypatch.setattr(_client, "real_ports", lambda config: simulation.chips.ports)
    return simulation


def test_a_recording_of_the_mock_is_scored_against_its_truth(towerkeeper, simulated):
    figures = json.loads(towerkeeper("score", simulated, "--json").out)

    assert figures["right"] == figures["calls"] > 3
    assert "100.0%" in towerkeeper("score", simulated).out


def test_a_recording_of_the_rig_replays_with_its_calibration(towerkeeper, simulation, tmp_path):
    save_calibration(tmp_path / "state", Calibration(counts_per_gram=simulation.chips.counts_per_gram))
    simulation.do({"do": "wait", "seconds": 1})
    simulation.do({"do": "place"})

    assert towerkeeper("record", tmp_path / "rig", "--seconds", 8, "--gzip").status == 0

    (event,) = map(json.loads, towerkeeper("detect", tmp_path / "rig", "--json").out.splitlines())
    assert (event["event"], event["grams"]) == ("placed", pytest.approx(2, abs=0.3))


def test_an_uncalibrated_rig_with_a_missing_sensor_is_recorded_and_says_so(towerkeeper, simulation, tmp_path):
    simulation.do({"do": "fault", "name": "imu-missing"})

    ran = towerkeeper("record", tmp_path / "rig", "--seconds", 2)

    assert "not calibrated" in ran.err
    assert "MPU6050" in ran.err
    samples = sum(map(len, Recording(tmp_path / "rig", {"counts_per_gram": 1000}).batches()))
    assert samples == pytest.approx(165, abs=15)


def test_record_overwrites_nothing(towerkeeper, simulated):
    ran = towerkeeper("record", simulated, "--mock")

    assert (ran.status, "is not empty" in ran.err) == (2, True)


def told(kind, grams, at=1.0, known_at=1.5, sure=True):
    return Event(event=kind, at=at, known_at=known_at, grams=grams, sure=sure)


PLACE = {"from": 0, "to": 3, "action": "place", "released_at": 1.2, "net_grams": 2.0, "tip": False}
FALL = PLACE | {"net_grams": -4.0, "fell_at": 1.6}
BUMP = PLACE | {"action": "bump", "net_grams": 0, "released_at": None}


@pytest.mark.parametrize(
    ("truth", "events", "figures"),
    [
        (PLACE, [told("placed", 2.9), told("bumped", 0)], {"right": 1, "place_ms_median": 300}),
        (PLACE, [told("placed", 3.0)], {"wrong": 1}),
        (PLACE, [told("placed", 1), told("placed", 1)], {"wrong": 1}),
        (PLACE | {"gradual": True}, [told("placed", 1), told("placed", 1)], {"right": 1}),
        (PLACE | {"net_grams": 500}, [told("placed", 504)], {"right": 1}),
        (PLACE, [told("placed", 2, sure=False)], {"asked": 1, "right": 0}),
        (FALL, [told("fell", 0), told("fell", -4, known_at=2)], {"right": 1, "fall_ms_median": -100}),
        (FALL, [told("fell", -4, sure=False)], {"asked": 1, "falls_caught": 1}),
        (FALL, [told("removed", -4)], {"wrong": 1, "falls": 1, "falls_caught": 0}),
        (BUMP, [told("fell", 0)], {"wrong": 1, "false_falls": 1}),
        (BUMP, [told("fell", 0, at=3, known_at=4)], {"right": 1, "false_falls": 1}),
        (BUMP, [told("tipped", 0)], {"right": 1, "false_tips": 1}),
        (BUMP | {"tip": None}, [told("tipped", 0)], {"tips": 0, "false_tips": 0}),
        (BUMP | {"tip": True, "tipped_at": 1.52}, [told("tipped", 0)], {"tips_caught": 1, "tip_ms_p95": 20}),
    ],
)
def test_each_figure_counts_what_the_docs_say(truth, events, figures):
    score = Score()

    score.add("evening", [truth], events, piece_grams=2)

    assert score.figures().items() >= figures.items()


def test_damaged_or_missing_truth_is_named(towerkeeper, simulated):
    (simulated / "truth.jsonl").write_text('\n{"from": 1}\n')
    assert "truth.jsonl, line 2" in towerkeeper("score", simulated).err

    (simulated / "truth.jsonl").unlink()
    assert "has no truth.jsonl" in towerkeeper("score", simulated).err


def test_a_plot_shows_weight_tilt_and_calls(towerkeeper, simulated, tmp_path):
    assert towerkeeper("plot", simulated, "-o", tmp_path / "plot.svg").status == 0

    words = " ".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    for word in ("Tipsy Tower", "$tipsy$", "Weight, g", "Tilt, °", "calls right", "placed"):
        assert word in words


@pytest.mark.parametrize("text", [load_csv(), imu_csv()], ids=["scale", "imu"])
def test_one_bare_file_is_plotted(towerkeeper, tmp_path, text):
    ran = towerkeeper("plot", save(tmp_path, text), tmp_path / "plot.PNG", "--from", 2, "--to", 8, *BARE)

    assert ran.status == 0, ran.err
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_plot_that_cannot_be_made_says_why(towerkeeper, tmp_path, monkeypatch):
    bare = ("plot", save(tmp_path, load_csv()), *BARE)

    assert ".png or .svg" in towerkeeper(*bare, "-o", tmp_path / "plot.doc").err
    assert "too little to draw there" in towerkeeper(*bare, "--from", 50).err
    assert "Cannot write" in towerkeeper(*bare, "-o", tmp_path / "absent" / "plot.svg").err
    monkeypatch.setattr(plot, "find_spec", lambda name: None)
    assert f"{sys.executable} -m pip install matplotlib" in towerkeeper(*bare).err


def test_a_long_signal_is_thinned_without_losing_its_peaks():
    envelope = Envelope()

    for block in np.split(np.arange(100_000), 20):
        envelope.add(np.column_stack([block / 80, np.where(block == 12_345, 9.0, 1.0)]))

    assert 1000 < len(envelope.columns) <= 4000
    assert max(high for *_, high in envelope.columns) == 9
