"""What stands beside the picture: the score, the console's lights, the sensors and the calls."""

from collections.abc import Iterator

from rich.console import Console, ConsoleOptions
from rich.text import Text

from towerkeeper.games import find_game
from towerkeeper.rules import State
from towerkeeper.sim import Figure
from towerkeeper.sim.palette import CYAN, GREEN, INK, MUTED, NAMED, NIGHT, RED, TRACK, WALL, YELLOW, mix
from towerkeeper.terminal.canvas import style
from towerkeeper.terminal.observer import Frame, seat_colour
from towerkeeper.text import plain
from towerkeeper_hw.outputs import PIP_PATTERNS, RINGS, Outputs, Rgb

NAME_WIDTH = 8
BAR_WIDTH = 12
EIGHTHS = " ▁▂▃▄▅▆▇█"
GAUGE_REACH = 1.4  # Times the tip angle, so that there is room to go past it.
LEAST_TRACE_GRAMS = 8.0  # Stretched any further, the scale's noise would look like play.
LINE_COLOURS = {"fell": RED, "tipped": YELLOW, "asked": CYAN, "over": GREEN}


def line(*parts: str | Text | tuple[str, Rgb]) -> Text:
    """One row, which is cut short rather than wrapped."""
    styled = ((plain(part[0]), style(part[1])) if isinstance(part, tuple) else part for part in parts)
    return Text.assemble(*styled, no_wrap=True, overflow="ellipsis")


def heading(title: str, width: int, figure: str = "") -> Text:
    figure = figure and f" {figure}"
    rule = "─" * (width - len(title) - len(figure) - 1)
    return line((f"{title} ", MUTED), (rule, TRACK), (figure, INK))


def score(state: State, rows: int) -> list[Text]:
    """The game's own counts, then as many players as fit, among them the one whose turn it is."""
    counts = [_figure(figure) for figure in find_game(state.game).scenery.figures(state)]
    room = max(rows - len(counts), 1)
    first = max(state.seat(state.turn) - room, 0)
    return [*(_player(state, name) for name in state.players[first : first + room]), *counts]


def _player(state: State, name: str) -> Text:
    colour = seat_colour(name, state)
    mark = ("★ " if name in state.winners else "  ") if state.over else "► " if name == state.turn else "  "
    label = line((name, colour))
    label.truncate(NAME_WIDTH, pad=True)
    row = line((mark, YELLOW), label)
    holding = find_game(state.game).scenery.holding(state, name)
    if isinstance(holding, int):
        return row + line((f"{holding:2} ", INK), ("●" * holding, colour))
    return row + line((holding, MUTED))


def _figure(figure: Figure) -> Text:
    label, count, most, colour = figure
    if not most:
        return line((f"  {label:{NAME_WIDTH - 1}} ", MUTED), (f"{count:2}", INK))
    width = min(most, BAR_WIDTH)
    full = -(-width * count // most)
    name = f"  {label:{NAME_WIDTH}}"
    return line((name, MUTED), (f"{count:2} ", INK), ("■" * full, colour), ("■" * (width - full), TRACK))


def lights(outputs: Outputs) -> list[Text]:
    """The die, with the four ring lights beside it and the display below."""
    face = NAMED[outputs.colour] if outputs.colour else TRACK
    pips = ["●" if lit else " " for lit in PIP_PATTERNS[outputs.pips]]
    rows = ("{0}   {1}", "{2} {3} {4}", "{5}   {6}")
    die = [Text(f"  {row.format(*pips)}  ", style(NIGHT if outputs.colour else INK, face)) for row in rows]
    die = [line(("▄" * 9, face)), *die, line(("▀" * 9, face))]
    leds = [mix(NIGHT, NAMED[ring], 1.0 if ring in outputs.rings else 0.2) for ring in reversed(RINGS)]
    beside = [line(("▄▄▄", led)) for led in leds] + [line(("♪" if outputs.buzzer else "", YELLOW))]
    display = Text(f"{outputs.display:^9}", style(RED, WALL, bold=True))
    return [*(line(left, " ", right) for left, right in zip(die, beside, strict=True)), line(display)]


def tilt_gauge(frame: Frame, width: int) -> list[Text]:
    tilt = frame.reading.tilt_degrees
    limit = round(width / GAUGE_REACH)
    lit = round((tilt or 0.0) / frame.tip_degrees * limit)
    gauge = line()
    for cell in range(width):
        colour = RED if cell >= limit else mix(GREEN, YELLOW, (cell / limit) ** 2)
        gauge.append("■", style(colour if cell < lit else mix(NIGHT, colour, 0.2)))
    title = f"Tilt, which tips at {frame.tip_degrees:.0f}°"
    return [heading(title, width, "" if tilt is None else f"{tilt:4.1f}°"), gauge]


def weight_trace(frame: Frame, width: int, rows: int) -> list[Text]:
    grams, trace = frame.reading.grams, frame.trace[-width:]
    least = min(trace, default=0.0)
    span = max(max(trace, default=0.0) - least, LEAST_TRACE_GRAMS)
    eighths = [1 + round((point - least) / span * (8 * rows - 1)) for point in trace]
    chart = [
        line(("".join(EIGHTHS[min(max(n - 8 * row, 0), 8)] for n in eighths).rjust(width), colour))
        for row in reversed(range(rows))
        for colour in [mix(NIGHT, CYAN, 0.5 + 0.5 * (row + 1) / rows)]
    ]
    return [heading("Weight", width, "" if grams is None else f"{grams:z.1f} g"), *chart]


class CallsPanel:
    """The latest calls that fit, with the newest last."""

    def __init__(self, frame: Frame) -> None:
        self._lines = frame.lines

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        room, rows = max((options.height or console.height) - 1, 1), []
        for each in self._lines[-room:]:
            colour = LINE_COLOURS.get(each.kind, INK if each is self._lines[-1] else MUTED)
            wrapped = Text(plain(each.text), style(colour)).wrap(console, max(options.max_width - 6, 1))
            for index, part in enumerate(wrapped):
                rows.append(line((f"{'' if index else each.time:>5} ", mix(NIGHT, MUTED, 0.7)), part))
        yield heading("Calls", options.max_width)
        yield from rows[-room:]
