"""Finds the table in a file's first lines. Boot text and titles above it are skipped."""

import re
from collections import Counter
from typing import NamedTuple

from towerkeeper.errors import UserError
from towerkeeper.recordings import csv_cells
from towerkeeper.recordings.header import parse_heading
from towerkeeper.recordings.text import TextFile

MAX_LINES_ABOVE = 1000
MAX_COLUMNS = 64
# Two seconds of the slowest scale. No call is known sooner, so cutting a file cannot change how it is read.
ROWS_TO_JUDGE = 20
HEAD_LINES = MAX_LINES_ABOVE + 2 * ROWS_TO_JUDGE

Pattern = tuple[tuple[int, str], ...]
"""Where a row has values, and their labels."""


class Layout(NamedTuple):
    first_line: int
    separator: str
    header: str | None
    names: list[str]
    rows: list[list[str]]
    """The first that are whole."""

    @property
    def width(self) -> int:
        return max(len(self.names), len(self.rows[0]))


def is_filler(line: str, separator: str) -> bool:
    """Blank lines, rules and comments. A spreadsheet's `#VALUE!` is a cell."""
    if line.startswith("#"):
        return not re.match(rf"#[^\sa-z]+([{separator}]|(?<=[!?AV])$)", line)
    return line.startswith("```") or not any(map(str.isalnum, line))


def find_layout(file: TextFile, head: list[tuple[int, str]], decimal: str | None) -> Layout | None:
    """None for a header with no rows."""
    whole = head[:-1] if len(head) > 2 and not head[-1][1].endswith("\n") else head
    lines = [(number, line.rstrip("\n")) for number, line in whole if any(map(str.isalnum, line))]
    if not lines:
        raise UserError(f"{file.path} is empty.")
    last = [line for _, line in lines if re.match(r"(?!#).*\d", line)][-ROWS_TO_JUDGE:]
    separators = [each for each in csv_cells.SEPARATORS if each != decimal or '"' in "".join(last)]
    scores = {
        each: _separator_score([cell for line in last for cell in csv_cells.split(line, each)])
        for each in separators
    }
    best = [each for each in separators if scores[each] == max(scores.values())]
    layouts = [layout for each in best if (layout := _layout(lines, last, each))]
    if not layouts and any(parse_heading(name).role == "time" for name in re.split("[\t;,|]", lines[0][1])):
        return None
    # Rows of one value suit any separator, so the header decides.
    layout = max(layouts, key=lambda layout: layout.header is not None, default=None)
    if not layout or layout.first_line - (layout.header is not None) > MAX_LINES_ABOVE + 1:
        raise file.error(
            1,
            f"found no table that begins within {MAX_LINES_ABOVE} lines, the limit. "
            "Expected rows such as time_s,counts or time_s,ax_g,ay_g,az_g,gx_dps,gy_dps,gz_dps.",
        )
    if layout.width > MAX_COLUMNS:
        raise file.error(layout.first_line, f"more than {MAX_COLUMNS} columns, the limit.")
    return layout


def _separator_score(texts: list[str]) -> tuple[int, int]:
    """The right separator leaves the fewest digits outside values, and then gives the most values."""
    digits = [sum(map(str.isdigit, text)) for text in texts if csv_cells.parse(text)]
    return sum(digits), sum(map(bool, digits))


def _pattern(row: list[str]) -> Pattern:
    parsed = ((place, csv_cells.parse(cell)) for place, cell in enumerate(row) if cell.strip())
    return tuple((place, cell.label) for place, cell in parsed if cell)


def _layout(lines: list[tuple[int, str]], last: list[str], separator: str) -> Layout | None:
    patterns = Counter(filter(None, (_pattern(csv_cells.split(line, separator)) for line in last)))
    if not patterns:
        return None
    # Where `Mass: 1.6` takes turns with `Temp: 21.5`, the known label wins.
    pattern = max(
        patterns, key=lambda one: patterns[one] * (1 + 2 * any(parse_heading(name).role for _, name in one))
    )
    header, names, known, first_line, rows = None, [], 1, 0, list[list[str]]()
    for number, line in lines:
        shared = len(set(pattern) & set(_pattern(row := csv_cells.split(line, separator))))
        # Under a header, a column may fill only later. Without one, the first line may have been cut.
        if not is_filler(line, separator) and shared >= len(pattern[:2] if header else pattern):
            first_line = first_line if rows else number
            rows.append(row)
        elif header and rows:
            continue
        elif (
            roles := _roles(named := csv_cells.split(line.lstrip("# "), separator), pattern, separator)
        ) >= known:
            header, names, known, rows = line, named, roles, []
        elif len(row) == len(names) and not _pattern(row[1:]) and all(len(cell) < 16 for cell in row):
            names = [f"{name} {unit}" for name, unit in zip(names, row, strict=True)]
        if len(rows) == ROWS_TO_JUDGE:
            break
    return Layout(first_line, separator, header, names, rows) if rows else None


def _roles(names: list[str], pattern: Pattern, separator: str) -> int:
    """How many of its names are understood, if the line can be this table's header."""
    values = [cell for name in names if (cell := csv_cells.parse(name)) and cell.number]
    if any(cell.unit != "clock" and not cell.label for cell in values) or len(names) < min(2, len(pattern)):
        return 0
    if separator == " " and len(names) != pattern[-1][0] + 1:
        return 0
    known = [name for name in names if ":" not in name.strip(": ") and parse_heading(name).role]
    is_title = (
        len(known) == 1 < len(pattern) and " " in known[0].strip() and not parse_heading(known[0]).per_unit
    )
    return 0 if is_title else len(known)  # As `Scale log, kitchen` is.
