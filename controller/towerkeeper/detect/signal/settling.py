"""Decides when a disturbed weight holds still again, with no hand on it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from towerkeeper.detect.events import Event, Settings
from towerkeeper.detect.signal.noise import Noise, slow_part, tremor, tremor_sigmas
from towerkeeper.detect.signal.shaking import grams_per_g, unring
from towerkeeper.detect.signal.shocks import Shocks
from towerkeeper.detect.signal.tape import KEEP_S, Tape
from towerkeeper.detect.signal.window import is_noise, mean, smooth, spread, wander

STIR_PIECES = 0.3
"""A weight this far from the level is no longer at rest."""

CHANGE_PIECES = 0.5
"""A change is a piece if it is nearer to one piece than to none."""

WHOLE_PIECES = 0.75
"""Pieces vary, but none is lighter than this."""

ALIKE_PIECES = 0.06
"""Pawns from one mould weigh the same to within this."""

AFTER_FALL_PIECES = 0.1
"""After a fall, a weight that moves by less than this is still."""

SETTLE_S = 0.32
"""Two or three cycles of a hand's tremor, which is how a finger differs from a piece."""

SETTLE_READINGS = 5
"""Fewer can agree by chance."""

LET_GO_S = 0.22
"""Fingers open within this time. A resting hand eases more slowly."""

FINGER_S = 0.6
"""The wait for a piece that nobody was seen to let go of. Few fingers press as steadily for as long."""

DOUBT_S = 0.7
"""The wait for a weight that fits no piece, or after a fall, when more may follow."""

LINGER_S, LINGER_PIECES = 0.95, 0.06
"""This long after the fingers opened, a weight may move by this much and still hold: a wire drags, say."""

SLOW_S = 1.6
"""The wait for a weight that came as no piece does, and the stretch over which a hum is averaged away."""

PATIENCE_S = 12.0
"""No hand stays this long at one weight. After it, a restless reading is taken for the scale's own."""

TRICKLE_PIECES_PER_S = 0.01
"""A pour has ended once the weight rises more slowly than this."""

MISLEADING, MISLEADING_ODD = 0.002, 0.04
"""About this share of weights that hold are not what they seem: a finger without a tremor, or two moves.

More are, of those that are no one pawn's or took longer than `MOVE_S` to hold.
"""

MOVE_S = 2.5
"""One move is over within this time, as a rule."""

SURE_WEIGHT = 0.9
"""A weight that is less likely than this to be right, to within half a piece, is asked about."""

UNRINGING_S = 0.2
"""Cancelling a table's ringing uses up about this much of the readings."""

RUNG_SHARE, RUNG_PIECES = 0.12, 0.1
"""It leaves this share of the ringing. So much is let pass, up to this share of a piece."""

SOFT_SHARE = 0.4
"""So much of a ringing at 12 Hz passes for tremor, and more of a slower one."""

STAND_GRAMS = 600.0
"""No plate and bare tower weigh more. Readings that would take more to shake are a hand's."""


@dataclass(slots=True)
class Stir:
    """A disturbance that has not settled yet."""

    began_at: float
    calm_from: float = -math.inf
    """The weight held from then on, so any hand before that belongs to the move before."""
    unseen: bool = False
    fall: Event | None = None
    """The early line of a fall, once it has been told."""
    fumbled: bool = False
    """What fell had only just been put on."""
    backgrounds: dict[tuple[str, float], float] = field(default_factory=dict)
    """What each sensor heard before it, which is costly to measure at every look."""
    fastest_grams: float = 0.0
    """The largest change within `FINGER_S`. A piece comes all at once, and a pour does not."""


class Held(NamedTuple):
    grams: float
    """The change from the level."""
    clear: bool
    """Neither noise nor a hand could account for it."""
    confidence: float = 1.0
    """The chance that it is right to within half a piece."""
    gradual: bool = False


