"""Works out what each column holds, and in which unit. An ambiguous file is refused."""

import math
from itertools import pairwise, zip_longest
from statistics import median
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from towerkeeper.recordings import csv_cells
from towerkeeper.recordings.header import IMU_AXES, TIME_UNITS, Heading, parse_heading, per_unit
from towerkeeper.recordings.layout import Layout

UNIX_S = 1e9
MAX_VALUE = 1e12
# From 500 samples a second down to 2. The span is under 1000 to 1, so at most one unit of time fits it.
_USUAL_STEP_S = (0.002, 0.5)
_SLOWEST_STEP_S = 2.0
_GRAVITY = {"g": 1.0, "mps2": 9.80665, "mg": 1000.0}
_SPIN = {"dps": 1.0, "mdps": 1000.0, "rads": math.pi / 180}
# More than any gyro's offset and a rocking tower together, and less than an offset in other units.
_RESTING_DPS = 100

Rows = npt.NDArray[np.float64]
"""A sample in each row, with its time first. Inside the reader, its line's number comes last."""


class Unreadable(Exception):
    """The file could mean two things, or none. Its arguments are the message and, if known, the line."""


class Hints(NamedTuple):
    """The options by which a user settles what a file leaves open."""

    columns: str | None = None
    time_unit: str | None = None
    decimal: str | None = None
    rate_hz: float | None = None
    has_counts_per_gram: bool = False


class Column(NamedTuple):
    place: int
    name: str
    role: str | None
    per_unit: float | None
    """For a cell with no unit of its own."""
    head: list[csv_cells.Cell]
    """Its first readings."""

    @property
    def is_clock(self) -> bool:
        return bool(self.head) and self.head[0].unit == "clock"

    @property
    def is_stamp(self) -> bool:
        """Whether several rows may share one time, as when a serial monitor stamps them on arrival."""
        return self.is_clock or len(set(self.head)) < len(self.head) - 1

    @property
    def label(self) -> str:
        return self.head[0].label if self.head else ""

    def has_other_label(self, row: list[str]) -> bool:
        """Such as `Temp: 21.5`, among rows of `Mass: 1.6`."""
        cell = csv_cells.parse(row[self.place]) if self.label and self.place < len(row) else None
        return cell is not None and cell.label not in ("", self.label)

    def read(self, text: str, decimal: str) -> float:
        """NaN where there is no reading. Raises a ValueError for the user."""
        cell, is_clock = csv_cells.parse(text), self.is_clock
        if cell and not cell.number:
            return math.nan
        if cell and is_clock and cell.unit == "clock":
            return csv_cells.clock_seconds(cell.number)
        number = cell.value(decimal) if cell and (not cell.label or cell.label == self.label) else None
        if not cell or number is None or is_clock:
            raise ValueError(
                f"{self.name!r} should be a {'time' if is_clock else 'number'}, but is {text[:40]!r}."
            )
        if not (unit := per_unit(self.role, cell.unit) if cell.unit else self.per_unit or 1):
            raise ValueError(
                f"{self.name!r} should be a number, and {cell.unit[:40]!r} is no known unit of {self.role}."
            )
        if abs(number / unit) >= MAX_VALUE:
            raise ValueError(f"{self.name!r} is {text[:40]!r}, which no sensor or clock gives.")
        return number / unit

    def values(self, decimal: str) -> list[float]:
        return [value for cell in self.head if (value := cell.value(decimal)) is not None]


