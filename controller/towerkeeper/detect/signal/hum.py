"""Takes a steady tone out of the readings: mains in the cell's wires, or a motor under the table.

A filter would blur the steps and the ringing that calls are made from. So the tone is measured while the
plate is quiet, carried on through each move, and subtracted.
"""

import cmath
import math
from collections import deque
from collections.abc import Sequence
from itertools import accumulate, pairwise, repeat
from operator import mul

PART_S, PARTS = 0.2, 4
"""A tone is steady if it is the same in so many stretches in a row. A table's ringing dies away in fewer."""

STEADY_SHARE = 0.15
"""The same, to within this share of its size."""

LOWEST_HZ = 14.0
"""Anything slower may be a hand's tremor, which must stay in."""

FAINTEST_PIECES = 0.04
"""A fainter tone hides nothing."""

RELENTING = 1.3
"""A fit must be nearly as clean as the last. For each stretch without one, it may be this much worse."""

GAP_PERIODS = 1.6
"""A longer wait between two readings has lost some."""


class Hum:
    """It listens to the steps from one reading to the next, in which weights and hands count for little."""

    def __init__(self, piece_grams: float) -> None:
        self._faintest_grams = FAINTEST_PIECES * piece_grams
        self._steps: deque[float] = deque()
        self._heard_at, self._last_grams = -math.inf, 0.0
        self._tone, self._turn = 0j, 1 + 0j
        """The tone's size and phase at the last reading, and how it turns from one reading to the next."""
        self._misfit_grams = math.inf

    def remove(self, time_s: float, grams: float, period_s: float) -> float:
        if not 0 < period_s < 0.5 / LOWEST_HZ:
            return grams
        periods = min(time_s - self._heard_at, PART_S) / period_s
        if periods < GAP_PERIODS:
            self._tone *= self._turn
            self._steps.append(grams - self._last_grams)
        else:
            self._tone *= self._turn ** round(periods)
            self._steps.clear()
        self._heard_at, self._last_grams = time_s, grams
        if len(self._steps) >= PARTS * (part := round(PART_S / period_s)):
            self._listen(list(self._steps)[-PARTS * part :], period_s)
            for _ in range(part):
                self._steps.popleft()
        return grams - self._tone.real

    def _listen(self, steps: list[float], period_s: float) -> None:
        self._misfit_grams *= RELENTING
        latest = steps[-len(steps) // PARTS :]
        if math.hypot(*latest) < abs(self._tone * (1 - 1 / self._turn)) * math.sqrt(len(latest) / 2) / 2:
            self._tone, self._misfit_grams = 0j, math.inf
        if (turn := _steady_turn(steps, math.tau * LOWEST_HZ * period_s)) is None:
            return
        size = _size(steps, turns := _powers(turn, len(steps)))
        misfit_grams = math.dist(steps, [(size * each).real for each in turns]) / math.sqrt(len(steps))
        tone = size * turns[-1] / (1 - 1 / turn)
        if misfit_grams < self._misfit_grams and abs(tone) > self._faintest_grams:
            self._tone, self._turn, self._misfit_grams = tone, turn, misfit_grams


def _steady_turn(steps: list[float], least_radians: float) -> complex | None:
    """How far a steady tone in these steps turns with each, if they hold one."""
    middle = steps[1:-1]
    if not (energy := sum(map(mul, middle, middle))):
        return None
    # In a sine, each value's two neighbours add up to the same multiple of it.
    cosine = (sum(map(mul, middle, steps)) + sum(map(mul, middle, steps[2:]))) / (2 * energy)
    turn, part = cmath.rect(1, math.acos(max(-1.0, min(1.0, cosine)))), len(steps) // PARTS

    def sizes() -> list[complex]:
        turns = _powers(turn, len(steps))
        return [_size(steps[at : at + part], turns[at : at + part]) for at in range(0, len(steps), part)]

    def is_audible() -> bool:
        # At half the rate of the readings, a tone's size cannot be told from its phase.
        return least_radians < cmath.phase(turn) < math.pi * (1 - 0.5 / part)

    if not is_audible():
        return None
    # Noise skews that guess, and so the tone seems to gain or lose from one stretch to the next.
    gain = cmath.phase(sum(after * before.conjugate() for before, after in pairwise(sizes())))
    turn *= cmath.rect(1, gain / part)
    if not is_audible():
        return None
    usual = sum(found := sizes()) / PARTS
    return turn if all(abs(size - usual) < STEADY_SHARE * abs(usual) for size in found) else None


def _powers(turn: complex, count: int) -> list[complex]:
    return list(accumulate(repeat(turn, count - 1), mul, initial=1 + 0j))


def _size(values: Sequence[float], turns: Sequence[complex]) -> complex:
    """The number whose products with `turns` have real parts nearest to the values, by least squares."""
    match, skew = sum(map(mul, turns, values), 0j), sum(map(mul, turns, turns), 0j)
    return (
        2 * (len(values) * match.conjugate() - skew.conjugate() * match) / (len(values) ** 2 - abs(skew) ** 2)
    )