class Settling:
    def __init__(self, settings: Settings, tape: Tape, noise: Noise, shocks: Shocks) -> None:
        self._piece, self._tower = settings.piece_grams, settings.tower
        self._tape, self._noise, self._shocks = tape, noise, shocks
        self._soft = False
        """The table has been felt to ring as slowly as a hand trembles."""

    def first(self, stir: Stir) -> list[float] | None:
        """With no noise measured yet, the readings are still once they look like nothing but noise."""
        readings = self._last(stir, DOUBT_S, 8)
        if readings is None:
            return None
        noise, waited_s = spread(readings), self._tape.times[-1] - stir.began_at
        # The longer it takes, the likelier that this is a noisy scale and not a shaken one.
        tolerable = self._piece * (0.15 + max(waited_s - SLOW_S, 0) / PATIENCE_S)
        calm = noise < 0.05 * self._piece or (noise < tolerable and is_noise(readings))
        # Music rings the table, but moves no mean.
        trembling = tremor(readings, self._tape.period_s)
        calm = calm or (self._tape.fast and trembling < min(0.3 * noise, 0.15 * self._piece))
        level = wander(readings, 2) <= 0.1 * self._piece + 4 * noise / math.sqrt(len(readings))
        return readings if calm and level else None

    def weigh(self, stir: Stir, level: float, load_grams: float) -> Held | None:
        """The change, once it holds. `load_grams` is what the pieces on the plate weigh."""
        tape, noise = self._tape, self._noise
        recent = tape.grams[-tape.count(SETTLE_S, SETTLE_READINGS) :]
        if len(recent) < SETTLE_READINGS:
            return None
        change = mean(recent) - level
        earlier = tape.grams[-tape.count(FINGER_S, SETTLE_READINGS) :]
        stir.fastest_grams = max(stir.fastest_grams, abs(recent[-1] - earlier[0]))
        # Enough readings that their mean is good to a tenth of a piece. Neighbours share their noise.
        needed = min(math.ceil(2 * (10 * noise.lasting_grams / self._piece) ** 2), tape.count(KEEP_S / 2, 0))
        # Most looks end here, at the cheapest test.
        if wander(recent, 2) > self._piece / 4 + 0.01 * abs(change) + 3 * noise.grams + spread(recent) / 2:
            return None
        wait_s, needed = self._wait_s(stir, level, change), max(needed, SETTLE_READINGS)
        slack = self._slack(stir, change)
        readings = self._holding(stir, wait_s, needed, change, slack)
        # A slow scale averages a hand's tremor away, so there no more can be let pass.
        lenient = tape.fast and wait_s < SLOW_S
        if readings is None and lenient and self._hand_has_left(level, change, SLOW_S):
            readings = self._holding(stir, LINGER_S, needed, change, max(slack, LINGER_PIECES * self._piece))
        if readings is None:
            # Ringing can pass for fingers that open, so it is given as long as if none had.
            wait_s = max(wait_s, FINGER_S if abs(change) > STIR_PIECES * self._piece else 0.0)
            readings = self._through_shaking(stir, wait_s, needed, level, load_grams)
        if readings is None:
            return self._weigh_through_hum(stir, level)
        change = mean(readings) - level
        real = abs(change) > 8 * noise.lasting_grams / math.sqrt(len(readings))
        # A noisy scale also wanders, and no mean takes that out.
        real = real and abs(change) > min(4 * noise.lasting_grams, WHOLE_PIECES * self._piece)
        confidence = self._confidence(stir, readings, change)
        real = real and confidence > SURE_WEIGHT and not -WHOLE_PIECES * self._piece < change < 0
        return Held(change, real and not self._is_hand(stir, change), confidence, self._crept(stir, change))

    def _confidence(self, stir: Stir, readings: list[float], change: float) -> float:
        error = max(spread(readings), self._noise.grams, 0.01 * self._piece) * math.sqrt(2 / len(readings))
        odd = self._tower.rocks and abs(abs(change) / self._piece - 1) > 1 - WHOLE_PIECES
        long = self._tape.times[-1] - stir.began_at > MOVE_S
        trust = 1 - (MISLEADING_ODD if odd or long else MISLEADING)
        return trust * math.erf(CHANGE_PIECES * self._piece / error / math.sqrt(2))

    def _last(self, stir: Stir, seconds: float, at_least: int) -> list[float] | None:
        tape = self._tape
        count = tape.count(seconds, at_least)
        enough = len(tape.grams) >= count and tape.times[-count] >= stir.began_at
        return tape.grams[-count:] if enough else None

    def _crept(self, stir: Stir, change: float) -> bool:
        return stir.fastest_grams < 0.7 * abs(change) + (5 * self._noise.grams if self._tower.pours else 0)

    def _is_hand(self, stir: Stir, change: float) -> bool:
        """Only a hand adds part of a piece at once. Unless things are poured, only one adds bit by bit."""
        if change < STIR_PIECES * self._piece or stir.unseen:
            return False
        return not self._tower.pours if self._crept(stir, change) else change < WHOLE_PIECES * self._piece

    def _wait_s(self, stir: Stir, level: float, change: float) -> float:
        pieces = abs(change) / self._piece
        if self._is_hand(stir, change) or (self._tower.pours and self._crept(stir, change)):
            return SLOW_S
        if stir.fall or stir.unseen:
            return DOUBT_S
        # Pawns are all alike, and go on one at a time. Other towers' pieces may weigh anything more.
        fits = pieces < 0.2 or (pieces > 0.82 and (pieces < 1.22 or not self._tower.rocks))
        if self._hand_has_left(level, change):
            return SETTLE_S if fits else DOUBT_S
        # The fingers may still be there. A piece set down with no press at all is left within a second.
        fresh = self._tape.times[-1] - stir.began_at < 2 * DOUBT_S
        return FINGER_S if fits and fresh else LINGER_S

    def _hand_has_left(self, level: float, change: float, within_s: float = LINGER_S) -> bool:
        # A resting hand eases a little too, so fingers must show more clearly where the weight is a bit off.
        clearly = 2.0 if self._tower.rocks and abs(change / self._piece - 1) > ALIKE_PIECES else 1.0
        return change < STIR_PIECES * self._piece or self._let_go(level + change, within_s) > clearly

    def _let_go(self, grams: float, within_s: float) -> float:
        """Above 1 if the weight has just come down to `grams`, as when fingers that pressed a piece open."""
        tape = self._tape
        readings = tape.grams[-tape.count(within_s, 2 * SETTLE_READINGS) :]
        means, soon = smooth(readings, tape.count(0.1, 1) if tape.fast else 1), tape.count(LET_GO_S, 3)
        eased = max(
            (high - max(low, grams) for high, low in zip(means, means[soon:], strict=False)), default=0.0
        )
        return eased / (0.1 * self._piece + 3 * self._noise.tremor_grams)

    def _holding(
        self, stir: Stir, seconds: float, needed: int, change: float, slack: float
    ) -> list[float] | None:
        readings = self._last(stir, seconds, needed)
        return readings if readings and self._holds(readings, stir, change, slack) else None

    def _holds(self, readings: list[float], stir: Stir, change: float, slack: float) -> bool:
        noise, tape = self._noise, self._tape
        pouring = self._tower.pours and self._crept(stir, change)
        creep = TRICKLE_PIECES_PER_S * self._piece * SLOW_S if pouring else 3 * slack
        if wander(readings, 2) > creep + 5 * noise.grams / math.sqrt(len(readings) / 2):
            return False
        scatter = spread(readings)
        quiet = scatter <= math.hypot(1.4 * noise.grams, 1.5 * slack)
        if not tape.fast:
            return quiet
        trembling = tremor(readings, tape.period_s)
        if trembling > math.hypot(1.6 * noise.tremor_grams, slack):
            return False
        # Over a longer wait, a tremor too slight for that shows by its steady beat.
        waited = change > 0 and not stir.fall and len(readings) >= tape.count(FINGER_S, 0)
        if waited and tremor_sigmas(readings, tape.period_s, max(noise.tremor_grams, slack / 2)) > 3:
            return False
        # Ringing that dies away averages out. Ringing that has just begun is a landing, still to be read.
        half = len(readings) // 2
        return quiet or (trembling < 0.3 * scatter and spread(readings[half:]) < spread(readings[:half]))

    def _through_shaking(
        self, stir: Stir, wait_s: float, needed: int, level: float, load_grams: float
    ) -> list[float] | None:
        """The readings without the table's ringing, if that is all that keeps them from holding."""
        tape, noise = self._tape, self._noise
        readings = self._last(stir, wait_s + UNRINGING_S, needed) if tape.fast else None
        if readings is None or (rung := spread(readings)) < noise.grams:
            return None
        calm = unring(readings, tape.period_s)
        change = mean(calm) - level
        left = min(RUNG_SHARE * rung, RUNG_PIECES * self._piece)
        if spread(calm) > math.hypot(1.3 * noise.tremor_grams, self._slack(stir, change), left):
            return None
        half = len(readings) // 2
        lately = spread(readings[half:])
        # Cancelling hides the newest readings, in which fingers may be opening. No ringing stays out so long.
        if abs(mean(readings[-tape.count(UNRINGING_S / 2, 1) :]) - mean(calm)) > lately:
            return None
        # A resting hand only adds weight, so a loss needs no witness. But a fall's landing must be heard out.
        if lately > 1.5 * spread(readings[:half]) and change < CHANGE_PIECES * self._piece:
            return None
        # The IMU must answer for the part that could be a hand. A touch-down rings on under a tremor.
        slow = slow_part(readings, tape.period_s)
        times = tape.times[-(len(readings) + len(slow)) // 2 :][: len(slow)]
        felt = grams_per_g(times, slow, self._shocks) < STAND_GRAMS + 2 * (max(load_grams, 0.0) + change)
        self._soft |= felt and spread(slow) > SOFT_SHARE * rung
        # A pawn may ring such a table too faintly for the IMU. It must weigh as one, and have been let go of.
        pawn = self._soft and self._tower.rocks and abs(change / self._piece - 1) < 2 * ALIKE_PIECES
        held = (
            felt
            or change < STIR_PIECES * self._piece
            or (pawn and self._hand_has_left(level, change, SLOW_S))
        )
        return calm if held else None

    def _slack(self, stir: Stir, change: float) -> float:
        """A rocking tower moves the reading a little. A hand trembles more, but none follows a fall."""
        return max((AFTER_FALL_PIECES if stir.fall else 0.02) * self._piece, 0.002 * abs(change))

    def _weigh_through_hum(self, stir: Stir, level: float) -> Held | None:
        """The noise has grown since it was measured, so that nothing holds by the old measure."""
        readings = self._last(stir, SLOW_S, 3 * SETTLE_READINGS)
        if readings is None or wander(readings, 4) > STIR_PIECES * self._piece:
            return None
        change = mean(readings) - level
        # A drink that sloshes. No hand is so steady, and none that presses down makes a loss.
        sloshing = spread(readings) < (0.01 * change if change > 0 else -0.1 * change)
        if sloshing and self._tower.pours and not self._crept(stir, change):
            return Held(change, clear=True)
        unmoved = abs(change) < STIR_PIECES * self._piece
        overdue = self._tape.times[-1] - stir.began_at > PATIENCE_S
        period_s = self._tape.period_s
        hum = self._shocks.humming and self._tape.fast and tremor(readings, period_s) < 0.3 * spread(readings)
        if not (hum or (unmoved and overdue) or ((unmoved or overdue) and is_noise(readings))):
            return None
        self._noise.reset(readings, period_s)
        return Held(change, clear=hum)
