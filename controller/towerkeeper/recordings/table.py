"""Internal: one CSV of a recording, as a stream of checked samples."""

import csv
import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from operator import lt
from pathlib import Path

from towerkeeper.recordings import cells
from towerkeeper.recordings.layout import HEAD_LINES, Column, Hints, Layout, find_layout
from towerkeeper.recordings.text import Block, TextFile

MAX_RATE_HZ = 2000
"""Twice what an MPU6050 can give."""
MAX_IDLE_LINES = 10_000
"""In a row, with no sample among them."""
MAX_ROWS_BEHIND = 10
"""Real loggers misdate a row now and then. A time that stays behind is a restart, or two files joined."""

_MAX_VALUE = 1e12
_RATE_ROWS = 2000
_DAY_S = 86_400

Columns = list[Sequence[float]]


class SampleTable:
    """Reads the head at once, so that a file that cannot be understood is refused before any work."""

    def __init__(self, path: Path, hints: Hints) -> None:
        self.file = TextFile(path)
        self._blocks = self.file.blocks()
        self._head: list[Block] = []
        lines: list[str] = []
        while len(lines) < HEAD_LINES and (block := next(self._blocks, None)):
            self._head.append(block)
            lines += block.lines if not block.unfinished or len(lines) < 2 else []
        self.layout = find_layout(self.file, lines, hints)
        self._rows = _Rows(self.file, self.layout) if self.layout else None

    def columns(self) -> Iterator[Columns]:
        """Runs of rows, by column, in seconds, counts or grams, g and degrees a second. Times rise."""
        if self.layout is None or self._rows is None:
            return
        for block in chain(self._head, self._blocks):
            skip = max(self.layout.first_line - block.first_line, 0)
            rest = block._replace(first_line=block.first_line + skip, lines=block.lines[skip:])
            if rest.lines and (columns := self._rows.read(rest)):
                yield columns

    @property
    def notes(self) -> list[str]:
        """What was passed over, for the user to know."""
        return [
            f"{self.file.path}, line {line}: skipped a row {why}" + (f", and {n - 1} more." if n > 1 else ".")
            for why, (line, n) in (self._rows.skipped if self._rows else {}).items()
        ]


