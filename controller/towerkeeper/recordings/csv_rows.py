"""Reads one file of a recording as a stream of checked rows."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np

from towerkeeper.recordings import csv_cells, signals
from towerkeeper.recordings.columns import MAX_VALUE, Hints, Rows, Unreadable, read_columns
from towerkeeper.recordings.layout import HEAD_LINES, Layout, find_layout, is_filler
from towerkeeper.recordings.text import TextFile

MAX_IDLE_LINES = 10_000
"""In a row, with no sample among them."""


def open_table(path: Path, hints: Hints) -> "SampleTable | None":
    """Reads the head, so that a file that cannot be understood is refused at once. None if it has no rows."""
    blocks, head = (file := TextFile(path)).blocks(), list[str]()
    while len(head) < HEAD_LINES and (block := next(blocks, None)):
        head += block[1]
    if layout := find_layout(file, list(enumerate(head[:HEAD_LINES], 1)), hints.decimal):
        blocks = chain([(layout.first_line, head[layout.first_line - 1 :])], blocks)
    return layout and SampleTable(file, blocks, layout, hints)


class SampleTable:
    def __init__(
        self, file: TextFile, blocks: Iterator[tuple[int, list[str]]], layout: Layout, hints: Hints
    ) -> None:
        self.file, self._blocks, self._layout, self._rate_hz = file, blocks, layout, hints.rate_hz
        try:
            self.columns, self._decimal = read_columns(layout, hints)
        except Unreadable as problem:
            raise file.error(layout.first_line, str(problem)) from problem
        self.holds = "imu" if len(self.columns) > 2 else self.columns[-1].role
        self._least_width = 1 + max(column.place for column in self.columns)
        self._skipped: dict[str, list[int]] = {}
        self._warnings: list[str] = []

    @property
    def notes(self) -> list[str]:
        return [f"{self.file.path}: {warning}" for warning in self._warnings] + [
            f"{self.file.path}, line {line}: skipped a row {why}" + (f", and {n - 1} more." if n > 1 else ".")
            for why, (line, n) in self._skipped.items()
        ]

    def blocks(self, may_wrap: bool) -> Iterator[Rows]:
        """In seconds, and counts or grams, or g and degrees a second. Times rise, and no block is empty."""
        stamped = not self._rate_hz and self.columns[0].is_stamp
        blocks = signals.in_order(filter(len, self._read()), self._skip, stamped)
        if stamped:
            spread = signals.spread(blocks)
            blocks = map(np.array, iter(lambda: list(islice(spread, signals.MAX_RATE_HZ)), []))
        blocks, start = filter(len, signals.within_rate(blocks)), np.empty((0, 8))
        if may_wrap and self.holds == "counts":
            blocks = signals.unwrapped(blocks, self._warnings.append)
        try:
            for rows in blocks:
                if self.holds == "imu" and len(start) < signals.IMU_ROWS_TO_JUDGE:
                    start = np.vstack([start, rows])
                yield rows[:, :-1]
        except Unreadable as problem:
            raise self.file.error(problem.args[1], problem.args[0]) from problem
        if len(start) and (warning := signals.imu_problem(start)):
            self._warnings.append(warning)

    def _read(self) -> Iterator[Rows]:
        last_number, last_line, count = self._layout.first_line - 1, "", 0
        for number, lines in self._blocks:
            last_line = next((line for line in lines[::-1] if line[-1] == "\n" and line.strip()), last_line)
            if lines and lines[-1][-1] != "\n" and self._is_cut(lines[-1], last_line or lines[-1]):
                lines.pop()
            if (rows := self._plain_rows(number, lines)) is None:
                found = [[*row, n] for n, line in enumerate(lines, number) if (row := self._values(n, line))]
                rows = np.reshape(found, (-1, len(self.columns) + 1))
            if self._rate_hz:
                rows = np.column_stack([(count + np.arange(len(rows))) / self._rate_hz, rows])
            for row in rows[lacking := np.isnan(rows).any(axis=1)]:
                self._skip(int(row[-1]), "that lacks a value")
            numbers = np.r_[last_number, rows[~lacking, -1], number + len(lines)]
            for idle in numbers[:-1][np.diff(numbers) > MAX_IDLE_LINES + 1]:
                raise Unreadable(f"no new sample for {MAX_IDLE_LINES} lines, the limit.", int(idle) + 1)
            last_number, count = numbers[-2], count + len(rows)
            yield rows[~lacking]

    def _plain_rows(self, number: int, lines: list[str]) -> Rows | None:
        """The fast way, for a block of nothing but numbers. It accepts only what `_values` would."""
        numbers = [n for n, line in enumerate(lines, number) if line != "\n"]
        if self._decimal == ",":
            lines = [line.replace(".", "_").replace(",", ".") for line in lines]
        with suppress(ValueError, IndexError):
            if any(map(str.strip, lines)) and not self.columns[0].is_clock:
                separator = self._layout.separator.strip(" ") or None
                plain = np.loadtxt(lines, comments=None, delimiter=separator, ndmin=2)
                rows = np.column_stack([plain[:, one.place] / (one.per_unit or 1) for one in self.columns])
                if plain.shape[1] <= self._layout.width and abs(rows).max() < MAX_VALUE:
                    return np.column_stack([rows, numbers])
        return None

    def _values(self, number: int, line: str) -> list[float] | None:
        line, layout = line.rstrip("\n"), self._layout
        if is_filler(line, layout.separator) or line == layout.header:
            return None
        row = csv_cells.split(line, layout.separator)
        if any(one.has_other_label(row) for one in self.columns):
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
        row, earlier = (csv_cells.split(text.rstrip("\n"), self._layout.separator) for text in (line, before))
        with suppress(Unreadable):
            if len(row) == len(earlier) and self._values(0, line):
                return csv_cells.is_cut(row[-1], earlier[-1], self._decimal)
        return True
