"""Internal: one file of a recording, as a stream of checked rows."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from towerkeeper.recordings import cells, times
from towerkeeper.recordings.columns import MAX_VALUE, Hints, Unreadable, read_columns
from towerkeeper.recordings.layout import HEAD_LINES, Layout, find_layout, is_filler
from towerkeeper.recordings.text import TextFile

MAX_IDLE_LINES = 10_000
"""In a row, with no sample among them."""


def open_table(path: Path, hints: Hints) -> "SampleTable | None":
    """Reads the head, so that a file that cannot be understood is refused at once. None if it has no rows."""
    lines = (file := TextFile(path)).lines()
    head = list(islice(lines, HEAD_LINES))
    layout = find_layout(file, head, hints.decimal)
    return layout and SampleTable(
        file, islice(chain(head, lines), layout.first_line - 1, None), layout, hints
    )


class SampleTable:
    def __init__(
        self, file: TextFile, lines: Iterator[tuple[int, str]], layout: Layout, hints: Hints
    ) -> None:
        self.file, self._lines, self._layout, self._rate_hz = file, lines, layout, hints.rate_hz
        try:
            self.columns, self._decimal = read_columns(layout, hints)
        except Unreadable as problem:
            raise file.error(layout.first_line, str(problem)) from problem
        self.holds = "imu" if len(self.columns) > 2 else self.columns[-1].role
        self._plain = [(column.place, column.per_unit or 1) for column in self.columns]
        self._plain_width = 0 if self.columns[0].is_clock else layout.width
        self._plain_separator = layout.separator.strip(" ") or None
        self._labelled = [column for column in self.columns if column.label]
        self._least_width = 1 + max(column.place for column in self.columns)
        self._skipped: dict[str, list[int]] = {}

    @property
    def notes(self) -> list[str]:
        """What was passed over, for the user to know."""
        return [
            f"{self.file.path}, line {line}: skipped a row {why}" + (f", and {n - 1} more." if n > 1 else ".")
            for why, (line, n) in self._skipped.items()
        ]

    def rows(self) -> Iterator[list[float]]:
        """In seconds, and counts or grams, or g and degrees a second. Times rise."""
        stamped = not self._rate_hz and self.columns[0].is_stamp
        rows = times.in_order(self._read(), self._skip, stamped)
        try:
            yield from times.within_rate(times.spread(rows) if stamped else rows)
        except Unreadable as problem:
            raise self.file.error(problem.args[1], problem.args[0]) from problem

    def _read(self) -> times.Rows:
        last_number, last_line, count = self._layout.first_line - 1, "", 0
        for number, line in self._lines:
            if not line.endswith("\n") and self._is_cut(line, last_line or line):
                continue
            if (row := self._plain_values(line) or self._values(number, line)) and self._rate_hz:
                row, count = [count / self._rate_hz, *row], count + 1
            if row and not math.isnan(sum(row)):
                last_number, last_line = number, line
                yield number, row
            elif number - last_number > MAX_IDLE_LINES:
                raise Unreadable(f"no new sample for {MAX_IDLE_LINES} lines, the limit.", number)
            elif row:
                self._skip(number, "that lacks a value")

    def _plain_values(self, line: str) -> list[float] | None:
        """The fast way, for a row of nothing but numbers. It accepts only what `_values` would."""
        if self._decimal == ",":
            line = line.replace(".", "_").replace(",", ".")
        texts = line.split(self._plain_separator)
        if "_" in line or not self._least_width <= len(texts) <= self._plain_width:
            return None
        try:
            numbers = list(map(float, texts))
        except ValueError:
            return None
        row = [numbers[place] / per_unit for place, per_unit in self._plain]
        return row if math.hypot(*row) < MAX_VALUE else None

    def _values(self, number: int, line: str) -> list[float] | None:
        line, layout = line.rstrip("\n"), self._layout
        if is_filler(line, layout.separator) or line == layout.header:
            return None
        row = cells.split(line, layout.separator)
        for column in self._labelled:
            if column.place < len(row) and column.is_other(row[column.place]):
                self._skip(number, "with another label")
                return None
        if len(row) < self._least_width or any(row[layout.width :]):
            raise Unreadable(f"expected {layout.width} values, found {len(row)}: {line[:60]!r}.", number)
        try:
            return [column.read(row[column.place], self._decimal) for column in self.columns]
        except ValueError as error:
            raise Unreadable(str(error), number) from error

    def _skip(self, number: int, why: str) -> None:
        self._skipped.setdefault(why, [number, 0])[1] += 1

    def _is_cut(self, line: str, before: str) -> bool:
        """A last line with no line end counts if it is as complete as the line before."""
        row, earlier = (cells.split(text.rstrip("\n"), self._layout.separator) for text in (line, before))
        with suppress(Unreadable):
            if len(row) == len(earlier) and self._values(0, line):
                return cells.is_cut(row[-1], earlier[-1], self._decimal)
        return True
