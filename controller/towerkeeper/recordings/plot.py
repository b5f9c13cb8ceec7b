"""Draws a recording's weight, tilt and calls. Needs the `plot` extra."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from statistics import fmean, median

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator
from msgspec.structs import replace

from towerkeeper.detect import Detector, Event
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.truth import Scored
from towerkeeper_hw.samples import LoadSample, Sample

_INK, _MUTED, _GRID, _PAPER = "#1d2433", "#667085", "#e7e9ee", "#ffffff"
_WEIGHT, _TILT = "#7fb2e5", "#7a52c7"
# Colours that stay apart for colour-blind readers. Each kind has its own shape and row too.
_KINDS = {
    "placed": ("#00876c", "^"),
    "removed": ("#1f6fc5", "v"),
    "fell": ("#d6352b", "X"),
    "tipped": ("#e08a00", "D"),
    "bumped": (_MUTED, "o"),
}
_MISSES = {"asked": "#fff1c9", "wrong": "#ffdcd9"}

_COLUMNS = 4000
"""About two to a pixel."""
_GAP_S = 1.0
_LABELS_ACROSS = 34


class Envelope:
    """A signal's lowest, typical and highest value in each column. Columns widen, so memory is flat."""

    def __init__(self) -> None:
        self.column_s = 1 / 256
        self.columns: list[tuple[float, float, float, float]] = []
        """Time, low, typical, high."""
        self._open: list[float] = []
        self._opened_at = -math.inf

    def add(self, time_s: float, value: float) -> None:
        if time_s - self._opened_at >= self.column_s:
            self.close()
            self._opened_at = time_s
        self._open.append(value)

    def close(self) -> None:
        if values := self._open:
            self.columns.append((self._opened_at, min(values), median(values), max(values)))
            self._open = []
        if len(self.columns) == _COLUMNS:
            pairs = zip(self.columns[::2], self.columns[1::2], strict=True)
            self.columns = [(a[0], min(a[1], b[1]), a[2], max(a[3], b[3])) for a, b in pairs]
            self.column_s = max(2 * self.column_s, self._usual_step_s())

    def _usual_step_s(self) -> float:
        return median(b[0] - a[0] for a, b in zip(self.columns, self.columns[1:], strict=False))

    def series(self) -> list[Sequence[float]]:
        """Times, lows, typical values and highs, broken where the sensor was silent."""
        rows, gap_s = self.columns[:1], max(_GAP_S, 4 * self.column_s)
        for column in self.columns[1:]:
            if column[0] - rows[-1][0] > gap_s:
                rows.append((column[0], math.nan, math.nan, math.nan))
            rows.append(column)
        return list(zip(*rows, strict=True))


@dataclass
class Curves:
    """What the sensors and the detector did between two times."""

    recording: Recording
    start_s: float = -math.inf
    end_s: float = math.inf
    counts: Envelope = field(default_factory=Envelope)
    tilt: Envelope = field(default_factory=Envelope)
    events: list[Event] = field(default_factory=list)
    """From the recording's beginning, since the called weight adds up from there."""
    zero_counts: float | None = None

    def follow(self, batches: Iterable[list[Sample]]) -> None:
        detector = self.recording.detector()
        for batch in batches:
            # The tilt can be read only between feeds: about twice a column.
            size = max(2, round(100 * self.tilt.column_s))
            for index in range(0, len(batch), size):
                self._feed(detector, batch[index : index + size])
        self.counts.close()
        self.tilt.close()

    def _feed(self, detector: Detector, samples: list[Sample]) -> None:
        self.events += detector.feed(samples)
        if self.zero_counts is None:
            self.zero_counts = detector.memory.zero_counts
        if self.start_s <= samples[-1].time_s <= self.end_s:
            for sample in samples:
                if isinstance(sample, LoadSample):
                    self.counts.add(*sample)
            if (degrees := detector.reading.tilt_degrees) is not None:
                self.tilt.add(samples[-1].time_s, degrees)

    @property
    def span_s(self) -> tuple[float, float] | None:
        """None if there is nothing to draw."""
        times = [
            c[0] for signal in (self.counts, self.tilt) for c in signal.columns[:1] + signal.columns[-1:]
        ]
        return (min(times), max(times)) if times and min(times) < max(times) else None


