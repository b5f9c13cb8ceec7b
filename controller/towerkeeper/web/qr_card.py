"""A card to print and leave on the table: an A6 SVG with QR codes for home and for the hotspot."""

from contextlib import suppress
from html import escape
from pathlib import Path

import segno
from msgspec import Struct
from segno.helpers import make_wifi_data

from towerkeeper.files import convert, read_toml, reading

WIDTH_MM, HEIGHT_MM = 148, 105
INK = "#1d1740"
STAY_CONNECTED = (
    "This Wi-Fi has no internet. If Android asks, choose to stay connected.",
    "If the page does not open, turn mobile data off.",
)


class Hotspot(Struct, frozen=True):
    """What the installer writes beside the config when it sets up a hotspot."""

    ssid: str
    password: str
    address: str


def read_hotspot(path: Path) -> Hotspot | None:
    with reading(path, "Run the installer again."), suppress(FileNotFoundError):
        return convert(read_toml(path), Hotspot)
    return None


def draw_card(table: str, link: str, hotspot: Hotspot | None = None, hotspot_link: str = "") -> str:
    if hotspot:
        wifi = make_wifi_data(hotspot.ssid, hotspot.password, "WPA")
        panels = (
            _text(27, 28, "At home", size=5, room=42, weight=800)
            + _panel(27, 40, 35, "Open the table", link, _without_key(link))
            + f'<line x1="51" y1="23" x2="51" y2="98" stroke="{INK}" stroke-width=".3"/>'
            + _text(98.5, 28, "Anywhere else", size=5, room=88, weight=800)
            + _panel(75, 40, 35, "1. Join the Wi-Fi", wifi, hotspot.ssid, f"Password: {hotspot.password}")
            + _panel(122, 40, 35, "2. Open the table", hotspot_link, _without_key(hotspot_link))
            + _lines(98.5, 93, STAY_CONNECTED, room=104)
        )
    else:
        panels = _panel(WIDTH_MM / 2, 33, 56, "Scan to open the table", link, _without_key(link))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH_MM}mm" height="{HEIGHT_MM}mm" '
        f'viewBox="0 0 {WIDTH_MM} {HEIGHT_MM}" font-family="sans-serif" text-anchor="middle" fill="{INK}">'
        f'<rect x="2" y="2" width="{WIDTH_MM - 4}" height="{HEIGHT_MM - 4}" rx="5" fill="#fff" '
        f'stroke="{INK}" stroke-width=".5"/>'
        f"{_text(WIDTH_MM / 2, 17, table, size=9, room=130, weight=800)}{panels}</svg>\n"
    )


def _without_key(link: str) -> str:
    return link.partition("/?")[0]


def _panel(middle: float, top: float, side: float, title: str, data: str, *captions: str) -> str:
    matrix = segno.make_qr(data, error="m").matrix
    squares = "".join(f"M{x} {y}h1v1h-1z" for y, row in enumerate(matrix) for x, on in enumerate(row) if on)
    place = f"translate({middle - side / 2} {top}) scale({side / len(matrix):.4f})"
    return (
        _text(middle, top - side / 8, title, size=side / 10, room=side + 8, weight=700)
        + f'<path transform="{place}" d="{squares}" fill="#000" shape-rendering="crispEdges"/>'
        + _lines(middle, top + side + 7, captions, room=side + 9)
    )


def _lines(middle: float, top: float, lines: tuple[str, ...], room: float) -> str:
    size = min(3, 1.5 * room / max(map(len, lines)))
    return "".join(_text(middle, top + 4 * n, line, size, room) for n, line in enumerate(lines))


def _text(x: float, y: float, text: str, size: float, room: float, weight: int = 400) -> str:
    """Shrinks to fit `room`, taking a letter to be two thirds as wide as it is tall."""
    size = min(size, 1.5 * room / max(len(text), 1))
    printable = "".join(letter for letter in text if letter.isprintable())
    return f'<text x="{x}" y="{y}" font-size="{size:.2f}" font-weight="{weight}">{escape(printable)}</text>'
