"""A game whose IMU is in the wrong place says so."""

import pytest

from towerkeeper.config import Config
from towerkeeper_hw.config import Imu
from towerkeeper_hw.world import Sensed

TWO = Config(imu=Imu(tower_address=0x69))


def told(table):
    health = table.core.health()
    return health["status"], health["imu"]["detail"]


def test_an_imu_that_feels_no_sway_is_not_on_the_tower_until_the_next_game(table):
    table.do("fault", name="imu-misplaced")
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(2)
    assert told(table) == ("ready", "")

    table.take_turns(1)
    assert told(table)[0] == "sensor-missing"
    assert "not on the tower" in told(table)[1]
    assert table.state.on_tower == 3

    table.do("repair")
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(4)
    assert told(table) == ("ready", "")


@pytest.mark.parametrize("seed", range(3))
def test_gentle_play_sways_a_tower_enough(set_up, seed):
    table = set_up(seed=seed)
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(3)

    assert told(table) == ("ready", "")


def test_an_imu_that_leans_is_not_under_the_plate(table, monkeypatch):
    table.start("teeter-tower", "Red")
    table.wait(3)
    sense = table.simulation.table.sense

    def leaning(time_s):
        return Sensed(sense(time_s).grams, ax_g=0.34, az_g=0.94)

    with monkeypatch.context() as patch:
        patch.setattr(table.simulation.table, "sense", leaning)
        table.wait(6)
        assert "not under the plate" in told(table)[1]
    table.wait(4)
    assert told(table) == ("ready", "")


def test_with_two_imus_each_game_takes_its_own_and_only_then_misses_it(set_up):
    table = set_up(TWO)
    table.do("fault", name="imu-misplaced")
    table.start("teeter-tower", "Red")
    table.wait(2)
    assert told(table) == ("ready", "")

    table.start("tipsy-tower", "Red", "Blue")
    table.wait(2)
    assert "needs the tower's IMU" in told(table)[1]

    table.do("repair")
    table.wait(3)
    assert told(table) == ("ready", "")


def test_a_restart_goes_on_with_the_towers_imu(set_up):
    table = set_up(TWO)
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(2)
    tilt_degrees = table.core.reading.tilt_degrees

    table.restart()
    table.wait(3)

    assert table.core.reading.tilt_degrees == pytest.approx(tilt_degrees, abs=2)