def read_columns(layout: Layout, hints: Hints) -> tuple[list[Column], str]:
    """The time, unless there is a rate, and then the weight or the six axes. With the decimal mark."""
    names = hints.columns.split(",") if hints.columns else layout.names
    if names and all(any(cell.strip() for cell in row[len(names) :]) for row in layout.rows):
        raise Unreadable(
            f"{len(names)} columns are named, but the rows hold {len(layout.rows[0])} values. If commas "
            "separate both decimals and columns, save the file with semicolons. Else name all with --columns."
        )
    pairs = enumerate(zip_longest(names, zip_longest(*layout.rows, fillvalue=""), fillvalue=()))
    found = [_column(place, str(name or "").strip(), texts) for place, (name, texts) in pairs if name != "-"]
    time, readings = _pick([column for column in found if column.head or column.role], layout.rows[0], hints)
    decimal = hints.decimal or _decimal(time + readings, layout.separator, readings[0].role == "counts")
    if len(readings) > 1:
        readings = _with_imu_units(readings, time, decimal, len(layout.rows[0]))
    time = [column._replace(role="time", per_unit=_time_unit(column, decimal, hints)) for column in time]
    return time + readings, decimal


def _column(place: int, name: str, texts: tuple[str, ...] | str) -> Column:
    head = [cell for cell in map(csv_cells.parse, texts) if cell and cell.number]
    label, _, unit = head[0] if head else csv_cells.Cell()
    known = Heading("time") if unit == "clock" else parse_heading(f"{name} {label} ({unit})")
    return Column(place, (name or label)[:40] or f"column {place + 1}", *known, head)


def _pick(found: list[Column], row: list[str], hints: Hints) -> tuple[list[Column], list[Column]]:
    # A logger's own count of seconds is finer than a date.
    times = [column for column in found if column.role == "time" and column.head]
    times.sort(key=lambda column: (column.per_unit is None, column.is_clock))
    rest = [column for column in found if column.role is None]
    readings = _named(found, hints)
    if not readings and len(rest) in (2, 7) and all(column.is_clock for column in times):
        times = _rising([rest[0], rest[-1]]) or times
        rest = [column for column in rest if column not in times[:1]]
    if not readings and len(rest) not in (1, 6):
        example = ["-"] * (len(row) - 1) + ["counts" if hints.has_counts_per_gram else "grams"]
        example[0] = example[0] if hints.rate_hz else "time"
        raise Unreadable(
            f"cannot tell which of {' | '.join(row)[:80]!r} is a weight, or which are six axes."
            + f" Name each, as in --columns {','.join(example)}, where - is one to ignore." * (len(row) > 1)
            + " If they are an accelerometer's, the gyro's columns are missing." * (len(rest) in (3, 4))
            + " If it is one number with a decimal comma, pass --decimal comma." * (len(rest) == 2)
        )
    times = [] if hints.rate_hz else (times or _rising(rest if readings else []))[:1]
    if not (times or hints.rate_hz):
        raise Unreadable("the rows have no times. Pass --rate with the samples a second, as in --rate 10.")
    if len(readings := readings or rest) > 1:
        return times, [column._replace(role=axis) for column, axis in zip(readings, IMU_AXES, strict=True)]
    counts = readings[0].role == "counts" or (readings[0].per_unit is None and hints.has_counts_per_gram)
    return times, [readings[0]._replace(role="counts" if counts else "weight")]


def _named(found: list[Column], hints: Hints) -> list[Column]:
    roles = [column.role for column in found]
    loads = ("counts", "weight", "value") if hints.has_counts_per_gram else ("weight", "counts", "value")
    lacking = [axis for axis in IMU_AXES if axis not in roles]
    wanted = [role for role in loads if role in roles][:1] if lacking else IMU_AXES
    if not wanted and len(lacking) < len(IMU_AXES):
        sensor = "gyro" if lacking[0].startswith("g") else "accelerometer"
        raise Unreadable(f"the {sensor}'s columns are missing ({', '.join(lacking)}). Record all six axes.")
    for role in wanted:
        if len(places := [str(column.place + 1) for column in found if column.role == role]) > 1:
            raise Unreadable(
                f"columns {' and '.join(places)} could each be the {role}. "
                "Name the columns with --columns, and put - for each one to ignore."
            )
    return [found[roles.index(role)] for role in wanted]


def _rising(columns: list[Column]) -> list[Column]:
    """The column that is most like a time, if any is."""

    def rise(column: Column) -> int:
        values = max(column.values("."), column.values(","), key=len)
        steps = sum((later > earlier) - 3 * (later < earlier) for earlier, later in pairwise(values))
        return steps + len(values) * any(value > UNIX_S for value in values)

    best = sorted(columns, key=rise, reverse=True)[:1]
    return [column for column in best if rise(column) > len(column.head) / 8]


