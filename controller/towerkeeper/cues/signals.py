"""The rig's whole vocabulary of blinks and beeps. Each is a function of the seconds since it began."""

from collections.abc import Sequence
from enum import Enum
from math import ceil, sqrt

from towerkeeper_hw.outputs import COLOURS, RINGS, Outputs, Rgb

Beeps = tuple[float, ...]
"""Seconds on, off, on..."""

TICK: Beeps = (0.03,)
NO: Beeps = (0.25,)
NEAR_TIP: Beeps = (0.02, 0.04, 0.02)
TIP: Beeps = (0.06, 0.04) * 4
FALL: Beeps = (0.7,)
ASKING: Beeps = (0.05, 0.08, 0.25)
ASKING_OF_A_FALL: Beeps = (0.35, 0.1, 0.35)
TAKEN_BACK: Beeps = (0.2, 0.08, 0.05)
WIN: Beeps = (0.08, 0.06, 0.08, 0.06, 0.08, 0.06, 0.5)
LOSS: Beeps = (0.4, 0.15, 0.4, 0.15, 0.8)

BREATH_S = 0.8  # Between a fall's tone and what follows from it.
PAUSE_S = 0.35  # Between a question's beeps and its number.
BUG_S = 3.0
TUMBLE_S = 0.7
TUMBLE_FACES = 9
LATE_ROLL_S = 4.0
TIP_S = 0.8
SWITCHED_S = 1.5
STEADINESS_S = 0.8
FALL_S = 1.5
CELEBRATION_S = 6.0
WINK_EVERY_S = 5.0

_ALL_PIPS = 7
_STRIP_BANDS = 8


class Status(Enum):
    """A colour, and a number of winks for those who cannot tell the colours apart."""

    STARTING = ("white", 0, "boot")
    READY = ("green", 1, "")
    UNCALIBRATED = ("yellow", 2, "CAL")
    SENSOR_MISSING = ("red", 3, "SEnS")
    NOT_SAVING = ("purple", 4, "dISC")

    def __init__(self, colour: str, winks: int, word: str) -> None:
        self.colour, self.winks, self.word = colour, winks, word

    def lit(self, seconds: float) -> bool:
        return not self.winks or sounding((0.2, 0.2) * self.winks, seconds % WINK_EVERY_S)


def sounding(beeps: Beeps, seconds: float) -> bool:
    for index, length in enumerate(beeps):
        if seconds < length:
            return seconds >= 0 and index % 2 == 0
        seconds -= length
    return False


def count_out(number: int) -> Beeps:
    return (0.04, 0.16) * number


def blink(seconds: float, hertz: float) -> bool:
    return int(seconds * hertz * 2) % 2 == 0


def pips_for(number: int, seconds: float) -> int:
    """Up to twelve on seven pips: a six, then the rest, then a rest."""
    if number <= _ALL_PIPS:
        return number
    return (6, 6, 0, min(number - 6, _ALL_PIPS), min(number - 6, _ALL_PIPS), 0, 0, 0)[int(seconds * 4) % 8]


def bug(seconds: float) -> Outputs:
    """A game has failed, and the menu follows."""
    return Outputs(colour="red" if blink(seconds, 2) else None, display="Err")


def tumble(faces: Sequence[Outputs], seconds: float) -> Outputs:
    """Ever slower, as a die is. No ring lights until it has stopped."""
    return faces[int(TUMBLE_FACES * sqrt(seconds / TUMBLE_S)) % len(faces)]._replace(rings=())


def tip(seconds: float) -> Outputs:
    return Outputs(pips=_ALL_PIPS * blink(seconds, 3), colour="red", display=" tIP")


def fall(seconds: float) -> Outputs:
    on = blink(seconds, 2)
    return Outputs(pips=_ALL_PIPS * on, colour="red", rings=RINGS * on, display="FALL")


def steadiness(score: int) -> Outputs:
    """A bar on the rings and on the strip. H is for hand, since an S would read as 5."""
    strip = tuple(rgb("cyan", 255 * (band < score * _STRIP_BANDS / 100)) for band in range(_STRIP_BANDS))
    return Outputs(rings=RINGS[: ceil(score * len(RINGS) / 100)], display=f"H{score:3}", strip=strip)


def celebration(seconds: float) -> Outputs:
    step = int(seconds * 5)
    turned = [RINGS[(step + band) % len(RINGS)] for band in range(_STRIP_BANDS)]
    return Outputs(colour=turned[0], rings=(turned[0],), strip=tuple(rgb(colour) for colour in turned))


def rgb(colour: str, level: int = 255) -> Rgb:
    red, green, blue = COLOURS[colour]
    return red * level, green * level, blue * level


def strip_for(outputs: Outputs, tilt_share: float) -> tuple[Rgb, ...]:
    """The die's colour, or else the pips; an amber bar grows from the far end as a tip comes near."""
    if outputs.colour:
        bands = [rgb(outputs.colour)] * _STRIP_BANDS
    else:
        bands = [rgb("white", 60 * (band < outputs.pips)) for band in range(_STRIP_BANDS)]
    warning = min(int(tilt_share * _STRIP_BANDS / 2), _STRIP_BANDS // 2)
    return (*bands[: _STRIP_BANDS - warning], *[(255, 90, 0)] * warning)
