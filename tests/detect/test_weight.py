import math
from random import Random

import pytest

from tests.detect.signals import (
    DRINKS,
    ROCKER,
    calls,
    events,
    imu,
    merged,
    nothing,
    press,
    ramp,
    ringing,
    scale,
    together,
)
from towerkeeper.detect import Detector, LoadSample, Memory, Settings
from towerkeeper.games import find_game
from towerkeeper.rules import Match, Start

PLACING = together(ramp(3, 0.1, 2), press(3, 0.4, 1.5))


@pytest.mark.parametrize("hz", [5, 10, 40, 80, 320])
@pytest.mark.parametrize("noise", [0, 0.03, 0.3])
def test_a_piece_is_told_once_on_any_scale(hz, noise):
    """On a scale that is both slower and noisier than any that is supported, it may be a question."""
    (told,) = calls(scale(PLACING, hz=hz, noise=noise))
    assert told == "placed +2" or (hz, noise, told[-4:]) == (5, 0.3, "? +2")


def test_steadiness_falls_as_the_press_grows_and_a_jolt_costs_more():
    def steadiness(grams, *felt):
        (placed,) = events(scale(together(ramp(3, 0.1, 2), press(3, 0.4, grams))), imu(*felt))
        return placed.steadiness

    light, firm, hard = (steadiness(grams) for grams in (0.2, 2, 8))
    assert 100 >= light > 85 > firm > 45 > hard > 0
    assert steadiness(2, nothing, ringing(3.05, 0.3, decay_s=0.05)) < firm


def test_a_piece_is_not_called_while_the_hand_is_on_it():
    (placed,) = events(scale(together(ramp(2, 0.1, 2), press(2, 4, 3))))
    assert 6 < placed.known_at < 7.2


@pytest.mark.parametrize("grams", [1.2, 2, 30])
@pytest.mark.parametrize("seconds", [0.3, 1, 4])
def test_a_finger_is_no_piece(grams, seconds):
    assert calls(scale(press(2, seconds, grams)), imu()) == []


