"""The first evening's breadboard: which hole each leg and wire goes into, and a picture of that.

A hole is a column and a row, as printed on the board: `a12`. The column `-` is the ground rail.
"""

from collections.abc import Iterator
from html import escape
from pathlib import Path

INKS = {
    "red": "#d92b2b",
    "blue": "#1f66e0",
    "yellow": "#e0a800",
    "black": "#222222",
    "green": "#1a9c4b",
    "purple": "#8a3ad1",
    "orange": "#f07818",
    "grey": "#8a8f98",
    "white": "#ffffff",
}

# By the pin's place on the header: its name, its hole and the wire's colour.
HEADER = {
    1: ("3V3", "a1", "red"),
    3: ("GPIO2", "a3", "blue"),
    5: ("GPIO3", "a5", "yellow"),
    9: ("GND", "a7", "black"),
    29: ("GPIO5", "a9", "orange"),
    31: ("GPIO6", "a13", "grey"),
    32: ("GPIO12", "a17", "blue"),
    33: ("GPIO13", "a19", "red"),
    35: ("GPIO19", "a21", "green"),
    37: ("GPIO26", "a22", "blue"),
    36: ("GPIO16", "a24", "orange"),
    38: ("GPIO20", "a26", "purple"),
    40: ("GPIO21", "a28", "yellow"),
    39: ("GND", "-30", "black"),
}
SENSORS = {
    "NAU7802": {"VIN": "b1", "SDA": "b3", "SCL": "c5", "GND": "d7"},
    "MPU6050": {"VCC": "e1", "SDA": "e3", "SCL": "e5", "GND": "e7"},
}
CELL = {"E+": "red", "E-": "black", "A-": "white", "A+": "green"}
# Two legs at opposite corners, which are the switch's two sides whichever way it is turned.
BUTTONS = {"roll": ("e9", "f11"), "undo": ("e13", "f15")}
# Ohms, by the row in which the resistor bridges the gap.
RESISTORS = {17: 220, 19: 560, 21: 220, 22: 220, 24: 220, 26: 220, 28: 560}
# The long leg, then the short.
RINGS = {"blue": ("j17", "-17"), "green": ("j24", "-24"), "purple": ("j26", "-26"), "yellow": ("j28", "-28")}
RGB = {"red": "h19", "cathode": "h20", "green": "h21", "blue": "h22"}
LINKS = [("j11", "-11"), ("j15", "-15"), ("j20", "-20")]

Point = tuple[float, float]
PITCH, PIN_PITCH = 24, 35
LEFT, TOP = 430, 250
COLUMNS = dict(zip("abcdefghij-", [0, 1, 2, 3, 4, 7, 8, 9, 10, 11, 13.5], strict=True))
NOTES_X = LEFT + 15.2 * PITCH


def draw() -> str:
    shapes = "\n".join([*_board(), *_header(), *_sensors(), *_buttons(), *_lights()])
    frame = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 30 1080 980" font-family="sans-serif"'
    return f"<svg {frame}>\n{_box((0, 0), 1080, 1030, '#fff')}\n{shapes}\n</svg>\n"


def _at(hole: str) -> Point:
    return LEFT + COLUMNS[hole[0]] * PITCH, TOP + (int(hole[1:]) - 1) * PITCH


def _board() -> Iterator[str]:
    yield _box((LEFT - 46, TOP - 42), 16.5 * PITCH, 32 * PITCH, "#f1eee6")
    yield _box((LEFT + 5.2 * PITCH, TOP - 42), 0.6 * PITCH, 32 * PITCH, "#ddd8ca")
    yield _box((_at("-1")[0] + 13, TOP - 10), 3, 30 * PITCH, INKS["blue"])
    for column in COLUMNS:
        yield _text((_at(f"{column}1")[0], TOP + 30 * PITCH - 4), column, 13)
        yield from (_dot(_at(f"{column}{row}"), 3, "#b9b4a6") for row in range(1, 31))


def _header() -> Iterator[str]:
    def place(pin: int) -> Point:
        return 130 + (pin + 1) % 2 * PIN_PITCH, TOP + (pin - 1) // 2 * PIN_PITCH

    yield _box((20, TOP - 78), 180, 33.5 * PITCH, "#d8efdc")
    yield _text((110, TOP - 58), "Raspberry Pi", 17)
    yield _text((110, TOP - 38), "the SD card's end", 13)
    for pin, (name, hole, colour) in HEADER.items():
        (x, y), (to_x, to_y) = place(pin), _at(hole)
        lane = y + pin % 2 * PIN_PITCH / 2  # the inner row's wires pass between the outer row's pins
        way = f"M{x} {y}L{x + 16} {lane}H205C300 {lane} 285 {to_y} 380 {to_y}H{to_x}"
        yield _wire(way, colour, (to_x, to_y))
        yield _text((LEFT - 26, to_y - 10), hole.replace("-30", "rail"), 13)
        yield _text((x - 18, y) if pin % 2 else (x + 16, y - 9), name, 12, "end" if pin % 2 else "start")
    for pin in range(1, 41):
        yield _dot(place(pin), 12, INKS[HEADER[pin][2]] if pin in HEADER else "#b5cfba")
        yield _text(place(pin), str(pin), 12, ink="#fff" if pin in HEADER else "#456")


