"""Draws a recording's weight, tilt and calls. Needs the `plot` extra."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from msgspec.structs import replace

from towerkeeper.detect import Event
from towerkeeper.recordings.columns import Rows
from towerkeeper.recordings.reader import Recording, as_samples
from towerkeeper.recordings.truth import Scored

_INK, _MUTED, _WEIGHT, _TILT = "#1d2433", "#667085", "#7fb2e5", "#7a52c7"
# Colours that stay apart for colour-blind readers. Each kind has its own shape and row too.
_KINDS = {
    "placed": ("#00876c", "^"),
    "removed": ("#1f6fc5", "v"),
    "fell": ("#d6352b", "X"),
    "tipped": ("#e08a00", "D"),
    "bumped": (_MUTED, "o"),
}
_MISSES = {"asked": "#fff1c9", "wrong": "#ffdcd9"}
_STYLE: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "towerkeeper", "text.parse_math": False}

_COLUMNS = 4000
"""About two to a pixel."""
_GAP_S = 1.0
_LABELS_ACROSS = 34


class Envelope:
    """A signal's lowest, first and highest value in each column. Columns widen, so memory is flat."""

    def __init__(self) -> None:
        self.column_s = 1 / 256
        self.columns = np.empty((0, 4))
        """Time, low, first, high."""

    def add(self, rows: Rows) -> None:
        """Takes a time and a value in each row."""
        times, low, first, high = np.vstack([self.columns, rows[:, [0, 1, 1, 1]]]).T
        while len(starts := np.unique(times // self.column_s, return_index=True)[1]) > _COLUMNS:
            self.column_s *= 2
        low, high = np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)
        self.columns = np.column_stack([times[starts], low, first[starts], high])

    def series(self) -> Rows:
        """Times, lows, first values and highs, broken where the sensor was silent."""
        gaps = np.flatnonzero(np.diff(self.columns[:, 0]) > max(_GAP_S, 4 * self.column_s))
        return np.insert(self.columns, gaps + 1, math.nan, axis=0).T


class Curves:
    """What the sensors and the detector did between two times."""

    def __init__(
        self, recording: Recording, arrays: Iterable[tuple[Rows, Rows]], start: float, end: float
    ) -> None:
        self.recording, self.counts, self.tilt = recording, Envelope(), Envelope()
        self.events: list[Event] = []
        """From the recording's beginning, since the called weight adds up from there."""
        self.zero_counts: float | None = None
        detector = recording.detector()
        for imu, load in arrays:
            # The tilt can be read only between feeds, so there are about two feeds to a column.
            samples, tilts, size = as_samples(imu, load), [], max(10, round(100 * self.tilt.column_s))
            for part in (samples[index : index + size] for index in range(0, len(samples), size)):
                self.events += detector.feed(part)
                self.zero_counts = self.zero_counts or detector.memory.zero_counts
                if (degrees := detector.reading.tilt_degrees) is not None:
                    tilts.append((part[-1].time_s, degrees))
            for signal, rows in ((self.counts, load), (self.tilt, np.reshape(tilts, (-1, 2)))):
                signal.add(rows[(start <= rows[:, 0]) & (rows[:, 0] <= end)])
        times = np.append(self.counts.columns[:, 0], self.tilt.columns[:, 0])
        self.start_s, self.end_s = times.min(initial=math.inf), times.max(initial=-math.inf)


def draw(curves: Curves, calls: Sequence[Scored], out: Path) -> None:
    """`calls` come from the recording's truth, if it has one. Raises OSError."""
    events = [event for event in _whole_falls(curves.events) if curves.start_s <= event.at <= curves.end_s]
    calls = [call for call in calls if call.truth.end > curves.start_s and call.truth.start < curves.end_s]
    offered = ((curves.counts, "Weight, g", _draw_weight, 3.4), (curves.tilt, "Tilt, °", _draw_tilt, 1.7))
    panels = [panel for panel in offered if len(panel[0].columns)]
    heights = [1.45, *(height for *_, height in panels)]
    with rc_context(_STYLE):
        figure = Figure(figsize=(14, inches := 1.1 + sum(heights) + 0.5 * len(heights)), dpi=130)
        figure.subplots_adjust(0.07, 0.5 / inches, 0.97, 1 - 1.1 / inches, hspace=0.22)
        lanes, *below = figure.subplots(len(heights), sharex=True, height_ratios=heights)
        figure.text(0.07, 1 - 0.6 / inches, curves.recording.game.rules.title, c=_INK, weight="bold", size=17)
        lanes.set_title(_summary(curves.recording.path, events, calls), loc="left", color=_MUTED, size=10)
        lanes.set_xlim(curves.start_s, curves.end_s)
        lanes.xaxis.set_major_locator(MaxNLocator(14, steps=[1, 2, 5, 10]))
        lanes.xaxis.set_major_formatter("{x:.10g} s")  # As `detect` prints them, and as --from takes them.
        _draw_calls(lanes, events, (curves.end_s - curves.start_s) / _LABELS_ACROSS)
        for axes, (_, title, draw_panel, _) in zip(below, panels, strict=True):
            axes.set_title(title, loc="left", color=_INK, weight="bold", size=10.5)
            draw_panel(axes, curves)
        for axes in figure.axes:
            _draw_background(axes, events, calls)
        figure.savefig(out, metadata={"Date": None} if out.suffix.lower() == ".svg" else None)


def _whole_falls(events: list[Event]) -> Iterator[Event]:
    """Folds the lines of each fall into one event."""
    early: Event | None = None
    for event in events:
        if event.event != "fell":
            yield event
            continue
        fall = (
            replace(early, grams=early.grams + event.grams, sure=early.sure or event.sure) if early else event
        )
        if not (early := None if event.final else fall):
            yield fall
    yield from filter(None, [early])


def _draw_background(axes: Axes, events: list[Event], calls: Sequence[Scored]) -> None:
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelcolor=_MUTED, pad=6)
    axes.grid(axis="y", color="#e7e9ee")
    axes.set_axisbelow(True)
    for call in calls:
        if call.verdict != "right":
            axes.axvspan(call.truth.start, call.truth.end, color=_MISSES[call.verdict], lw=0, zorder=0)
    for event in events:
        if event.event == "fell":
            axes.axvline(event.at, color=_KINDS["fell"][0], lw=0.8, alpha=0.45, zorder=1)


