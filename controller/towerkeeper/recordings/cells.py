"""Internal: the ways in which people's files spell a number or a time."""

import csv
import math
import re
import unicodedata
from datetime import UTC, datetime

SEPARATORS = ("\t", ";", ",", "|", " ")
"""In order of trust: a comma may also be part of a number, and a space part of anything."""

_MISSING = {"", "-", "n/a", "na", "null", "none", "ovf"}
_NUMBER = {
    decimal: re.compile(
        rf"([-+]?(?:[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+|\d*)(?:[{decimal}]\d*)?(?:e[-+]?\d+)?)"
        r" ?(?:[mnu\u03bc]?s|[km]?g|counts|dps|°/s)?"
    )
    for decimal, group in (".,", ",.")
}
_SPREADSHEET_ERROR = re.compile(r"#[a-z/0]+[!?]?")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_DATE_AND_TIME = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:")
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)")
_MONITOR_STAMP = re.compile(r"(\d\d:\d\d:\d\d\.\d+) -> (.*)")
"""How the Arduino serial monitor dates a line."""


def split(line: str, separator: str) -> list[str]:
    if (stamped := _MONITOR_STAMP.match(line)) and (separator == "," or separator in stamped[2]):
        line = separator.join(stamped.groups())
    if separator == " ":
        return line.split()
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def number(cell: str, decimal: str) -> float:
    """NaN where the cell says that there is no reading. Raises ValueError if it is no number."""
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("\u2212", "-")
    if (
        text in _MISSING
        or _SPREADSHEET_ERROR.fullmatch(text)
        or text.lstrip("+-") in ("nan", "inf", "infinity")
    ):
        return math.nan
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    if not (found := _NUMBER[decimal].fullmatch(text)):
        raise ValueError(cell)
    return float(re.sub(rf"[^-+\de{decimal}]", "", found[1]).replace(",", "."))


def clock_time(cell: str) -> float:
    """Seconds for an ISO 8601 date and time, or for a time of day. Raises ValueError for anything else."""
    text = cell.strip()
    if found := _TIME_OF_DAY.fullmatch(text):
        return 3600 * int(found[1]) + 60 * int(found[2]) + float(found[3].replace(",", "."))
    if not _DATE_AND_TIME.match(text):
        raise ValueError(cell)
    moment = datetime.fromisoformat(text.replace("/", "-"))
    # Only differences matter, so a time with no zone gets one that has no summer time.
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def is_clock_time(cell: str) -> bool:
    return bool(_TIME_OF_DAY.fullmatch(cell.strip()) or _DATE_AND_TIME.match(cell.strip()))


def reads_as(cell: str, decimal: str) -> float | None:
    try:
        return number(cell, decimal)
    except ValueError:
        return None


def is_value(cell: str) -> bool:
    """Whether the cell holds a number or a time, in any spelling."""
    readings = (reads_as(cell, decimal) for decimal in ".,")
    return is_clock_time(cell) or any(value is not None and not math.isnan(value) for value in readings)
