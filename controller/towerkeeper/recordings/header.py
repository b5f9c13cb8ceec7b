"""What a column's name, or a cell's label and unit, says about its content."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

IMU_AXES = ("ax", "ay", "az", "gx", "gy", "gz")


def _by_word(units: dict[str, float]) -> dict[str, float]:
    return {word: per_unit for words, per_unit in units.items() for word in words.split()}


# The words for each unit, and how many of it make one second, gram, g or degree a second.
TIME_UNITS = _by_word(
    {"ms millis msec millisecond milliseconds": 1e3, "us micros usec microsecond microseconds": 1e6}
    | {"ns nanos nsec nanosecond nanoseconds": 1e9, "s sec secs second seconds": 1, "min minutes": 1 / 60}
)
_MASS = _by_word(
    {"g gr gm gms gf gram grams gramm gramme grammes": 1, "kg kgs kgf kilo kilogram kilograms": 1e-3}
    | {"mg milligram milligrams": 1e3, "oz ounce ounces": 1 / 28.349523125, "ozt": 1 / 31.1034768}
    | {"lb lbs lbf pound pounds": 1 / 453.59237, "gn grain grains": 1 / 0.06479891, "carat carats": 5}
    | {"n newton newtons": 9.80665e-3, "mn": 9.80665, "kn": 9.80665e-6}
)
_ACCELERATION = _by_word({"mg milli": 1e3, "m ms mps mss": 9.80665, "g": 1})
_ROTATION = _by_word({"rad rads rps radians": math.pi / 180, "mdps": 1e3, "dps deg degrees": 1})
_UNITS = {"time": TIME_UNITS, "weight": _MASS, "counts": _by_word({"counts count lsb": 1})}
_UNITS |= {axis: _ACCELERATION if axis[0] == "a" else _ROTATION for axis in IMU_AXES}
UNIT_WORDS = {word for units in _UNITS.values() for word in units} | {
    "m/s2",
    "m/s^2",
    "rad/s",
    "deg/s",
    "°/s",
}

_TIME_WORDS = "t ts time times timestamp datetime stamp elapsed epoch unix unixtime zeit temps tiempo tijd"
_ROLES = {
    "counts": "counts raw adc ticks lsb rohwert",
    "weight": "weight mass load force scale gewicht masse poids peso",
    "value": "count value reading hx711 nau7802",
}
_SENSOR = r"accel\w*?|acc|ac|a|gyro\w*?|gyr|gy|g|w|omega|rotation(?: rate)?|angular (?:velocity|rate)"
_AXIS = re.compile(
    rf"\b(?:(?P<sensor>{_SENSOR}) ?(?P<axis>[xyz])"
    r"|(?P<axis_first>[xyz]) ?(?:axis )?(?P<sensor_last>acc\w*|gyr\w*))\b(?P<unit>.*)"
)
_LONGEST_NAME = 64


class Heading(NamedTuple):
    role: str | None = None
    """`time`, `counts`, `weight`, one of `IMU_AXES`, or `value`, which may be the weight."""
    per_unit: float | None = None
    """What to divide by, if the name gives a unit."""


def parse_heading(name: str) -> Heading:
    """Reads `time_ms`, `Weight (kg)`, `accelX [m/s²]` and their like."""
    words = _words(name)
    if found := _AXIS.search(" ".join(words)):
        role = "a" if re.match("a$|ac", found["sensor"] or found["sensor_last"]) else "g"
        role += found["axis"] or found["axis_first"]
        return Heading(role, per_unit(role, found["unit"]))
    if set(words) & set(_TIME_WORDS.split()) or (len(words) == 1 and TIME_UNITS.get(words[0], 0) >= 1):
        return Heading("time", per_unit("time", name))
    named = next((role for role, known in _ROLES.items() if set(words) & set(known.split())), None)
    # Without a word for a weight, `n` is a row's number.
    grams = per_unit("weight", name) if named or "n" not in words else None
    return Heading("weight", grams) if grams else Heading(named)


@lru_cache(256)
def per_unit(role: str, text: str) -> float | None:
    """None if the text has no unit that fits the role."""
    words = _words(text)
    return next((size for word, size in _UNITS[role].items() if word in words), None)


def _words(name: str) -> list[str]:
    text = unicodedata.normalize("NFKC", name.strip()[:_LONGEST_NAME]).replace("°", " deg ")
    # In Latin-1, the signs for micro and degree are no UTF-8. The 5 kg of a cell's name is its size.
    for odd, usual in ((r"[\u03bc\ufffd]s", "us"), ("\ufffd/", " deg "), (r"\d ?k?g\b", " ")):
        text = re.sub(odd, usual, text)
    spaced = re.sub(r"(?<=[a-z])(?<!(?<![A-Za-z])[mk])(?=[A-Z])", " ", text)
    return re.findall(r"hx711|nau7802|[a-z]+", spaced.lower())
