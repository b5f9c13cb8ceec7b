"""The diagrams, held to the default config, the firmware's pins and the Pi's current budget."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import msgspec
import pytest
from gpiozero.pins.mock import MockFactory
from wireviz.wireviz import parse

from hw.kit.render import KIT, draw_wiring
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.drivers import nau7802

CONFIG = RigConfig()
PINS = CONFIG.pins
GUIDE = (KIT.parents[1] / "docs" / "build.md").read_text(encoding="utf-8")
GUIDE_CONFIG = msgspec.toml.decode(re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1], type=RigConfig)
PIPS = ["top left", "top right", "middle left", "centre", "middle right", "bottom left", "bottom right"]
LEDS = {
    **{f"pip {place}": gpio for place, gpio in zip(PIPS, PINS.pips, strict=True)},
    **{f"RGB {colour}": gpio for colour, gpio in zip(["red", "green", "blue"], PINS.die_rgb, strict=True)},
    **{f"ring {colour}": getattr(PINS.rings, colour) for colour in PINS.rings.__struct_fields__},
}

GPIO_VOLTS = 3.3
PIN_MILLIAMPS, TOTAL_MILLIAMPS = 16, 50
TOLERANCE = 0.05
# The least and the most that an LED drops at a few milliamps, by what it is made of.
ALINGAP_VOLTS, INGAN_VOLTS = (1.7, 2.1), (2.5, 3.0)
BASE_VOLTS = (0.6, 0.8)


@cache
def harness(name):
    return parse((KIT / "wiring" / f"{name}.yml").read_text(encoding="utf-8"), return_types="harness")


def label(part, pin):
    return dict(zip(part.pins, part.pinlabels or [part.type], strict=False))[pin]


def source(name, part, pin):
    """Follows the wire from a part's pin to the board: (the board's pin, ohms on the way)."""
    drawn = harness(name)
    wires = [wire for cable in drawn.cables.values() for wire in cable.connections]
    [wire] = [wire for wire in wires if (wire.to_name, wire.to_pin) == (part, pin)]
    if wire.from_name == "Plug":
        return source(name, wire.from_name, wire.from_pin)
    said = label(drawn.connectors[wire.from_name], wire.from_pin)
    if not wire.from_name.startswith("R"):
        return said, 0
    board_pin, ohms = source(name, wire.from_name, wire.from_pin)
    return board_pin, ohms + (int(said.removesuffix(" ohm")) if said.endswith(" ohm") else 0)


def milliamps(ohms, drop_volts):
    """The least and the most."""
    least = (GPIO_VOLTS - drop_volts[1]) / (ohms * (1 + TOLERANCE))
    most = (GPIO_VOLTS - drop_volts[0]) / (ohms * (1 - TOLERANCE))
    return least * 1000, most * 1000


def led_milliamps(led):
    volts = INGAN_VOLTS if led.endswith(("green", "blue", "purple")) else ALINGAP_VOLTS
    return milliamps(source("console", "LEDs", led)[1], volts)


def test_every_pin_of_the_default_config_is_wired_to_its_part():
    wanted = {("LEDs", led): gpio for led, gpio in LEDS.items()}
    wanted |= {("Buttons", "roll"): PINS.roll, ("Buttons", "undo"): PINS.undo}
    wanted["Transistor", "base"] = PINS.buzzer

    assert sorted(wanted.values()) == sorted(PINS.uses().values())
    assert {end: source("console", *end)[0] for end in wanted} == {e: f"GPIO{n}" for e, n in wanted.items()}


def test_cathodes_buttons_and_the_emitter_go_to_ground():
    for end in [("LEDs", "all cathodes"), ("Buttons", "other legs"), ("Transistor", "emitter")]:
        assert source("console", *end) == ("GND", 0)


def test_header_numbers_are_the_pis_own_and_no_two_diagrams_share_one():
    header = MockFactory().board_info.headers["J8"].pins
    console, sensors = (harness(name).connectors["Pi"] for name in ("console", "sensors"))

    for pi in (console, sensors):
        assert pi.pinlabels == [header[number].name for number in pi.pins]
    assert not set(console.pins) & set(sensors.pins)


@pytest.mark.parametrize(
    ("chip", "supply", "address"),
    [
        ("NAU7802", "VIN", nau7802.ADDRESS),
        ("MPU6050", "VCC", CONFIG.imu.address),
        ("Second MPU6050", "VCC", GUIDE_CONFIG.imu.tower_address),
        ("HT16K33", "VCC", CONFIG.display.address),
    ],
)
def test_each_chip_is_on_the_configured_bus_at_3v3(chip, supply, address):
    bus_1 = {supply: "3V3", "SDA": "GPIO2", "SCL": "GPIO3", "GND": "GND"}

    assert CONFIG.i2c.bus == 1
    assert {pin: source("sensors", chip, pin)[0] for pin in bus_1} == bus_1
    assert harness("sensors").connectors[chip].type.endswith(f"0x{address:02X}")


@pytest.mark.parametrize(
    ("module", "constant", "end"),
    [
        ("scale", "CLOCK_GPIO", ("HX711", "CLK")),
        ("scale", "DATA_GPIO", ("HX711", "DAT")),
        ("strip", "DATA_GPIO", ("Shifter", 2)),
    ],
)
def test_the_picos_pins_are_the_firmwares(module, constant, end):
    code = (Path(__file__).parents[2] / "firmware" / f"{module}.py").read_text(encoding="utf-8")

    assert source("pico", *end)[0] == "GP" + re.search(rf"^{constant} = (\d+)", code, re.MULTILINE)[1]


def test_with_everything_on_the_pins_stay_within_the_pis_budget():
    base = milliamps(source("console", "Transistor", "base")[1], BASE_VOLTS)
    total = base[1] + sum(led_milliamps(led)[1] for led in LEDS)

    assert total <= TOTAL_MILLIAMPS
    assert f"{total:.0f} mA" in GUIDE
    assert base[0] * 30 >= 30, "a gain of 30 must saturate the transistor under a 30 mA buzzer"


@pytest.mark.parametrize("led", LEDS)
def test_each_led_lights_and_even_a_short_spares_its_pin(led):
    assert led_milliamps(led)[0] >= 1
    assert milliamps(source("console", "LEDs", led)[1], (0, 0))[1] <= PIN_MILLIAMPS


@pytest.mark.parametrize("name", ["console", "sensors", "pico"])
def test_the_rendered_diagrams_are_up_to_date(name, program):
    program("dot")
    drawn = KIT / "wiring" / f"{name}.svg"

    def words(svg):
        return sorted(re.findall(r">([^<]+)</text>", svg))

    assert words(drawn.read_text(encoding="utf-8")) == words(draw_wiring(drawn.with_suffix(".yml"))) != []


def test_the_parts_list_has_the_diagrams_resistors():
    listed = re.findall(r"\| (\d+) \| Resistor, (\d+ ohm)", (KIT / "README.md").read_text(encoding="utf-8"))
    parts = [part for name in ("console", "pico") for part in harness(name).connectors.values()]
    drawn = Counter(said for part in parts for said in [part.type, *part.pinlabels] if said.endswith(" ohm"))

    assert {ohms: int(count) for count, ohms in listed} == drawn


def test_the_prices_add_up():
    _, least, full, _ = (KIT / "README.md").read_text(encoding="utf-8").split("\n## ")
    tables = [list(map(int, re.findall(r"(\d+)\** \|$", table, re.MULTILINE))) for table in (least, full)]

    assert [sum(prices[:-1]) for prices in tables] == [prices[-1] for prices in tables]
    assert tables[1][0] == tables[0][-1]
