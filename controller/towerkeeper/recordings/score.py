"""Compares what the detector told with what truly happened. docs/recordings.md has the figures."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from towerkeeper.detect import Event
from towerkeeper.errors import UserError
from towerkeeper.recordings.reader import Recording
from towerkeeper.recordings.setup import TRUTH_FILE
from towerkeeper.recordings.text import TextFile
from towerkeeper.recordings.truth import Scored, Truth, match_calls

MAX_TRUTH_LINES = 100_000
"""A week of play."""
COUNTS = (
    *("calls", "right", "asked", "wrong"),
    *("falls", "falls_caught", "false_falls"),
    *("tips", "tips_caught", "false_tips"),
)


class Score:
    """Adds up over any number of recordings."""

    def __init__(self) -> None:
        self.misses: list[str] = []
        self._counts: Counter[str] = Counter()
        self._delays_s: dict[str, list[float]] = {"fall": [], "place": [], "tip": []}

    def add_recording(self, folder: Path, profile: Path | None = None) -> None:
        recording = Recording(folder, profile=profile)
        truths = read_truth(recording.path)
        detector = recording.detector()
        events = [event for rows in recording.arrays() for event in detector.feed_arrays(*rows)]
        self.add(recording.path.name, truths, events, recording.setup.piece_grams)

    def add(
        self,
        name: str,
        truths: Iterable[Truth | Mapping[str, Any]],
        events: Sequence[Event],
        piece_grams: float,
    ) -> None:
        calls = list(match_calls((msgspec.convert(truth, Truth) for truth in truths), events, piece_grams))
        claimed = {id(event) for call in calls for event in call.events}
        for event in events:
            if event.event == "fell" and id(event) not in claimed:
                self._counts["false_falls"] += 1
                self.misses.append(f"{name}, {event.at:.1f} s: a fall was told between calls")
        for call in calls:
            self._add_weight(call)
            self._add_tip(call)
            place = f"{name}, {call.truth.start:.1f} s, {call.truth.action}"
            self.misses += [f"{place}: {fault}" for fault in _faults(call)]

    def figures(self) -> dict[str, int]:
        """A delay is left out if nothing was timed."""
        figures = {name: self._counts[name] for name in COUNTS}
        for name, delays in self._delays_s.items():
            if ranked := sorted(delays):
                figures[f"{name}_ms_median"] = round(1000 * ranked[len(ranked) // 2])
                figures[f"{name}_ms_p95"] = round(1000 * ranked[int(0.95 * len(ranked))])
        return figures

    def _add_weight(self, call: Scored) -> None:
        self._counts.update(["calls", call.verdict])
        truth, falls = call.truth, call.told("fell")
        sure_at = [fall.known_at for fall in falls if fall.sure]
        if truth.fell_at is not None:
            self._counts.update(falls=1, falls_caught=bool(falls))
            if sure_at:
                self._delays_s["fall"].append(min(sure_at) - truth.fell_at)
        elif sure_at:
            self._counts["false_falls"] += 1
        elif call.fits and call.changes and truth.released_at is not None:
            self._delays_s["place"].append(max(event.known_at for event in call.changes) - truth.released_at)

    def _add_tip(self, call: Scored) -> None:
        truth, tips = call.truth, call.told("tipped")
        if truth.tip:
            self._counts.update(tips=1, tips_caught=bool(tips))
            if tips and truth.tipped_at is not None:
                self._delays_s["tip"].append(abs(tips[0].known_at - truth.tipped_at))
        elif tips and truth.tip is not None:
            self._counts["false_tips"] += 1


def _faults(call: Scored) -> Iterator[str]:
    truth = call.truth
    if call.verdict != "right":
        change = "any change" if truth.net_grams is None else f"{truth.net_grams:+.1f} g"
        told = ", ".join(f"{e.event}{'' if e.sure else '?'} {e.grams:+.1f} g" for e in call.changes)
        fall = "no fall" if truth.fell_at is None else "a fall"
        yield f"{call.verdict}. It was {change} with {fall}; told {told or 'nothing'}"
    if truth.tip is not None and truth.tip != bool(call.told("tipped")):
        yield "a tip was missed" if truth.tip else "a false tip"


def read_truth(folder: Path) -> list[Truth]:
    file = TextFile(folder / TRUTH_FILE)
    if not file.path.exists():
        raise UserError(f"{folder} has no {TRUTH_FILE} to say what happened. `record --mock` writes one.")
    truths = []
    for number, line in (each for first, lines in file.blocks() for each in enumerate(lines, first)):
        if number > MAX_TRUTH_LINES:
            raise file.error(number, f"more than {MAX_TRUTH_LINES} lines, the limit.")
        try:
            truths += [msgspec.json.decode(line, type=Truth)] if line.strip() else []
        except (msgspec.DecodeError, RecursionError) as error:
            raise file.error(number, f"{error}.") from error
    return truths
