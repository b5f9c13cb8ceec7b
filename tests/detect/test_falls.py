import math

import pytest

from tests.detect.signals import (
    DRINKS,
    ROCKER,
    STACK,
    calls,
    events,
    imu,
    press,
    ramp,
    ringing,
    scale,
    together,
)
from towerkeeper.detect import Tower

GONE = ramp(3, 0.01, -2)
KNOCK = ringing(2.99, 0.1, hz=45, decay_s=0.03)
CHATTER = together(ramp(2.96, 0.005, -1.5), ramp(2.975, 0.005, 2.5), ramp(2.99, 0.005, -1))
LANDS_AT = 3.17
LANDING = ringing(LANDS_AT, 0.008)
LIFT = together(press(2.7, 0.4, 1.5), ramp(3, 0.15, -2))


def test_a_knocked_piece_is_called_before_its_weight_has_settled():
    first, last = events(scale(together(CHATTER, GONE), LANDING), imu(heave_g=LANDING, shove_g=KNOCK))
    assert (first.event, first.sure, first.final) == ("fell", True, False)
    assert first.known_at < LANDS_AT + 0.25 < last.known_at
    assert (last.event, last.sure, round(first.grams + last.grams)) == ("fell", True, -2)


@pytest.mark.parametrize("after_s", [0.3, 0.4])
def test_a_hand_that_steadies_the_tower_just_after_a_fall_does_not_make_it_a_lift(after_s):
    weight = together(CHATTER, GONE, press(3 + after_s, 1.5, 3))
    assert calls(scale(weight, LANDING), imu(heave_g=LANDING, shove_g=KNOCK)) == ["fell -2"]


def test_the_signs_of_a_fall_are_given_as_its_reason():
    fall = events(scale(together(CHATTER, GONE), LANDING), imu(heave_g=LANDING, shove_g=KNOCK))[-1]
    assert fall.why == "The weight went at once, and something jolted the tower."


def test_beside_a_slow_scale_the_imu_hears_the_landing():
    slow = scale(GONE, hz=10, noise=0.04)
    heard, unheard = (events(slow, felt)[-1] for felt in (imu(heave_g=ringing(LANDS_AT, 0.012)), imu()))
    assert heard.event == unheard.event == "fell"
    assert heard.confidence > 0.5 > unheard.confidence


@pytest.mark.parametrize("tower", [STACK, ROCKER, Tower(fatal=True)])
@pytest.mark.parametrize("after_s", [0.06, 0.12, 0.2])
def test_a_quick_lift_that_brushes_the_tower_on_its_way_out_is_a_lift(tower, after_s):
    snatch = together(ramp(2.75, 0.1, 5), ramp(3, 0.04, -7))
    brush = together(ramp(3.04 + after_s, 0.03, 2), ramp(3.07 + after_s, 0.03, -2))
    assert calls(scale(together(snatch, brush)), imu(), tower=tower) == ["removed -2"]


def test_a_footstep_just_after_a_lift_is_no_landing():
    assert calls(scale(LIFT, ringing(3.3, 0.004)), imu(heave_g=ringing(3.3, 0.004))) == ["removed -2"]


@pytest.mark.parametrize("hz", [10, 80])
def test_a_lift_is_no_fall(hz):
    assert calls(scale(LIFT, hz=hz, noise=0.05), imu()) == ["removed -2"]


def test_one_sign_alone_is_a_question():
    assert calls(scale(GONE), imu()) == ["fell? -2"]


def test_a_slow_scale_alone_cannot_tell_and_asks():
    assert calls(scale(GONE, hz=10, noise=0.04)) == ["fell? -2"]


def test_a_load_heavier_than_any_cup_that_goes_with_no_sign_of_a_hand_is_a_question():
    assert calls(scale(ramp(3, 0.2, -3000), hz=10), tower=DRINKS, piece=15) == ["fell? -3000"]


def test_a_lift_among_beats_of_music_is_never_a_sure_fall():
    beats = together(*(ringing(0.17 + beat / 2, 0.008) for beat in range(16)))
    assert calls(scale(LIFT, beats), imu(heave_g=beats)) in (["removed -2"], ["fell? -2"])


def test_a_thump_that_a_slow_scale_reads_light_twice_is_no_fall():
    recoil = together(ramp(2.9, 0.01, 4), ramp(3.0, 0.01, -5.4), ramp(3.2, 0.01, 1.4))
    told = events(scale(recoil, hz=10, noise=0.04), imu(heave_g=ringing(2.95, 0.3)))
    assert [event.event for event in told] == ["bumped"]


def test_a_pawn_that_goes_after_one_heavy_reading_is_never_a_sure_lift():
    flick = together(ramp(2.92, 0.01, 1), ramp(3.0, 0.01, -3))
    assert calls(scale(flick, hz=10, noise=0.04), tower=ROCKER) == ["fell? -2"]


def test_a_lift_that_sets_a_quick_tower_swinging_is_no_fall():
    def swing(time):
        since = max(time - 3.05, 0)
        return 3 * (1 - math.exp(-since) * (math.cos(9 * since) + math.sin(9 * since) / 9))

    assert calls(scale(LIFT), imu(swing), tower=ROCKER) == ["removed -2"]


def test_a_pawn_that_slides_off_under_a_finger_is_no_lift():
    finger = together(ramp(2, 2, 4), ramp(4.3, 1, -4))
    tilt = together(ramp(2, 2, 18), ramp(4.3, 1, -18))
    landing = ringing(4.15, 0.008)
    weight = together(lambda time: finger(time) * (1 + 0.1 * math.sin(45 * time)), ramp(4, 0.02, -2))
    told = calls(scale(weight, landing), imu(tilt, landing), tower=ROCKER)
    assert told in (["tipped", "fell -2"], ["tipped", "fell? -2"])


def test_a_piece_that_lands_on_the_plate_is_asked_about():
    weight = together(GONE, ramp(LANDS_AT, 0.01, 2))
    assert calls(scale(weight, LANDING), imu(heave_g=LANDING, shove_g=KNOCK)) == ["fell? +0"]
