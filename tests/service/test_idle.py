import pytest

from towerkeeper.rules import Fell, Placed
from towerkeeper.service.idle import AFTER_A_GAME_S, LINGER_S
from towerkeeper.service.messages import Samples
from towerkeeper.testing import Harness


class RestingTable(Harness):
    """Steps as the host does."""

    def step(self):
        if self.service.idle.resting:
            self.service.idle.doze(self.service.rig.collect)
        super().step()
        self.service.idle.step()


@pytest.fixture
def table(tmp_path):
    with RestingTable(tmp_path) as table:
        table.wait(LINGER_S + 2)
        yield table


def samples_in(table, seconds):
    taken = []
    stop = table.core.subscribe(taken.extend, Samples)
    table.wait(seconds)
    stop()
    return len(taken)


def test_with_no_game_it_rests_and_stays_ready(table):
    assert (samples_in(table, 10), table.core.health()["status"]) == (0, "ready")


def test_a_press_wakes_it_and_is_heard(table):
    table.simulation.press("roll", 0.12)

    assert samples_in(table, 0.3) > 0
    assert table.view.menu


def test_whoever_wants_samples_gets_them_until_they_stop_asking(table):
    table.service.idle.stay_awake()

    assert samples_in(table, LINGER_S + 0.3) == pytest.approx(280 * LINGER_S, rel=0.05)
    assert samples_in(table, 1) == 0


def test_a_game_started_from_rest_is_refereed_at_once_and_never_rests(table):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    table.wait(AFTER_A_GAME_S + 1)
    table.take_turns(1)

    assert (table.state.on_tower, table.view.question) == (2, None)
    assert table.core.health()["scale"]["lost"] == 0


def test_it_watches_the_table_for_a_while_after_a_game(table):
    table.start("teeter-tower", "Red")
    table.by_phone(Placed(piece="tile"), Placed(piece="die"), Fell())
    assert table.state.over

    table.wait(AFTER_A_GAME_S - 2)
    assert samples_in(table, 3) > 0
    assert samples_in(table, 1) == 0
