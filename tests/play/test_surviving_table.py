from functools import partial

import pytest

from towerkeeper.mock.evening import Evening
from towerkeeper.mock.scenes import Scene
from towerkeeper.mock.venue_stage import VenueStage
from towerkeeper.sim import Venue


def act(evening, name, **fields):
    evening.stage.do({"do": name, **fields})
    while evening.stage.table.busy:
        evening.step()


def play_two_pawns(evening):
    evening.start("tipsy-tower", "Red", "Blue", die="box")
    act(evening, "place")
    act(evening, "place")
    assert evening.view.state.on_tower == 2


def test_after_a_restart_the_table_and_its_zero_are_as_they_were(tmp_path):
    with Evening(tmp_path) as evening:
        play_two_pawns(evening)
        pieces, grams = evening.stage.look()["table"]["pieces"], evening.core.reading.grams

    with Evening(tmp_path) as evening:
        evening.wait(3)
        assert evening.stage.look()["table"]["pieces"] == pieces
        assert evening.core.reading.grams == pytest.approx(grams, abs=0.15)
        assert not any((evening.view.question, evening.view.mismatch))
        act(evening, "place")
        assert evening.view.state.on_tower == 3


def test_a_table_that_differs_from_the_game_still_does_after_a_restart(tmp_path):
    with Evening(tmp_path) as evening:
        play_two_pawns(evening)
        evening.stage.do({"do": "fault", "name": "scale-missing"})
        evening.stage.do({"do": "fault", "name": "imu-missing"})
        act(evening, "knock")

    with Evening(tmp_path) as evening:
        evening.wait(4)
        assert (len(evening.stage.table.pieces), evening.view.state.on_tower) == (1, 2)
        assert evening.view.question


@pytest.mark.parametrize(
    "saved", [None, b"", b'{"game": "teeter-tower", "pieces": [], "on_plate": [], "stand": {}}']
)
def test_without_a_saved_table_it_is_laid_to_match_the_game(tmp_path, saved):
    with Evening(tmp_path) as evening:
        play_two_pawns(evening)
    file = tmp_path / "mock" / "table.json"
    file.unlink()
    if saved is not None:
        file.write_bytes(saved)

    with Evening(tmp_path) as evening:
        evening.wait(3)
        assert len(evening.stage.table.pieces) == 2
        assert not any((evening.view.question, evening.view.mismatch))


def test_an_evening_at_a_venue_has_the_rig_of_its_scenes(tmp_path):
    venue = Venue.draw(4)
    drill = Scene("tipsy-tower", "drill", venue=venue)

    with Evening(tmp_path, seed=9, stage=partial(VenueStage, venue)) as evening:
        evening.start("tipsy-tower", "Red", "Blue")
        act(evening, "place", count=2)

        assert evening.core.calibration.counts_per_gram == pytest.approx(
            drill.setup.counts_per_gram, abs=0.01
        )
        assert evening.core.calibration.grams["tipsy-tower"] == drill.grams
        assert evening.stage.table.grams == pytest.approx(2 * drill.grams["pawn"], rel=0.03)
        assert type(evening.stage.table.hands) is type(drill.table.hands)
