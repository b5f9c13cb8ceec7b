import math

import numpy as np
import pytest

from tests.detect.signals import PIECE, calls, imu, press, ramp, ringing, scale, together
from towerkeeper.detect.filters import HumFilter

PAWN_ON = together(ramp(3, 0.1, PIECE), press(3, 0.5, PIECE))
PAWN_OFF = together(press(5, 0.5, PIECE), ramp(5.4, 0.15, -PIECE))


def hummed(readings, hz, grams=3 * PIECE, during=(0, math.inf)):
    def hum(time):
        return grams * math.sin(math.tau * hz * time + 1) * (during[0] <= time < during[1])

    return [reading._replace(counts=reading.counts + hum(reading.time_s)) for reading in readings]


@pytest.mark.parametrize("mains_hz", [49.9, 60.05])
@pytest.mark.parametrize("scale_hz", [78, 80, 88, 320])
def test_hum_of_three_pieces_hides_no_move(mains_hz, scale_hz):
    readings = hummed(scale(together(PAWN_ON, PAWN_OFF), hz=scale_hz), mains_hz)
    assert calls(readings, imu()) == ["placed +2", "removed -2"]


def test_hum_is_followed_across_lost_readings():
    readings = hummed(scale(together(PAWN_ON, PAWN_OFF)), 50)
    del readings[370:373], readings[250]
    assert calls(readings, imu()) == ["placed +2", "removed -2"]


@pytest.mark.parametrize("during", [(2, 20), (0, 2), (2, 4.5), (6.5, 7.5)])
def test_a_motor_that_starts_or_stops_is_no_move(during):
    readings = hummed(
        scale(together(ramp(9, 0.1, PIECE), press(9, 0.5, PIECE)), seconds=12), 24, during=during
    )
    assert calls(readings, imu(seconds=12)) == ["placed +2"]


@pytest.mark.parametrize(
    "felt", [press(1, 6, 3 * PIECE), ringing(2, 20 * PIECE, hz=18, decay_s=0.4), PAWN_ON]
)
def test_tremor_and_ringing_are_not_taken_for_hum(felt):
    rows = np.array(scale(felt, noise=0.02))[:, [0, 1, 1]]
    assert (HumFilter().filter(rows) == rows[:, 1:]).all()


def test_hum_as_large_as_a_piece_does_not_hold_up_brisk_play():
    placings = together(*(together(ramp(at, 0.1, 2), press(at, 0.4, 3)) for at in (4, 5.5, 7)))
    assert calls(hummed(scale(placings, seconds=9), 30, grams=1.5)) == ["placed +2"] * 3
