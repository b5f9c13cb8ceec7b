"""Sensors that go on giving readings, which are wrong."""

import pytest

from towerkeeper.detect import Event


@pytest.mark.parametrize("fault", ["imu-frozen", "imu-jammed", "i2c-shorted", "scale-drifting"])
def test_wrong_readings_raise_no_alert_and_no_question(table, fault):
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    events = []
    table.core.subscribe(events.append, Event)

    table.do("fault", name=fault)
    table.wait(20)
    table.do("repair")
    table.wait(4)

    assert (events, table.view.question, table.view.mismatch) == ([], None, None)


@pytest.mark.parametrize("seed", range(2))
def test_the_tilt_is_right_though_an_axis_is_half_a_g_off(set_up, seed):
    table = set_up(seed=seed)
    table.simulation.chips.imu.offset_g = 0.5
    table.do("fault", name="imu-offset")
    table.start("tipsy-tower", "Red", "Blue")
    table.wait(3)

    table.simulation.do({"do": "tip", "degrees": 16, "seconds": 5})
    table.wait(5)

    assert table.core.reading.tilt_degrees == pytest.approx(16, abs=2)