@pytest.mark.parametrize("hz", [10, 80])
@pytest.mark.parametrize("seed", range(3))
def test_spikes_alone_and_in_pairs_change_no_call(hz, seed):
    rng, readings = Random(seed), scale(PLACING, seconds=30, hz=hz, seed=seed)
    for at in rng.sample(range(0, len(readings), 8), len(readings) // 40):
        wild = rng.choice([-300, -2, 2, 4, 8000])
        for index in range(at, at + rng.choice([1, 1, 2])):
            readings[index] = readings[index]._replace(counts=readings[index].counts + wild)
    assert calls(readings) == ["placed +2"]


@pytest.mark.parametrize("hz", [3, 6, 9, 14, 20, 26.67, 33])
@pytest.mark.parametrize("size_g", [-0.3, -0.05, 0.02, 0.1])
def test_a_bump_is_no_move_whatever_the_tables_pitch(hz, size_g):
    """Near 26.7 Hz a cycle is three readings long, and its peak looks like a spike."""
    for at in (3.0, 3.004, 3.008):
        bump = ringing(at, size_g, hz, decay_s=0.2)
        assert calls(scale(heave_g=bump, seconds=6), imu(heave_g=bump, seconds=6)) == []


def test_drift_of_many_pieces_is_followed_in_silence():
    assert calls(scale(together(ramp(0, 600, 8), ramp(500, 0.1, 2)), seconds=600, hz=10)) == ["placed +2"]


def test_the_first_readings_of_a_converter_may_be_high():
    assert calls(scale(together(PLACING, lambda time: 40 * math.exp(-time / 0.05)))) == ["placed +2"]


def test_a_slow_pour_adds_up():
    told = events(scale(ramp(2, 8, 100), seconds=14), tower=DRINKS, piece=15)
    assert {(event.event, event.sure) for event in told} == {("placed", True)}
    assert sum(event.grams for event in told) == pytest.approx(100, abs=3)


def test_a_heavy_load_that_settles_a_little_further_is_one_call():
    pot = together(ramp(2, 0.3, 3600), ramp(5, 0.3, -9))
    assert calls(scale(pot, hz=10), tower=DRINKS, piece=15) == ["placed +3600"]


def test_a_change_while_the_scale_was_silent_is_a_question():
    heard = [reading for reading in scale(PLACING) if not 2.5 < reading.time_s < 5]
    assert calls(heard, imu()) == ["placed? +2"]


def test_a_silence_with_no_change_is_no_question():
    assert calls([reading for reading in scale() if not 2.5 < reading.time_s < 5], imu()) == []


def test_a_detector_that_goes_on_from_memory_asks_what_changed_meanwhile():
    settings = Settings(piece_grams=2)
    before = Detector(settings)
    before.feed(merged(scale(PLACING), imu()))
    assert before.memory != Memory()

    after = Detector(settings, before.memory)
    (change,) = after.feed(merged(scale(lambda _: 6.0), imu()))

    assert (change.event, change.sure, change.unseen, round(change.grams)) == ("placed", False, True, 4)
    assert after.reading.grams == pytest.approx(6, abs=0.2)


def test_a_start_on_a_shaken_table_tells_nothing_until_a_piece_goes_on():
    jogs = together(*(ringing(0.1 + 0.43 * jog, 0.04) for jog in range(7)))
    placing = together(ramp(6, 0.1, 2), press(6, 0.4, 1.5))
    assert calls(scale(placing, jogs), imu(heave_g=jogs)) == ["placed +2"]


@pytest.mark.parametrize("at", [2.995, 2.998, 3.001, 3.004])
def test_a_bump_whose_peaks_the_driver_threw_out_raises_no_alarm(at):
    bump = ringing(at, 0.1, hz=26.67, decay_s=0.2)
    kept = [reading for reading in scale(heave_g=bump) if reading.counts < 2 or reading.time_s > 3.13]
    assert [event.event for event in events(kept, imu(heave_g=bump)) if event.sure] in ([], ["bumped"])


@pytest.mark.parametrize("hz", [10, 80])
@pytest.mark.parametrize("grams_per_s", [-0.2, 0.2])
def test_a_piece_is_weighed_on_a_scale_that_drifts_fast(hz, grams_per_s):
    placing = together(ramp(20, 0.1, 2), press(20, 0.4, 1.5), lambda time: grams_per_s * time)
    detector = Detector(Settings(piece_grams=2))
    (placed,) = detector.feed(scale(placing, seconds=30, hz=hz, noise=0.06))

    assert (placed.event, placed.sure, placed.grams) == ("placed", True, pytest.approx(2, abs=0.25))
    assert detector.reading.grams == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("period_s", [5, 8, 15])
@pytest.mark.parametrize("phase", [0, 1.6, 3.1])
def test_slow_waves_of_a_gram_are_no_move(period_s, phase):
    assert (
        calls(scale(lambda time: math.sin(math.tau * time / period_s + phase), seconds=30, noise=0.06)) == []
    )


@pytest.mark.parametrize("period_s", [15, 20, 30])
@pytest.mark.parametrize("phase", [2, 3, 5])
def test_a_wave_that_began_like_steady_drift_hides_no_pawn(period_s, phase):
    def wave(time):
        return 0.2 * period_s / math.tau * math.sin(math.tau * time / period_s + phase)

    pawns = [together(ramp(at, 0.1, 2), press(at, 0.4, 3)) for at in range(6, 30, 3)]
    swinging = imu(lambda time: 4 * math.sin(3 * max(time - 6, 0)), seconds=31, hz=50)
    told = events(scale(together(wave, *pawns), seconds=31), swinging, tower=ROCKER)

    assert [(event.event, round(event.grams / 2)) for event in told] == [("placed", 1)] * len(pawns)


def test_a_finger_that_bears_down_as_slowly_as_drift_leaves_no_loss_behind():
    assert calls(scale(together(ramp(2, 3, 3), ramp(5, 0.2, -3)), noise=0.05)) == []


@pytest.mark.parametrize("hz", [7, 9, 12])
def test_pieces_are_told_apart_while_footsteps_shake_a_folding_table(hz):
    steps = together(*(ringing(2.5 + 1.1 * step, 0.008, hz, decay_s=0.6) for step in range(8)))
    placings = together(PLACING, ramp(5.5, 0.1, 2), press(5.5, 0.4, 1.5))
    assert calls(scale(placings, steps), imu(heave_g=steps)) == ["placed +2"] * 2


@pytest.mark.parametrize(("bump_g", "told"), [(0.03, ["placed +2"]), (0, [])])
def test_ringing_too_faint_for_the_imu_is_a_finger_until_the_table_has_been_felt_to_ring(bump_g, told):
    table = together(ringing(1.5, bump_g, hz=7, decay_s=0.5), ringing(5.3, 0.001, hz=7, decay_s=4))
    placing = together(ramp(5, 0.1, 2), press(5, 0.4, 1.5))
    assert calls(scale(placing, table, noise=0.02, seconds=6.5), imu(heave_g=table), tower=ROCKER) == told


def test_a_piece_is_weighed_while_the_table_still_rings_from_heavy_blows():
    blows = together(*(ringing(at, 0.3, hz=7, decay_s=0.45) for at in (2, 3, 4)))
    placing = together(ramp(5, 0.1, 6), press(5, 0.4, 5))
    [placed] = [told for told in events(scale(placing, blows), imu(heave_g=blows)) if told.event != "bumped"]
    assert (placed.event, round(placed.grams)) == ("placed", 6)
    assert placed.known_at < 6.2


def test_a_tremor_that_the_imu_does_not_feel_is_a_hand():
    (placed,) = events(scale(together(ramp(2, 0.1, 2), press(2, 4, 2))), imu())
    assert placed.known_at > 6


def test_a_dip_at_the_start_of_a_long_disturbance_is_no_crash():
    dip = together(ramp(2, 0.01, -2), ramp(2.15, 0.01, 2))
    assert calls(scale(together(dip, press(2.2, 5, 3)), seconds=9)) == []


def test_fingers_one_after_another_are_not_learnt_as_drift():
    game, rng = find_game("tipsy-tower"), Random(17)
    table = game.table(Match.start(game.rules, Start("tipsy-tower", ("Red", "Blue"))).state, game.grams, 17)
    table.pause_s = 1.0
    for _ in range(60):
        table.do(rng.choice(("touch", "touch", "rest")))
    readings = [LoadSample(n / 80, table.sense(n / 80).grams + rng.gauss(0, 0.1)) for n in range(1, 50 * 80)]

    assert not [told for told in calls(readings, tower=ROCKER) if told.startswith("placed")]


@pytest.mark.parametrize("seed", range(8))
def test_an_outage_just_after_a_move_does_not_skew_the_next_weight(seed):
    weight = scale(together(ramp(3, 0.1, 2), press(3, 0.4, 2), ramp(12, 0.1, 4)), seconds=24, seed=seed)
    *_, told = events([sample for sample in weight if not 4.2 < sample.time_s < 20], imu(seconds=24))
    assert told.grams == pytest.approx(4, abs=0.3)
