"""Internal: what a column's name says about its content and its unit."""

import math
import re
import unicodedata
from typing import NamedTuple

IMU_AXES = ("ax", "ay", "az", "gx", "gy", "gz")

TIME_UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
"""How many make a second."""

# Each unit with the words for it, and how many of it make one second, gram, g or degree a second.
_TIME = {
    "ms millis msec millisecond milliseconds": TIME_UNITS["ms"],
    "us micros usec microsecond microseconds": TIME_UNITS["us"],
    "ns nanos nsec nanosecond nanoseconds": TIME_UNITS["ns"],
    "s sec secs second seconds": TIME_UNITS["s"],
}
_MASS = {
    "g gr gram grams gramm gramme grammes": 1.0,
    "kg kilogram kilograms": 1e-3,
    "mg": 1e3,
    "oz": 1 / 28.349523125,
    "lb lbs": 1 / 453.59237,
    "n newton newtons": 9.80665e-3,
}
_ACCELERATION = {"mg": 1e3, "m ms mps mss": 9.80665, "g": 1.0}
_ROTATION = {"rad rads rps radians": math.pi / 180, "mdps": 1e3, "dps deg degrees": 1.0}

_TIME_WORDS = "t ts time times timestamp datetime stamp elapsed epoch unix unixtime zeit temps tiempo tijd"
_COUNT_WORDS = "counts raw adc ticks lsb rohwert"
_LOAD_WORDS = "weight mass load force scale gewicht masse poids peso"
_VAGUE_WORDS = "count value reading hx711 nau7802"
_SENSOR = r"accel\w*?|acc|ac|a|gyro\w*?|gyr|gy|g|w|omega|rotation(?: rate)?|angular (?:velocity|rate)"
_AXIS = re.compile(
    rf"(?:(?P<sensor>{_SENSOR}) ?(?P<axis>[xyz])"
    r"|(?P<axis_first>[xyz]) ?(?:axis )?(?P<sensor_last>acc\w*|gyr\w*))\b(?P<unit>.*)"
)
_LONGEST_NAME = 64


class Name(NamedTuple):
    role: str | None = None
    """`time`, `counts`, `weight`, one of `IMU_AXES`, or `value`, which may be the weight."""
    per_unit: float | None = None
    """What to divide by, if the name gives a unit."""


def understand(name: str) -> Name:
    """Reads `time_ms`, `Weight (kg)`, `accelX [m/s²]` and their like."""
    words = _words(name.strip()[:_LONGEST_NAME])
    for start in range(len(words)):
        if axis := _AXIS.fullmatch(" ".join(words[start:])):
            return _axis(axis)
    if _any(words, _TIME_WORDS):
        return Name("time", _unit(words, _TIME))
    if _any(words, _COUNT_WORDS):
        return Name("counts")
    if _any(words, _LOAD_WORDS) or _unit(words, _MASS) == 1 or words == ["kg"]:
        return Name("weight", _unit(words, _MASS))
    if _any(words, _VAGUE_WORDS):
        return Name("value")
    return Name("time", _unit(words, _TIME)) if len(words) == 1 and _unit(words, _TIME) else Name()


def _words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", name).replace("\u03bc", "u").replace("°", " deg ")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain.replace("mS", "ms"))
    return re.findall(r"hx711|nau7802|[a-z]+", spaced.lower())


def _axis(found: re.Match[str]) -> Name:
    sensor = found["sensor"] or found["sensor_last"]
    letter, units = ("a", _ACCELERATION) if sensor == "a" or sensor.startswith("ac") else ("g", _ROTATION)
    return Name(letter + (found["axis"] or found["axis_first"]), _unit(found["unit"].split(), units))


def _any(words: list[str], wanted: str) -> bool:
    return not set(words).isdisjoint(wanted.split())


def _unit(words: list[str], units: dict[str, float]) -> float | None:
    return next((per_unit for spellings, per_unit in units.items() if _any(words, spellings)), None)
