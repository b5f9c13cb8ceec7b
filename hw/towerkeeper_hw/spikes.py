"""Filters out a scale's readings that no weight on the plate could have caused."""

from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.samples import FULL_SCALE

# A 2 kg cell gives about 1000 counts a gram on either converter, and 100 counts of noise.
_NOISE_COUNTS = 500
_JUMP_COUNTS = 2**15
_WILD_COUNTS = 2**20
# A shorter run of one bits is no bigger than the noise, and comes by chance too often.
_ONE_BITS = 2**10 - 1
# Near a count of zero, a plate that rings swings through half of its last reading. So a halved one must also
# lie this many swings away, where a swing is the largest recent step, and fades by this much a reading.
_HALVED_SWINGS = 3
_SWING_FADE = 0.8
# Corrupt readings come singly or in pairs. Whatever lasts longer than two pairs is believed.
_LONGEST_GLITCH = 4
# So many like readings in a row are a condition. With noise, even three are all but impossible.
_RUN = 8
# A crash on the plate jumps about for half a second. Jumps that go on for a second are a loose wire.
_JUMPY_WEIGHT = 1 / 40
_JUMPY_SHARE = 0.85
_TONE_WEIGHT = 1 / 16

OVERLOADED = HardwareError(
    "The scale is overloaded: it reads full scale.",
    "Take weight off the plate. If it is empty, check the cell's four wires and its overload stop.",
)
STUCK = HardwareError(
    "The scale is stuck: it gives one value for ever.",
    "Check the scale board's power and the cell's four wires, then switch the rig off and on.",
)
NOISY = HardwareError(
    "The scale is noisy: its readings jump at random.",
    "Look for a loose wire between the cell and its board, and solder or clamp it.",
)


class _Tone:
    """Predicts each step from the last two, as only a steady tone such as mains hum allows."""

    def __init__(self) -> None:
        self._last = self._before = self._product = self._energy = 0.0

    def surprise(self, step: float) -> float:
        # In a sine, each value's two neighbours add up to the same multiple of it.
        multiple = self._product / self._energy if self._energy else 0.0
        neighbours, middle = step + self._before, self._last
        self._product += (neighbours * middle - self._product) * _TONE_WEIGHT
        self._energy += (middle * middle - self._energy) * _TONE_WEIGHT
        self._before, self._last = middle, step
        return abs(neighbours - multiple * middle)


class SpikeFilter:
    def __init__(self) -> None:
        self.problem: HardwareError | None = None
        self._raw: int | None = None
        self._last: int | None = None
        self._repeats = self._glitches = self._calm = self._held = 0
        self._has_varied = False
        self._jumpy = self._swing = 0.0
        self._tone = _Tone()

    @property
    def is_crashing(self) -> bool:
        """The readings swing so widely that those which were just withheld may have been true."""
        return self._swing > _JUMP_COUNTS and self._calm < _RUN

    def passes(self, counts: int) -> bool:
        self._repeats = self._repeats + 1 if counts == self._raw else 0
        self._has_varied |= self._raw is not None and not self._repeats
        self._raw = counts
        railed = abs(counts) >= FULL_SCALE
        if self._repeats >= _RUN:
            self.problem = OVERLOADED if railed else STUCK
        if railed or self._repeats >= 2:
            return False
        last = counts if self._last is None else self._last
        step = abs(counts - last)
        if step > _NOISE_COUNTS and self._glitches < _LONGEST_GLITCH and self._is_corrupt(counts, last):
            self._glitches += 1
            return False
        self._glitches = 0
        self._last = counts
        self._swing = step if step > self._swing else self._swing * _SWING_FADE
        surprise = self._tone.surprise(counts - last)
        # No hum is as large as a wild step, so one that fits a tone does so by chance.
        calm = self._is_calm(step if step > _WILD_COUNTS else min(step, surprise))
        return calm and self._has_varied  # One value alone may be a stuck one.

    def _is_corrupt(self, counts: int, last: int) -> bool:
        """Whether it bears the mark of a slipped or dropped bit."""
        halved = abs(2 * counts - last) < abs(last) / 8 and abs(counts - last) > _HALVED_SWINGS * self._swing
        return counts in (0, -1) or halved or counts & _ONE_BITS == _ONE_BITS

    def _is_calm(self, step: float) -> bool:
        jump = step > _JUMP_COUNTS
        self._jumpy += (jump - self._jumpy) * _JUMPY_WEIGHT
        self._calm = 0 if jump else self._calm + 1
        if self._calm >= _RUN and self.problem:
            self.problem, self._jumpy = None, 0.0
        elif self._jumpy > _JUMPY_SHARE:
            self.problem = NOISY
        # A floating input shows before the share of jumps can: each wild step withholds a few more.
        if step > _WILD_COUNTS:
            self._held = min(self._held + 3, _RUN)
        elif self._held:
            self._held -= 1
        return not (self.problem or self._held)