def _draw_calls(axes: Axes, events: list[Event], label_s: float) -> None:
    for row, (kind, (colour, marker)) in enumerate(_KINDS.items()):
        told = [event for event in events if event.event == kind]
        for sure, fill in ((True, colour), (False, "white")):
            times = [event.at for event in told if event.sure == sure]
            axes.plot(times, [row] * len(times), marker, color=colour, mfc=fill, ms=6.5, clip_on=False)
        for event, next_at in zip(told, [*(event.at for event in told[1:]), math.inf], strict=False):
            if kind in ("placed", "removed", "fell") and next_at - event.at > label_s:
                text = f"{event.grams:+.{1 if abs(event.grams) < 100 else 0}f}{'' if event.sure else '?'}"
                label = axes.annotate(text, (event.at, row), (5, 0), textcoords="offset points", va="center")
                label.set(color=colour, size=7.5, bbox={"color": "white", "pad": 0.3, "lw": 0})
    axes.set_yticks(range(len(_KINDS)), list(_KINDS))
    axes.set_ylim(len(_KINDS) - 0.5, -0.6)


def _draw_weight(axes: Axes, curves: Curves) -> None:
    settings, (times, *counts) = curves.recording.settings, curves.counts.series()
    zero = counts[1][0] if curves.zero_counts is None else curves.zero_counts
    low, typical, high = (np.array(counts) - zero) / settings.counts_per_gram
    axes.fill_between(times, low, high, color=_WEIGHT, lw=0.5, alpha=0.55)
    axes.plot(times, typical, color=_WEIGHT, lw=0.9, label="on the scale")
    at, grams = np.array(sorted((event.at, event.grams) for event in curves.events)).reshape(-1, 2).T
    steps = np.r_[times[0], at[(times[0] < at) & (at < times[-1])], times[-1]]
    called = np.append(0, grams.cumsum())[at.searchsorted(steps, "right")]
    axes.step(steps, called, where="post", color=_INK, lw=1.5, label="as called")
    # Fingers and spikes reach far beyond the pieces, so the levels that last set the range.
    lasting = np.append(called, np.nanquantile(typical, [0.25, 0.5]))
    margin = max(2 * settings.piece_grams, 0.25 * np.ptp(lasting))
    axes.set_ylim(lasting.min() - margin / 2, lasting.max() + 1.5 * margin)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.985), ncols=2, frameon=False, labelcolor=_MUTED)


def _draw_tilt(axes: Axes, curves: Curves) -> None:
    times, _, _, high = curves.tilt.series()
    limit, colour = curves.recording.settings.tip_degrees, _KINDS["tipped"][0]
    axes.fill_between(times, high, color=_TILT, lw=0, alpha=0.14)
    axes.plot(times, high, color=_TILT, lw=1.1)
    axes.axhline(limit, color=colour, lw=1, ls=(0, (5, 4)))
    axes.annotate(f"a tip: {limit:g}°", (curves.start_s, limit), (2, 4), textcoords="offset points", c=colour)
    # Under the plate, the sensor shows knocks of a fraction of a degree, and never a tip.
    least = 1.3 * limit if curves.recording.settings.tower.rocks else 0.5
    axes.set_ylim(0, max(least, 1.06 * np.nanmax(high)))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _summary(path: Path, events: list[Event], calls: Sequence[Scored]) -> str:
    counts = Counter[str](event.event for event in events)
    told = ", ".join(f"{counts[kind]} {kind}" for kind in _KINDS if counts[kind])
    parts = ["".join(filter(str.isprintable, path.resolve().name))[:48], told or "nothing happened"]
    if not all(event.sure for event in events):
        parts.append("hollow: the referee would ask")
    if calls:
        right = sum(call.verdict == "right" for call in calls)
        parts.append(f"{right} of {len(calls)} calls right" + ", the rest shaded" * (right < len(calls)))
    return "   ·   ".join(parts)