class _Rows:
    def __init__(self, file: TextFile, layout: Layout) -> None:
        self._file = file
        self._layout = layout
        self.skipped: dict[str, tuple[int, int]] = {}
        self._last_time = -math.inf
        self._last_line = ""
        self._idle_lines = 0
        self._behind: list[tuple[int, float]] = []
        self._behind_time = math.nan
        self._counted_from = math.nan
        self._counted = 0

    def read(self, block: Block) -> Columns:
        if block.unfinished and self._is_cut(block.lines[0]):
            return []
        columns = self._all_at_once(block.lines) or self._one_by_one(block)
        if columns:
            self._check_rate(block, columns[0])
        return columns

    def _all_at_once(self, lines: list[str]) -> Columns | None:
        """The fast way, for a block with nothing odd in it. It accepts only what `_one_by_one` would."""
        layout = self._layout
        if layout.clock_times or not (table := self._transposed(lines)) or len(table) != layout.width:
            return None
        try:
            columns = [self._floats(table[column.place], column.per_unit) for column in layout.columns]
        except ValueError:
            return None
        times = columns[0]
        rising = times[0] > self._last_time and all(map(lt, times, islice(times, 1, None)))
        # A sum is NaN or huge if any of its terms is.
        sane = all(sum(map(abs, column)) < _MAX_VALUE for column in (*columns[1:], [times[0]], [times[-1]]))
        if not (rising and sane):
            return None
        self._last_time, self._last_line, self._idle_lines = times[-1], lines[-1], 0
        return columns

    def _transposed(self, lines: list[str]) -> list[tuple[str, ...]] | None:
        separator = self._layout.separator
        rows: Iterator[list[str]]
        if '"' in lines[0]:
            rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        else:
            rows = map(str.split, lines, repeat(None if separator == " " else separator))
        try:
            table = list(zip(*rows, strict=True))
        except (ValueError, csv.Error):
            return None
        return table if table and len(table[0]) == len(lines) else None

    def _floats(self, column: Sequence[str], per_unit: float) -> Sequence[float]:
        joined = "\n".join(column)
        if "_" in joined or (self._layout.decimal == "," and "." in joined):
            raise ValueError("float() would misread it")
        if self._layout.decimal == ",":
            column = joined.replace(",", ".").split("\n")
        values = list(map(float, column))
        return values if per_unit == 1 else [value / per_unit for value in values]

    def _one_by_one(self, block: Block) -> Columns:
        rows = []
        for number, line in enumerate(block.lines, block.first_line):
            if row := self._row(number, line):
                rows.append(row)
                self._last_time, self._last_line, self._idle_lines = row[0], line, 0
            elif (idle := self._idle_lines + 1) > MAX_IDLE_LINES:
                raise self._file.error(number, f"no new sample for {MAX_IDLE_LINES} lines, the limit.")
            else:
                self._idle_lines = idle
        return list(zip(*rows, strict=True))

    def _row(self, number: int, line: str) -> list[float] | None:
        if not line.strip(' \t,;|"\0\x1a') or line.startswith(("#", "```")) or line == self._layout.header:
            return None
        try:
            row = self._values(line)
        except ValueError as error:
            raise self._file.error(number, str(error)) from error
        if any(map(math.isnan, row)):
            self._skip(number, "that lacks a value")
        elif row[0] > self._last_time:
            return row
        else:
            self._fall_behind(number, self._last_time - row[0])
        return None

    def _fall_behind(self, number: int, by_s: float) -> None:
        self._skip(number, "that is no later than the one before")
        if self._behind_time != self._last_time:
            self._behind_time, self._behind = self._last_time, []
        self._behind.append((number, by_s))
        if len(self._behind) > MAX_ROWS_BEHIND:
            line, by_s = self._behind[0]
            raise self._file.error(
                line,
                f"the time {f'goes back by {by_s:.6g} s' if by_s else 'stands still'} from here. "
                "If the logger restarted, split the file. If the rows are out of order, sort them by time.",
            )

    def _values(self, line: str) -> list[float]:
        layout = self._layout
        row = cells.split(line, layout.separator)
        if len(row) <= max(column.place for column in layout.columns) or any(row[layout.width :]):
            raise ValueError(f"expected {layout.width} values, found {len(row)}: {line[:60]!r}.")
        return [self._value(row[column.place], column) for column in layout.columns]

    def _value(self, cell: str, column: Column) -> float:
        is_clock = self._layout.clock_times and column is self._layout.columns[0]
        try:
            value = cells.clock_time(cell) if is_clock else cells.number(cell, self._layout.decimal)
        except ValueError:
            wanted = "an ISO 8601 time" if is_clock else "a number"
            raise ValueError(f"{column.name!r} should be {wanted}, but is {cell[:40]!r}.") from None
        if is_clock and value < _DAY_S and self._last_time - value > _DAY_S / 2:
            value += _DAY_S * round((self._last_time - value) / _DAY_S)  # A time of day, past midnight.
        if abs(value / column.per_unit) >= _MAX_VALUE:
            raise ValueError(f"{column.name!r} is {cell[:40]!r}, which no sensor or clock gives.")
        return value / column.per_unit

    def _skip(self, number: int, why: str) -> None:
        first, count = self.skipped.get(why, (number, 0))
        self.skipped[why] = first, count + 1

    def _is_cut(self, line: str) -> bool:
        """A last line with no line end counts if it is as complete as the line before."""
        try:
            self._values(line)
        except ValueError:
            return True
        if not self._last_line:
            return False
        separator, decimal = self._layout.separator, self._layout.decimal
        row, before = cells.split(line, separator), cells.split(self._last_line, separator)
        if len(row) != len(before):
            return True
        if decimal in before[-1]:
            return len(row[-1].partition(decimal)[2]) < len(before[-1].partition(decimal)[2])
        value, earlier = (cells.reads_as(cell, decimal) or 0.0 for cell in (row[-1], before[-1]))
        return abs(10 * value - earlier) < abs(value - earlier) or len(row[-1]) < len(before[-1]) - 1

    def _check_rate(self, block: Block, times: Sequence[float]) -> None:
        if not self._counted:
            self._counted_from = times[0]
        self._counted += len(times)
        if self._counted >= _RATE_ROWS:
            if self._counted > MAX_RATE_HZ * (times[-1] - self._counted_from) + 2:
                raise self._file.error(
                    block.first_line,
                    f"more than {MAX_RATE_HZ} samples a second, the limit. Thin the file out, "
                    "or pass --time-unit if the times were misread.",
                )
            self._counted = 0
