from functools import partial

import pytest

from towerkeeper.sim import Venue
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.sim.mock.scenes import Scene
from towerkeeper.sim.mock.simulation import Simulation


def act(harness, name, **fields):
    harness.simulation.do({"do": name, **fields})
    while harness.simulation.table.busy:
        harness.step()


def play_two_pawns(harness):
    harness.start("tipsy-tower", "Red", "Blue", die="box")
    act(harness, "place")
    act(harness, "place")
    assert harness.view.state.on_tower == 2


def test_after_a_restart_the_table_and_its_zero_are_as_they_were(tmp_path):
    with Harness(tmp_path) as harness:
        play_two_pawns(harness)
        pieces, grams = harness.simulation.look()["table"]["pieces"], harness.core.reading.grams

    with Harness(tmp_path) as harness:
        harness.wait(3)
        assert harness.simulation.look()["table"]["pieces"] == pieces
        assert harness.core.reading.grams == pytest.approx(grams, abs=0.15)
        assert not any((harness.view.question, harness.view.mismatch))
        act(harness, "place")
        assert harness.view.state.on_tower == 3


def test_a_table_that_differs_from_the_game_still_does_after_a_restart(tmp_path):
    with Harness(tmp_path) as harness:
        play_two_pawns(harness)
        harness.simulation.do({"do": "fault", "name": "scale-missing"})
        harness.simulation.do({"do": "fault", "name": "imu-missing"})
        act(harness, "knock")

    with Harness(tmp_path) as harness:
        harness.wait(4)
        assert (len(harness.simulation.table.pieces), harness.view.state.on_tower) == (1, 2)
        assert harness.view.question


@pytest.mark.parametrize(
    "saved", [None, b"", b'{"game": "teeter-tower", "pieces": [], "on_plate": [], "stand": {}}']
)
def test_without_a_saved_table_it_is_laid_to_match_the_game(tmp_path, saved):
    with Harness(tmp_path) as harness:
        play_two_pawns(harness)
    file = tmp_path / "mock" / "table.json"
    file.unlink()
    if saved is not None:
        file.write_bytes(saved)

    with Harness(tmp_path) as harness:
        harness.wait(3)
        assert len(harness.simulation.table.pieces) == 2
        assert not any((harness.view.question, harness.view.mismatch))


def test_an_evening_at_a_venue_has_the_rig_of_its_scenes(tmp_path):
    venue = Venue.draw(4)
    drill = Scene("tipsy-tower", "drill", venue=venue)

    with Harness(tmp_path, seed=9, simulation=partial(Simulation, venue=venue)) as harness:
        harness.start("tipsy-tower", "Red", "Blue")
        act(harness, "place", count=2)

        assert harness.core.calibration.counts_per_gram == pytest.approx(
            drill.setup.counts_per_gram, abs=0.01
        )
        assert harness.core.calibration.grams["tipsy-tower"] == drill.grams
        assert harness.simulation.table.grams == pytest.approx(2 * drill.grams["pawn"], rel=0.03)
        assert harness.simulation.table.venue == drill.table.venue
