"""Internal: how hands put pieces on, lift them and knock them off, shaped after public recordings."""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random

from towerkeeper.sim import gestures
from towerkeeper.sim.acts import Doing
from towerkeeper.sim.pieces import Spot
from towerkeeper.sim.stand import GRAVITY, Stand
from towerkeeper.sim.venue import Variation, Venue

GRIP_S = (0.03, 0.4)
# Presses of five times the piece have been recorded on 100 g. Light pieces get more, and full cups less.
HARDEST_PIECES = 12.0
HEAVY_GRAMS = 60.0
FINGERTIP_GRAMS = 30.0


class Hands:
    """At a venue some lifts look like falls, and the reverse. `finger` draws how hard a finger presses."""

    def __init__(self, stand: Stand, rng: Random, venue: Venue, finger: Callable[[], float]) -> None:
        self._stand, self._rng, self._vary, self._finger = stand, rng, Variation(rng, venue), finger
        self._usual = self._habits = venue.habits
        self._slowness = 1.0

    def touch_down(self, spot: Spot, grams: float) -> None:
        """A piece meets the tower while the fingers still bear all of it."""
        self._stand.hand.spot = spot
        self._stand.hand.force.go(self._stand.now, -grams, 0.0)
        self._stand.hit_plate(grams, self._vary.size(0.002, 0.07))

    def put(self, spot: Spot, grams: float) -> Doing:
        """From the touch-down until the fingers have gone."""
        self._choose_style()
        rng, vary, habits = self._rng, self._vary, self._habits
        dropped = rng.random() < habits.drops
        if rng.random() < habits.gropes:
            yield from self._tap(spot, rng.uniform(0.4, 1.0) * grams + self._press(grams), base=-grams)
            yield rng.uniform(0.02, 0.4)
        if dropped:
            yield from self._ease(0.0, 0.001)
            self._stand.hit_plate(grams, math.sqrt(2 * GRAVITY * vary.size(0.0001, 0.004)))
        else:
            if self._slowness > 1 and vary.mishap(0.4):  # One edge goes down first.
                yield from self._ease(-rng.uniform(0.2, 0.8) * grams, vary.size(0.04, 0.2))
                yield rng.uniform(0.0, 0.5)
            yield from self._bear_down(spot, self._press(grams), vary.size(0.04, 0.3))
            yield from self._ease(0.0, vary.size(0.03, 0.3))
        if rng.random() < habits.straightens:
            yield rng.uniform(0.03, 0.4)
            yield from self._fiddle(spot, self._press(grams), grams, rng.randint(1, 4))
        self._leave()

    def take(self, spot: Spot, grams: float) -> Doing:
        """Ends as the piece comes clear. The caller takes it off the plate in the same instant."""
        self._choose_style()
        rng, vary, stand = self._rng, self._vary, self._stand
        stand.hand.spot = spot
        if rng.random() < self._habits.gropes:
            yield from self._fiddle(spot, self._press(grams), grams, rng.randint(1, 3))
            yield rng.uniform(0.0, 0.3)
        if press := self._press(grams):
            self._click(grams, chance=0.15)
            yield from self._bear_down(spot, press, vary.size(0.025, 0.2))
        grip_s = min(max(self._habits.grip_s * vary.factor(0.6), GRIP_S[0]), GRIP_S[1])
        if vary.mishap(0.2):  # It comes up by one edge first.
            yield from self._ease(-rng.uniform(0.2, 0.8) * grams, grip_s)
            yield rng.uniform(0.0, 0.15) * self._slowness
        yield from self._ease(-grams, grip_s)
        self._click(grams, chance=0.12)
        stand.hand.force.go(stand.now, 0.0, 0.0)
        self._leave()

    def withdraw(self, spot: Spot, grams: float) -> Doing:
        """The way out, with a piece in hand."""
        vary, self._slowness = self._vary, 1.0
        if self._rng.random() < self._habits.brushes:
            yield vary.size(0.03, 0.4)
            self._click(grams, chance=0.5)
            yield from self._tap(spot, vary.size(0.15, 2.5) * _felt(grams), longest_s=0.06)
            self._leave()
        if vary.mishap(0.2):  # The piece is put down beside the plate.
            yield vary.between(0.3, 1.0)
            self._stand.hit_table(grams, vary.size(0.05, 0.8))

    def flick(self, spot: Spot, grams: float) -> Doing:
        """A finger catches a piece from the side. It ends as the piece starts to fall."""
        vary, stand, self._slowness = self._vary, self._stand, 1.0
        stand.hand.spot = spot
        if vary.mishap(0.25):  # The hand was on the tower already, reaching for something else.
            yield from self._fiddle(spot, self._press(grams), grams, self._rng.randint(1, 3))
        speed = vary.size(0.01, 0.4)
        stand.hit_plate(grams, speed * vary.between(-0.5, 1.0))
        stand.wobble(speed * vary.between(0, 40))
        yield from self._tap(spot, _felt(grams) * vary.between(-0.3, 1.5), longest_s=0.03)
        self._leave()
        stand.hit_plate(grams, speed * vary.between(0.0, 0.7))

    def touch(self, spot: Spot) -> Doing:
        self._choose_style()
        grams = self._finger()
        self._click(grams, chance=0.25)
        yield from self._fiddle(spot, grams * self._vary.size(0.3, 3), grams, self._rng.randint(1, 9))
        self._leave()

    def _choose_style(self) -> None:
        """Sets the habits and the pace of the next move."""
        rng, size, usual = self._rng, self._vary.size, self._usual
        self._habits, self._slowness = usual, usual.slowness
        draw = rng.random() if usual.slow or usual.light else 1.0
        if draw < usual.slow:
            press, tremor = size(0.02, 3), size(0.005, 0.1)
            self._habits = replace(usual, press_pieces=press, tremor=tremor, gropes=0.2, drops=0.0)
            self._slowness = size(1.3, 5)
        elif draw < usual.slow + usual.light:
            press, grip_s = size(0.02, 0.5), size(0.06, 0.25)
            self._habits = replace(usual, press_pieces=press, grip_s=grip_s, gropes=0.15, brushes=0.5)
            self._slowness = rng.uniform(0.6, 1.0)

    def _leave(self) -> None:
        self._stand.hand.spot, self._stand.hand.leverage = None, 1.0

    def _press(self, grams: float) -> float:
        pieces = min(self._habits.press_pieces * self._vary.factor(0.9), HARDEST_PIECES)
        return 0.0 if self._vary.mishap(0.15) else pieces * _felt(grams)

    def _ease(self, grams: float, seconds: float) -> Doing:
        tremor = self._habits.tremor * max(grams, 0.0)
        return gestures.press(self._stand, grams, seconds * self._slowness, tremor)

    def _reach(self, spot: Spot, grams: float) -> None:
        """Fingers that press harder than the tower can take also steady it."""
        hand = self._stand.hand
        hand.spot, hand.leverage = spot, min(1.5 * self._finger() / grams, 1.0) if grams > 0 else 1.0

    def _bear_down(self, spot: Spot, grams: float, rise_s: float) -> Doing:
        self._reach(spot, grams)
        yield from self._ease(grams, rise_s)
        if self._vary.usually(0.75):
            yield from self._ease(grams * self._vary.between(0.5, 1.2), self._vary.size(0.04, 0.6))

    def _tap(self, spot: Spot, grams: float, base: float = 0.0, longest_s: float = 0.15) -> Doing:
        self._reach(spot, base + grams)
        yield from self._ease(base + grams, self._vary.between(0.2, 1.0) * longest_s)
        yield from self._ease(base, self._vary.between(0.2, 1.0) * longest_s)

    def _fiddle(self, spot: Spot, press: float, grams: float, times: int) -> Doing:
        """Fingers push and pull, and end up doing neither."""
        press = max(press, 0.3 * _felt(grams))
        self._reach(spot, press)
        for time in range(times):
            pull = -0.6 * min(press, grams) if time else 0.0
            yield from self._ease(self._vary.between(pull, press), self._vary.size(0.04, 0.2))
        yield from self._ease(0.0, self._vary.size(0.03, 0.2))

    def _click(self, grams: float, chance: float) -> None:
        """A nail or the piece's edge knocks against the tower."""
        if self._vary.mishap(chance):
            speed = self._vary.size(0.005, 0.1)
            self._stand.hit_plate(min(grams, FINGERTIP_GRAMS), speed)
            self._stand.wobble(30 * speed * self._rng.random())


def _felt(grams: float) -> float:
    """The weight that a hand's force goes by."""
    return min(grams, math.sqrt(HEAVY_GRAMS * grams))
