"""A crib to print and leave on the table: one SVG page on the two buttons and the lights. It holds no key."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from textwrap import wrap

from towerkeeper.cues.questions import Topic
from towerkeeper.games import Game
from towerkeeper.referee.presses import PRESSES
from towerkeeper.web.qr_card import INK
from towerkeeper_hw.outputs import PIP_PATTERNS, RINGS, Outputs

# What A4 and US Letter both can print.
WIDTH_MM, HEIGHT_MM = 190, 259
MOST_GAMES = 6
DARK, PAPER = "#d9d7e4", "#f3f2f8"
PAINTS = {
    "red": "#e5322d",
    "green": "#1fa34a",
    "blue": "#2563eb",
    "yellow": "#f5c400",
    "purple": "#a23bd6",
    "cyan": "#12c2d9",
    "white": "#fff",
}
_PIPS_AT = ((-1, -1), (1, -1), (-1, 0), (0, 0), (1, 0), (-1, 1), (1, 1))

_GESTURES = {"roll": "Roll", "undo": "Undo", "hold roll": "Hold Roll", "hold undo": "Hold Undo"}
_SITUATIONS = {"playing": "In a game", "question": "A question", "paused": "Paused", "over": "Game over"}
_SIGNS = (
    (Outputs(2, display="12. 2"), "Your turn", "The pips count the seat. Roll, or play your piece."),
    (
        Outputs(2, Topic.MOVE.colour, display="C? 2"),
        "Is this count right?",
        "Cyan blinks; short, long beep. The pips count the pieces. Roll is yes, Undo is no.",
    ),
    (
        Outputs(1, Topic.FALL.colour, RINGS[2:3], display="F? 1"),
        "Did this many fall?",
        "Red, and a light runs down the rings; two long beeps. Look first. Roll is yes, Undo is no.",
    ),
    (Outputs(7, "red", RINGS, display="FALL"), "A fall", "Everything flashes. If it is wrong, press Undo."),
    (
        Outputs(0, "white", RINGS[::2], display="OOPS"),
        "Table and game differ",
        "Put the table right. Or hold Roll, to fix the score or keep the table as it is.",
    ),
    (Outputs(0, "blue", display="HoLd"), "Paused", "Blue blinks. Tidy what you like, then press Roll."),
)
_LIST = (
    (Topic.MOVE, "A move that the rig missed"),
    (Topic.FALL, "A fall. It then asks how many fell"),
    (Topic.SEAT, "Skip this turn (1), leave, or come back"),
    (Topic.NOTHING, "Nothing after all"),
)


def draw_crib(table: str, games: Sequence[Game]) -> str:
    parts = [
        _text(8, 15, table, min(8, round(160 / len(table), 1)), 800),
        _text(WIDTH_MM - 8, 15, "Two buttons are all you need", 4.2, anchor="end"),
        *_buttons(top=25),
        *_signs(top=90),
        *_by_hand(top=172),
        *_menu(top=200, games=games[:MOST_GAMES]),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH_MM}mm" height="{HEIGHT_MM}mm" '
        f'viewBox="0 0 {WIDTH_MM} {HEIGHT_MM}" font-family="Helvetica, Arial, sans-serif" fill="{INK}">'
        f'<rect x="1" y="1" width="{WIDTH_MM - 2}" height="{HEIGHT_MM - 2}" rx="5" fill="#fff" '
        f'stroke="{INK}" stroke-width=".5"/>{"".join(parts)}</svg>\n'
    )


def _buttons(top: float) -> Iterator[str]:
    columns = {gesture: 33 + 38 * column for column, gesture in enumerate(_GESTURES)}
    for gesture, x in columns.items():
        yield _box(x - 1.5, top - 2, 36, 9, INK, round_mm=4.5)
        yield _text(x + 16.5, top + 4.1, _GESTURES[gesture], 4.6, 800, anchor="middle", fill="#fff")
    for row, (situation, name) in enumerate(_SITUATIONS.items()):
        y = top + 9 + 10 * row
        yield _box(7, y, WIDTH_MM - 14, 10, "none" if row % 2 else PAPER)
        yield _text(8.5, y + 6.2, name, 3.6, 700)
        for gesture, action in PRESSES[situation].items():
            lines = wrap(action.__doc__ or "", 21)
            yield _lines(columns[gesture] + 16.5, y + 8.2 - 2 * len(lines), lines, anchor="middle")
    both = "Hold both to mute, or for three seconds to shut down."
    yield _text(8, top + 54, f"Hold until all seven pips light, then let go. {both}", 3.4)


def _signs(top: float) -> Iterator[str]:
    yield _heading(top, "What the lights say")
    for place, (shown, title, meaning) in enumerate(_SIGNS):
        x, y = 8 + 89 * (place % 2), top + 4 + 24 * (place // 2)
        yield from _console(x, y, shown)
        yield _text(x + 33, y + 4, title, 4, 700)
        yield _lines(x + 33, y + 9, wrap(meaning, 33))


def _by_hand(top: float) -> Iterator[str]:
    yield _heading(top, "Missed something? Someone left? Hold Roll")
    yield _text(
        8, top + 6, "Undo steps through a list, and Roll takes what is shown. The pips number it.", 3.4
    )
    for place, (topic, meaning) in enumerate(_LIST):
        x = 8 + 44 * place + 4 * (place == 3)
        yield _lamp(x + 3, top + 13, 3, topic.colour)
        yield _lines(x + 7.5, top + 12.2, wrap(meaning, 23), 3.1)


def _menu(top: float, games: Sequence[Game]) -> Iterator[str]:
    yield _heading(top, "Starting a game: set the table up first")
    steps = (
        "Choose the game, the number of players, then the way to play. Undo counts the pips up; Roll takes."
    )
    yield _text(8, top + 6, steps, 3.4)
    rows = -(-len(games) // 3)
    for place, game in enumerate(games):
        x, y = 8 + 59 * (place % 3), top + 9.5 + 24 * (place // 3)
        yield from _die(x, y, 7, place + 1)
        yield _text(x + 9, y + 5, game.rules.title[:24], 4, 700)
        ways = [f"{number}  {way}"[:44] for number, way in enumerate(game.judge.variants, start=1)]
        size = 2.7 if rows == 1 else 2.1
        yield _lines(x, y + 8 + 1.4 * size, ways[: 10 if rows == 1 else 6], size)


def _console(x: float, y: float, shown: Outputs) -> Iterator[str]:
    yield from _die(x, y, 13, shown.pips)
    yield _lamp(x + 18.5, y + 6.5, 3.2, shown.colour)
    for height, ring in enumerate(RINGS):
        yield _lamp(x + 27, y + 11.6 - 3.4 * height, 1.4, ring if ring in shown.rings else None)
    yield _box(x, y + 14.2, 13, 5, INK)
    for digit, sign in enumerate(re.findall(r".\.?", shown.display)):
        yield _text(x + 2.3 + 2.8 * digit, y + 17.9, sign, 3.4, 700, anchor="middle", fill="#fff")


def _die(x: float, y: float, side: float, pips: int) -> Iterator[str]:
    yield _box(x, y, side, side, INK, round_mm=side / 6)
    for (across, down), lit in zip(_PIPS_AT, PIP_PATTERNS[pips], strict=True):
        if lit:
            centre = f'cx="{x + side * (0.5 + 0.27 * across):.2f}" cy="{y + side * (0.5 + 0.27 * down):.2f}"'
            yield f'<circle {centre} r="{side / 10:.2f}" fill="#fff"/>'


def _lamp(x: float, y: float, radius: float, colour: str | None) -> str:
    paint = f'fill="{PAINTS[colour]}" stroke="{INK}" stroke-width=".3"' if colour else f'fill="{DARK}"'
    return f'<circle cx="{x:g}" cy="{y:g}" r="{radius}" {paint}/>'


def _box(x: float, y: float, width: float, height: float, fill: str, round_mm: float = 1) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width}" height="{height}" rx="{round_mm:g}" fill="{fill}"/>'


def _heading(y: float, text: str) -> str:
    return _text(8, y, text, 5.2, 800)


def _lines(x: float, top: float, lines: Sequence[str], size: float = 3.3, anchor: str = "start") -> str:
    return "".join(_text(x, top + 1.25 * size * n, line, size, anchor=anchor) for n, line in enumerate(lines))


def _text(
    x: float, y: float, text: str, size: float, weight: int = 400, anchor: str = "start", fill: str = INK
) -> str:
    printable = escape("".join(letter for letter in text if letter.isprintable()))
    style = f'font-size="{size}" font-weight="{weight}" text-anchor="{anchor}" fill="{fill}"'
    return f'<text x="{x:g}" y="{y:g}" {style}>{printable}</text>'