def draw(curves: Curves, span_s: tuple[float, float], title: str, calls: Sequence[Scored], out: Path) -> None:
    """`calls` come from the recording's truth, if it has one. Raises OSError."""
    events = [event for event in curves.events if span_s[0] <= event.at <= span_s[1]]
    calls = [call for call in calls if call.truth.end > span_s[0] and call.truth.start < span_s[1]]
    panels = [(_draw_weight, 3.4)] * bool(curves.counts.columns) + [(_draw_tilt, 1.7)] * bool(
        curves.tilt.columns
    )
    heights = [1.45, *(height for _, height in panels)]
    inches = 1.1 + sum(heights) + 0.5 * len(heights)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "towerkeeper", "text.parse_math": False}):
        figure = Figure(figsize=(14, inches), dpi=130, facecolor=_PAPER)
        figure.subplots_adjust(0.07, 0.5 / inches, 0.97, 1 - 1.1 / inches, hspace=0.5 / fmean(heights))
        lanes, *below = every = figure.subplots(len(heights), sharex=True, height_ratios=heights)
        for axes in every:
            _frame(axes, events, calls)
        _draw_calls(lanes, events, span_s)
        for axes, (draw_panel, _) in zip(below, panels, strict=True):
            draw_panel(axes, curves)
        _time_axis(below[-1], span_s)
        _headline(lanes, title, _summary(curves, events, calls))
        figure.savefig(out, metadata={"Date": None} if out.suffix.lower() == ".svg" else None)


def _frame(axes: Axes, events: list[Event], calls: Sequence[Scored]) -> None:
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelcolor=_MUTED, pad=6)
    axes.grid(axis="y", color=_GRID)
    axes.set_axisbelow(True)
    for call in calls:
        if call.verdict != "right":
            axes.axvspan(call.truth.start, call.truth.end, color=_MISSES[call.verdict], lw=0, zorder=0)
    for fall in _whole(events):
        if fall.event == "fell":
            axes.axvline(fall.at, color=_KINDS["fell"][0], lw=0.8, alpha=0.45, zorder=1)


def _whole(events: list[Event]) -> list[Event]:
    """Folds the lines of each fall into one."""
    folded: list[Event] = []
    begun: int | None = None
    for event in events:
        if event.event == "fell" and begun is not None:
            first = folded[begun]
            folded[begun] = replace(first, grams=first.grams + event.grams, sure=first.sure or event.sure)
        else:
            begun = len(folded) if event.event == "fell" else begun
            folded.append(event)
        if event.event == "fell" and event.final:
            begun = None
    return folded


def _draw_calls(axes: Axes, events: list[Event], span_s: tuple[float, float]) -> None:
    whole = _whole(events)
    label_s = (span_s[1] - span_s[0]) / _LABELS_ACROSS
    for row, (kind, (colour, marker)) in enumerate(_KINDS.items()):
        told = [event for event in whole if event.event == kind]
        for sure in (True, False):
            times = [event.at for event in told if event.sure == sure]
            fill = colour if sure else _PAPER
            axes.plot(times, [row] * len(times), marker, color=colour, mfc=fill, ms=6.5, clip_on=False)
        for event, next_at in zip(told, [*(event.at for event in told[1:]), math.inf], strict=False):
            if kind in ("placed", "removed", "fell") and next_at - event.at > label_s:
                text = f"{event.grams:+.{1 if abs(event.grams) < 100 else 0}f}{'' if event.sure else '?'}"
                axes.annotate(
                    text,
                    (event.at, row),
                    xytext=(5, 0),
                    textcoords="offset points",
                    va="center",
                    color=colour,
                    size=7.5,
                    bbox={"color": _PAPER, "pad": 0.3, "lw": 0},
                )
    axes.set_yticks(range(len(_KINDS)), list(_KINDS))
    axes.set_ylim(len(_KINDS) - 0.5, -0.6)