def _decimal(columns: list[Column], separator: str, whole: bool) -> str:
    numbers = [cell for column in columns if not column.is_clock for cell in column.head]
    if votes := sum((cell.value(".") is not None) - (cell.value(",") is not None) for cell in numbers):
        return "." if votes > 0 else ","
    ambiguous = next((cell.number for cell in numbers if cell.value(".") != cell.value(",")), "")
    # Countries with a decimal comma separate columns with semicolons.
    usual = "," if separator == ";" else "."
    mark = "," if "," in ambiguous else "." if "." in ambiguous else usual
    # Counts are whole, so a mark in them is likely one for thousands.
    if not ambiguous or (mark == usual == ".") or (mark in (usual, ".") and not whole):
        return mark
    raise Unreadable(
        f"{ambiguous!r} may have decimals or thousands. Pass --decimal point or --decimal comma."
    )


def _time_unit(column: Column, decimal: str, hints: Hints) -> float | None:
    if hints.time_unit and not column.is_clock:
        return TIME_UNITS[hints.time_unit]
    times = column.values(decimal)
    if not (steps := [later - earlier for earlier, later in pairwise(times) if later > earlier]):
        return column.per_unit
    step = median(steps) * len(steps) / (len(steps) + len(times) - len(set(times)))
    for unit in [column.per_unit] if column.per_unit else [1.0, 1e3, 1e6, 1e9]:
        sure = column.per_unit or UNIX_S < times[0] / unit < 10 * UNIX_S
        fastest, slowest = (0, _SLOWEST_STEP_S) if sure else _USUAL_STEP_S
        if step / unit <= slowest and (step / unit >= fastest or unit == 1):
            return unit
    raise Unreadable(
        f"the times rise by {step:g} a row, which leaves their unit in doubt. "
        "Pass --time-unit s, ms, us or ns. If they only number the rows, pass --rate."
    )


def _with_imu_units(axes: list[Column], time: list[Column], decimal: str, width: int) -> list[Column]:
    """At rest an accelerometer reads 1 g, which gives its unit. Beside g or mg, degrees are the custom."""
    gravity, turn = (
        median([size for size in map(math.hypot, *(axis.values(decimal) for axis in three)) if size] or [0])
        for three in (axes[:3], axes[3:])
    )
    stated, gyro = axes[0].per_unit, axes[3].per_unit
    # A jammed chip can read several g, so it takes a close fit to contradict a name.
    near = 1.12 if stated else 1.6
    word = next((word for word, unit in _GRAVITY.items() if 1 / near < gravity / unit < near), None)
    unit = _GRAVITY[word] if word else stated if gravity else stated or 1.0
    if not unit or (gravity and not 0.2 < gravity / unit < 50):
        raise Unreadable(
            f"at rest the accelerometer reads {gravity:.4g}, which is not 1 g in g, mg or m/s². "
            "Scale raw counts first, and leave gravity in."
        )
    if stated not in (None, unit) or not (gyro or (word != "mps2" and turn < _RESTING_DPS)):
        spin = next((word for word, unit in _SPIN.items() if unit == gyro), None)
        spin = spin or ("rads" if word == "mps2" else "mdps" if turn >= _RESTING_DPS else "dps")
        names = {axis.place: f"{axis.role}_{(word or 'g') if axis in axes[:3] else spin}" for axis in axes}
        names |= {column.place: "time" for column in time}
        advice = ",".join(names.get(place, "-") for place in range(width))
        raise Unreadable(
            f"the IMU's units are in doubt: at rest it reads {gravity:.4g}. If the gyro's are {spin} "
            f"(of dps, mdps and rads), pass --columns {advice}"
        )
    return [axis._replace(per_unit=axis.per_unit or (unit if axis in axes[:3] else gyro)) for axis in axes]
