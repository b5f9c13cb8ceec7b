"""Internal: works out from a CSV's first lines how to read the rest. It asks rather than guess."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from statistics import median
from typing import NamedTuple

from towerkeeper.errors import UserError
from towerkeeper.recordings import cells
from towerkeeper.recordings.header import IMU_AXES, TIME_UNITS, Name, understand
from towerkeeper.recordings.text import TextFile

HEAD_LINES = 1000
"""The table must begin within these."""
MAX_COLUMNS = 64
UNIX_S = 1e9

# Two seconds of the slowest scale. No call is known sooner, so cutting a file cannot change how it is read.
_ROWS_TO_JUDGE = 20
# From 500 samples a second down to 2. The span is under 1000 to 1, so at most one unit of time fits it.
_USUAL_STEP_S = (0.002, 0.5)
_SLOWEST_STEP_S = 2.0
_G_UNITS = (1.0, 9.80665, 1000.0)


class Hints(NamedTuple):
    """What the user has settled."""

    columns: str | None = None
    time_unit: str | None = None
    decimal: str | None = None
    has_counts_per_gram: bool = False


class Column(NamedTuple):
    place: int
    name: str
    per_unit: float = 1.0


class Layout(NamedTuple):
    first_line: int
    separator: str
    decimal: str
    width: int
    header: str | None
    columns: tuple[Column, ...]
    """The time, then the weight or the six axes."""
    clock_times: bool
    holds: str
    """`counts`, `grams` or `imu`."""


class _Table(NamedTuple):
    first_line: int
    separator: str
    header: str | None
    names: list[str]
    rows: list[list[str]]


def find_layout(file: TextFile, head: list[str], hints: Hints) -> Layout | None:
    """None for a table with a header and no rows."""
    table = _find_table(file, head)
    if not table.rows:
        return None
    names = hints.columns.split(",") if hints.columns else table.names
    holds, found = _pick_columns(file, table, names, hints)
    rows = [row for row in table.rows if len(row) > max(found)]
    if not rows:
        raise file.error(table.first_line, f"expected {max(found) + 1} values, found {len(table.rows[0])}.")
    clock_times = any(cells.is_clock_time(row[next(iter(found))]) for row in rows)
    _check_resolution(file, table, [row[next(iter(found))] for row in rows])
    numbers = [row[place] for row in rows for place in list(found)[clock_times:]]
    decimal = hints.decimal or _decimal(file, table, numbers, whole=holds == "counts")
    values = [[cells.reads_as(row[place], decimal) for row in rows] for place in found]
    times, *readings = [[v for v in column if v is not None and math.isfinite(v)] for column in values]
    stated = [name.per_unit for name in found.values()]
    per_unit = [1.0 if clock_times else _time_unit(file, table, times, stated[0], hints)]
    per_unit += _imu_units(file, table, readings, stated[1:]) if holds == "imu" else [stated[1] or 1.0]
    labels = [names[place].strip()[:40] if place < len(names) else f"column {place + 1}" for place in found]
    columns = tuple(map(Column, found, labels, per_unit))
    width = max(len(table.names), Counter(map(len, rows)).most_common(1)[0][0])
    return Layout(
        table.first_line, table.separator, decimal, width, table.header, columns, clock_times, holds
    )


def _find_table(file: TextFile, head: list[str]) -> _Table:
    """Prefers a header that it understands, since boot messages above one can look like rows."""
    lines = [(number, line) for number, line in enumerate(head[:HEAD_LINES], 1) if line.strip(' \t,;|"')]
    for find in (_under_header, _bare):
        for start in range(len(lines)):
            for separator in cells.SEPARATORS:
                narrow = len(cells.split(lines[start][1], separator)) <= MAX_COLUMNS
                if narrow and (table := find(lines, start, separator)):
                    return table
    if not lines:
        raise UserError(f"{file.path} is empty.")
    raise file.error(
        lines[0][0],
        f"found no table of times and readings in the first {HEAD_LINES} lines. "
        "Expected rows such as time_s,counts or time_s,ax_g,ay_g,az_g,gx_dps,gy_dps,gz_dps.",
    )


def _under_header(lines: list[tuple[int, str]], start: int, separator: str) -> _Table | None:
    number, header = lines[start]
    if separator not in header or not any(map(str.isalpha, header)):
        return None
    names = cells.split(header.lstrip("# "), separator)
    roles = {understand(name).role for name in names}
    if "time" not in roles or not roles - {"time", None} or any(map(cells.is_value, names)):
        return None
    below = lines[start + 1 : start + 2 + _ROWS_TO_JUDGE]
    rows = [cells.split(line, separator) for _, line in below]
    if rows and len(rows[0]) == len(names) and all(map(_is_unit, rows[0])):
        names = [f"{name} {unit}" for name, unit in zip(names, rows.pop(0), strict=True)]
        number = below[0][0]
    if len(rows) > 1 and not any(sum(map(cells.is_value, row)) for row in rows[:3]):
        return None
    return _Table(number + 1, separator, header, names, rows[:_ROWS_TO_JUDGE])


def _is_unit(cell: str) -> bool:
    return len(cell) < 16 and not any(map(str.isdigit, cell.replace("s^2", "").replace("s2", "").rstrip("²")))


def _bare(lines: list[tuple[int, str]], start: int, separator: str) -> _Table | None:
    if not _is_row(cells.split(lines[start][1], separator)):
        return None
    rows = [cells.split(line, separator) for _, line in lines[start : start + _ROWS_TO_JUDGE]]
    if not all(len(row) == len(rows[0]) and _is_row(row) for row in rows[:3]):
        return None
    above = cells.split(lines[start - 1][1], separator) if start else []
    names = above if len(above) == len(rows[0]) else []
    return _Table(lines[start][0], separator, None, names, rows)


def _is_row(row: list[str]) -> bool:
    values = sum(map(cells.is_value, row))
    return values >= 2 and 2 * values > sum(1 for cell in row if cell.strip())


def _pick_columns(
    file: TextFile, table: _Table, names: list[str], hints: Hints
) -> tuple[str, dict[int, Name]]:
    """What the file holds, and its columns by place, the time first."""
    filled = [place for place, column in enumerate(zip_longest(*table.rows, fillvalue="")) if any(column)]
    if names and all(any(cell.strip() for cell in row[len(names) :]) for row in table.rows):
        raise file.error(
            table.first_line,
            f"{len(names)} columns are named, but the rows hold {len(table.rows[0])} values. If commas "
            "part both the decimals and the columns, save the file with semicolons. Else pass --columns.",
        )
    known = [understand(name) for name in names]
    places = _by_name(file, table, known, hints) or _by_position(file, table, known, filled)
    found = {place: known[place] if place < len(known) else Name() for place in places}
    if len(found) > 2:
        return "imu", found
    load = found[places[1]]
    counts = load.role == "counts" or (load.per_unit is None and hints.has_counts_per_gram)
    return "counts" if counts else "grams", found


def _by_name(file: TextFile, table: _Table, known: list[Name], hints: Hints) -> list[int] | None:
    def places(role: str) -> list[int]:
        return [place for place, name in enumerate(known) if name.role == role]

    loads = ("counts", "weight", "value") if hints.has_counts_per_gram else ("weight", "counts", "value")
    load = next((role for role in loads if places(role)), None)
    roles = IMU_AXES if all(map(places, IMU_AXES)) else (load,) if load else ()
    if not places("time") or not roles:
        return None
    if doubled := [role for role in roles if len(places(role)) > 1]:
        raise file.error(
            table.first_line - 1,
            f"columns {' and '.join(str(place + 1) for place in places(doubled[0]))} could each be the "
            f"{doubled[0]}. Name the columns with --columns, and put - for each one to ignore.",
        )
    # Of a date and a time in seconds, the one with a unit is the finer.
    time = min(places("time"), key=lambda place: known[place].per_unit is None)
    return [time, *(places(role)[0] for role in roles)]


def _by_position(file: TextFile, table: _Table, known: list[Name], filled: list[int]) -> list[int]:
    roles = {place: known[place].role for place in filled if place < len(known) and known[place].role}
    if len(filled) == 2 and not set(roles.values()) & set(IMU_AXES):
        first, second = (roles.get(place) for place in filled)
        return filled[::-1] if second == "time" or (first and first != "time") else filled
    if len(filled) == 7 and all(
        roles.get(place, role) == role for place, role in zip(filled, ("time", *IMU_AXES), strict=True)
    ):
        return filled
    raise file.error(
        table.first_line,
        f"cannot tell what these {len(filled)} columns hold. A time is needed, with a weight or six axes. "
        "Name them, as in --columns time_ms,-,counts or --columns time_s,ax,ay,az,gx,gy,gz.",
    )


def _check_resolution(file: TextFile, table: _Table, times: list[str]) -> None:
    if len(times) == _ROWS_TO_JUDGE and 2 * len(set(times)) < len(times):
        raise file.error(
            table.first_line,
            f"most rows share their time ({times[0][:40]!r}) with others. Save the times with more digits.",
        )


def _decimal(file: TextFile, table: _Table, numbers: list[str], *, whole: bool) -> str:
    readings = [(cell, cells.reads_as(cell, "."), cells.reads_as(cell, ",")) for cell in numbers]
    votes = sum((point is not None) - (comma is not None) for _, point, comma in readings)
    if votes:
        return "." if votes > 0 else ","
    torn = next((cell for cell, point, comma in readings if repr(point) != repr(comma)), None)
    # Semicolons part the columns wherever commas part the decimals.
    usual = "," if table.separator == ";" else "."
    if torn is None or (usual in torn and not whole) or ("." in torn and (usual == "." or not whole)):
        return usual if torn is None or usual in torn else "."
    raise file.error(
        table.first_line,
        f"{torn!r} may have decimals or thousands. Pass --decimal point or --decimal comma.",
    )


def _time_unit(
    file: TextFile, table: _Table, times: list[float], stated: float | None, hints: Hints
) -> float:
    if hints.time_unit:
        return TIME_UNITS[hints.time_unit]
    steps = [later - earlier for earlier, later in pairwise(times) if later > earlier]
    if not steps:
        return stated or 1.0
    step = median(steps)
    if stated:
        fitting = [stated] if step / stated < _SLOWEST_STEP_S else []
    else:
        fitting = [unit for unit in TIME_UNITS.values() if _fits(times[0] / unit, step / unit, unit)]
    if not fitting:
        raise file.error(
            table.first_line,
            f"the times rise by {step:g} a row, which leaves their unit in doubt. "
            "Pass --time-unit s, ms, us or ns.",
        )
    return fitting[0]


def _fits(first_s: float, step_s: float, per_second: float) -> bool:
    if UNIX_S < first_s < 10 * UNIX_S:
        return step_s < _SLOWEST_STEP_S
    fastest, slowest = _USUAL_STEP_S
    return step_s <= slowest and (step_s >= fastest or per_second == 1)


def _imu_units(
    file: TextFile, table: _Table, axes: Sequence[list[float]], stated: list[float | None]
) -> list[float]:
    """Gravity shows the accelerometer's unit. Nothing shows the gyro's, but it goes with g by custom."""
    units = list(stated)
    sizes = [size for size in map(math.hypot, *axes[:3]) if size]
    if None in units[:3]:
        gravity = median(sizes) if sizes else 1.0
        unit = next((unit for unit in _G_UNITS if 0.6 < gravity / unit < 1.6), None)
        units[:3] = [known or unit for known in units[:3]]
    if None in units[:3] or (None in units[3:] and units[0] != 1):
        raise file.error(
            table.first_line,
            "the IMU's units are in doubt. Raw counts must be scaled first. Else name the units, as in "
            "--columns time_s,ax_mps2,ay_mps2,az_mps2,gx_rads,gy_rads,gz_rads (or _g and _dps).",
        )
    return [unit or 1.0 for unit in units]
