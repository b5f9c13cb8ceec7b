"""Splits a row into cells, and parses the numbers, labels, units and times in them."""

import csv
import re
import unicodedata
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from towerkeeper.recordings.header import UNIT_WORDS

SEPARATORS = ("\t", ";", ",", "|", " ")
"""In order of trust: a comma may also be part of a number, and a space part of anything."""

_CLOCK = re.compile(
    r"(?:\d+[-/.]\d+[-/.]\d+[t ]+)?(\d\d?):(\d\d?):(\d\d?(?:[.,:]\d+)?) ?([ap]m)? ?(?:z|utc|[-+][\d:]+)?"
)
_STAMP = re.compile(rf"\[?(?P<time>{_CLOCK.pattern})(?:\]| ?-?>) ?(?P<rest>.*)", re.IGNORECASE)
"""How a serial monitor dates a line."""
_UNIT = "(?i:" + "|".join(map(re.escape, UNIT_WORDS)) + ")"
_WORD = re.compile(rf"(?:[^\W\d][^:=]{{0,40}}[:=]\s*)?\S+(?:(?<=\d)\s+[(\[]?{_UNIT}[)\]]?(?!\S))?")
_GLUED = re.compile(r"([:=] *[-+]?[\d.,]*\d(?i:[km]g|lbs?|oz|ms)?+)(?=[^\W\d]\w*[:=])")
"""A value that runs into the next label, as in `left: 4983right: 11013`."""
_ONE_VALUE = re.compile(r"[^\d,]*\d+,\d+[^\d,]*")
"""After a stamp, and with a label or a unit, this has a decimal comma."""
_MISSING = re.compile(r"-?|n/?a|null|none|ovf|[-+]?(?:nan|inf|infinity)|#[^\s,;]*|err:\d+")
_CELL = re.compile(
    r"(?P<label>(?!\d)[^:=]+[:=]|[^\W\d]+ )? *"
    r"(?P<number>[-+(]? *[\d.,][\d.,' \u2019]*+(?:e[-+]?\d+)?[-)]?|[-+]?(?:nan|inf|ovf))"
    r" *(?:[(\[]?(?P<unit>(?:[^\W\d]|[°%\ufffd])[^\d\s,;|)\]]*2?)[)\]]?)?"
)
_NUMBER = {
    decimal: re.compile(
        rf"(?:(?P<bracket>\()|(?P<sign>[-+]))? *(?={re.escape(decimal)}?\d)"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+|\d*)(?:[{decimal}](?P<part>\d*))?"
        r"(?P<power>e[-+]?\d+)?(?P<end>(?(bracket)\)|(?(sign)|-?)))"
    )
    for decimal, group in (".,", ",.")
}
"""Accountants write -5 as (5) or 5-."""


class Cell(NamedTuple):
    """`Mass: 1.6 g`, in its parts. With no `number`, it says that there is no reading."""

    label: str = ""
    number: str = ""
    unit: str = ""

    def value(self, decimal: str) -> float | None:
        """None if the number is not spelt with this decimal mark."""
        if not (found := _NUMBER[decimal].fullmatch(self.number)):
            return None
        _, sign, whole, part, power, end = found.groups("")
        digits = whole if whole.isdigit() else re.sub(r"\D", "", whole)
        return float(f"{'-' if end else sign}{digits}.{part}{power}")


def split(line: str, separator: str) -> list[str]:
    """A label stays with its number, and a unit that stands alone joins the number before it."""
    if stamped := _STAMP.fullmatch(line):
        whole = _ONE_VALUE.fullmatch(rest := stamped["rest"]) and any(map(str.isalpha, rest))
        return [stamped["time"], *([rest] if whole else split(rest, separator) or [""])]
    if separator == " ":
        return _WORD.findall(_GLUED.sub(r"\1 ", line))
    line = line.replace(":\t", ": ").replace("=\t", "= ")
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    for place in range(1, len(row)):
        if row[place].strip().lower() in UNIT_WORDS and row[place - 1][-1:].isdigit():
            row[place - 1], row[place] = f"{row[place - 1]} {row[place]}", ""
    return row


@lru_cache(64)
def parse(cell: str) -> Cell | None:
    """None unless it holds a number or a time, or says that there is none."""
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("\u2212", "-")
    if _MISSING.fullmatch(text):
        return Cell()
    if _CLOCK.fullmatch(text):
        return Cell(number=text, unit="clock")
    if not (found := _CELL.fullmatch(text)):
        return None
    label, number, unit = [part.strip(" :=") for part in found.groups("")]
    if _NUMBER["."].fullmatch(number) or _NUMBER[","].fullmatch(number):
        return Cell(label, number, unit)
    return Cell(label, "", unit) if _MISSING.fullmatch(number) else None


def is_cut(cell: str, before: str, decimal: str) -> bool:
    """Whether it has lost digits, to judge by the cell above it."""
    if decimal in before:
        return len(cell.partition(decimal)[2]) < len(before.partition(decimal)[2])
    value, was = ((parse(text) or Cell()).value(decimal) or 0 for text in (cell, before))
    return abs(10 * value - was) < abs(value - was) or len(cell) < len(before) - 1


def clock_seconds(text: str) -> float:
    """Unix time for ISO 8601. Any other date may be in either order, so only its time of day counts."""
    if re.match(r"\d{4}[-/]\d\d[-/]\d\d[t ]\d\d:\d\d:\d\d[-+.,:\dz]*$", text):
        moment = datetime.fromisoformat(text.upper().replace("/", "-"))
        # Only differences matter, so a time with no zone gets one that has no summer time.
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    hours, minutes, seconds, half = _CLOCK.findall(text)[0]
    hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
    return 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", ".").replace(":", "."))
