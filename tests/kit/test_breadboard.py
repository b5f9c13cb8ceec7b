"""The first evening's picture, followed from hole to hole and held to the default config."""

import re

import pytest
from gpiozero.pins.mock import MockFactory

from hw.kit import breadboard
from hw.kit.breadboard import BUTTONS, CELL, HEADER, LINKS, RESISTORS, RGB, RINGS, SENSORS
from hw.kit.render import KIT
from tests.kit.test_wiring import LEDS, PINS, harness, source

GUIDE = (KIT.parents[1] / "docs" / "first-evening.md").read_text(encoding="utf-8")
LIGHTS = {f"ring {colour}": legs for colour, legs in RINGS.items()}
LIGHTS |= {f"RGB {colour}": (RGB[colour], RGB["cathode"]) for colour in ("red", "green", "blue")}


def strip(hole):
    """Five holes on one side of the gap are joined, and so is the whole rail."""
    return "rail" if hole[0] == "-" else (hole[0] in "abcde", hole[1:])


def reached(hole):
    """The header's pins that plain wire joins to it."""
    strips = {strip(hole)} | {strip(end) for link in LINKS if strip(hole) in map(strip, link) for end in link}
    return [pin for pin, (_, end, _) in HEADER.items() if strip(end) in strips]


def names(pins):
    return [MockFactory().board_info.headers["J8"].pins[pin].name for pin in pins]


def test_the_header_is_labelled_as_the_pis_own():
    assert [name for name, _, _ in HEADER.values()] == names(HEADER)


@pytest.mark.parametrize("light", LIGHTS)
def test_each_light_is_on_its_pin_through_the_consoles_resistor(light):
    anode, cathode = LIGHTS[light]
    row = int(anode[1:])

    assert (reached(anode), strip(anode)) == ([], strip(f"f{row}"))
    assert names(reached(f"e{row}")) == [f"GPIO{LEDS[light]}"]
    assert RESISTORS[row] == source("console", "LEDs", light)[1]
    assert names(reached(cathode)) == ["GND"]


def test_each_button_closes_its_pin_to_ground():
    wired = {name: [names(reached(leg)) for leg in legs] for name, legs in BUTTONS.items()}

    assert wired == {name: [[f"GPIO{pin}"], ["GND"]] for name, pin in PINS.buttons().items()}


def test_the_sensors_are_wired_as_in_the_kit_and_share_no_ground_wire_with_a_light():
    for chip, legs in SENSORS.items():
        assert {leg: names(reached(hole)) for leg, hole in legs.items()} == {
            leg: [source("sensors", chip, leg)[0]] for leg in legs
        }
        assert reached(legs["GND"]) != reached(RGB["cathode"])
    lead = dict(
        zip(
            harness("sensors").connectors["Cell"].pins,
            harness("sensors").cables["Cell lead"].colors,
            strict=True,
        )
    )
    assert {
        leg: {"RD": "red", "BK": "black", "GN": "green", "WH": "white"}[code] for leg, code in lead.items()
    } == CELL


def test_no_hole_is_used_twice():
    groups = [
        *LINKS,
        *RINGS.values(),
        *BUTTONS.values(),
        *(legs.values() for legs in (RGB, *SENSORS.values())),
    ]
    holes = [hole for group in groups for hole in group] + [hole for _, hole, _ in HEADER.values()]
    holes += [f"{column}{row}" for row in RESISTORS for column in "ef"]

    assert len(holes) == len(set(holes))


def test_the_picture_is_up_to_date():
    assert (KIT / "wiring" / "breadboard.svg").read_text(encoding="utf-8") == breadboard.draw()


def test_the_guide_lists_the_resistors():
    listed = {int(ohms): int(count) for count, ohms in re.findall(r"\| (\d+) \| Resistor, (\d+) ohm", GUIDE)}

    assert listed == {ohms: list(RESISTORS.values()).count(ohms) for ohms in RESISTORS.values()}