def _sensors() -> Iterator[str]:
    colours = {hole[1:]: colour for _, hole, colour in HEADER.values()}
    for left, (name, legs) in zip((440, 700), SENSORS.items(), strict=True):
        yield _box((left - 30, 50), 190, 80, "#cfe0f7")
        yield _text((left + 75, 80), name, 17)
        for number, (leg, hole) in enumerate(legs.items()):
            x, (to_x, to_y) = left + 42 * number, _at(hole)
            lane = LEFT + (number + 0.5) * PITCH
            between_columns = f"C{x} 175 {lane} 165 {lane} 210V{to_y - 12}L"
            way = f"C{x} {to_y} {x} {to_y} " if hole[0] == "e" else between_columns
            yield _wire(f"M{x} 130{way}{to_x} {to_y}", colours[hole[1:]], (to_x, to_y))
            yield _text((x, 118), leg, 12)
    yield _text((870, 82), "Thin, slack wires.", 14, "start")
    yield _text((870, 102), "It goes on the tower.", 14, "start")
    yield _box((40, 50), 170, 64, "#d5d8dd")
    yield _text((125, 82), "Load cell", 17)
    for number, (leg, colour) in enumerate(CELL.items()):
        y = 59 + 15 * number
        yield _wire(f"M210 {y}H410", colour, (410, y))
        yield _text((418, y), leg, 12, "start")


def _buttons() -> Iterator[str]:
    for name, (one, other) in BUTTONS.items():
        (left, top), (right, bottom) = _at(one), _at(other)
        yield from (_dot((x, y), 5, INKS["grey"]) for x in (left, right) for y in (top, bottom))
        yield _box((left + 3, top - 4), right - left - 6, bottom - top + 8, "#444")
        yield _dot(((left + right) / 2, (top + bottom) / 2), 17, "#ddd")
        yield _text((NOTES_X, (top + bottom) / 2), f"{name.capitalize()} button", 15, "start")
    for one, other in LINKS:
        yield _wire("M{} {}L{} {}".format(*_at(one), *_at(other)), "black", _at(one), _at(other))


def _lights() -> Iterator[str]:
    for row, ohms in RESISTORS.items():
        (left, y), right = _at(f"e{row}"), _at(f"f{row}")
        yield _wire(f"M{left} {y}H{right[0]}", "grey", (left, y), right)
        yield _box((left + 11, y - 9), 50, 18, "#e6c995")
        yield _text((left + 36, y), f"{ohms} Ω", 12)
    for colour, (long, short) in RINGS.items():
        (left, y), right = _at(long), _at(short)
        yield _wire(f"M{left} {y}H{right[0]}", "grey", (left, y), right)
        yield _dot(((left + right[0]) / 2, y), 12, INKS[colour])
        yield _text((NOTES_X, y), f"{colour.capitalize()} LED: long leg in {long}", 15, "start")
    x, y = _at(RGB["cathode"])
    yield _dot((x, y + PITCH / 2), 2 * PITCH - 4, "#ffffffcc")
    yield from (_dot(_at(hole), 7, INKS.get(leg, INKS["black"])) for leg, hole in RGB.items())
    yield _text((NOTES_X, y), f"RGB LED: longest leg in {RGB['cathode']},", 15, "start")
    yield _text((NOTES_X, y + 20), f"red, alone beside it, in {RGB['red']}", 15, "start")
    yield _text((NOTES_X, _at("-30")[1]), "Ground rail: any free hole will do", 15, "start")


def _wire(way: str, colour: str, *ends: Point) -> str:
    stroke = '<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linejoin="round"/>'
    edge = INKS["grey"] if colour == "white" else "#fff"
    dots = "".join(_dot(end, 6, edge if colour == "white" else INKS[colour]) for end in ends)
    return stroke.format(way, edge, 6.5) + stroke.format(way, INKS[colour], 4) + dots


def _box(corner: Point, width: float, height: float, ink: str) -> str:
    x, y = corner
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="6" fill="{ink}"/>'


def _dot(centre: Point, radius: float, ink: str) -> str:
    return f'<circle cx="{centre[0]:g}" cy="{centre[1]:g}" r="{radius}" fill="{ink}"/>'


def _text(at: Point, words: str, size: int, anchor: str = "middle", ink: str = "#222") -> str:
    look = f'font-size="{size}" text-anchor="{anchor}" fill="{ink}"'
    return f'<text x="{at[0]:g}" y="{at[1] + 0.35 * size:g}" {look}>{escape(words)}</text>'


if __name__ == "__main__":
    (Path(__file__).parent / "wiring" / "breadboard.svg").write_text(draw(), encoding="utf-8")