def _draw_weight(axes: Axes, curves: Curves) -> None:
    settings = curves.recording.settings
    times, *counts = curves.counts.series()
    zero = counts[1][0] if curves.zero_counts is None else curves.zero_counts
    low, typical, high = ([(value - zero) / settings.counts_per_gram for value in run] for run in counts)
    axes.fill_between(times, low, high, color=_WEIGHT, lw=0.5, alpha=0.55)
    axes.plot(times, typical, color=_WEIGHT, lw=0.9)
    changes = sorted((event.at, event.grams) for event in _whole(curves.events))
    before = sum(grams for at, grams in changes if at <= times[0])
    shown = [(times[0], before), *(change for change in changes if times[0] < change[0] <= times[-1])]
    steps, changed = zip(*shown, (times[-1], 0.0), strict=True)
    called = list(accumulate(changed))
    axes.step(steps, called, where="post", color=_INK, lw=1.5)
    # Fingers and spikes reach far beyond the pieces, so the levels that last set the range.
    ranked = sorted(grams for grams in typical if not math.isnan(grams))
    lasting = [*called, ranked[len(ranked) // 4], ranked[len(ranked) // 2]]
    margin = max(2 * settings.piece_grams, 0.25 * (max(lasting) - min(lasting)))
    axes.set_ylim(min(lasting) - margin / 2, max(lasting) + 1.5 * margin)
    axes.set_title("Weight, g", loc="left", color=_INK, weight="bold", size=10.5)
    keys = [
        Line2D([], [], color=_WEIGHT, label="on the scale"),
        Line2D([], [], color=_INK, label="as called"),
    ]
    axes.legend(
        handles=keys, loc="lower right", bbox_to_anchor=(1, 0.985), ncols=2, frameon=False, labelcolor=_MUTED
    )


def _draw_tilt(axes: Axes, curves: Curves) -> None:
    times, _, _, high = curves.tilt.series()
    limit, colour = curves.recording.settings.tip_degrees, _KINDS["tipped"][0]
    axes.fill_between(times, high, color=_TILT, lw=0, alpha=0.14)
    axes.plot(times, high, color=_TILT, lw=1.1)
    axes.axhline(limit, color=colour, lw=1, ls=(0, (5, 4)))
    axes.annotate(
        f"a tip: {limit:g}°",
        (0, limit),
        xycoords=("axes fraction", "data"),
        xytext=(2, 4),
        textcoords="offset points",
        color=colour,
    )
    # Under the plate, the sensor shows knocks of a fraction of a degree, and never a tip.
    least = 1.3 * limit if curves.recording.settings.tower.rocks else 0.5
    axes.set_ylim(0, max(least, *(1.06 * column[3] for column in curves.tilt.columns)))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.set_title("Tilt, °", loc="left", color=_INK, weight="bold", size=10.5)


def _time_axis(axes: Axes, span_s: tuple[float, float]) -> None:
    axes.set_xlim(*span_s)
    axes.xaxis.set_major_locator(MaxNLocator(14, steps=[1, 2, 5, 10]))
    # In the seconds that `detect` prints and that --from and --to take.
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:.10g} s"))


def _headline(axes: Axes, title: str, summary: str) -> None:
    axes.set_title(title, loc="left", color=_INK, weight="bold", size=17, pad=30)
    axes.annotate(
        summary, (0, 1), xycoords="axes fraction", xytext=(0, 12), textcoords="offset points", c=_MUTED
    )


def _summary(curves: Curves, events: list[Event], calls: Sequence[Scored]) -> str:
    whole = _whole(events)
    counts = [(sum(event.event == kind for event in whole), kind) for kind in _KINDS]
    name = "".join(filter(str.isprintable, curves.recording.path.resolve().name))
    parts = [name[:48], ", ".join(f"{count} {kind}" for count, kind in counts if count) or "nothing happened"]
    if not all(event.sure for event in whole):
        parts.append("hollow: the referee would ask")
    if calls:
        right = sum(call.verdict == "right" for call in calls)
        parts.append(
            f"{right} of {len(calls)} calls right" + (", the rest shaded" if right < len(calls) else "")
        )
    return "   ·   ".join(parts)
