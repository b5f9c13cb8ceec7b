"""Follows the weight on the plate: its level, noise and drift at rest, and when something disturbs it."""

import math
from statistics import median

from towerkeeper.detect.events import Settings
from towerkeeper.detect.signal.drift import FASTEST_GRAMS_PER_S, Drift
from towerkeeper.detect.signal.hum import Hum
from towerkeeper.detect.signal.noise import Noise
from towerkeeper.detect.signal.settling import (
    CHANGE_PIECES,
    SETTLE_READINGS,
    STIR_PIECES,
    Held,
    Settling,
    Stir,
)
from towerkeeper.detect.signal.shocks import Shocks
from towerkeeper.detect.signal.tape import Tape
from towerkeeper.detect.signal.window import mean, spread

BLOCK_S = 0.4
"""Noise and drift are measured over stretches this long."""

DRIFT_S = 2.0
"""The level follows the readings at rest with this time constant."""

HELD_S = 0.25
"""A weight that has just settled has been free of the hand for at least this long."""

SILENT_S = 0.7
"""A whole move fits into a gap this long."""

CREEP_SHARE, CREEP_S = 0.005, 10.0
"""A cell creeps and a drink sloshes by up to this share of a load, for this long after it came or went."""


class Scale:
    """`zero` and `level` are untared grams without the drift, and mean nothing until `zeroed`."""

    def __init__(self, settings: Settings, shocks: Shocks, zero: float | None, level: float | None) -> None:
        self._piece = settings.piece_grams
        self._hum = Hum(settings.piece_grams)
        self.drift = Drift(settings.piece_grams)
        self.tape = Tape(settings.piece_grams)
        self.noise = Noise()
        self._settling = Settling(settings, self.tape, self.noise, shocks)
        self.zeroed = level is not None
        self.level = level or 0.0
        self._zero = zero
        self.stir: Stir | None = None
        self.heard_at = self.stirred_at = self.zeroed_at = -math.inf
        self._measured = False
        self._zeroing_noise = self._creep_grams = 0.0
        self._changed_at = -math.inf
        self._run = 0
        self._block_at = 0.0

    @property
    def zero(self) -> float:
        return self.level if self._zero is None else self._zero

    @property
    def _held_from(self) -> float:
        return self.stirred_at - HELD_S

    def add(self, time_s: float, grams: float) -> None:
        tape = self.tape
        if self.is_silent(time_s) and len(tape.times) != 1:
            self._return(time_s)
        self.heard_at = time_s
        grams = self._hum.remove(time_s, grams, tape.period_s)
        grams = self.drift.remove(
            time_s, grams, self.noise.grams, self.stir.began_at if self.stir else math.inf
        )
        tape.add(time_s, grams, self.noise.grams)
        if self.drift.gliding_since < time_s and not (self.stir and (self.stir.unseen or self.stir.fall)):
            self._drift(median(tape.grams[-tape.count(BLOCK_S / 4, 3) :]) - self.level)
            self.stir, self._run = None, 0
        if self.stir is not None:
            return
        off = grams - self.level
        if abs(off) > STIR_PIECES * self._piece and abs(off) > 2.5 * self.noise.grams:
            self._run = self._run + 1 if off * (tape.grams[-2] - self.level) > 0 else 1
            if self._run >= (3 if tape.spiky else 2):
                self.stir = Stir(tape.times[-self._run], self._held_from)
                return
        else:
            self._run = 0
        if time_s >= self._block_at:
            self._rest()

    def is_silent(self, now: float) -> bool:
        return now - self.heard_at > SILENT_S + 3 * self.tape.period_s

    def settled(self, stir: Stir) -> Held | None:
        if not self._measured:
            return self._first_weight(stir)
        settled = self._settling.weigh(stir, self.level, self.level - self.zero)
        if settled and settled.grams < 0 and self._was_zeroed_under_a_hand():
            self.level += settled.grams
            self._zero, self._zeroing_noise, self.zeroed_at = self.level, 0.0, self.heard_at
            return Held(0.0, clear=True)
        if settled and abs(settled.grams) < self._creep_grams and stir.began_at - self._changed_at < CREEP_S:
            self.level += settled.grams
            return Held(0.0, clear=True)
        return settled

    def accept(self, settled: Held) -> None:
        """Makes the settled weight the level."""
        if abs(settled.grams) < CHANGE_PIECES * self._piece:
            self._drift(settled.grams)
        else:
            self._zero, self.level, self._zeroing_noise = self.zero, self.level + settled.grams, 0.0
            self._creep_grams = min(CREEP_SHARE * abs(settled.grams), 0.8 * self._piece)
            self._changed_at = self.heard_at
        self.stir = None
        self.stirred_at = self.heard_at
        self.drift.left_at = self._held_from
        self._run = 0
        self._block_at = self.heard_at + self._block_s()

    def _return(self, time_s: float) -> None:
        """The first reading, or the first after a silence in which anything may have happened."""
        began_at = self.stir.began_at if self.stir else self.heard_at if self.tape.times else time_s
        self.stir = Stir(began_at, unseen=True, fall=self.stir.fall if self.stir else None)
        self.tape.clear()

    def _first_weight(self, stir: Stir) -> Held | None:
        if (readings := self._settling.first(stir)) is None:
            return None
        self._measured = True
        self.noise.reset(readings, self.tape.period_s)
        if not self.zeroed:
            self.level, self.zeroed, self._zeroing_noise = mean(readings), True, self.noise.grams
            self.zeroed_at = self.heard_at
        return Held(mean(readings) - self.level, clear=False)

    def _was_zeroed_under_a_hand(self) -> bool:
        """Whether the readings are far calmer now than when the zero was taken, with no move since."""
        readings = self.tape.grams[-self.tape.count(BLOCK_S / 2, SETTLE_READINGS) :]
        return self._zeroing_noise > max(3 * spread(readings), 0.05 * self._piece) and self.tape.fast

    def _block_s(self) -> float:
        return max(BLOCK_S, SETTLE_READINGS * self.tape.period_s)

    def _rest(self) -> None:
        tape, block_s = self.tape, self._block_s()
        self._block_at = self.heard_at + block_s
        count = tape.count(BLOCK_S, SETTLE_READINGS)
        readings = tape.grams[-count - tape.unchecked : -tape.unchecked]
        if len(readings) < count:
            return
        off = mean(readings) - self.level
        if abs(off) > STIR_PIECES * self._piece + 3 * self.noise.grams / math.sqrt(count):
            self.stir = Stir(tape.times[-count], self._held_from)
            return
        self.noise.add(readings, tape.period_s)
        most = FASTEST_GRAMS_PER_S * block_s
        self._drift(max(-most, min(most, off * min(block_s / DRIFT_S, 0.5))))

    def _drift(self, grams: float) -> None:
        self._zero, self.level = self.zero + grams, self.level + grams
