from itertools import groupby

import pytest

from tests.hw.bench import HX711, Bench
from towerkeeper_hw.config import Pins, RigConfig
from towerkeeper_hw.drivers.ht16k33 import display_ram
from towerkeeper_hw.outputs import COLOURS, RINGS, Outputs


def levels(bench, button, seconds):
    """Each millisecond, whether it is down."""
    seen = []
    for _ in range(round(1000 * seconds)):
        seen.append(button in bench.rig.pressed())
        bench.clock.sleep(0.001)
    return seen


@pytest.mark.parametrize(
    "outputs",
    [
        *(Outputs(pips=pips) for pips in range(8)),
        *(Outputs(colour=colour) for colour in COLOURS),
        Outputs(rings=RINGS[1:3], buzzer=True),
    ],
)
def test_the_pins_show_it_at_once(outputs):
    bench = Bench()
    bench.rig.show(Outputs(5, "white", RINGS))
    bench.rig.show(outputs)
    assert bench.mock.outputs() == outputs


def test_a_rig_with_no_pips_or_buzzer_leaves_their_pins_alone():
    bench = Bench(RigConfig(pins=Pins(pips=(), buzzer=False)))
    bench.rig.show(Outputs(6, "red", buzzer=True))
    assert bench.mock.outputs() == Outputs(colour="red")
    assert not {0, Pins().buzzer, *Pins().pips} & set(bench.mock.header.driven)


@pytest.mark.parametrize("wrong", [{"pips": (4, 17)}, {"die_rgb": (13,)}, {"buzzer": True}])
def test_a_part_is_fitted_whole_or_not_at_all(wrong):
    with pytest.raises(ValueError, match="not fitted"):
        Pins(**wrong)


def test_three_is_a_diagonal():
    bench = Bench()
    bench.rig.show(Outputs(pips=3))
    top_right, middle, bottom_left = (Pins().pips[index] for index in (1, 3, 5))
    assert {gpio for gpio, high in bench.mock.header.driven.items() if high} == {
        top_right,
        middle,
        bottom_left,
    }


def test_the_display_has_the_makers_digits_in_the_backpacks_places():
    assert display_ram("2.069")[:10] == bytes([0xDB, 0, 0x3F, 0, 0, 0, 0x7D, 0, 0x6F, 0])


@pytest.mark.parametrize(
    ("text", "read"), [("P1 7", "P1 7"), ("BAD", "bAd"), ("1..2", "1. .2"), ("123456", "1234"), ("é€", "--")]
)
def test_the_display_shows_what_seven_segments_can(text, read):
    bench = Bench()
    bench.rig.show(Outputs(display=text))
    bench.run(0.1)
    assert bench.mock.outputs().display == read


def test_closing_turns_everything_off():
    bench = Bench(HX711)
    bench.rig.show(Outputs(6, "red", RINGS, True, "8888", ((9, 9, 9),)))
    bench.run(1)
    assert bench.mock.outputs().strip
    bench.rig.close()
    assert bench.mock.outputs() == Outputs()


def test_presses_follow_the_clock_and_may_overlap():
    bench = Bench(RigConfig(pins=Pins(racers=(23, 24))))
    bench.mock.press("roll", seconds=1)
    bench.mock.press("racer-2")
    assert bench.rig.pressed() == {"roll", "racer-2"}
    bench.clock.sleep(0.5)
    assert bench.rig.pressed() == {"roll"}
    bench.clock.sleep(0.5)
    assert not bench.rig.pressed()


def test_a_bouncing_button_chatters_for_twenty_milliseconds_each_way():
    bench = Bench(faults=["button-bounce"])
    bench.mock.press("undo", seconds=0.1)
    seen = levels(bench, "undo", 0.2)
    assert min(len(list(groupby(part))) for part in (seen[:20], seen[100:120])) > 3
    assert all(seen[21:99])
    assert not any(seen[121:])


def test_an_unknown_button_is_refused():
    with pytest.raises(ValueError, match="roll, undo"):
        Bench().mock.press("fire")


def test_mock_pins_keep_no_history():
    bench = Bench()
    for flash in range(100):
        bench.rig.show(Outputs(pips=7 * (flash % 2)))
    assert {len(pin.states) for pin in bench.rig._console._factory.pins.values()} == {1}
