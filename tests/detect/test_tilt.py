import math
import operator

import pytest

from benchmarks.venues import play
from tests.detect.signals import ROCKER, calls, events, imu, merged, press, ramp, ringing, scale, together
from towerkeeper.detect import Detector, Memory, Settings
from towerkeeper_hw.samples import ImuSample


@pytest.mark.parametrize("hz", [15, 50, 200, 1000])
def test_a_tip_is_told_as_the_tilt_passes_the_limit(hz):
    (tip,) = (event for event in events(imu(ramp(3, 1, 20), hz=hz), tower=ROCKER) if event.event == "tipped")
    assert tip.known_at == pytest.approx(3.7, abs=0.02 + 1.5 / hz)


def test_a_tower_that_hovers_at_the_limit_has_tipped_once():
    hovering = together(ramp(2, 1, 14), lambda time: 1.5 * math.sin(4 * max(time - 3, 0)))
    assert calls(imu(hovering), scale(), tower=ROCKER) == ["tipped"]


def test_it_tips_again_after_coming_back():
    twice = together(ramp(2, 1, 17), ramp(3, 1, -8), ramp(5, 1, 8))
    assert calls(imu(twice), scale(), tower=ROCKER) == ["tipped"] * 2


def test_a_shove_is_no_tip():
    assert "tipped" not in calls(imu(ramp(2, 1, 10), shove_g=ringing(4, 0.6, hz=3)), tower=ROCKER)


@pytest.mark.parametrize("hz", [23, 47, 61, 73, 83, 91])
@pytest.mark.parametrize("peak_g", [30, 100, 300])
def test_a_crash_that_runs_off_the_chips_scale_is_no_tip(peak_g, hz):
    crash = imu(heave_g=ringing(3, peak_g, hz=hz, decay_s=0.1))
    clipped = [sample._replace(az_g=max(-4, min(sample.az_g, 4))) for sample in crash]
    assert "tipped" not in calls(clipped)


def test_a_spin_that_flings_the_imu_outwards_is_no_tip():
    spin = together(ramp(2, 0.5, 1), ramp(7, 0.5, -1))
    flung = imu(shove_g=lambda time: 1.2 * spin(time) ** 2)
    spun = [sample._replace(gz_dps=sample.gz_dps + 200 * spin(sample.time_s)) for sample in flung]
    assert "tipped" not in calls(spun, tower=ROCKER)


def test_a_chip_that_has_reset_and_reads_zeros_tells_nothing():
    samples = [ImuSample(s.time_s, 0, 0, 0, 0, 0, 0) if 3 < s.time_s < 4 else s for s in imu()]
    assert events(samples, tower=ROCKER) == []


def test_a_remembered_upright_outlasts_a_start_on_a_leaning_tower():
    memory = Memory(up=(0.04, 0, 1), gyro_bias_dps=(4.5, -2, 1))
    detector = Detector(Settings(tower=ROCKER, piece_grams=2), memory)
    detector.feed(imu(lambda _: 9.0, seconds=60))
    assert detector.reading.tilt_degrees == pytest.approx(9, abs=0.2)


OFFSETS = [(0, 0, 0.5), (0, 0, -0.5), (0, 0.5, 0), (0, -0.5, 0), (0.45, 0, 0), (0.25, 0.25, -0.3)]


@pytest.mark.parametrize("offset_g", OFFSETS)
def test_an_offset_of_half_a_g_does_not_move_the_tip_angle(offset_g):
    def off(sample):
        return ImuSample(sample.time_s, *map(operator.add, sample[1:4], offset_g), *sample[4:])

    told = events(map(off, imu(ramp(2, 4, 20))), tower=ROCKER)
    (tip,) = (event for event in told if event.event == "tipped")
    assert 5 * (tip.at - 2) == pytest.approx(14, abs=0.5)


def test_a_chip_that_is_shaken_about_teaches_no_offset():
    shaken = imu(ramp(2, 1, 10), shove_g=together(ringing(2, 0.8, hz=3, decay_s=1)), seconds=12)
    detector = Detector(Settings(tower=ROCKER, piece_grams=2))
    detector.feed(shaken)
    assert detector.reading.tilt_degrees == pytest.approx(10, abs=0.5)


@pytest.mark.parametrize(
    "lie",
    [{"ax_g": -4.0}, {"az_g": 1.99994}, {"ay_g": 16.0}, {"gx_dps": 250.13}, {"gy_dps": -2000.0}, "frozen"],
)
def test_a_chip_that_lies_is_a_silent_one_until_it_stops(lie):
    true = imu(together(ramp(2.9, 0.2, 8), ramp(7, 1, 12)), seconds=9)
    frozen = true[600]._asdict()
    del frozen["time_s"]
    told = [s._replace(**frozen if lie == "frozen" else lie) if 3 < s.time_s < 6 else s for s in true]
    detector = Detector(Settings(tower=ROCKER, piece_grams=2))

    assert detector.feed(merged(told[:1199], scale(seconds=6))) == []
    assert detector.reading.tilt_degrees is None
    assert [event.at for event in detector.feed(told[1199:]) if event.event == "tipped"] == [
        pytest.approx(7.5, abs=0.05)
    ]


@pytest.mark.parametrize("hz", [4, 9, 24])
def test_a_buzz_that_the_chip_clips_and_aliases_is_no_tip_and_nothing_is_told_late(hz):
    def buzzed(sample):
        phase, on = math.tau * hz * sample.time_s, 2 < sample.time_s < 12
        shaking = [2.6 * math.sin(phase), 2.4 * math.cos(phase), 0.8 * math.sin(phase + 1)]
        felt = (max(-2, min(g + on * more, 2)) for g, more in zip(sample[1:4], shaking, strict=True))
        return ImuSample(sample.time_s, *felt, sample.gx_dps + on * 120 * math.sin(phase), *sample[5:])

    told = events(map(buzzed, imu(seconds=15, hz=62)), tower=ROCKER)
    assert "tipped" not in [event.event for event in told]
    assert all(event.known_at - event.at < 3.5 for event in told)


@pytest.mark.parametrize("grams_per_degree", [-0.25, 0.25])
def test_a_wire_that_drags_is_learnt_from_the_towers_own_swings(grams_per_degree):
    def lean(time):
        swings = (max(time - at - 0.3, 0) for at in range(3, 30, 3))
        return sum((-1) ** n * 4 * (1 - math.exp(-s) * math.cos(4 * s)) for n, s in enumerate(swings))

    pawns = together(*(together(ramp(at, 0.1, 1.5), press(at, 0.4, 1.5)) for at in range(3, 30, 3)))
    weight = scale(lambda time: pawns(time) + grams_per_degree * lean(time), seconds=30, noise=0.05)
    told = [event for event in events(weight, imu(lean, seconds=30), tower=ROCKER, piece=1.5) if event.grams]
    assert [event.grams for event in told[-5:]] == pytest.approx([1.5] * 5, abs=0.5)  # The wire adds 1.


def test_a_first_pawn_that_the_wire_mostly_hides_is_found():
    lean = ramp(3.1, 0.4, 6)
    pawn = together(ramp(3, 0.1, 2), press(3, 0.4, 2), lambda time: -0.2 * lean(time))
    assert calls(scale(pawn, noise=0.05), imu(lean), tower=ROCKER)[0].startswith("placed")


@pytest.mark.parametrize("venue", [510055, 510082])
def test_a_pawn_that_is_only_straightened_teaches_no_drag(venue):
    assert not play("tipsy-tower", venue).misses
