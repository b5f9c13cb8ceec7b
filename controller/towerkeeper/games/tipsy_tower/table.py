"""Tipsy Tower's virtual table: a round-bottomed tower, its steel ball, and pawns that slide."""

import cmath
import math
from collections.abc import Mapping
from random import Random
from typing import Annotated, Any

from msgspec import Meta, Struct, convert

from towerkeeper.games.tipsy_tower.rules import PAWNS, RING_ORDERS, Tipsy
from towerkeeper.sim import (
    REARM_DEGREES,
    TIP_DEGREES,
    Deed,
    Doing,
    Outlook,
    Piece,
    Ramp,
    Seconds,
    Sensed,
    Spot,
    Venue,
    VirtualTable,
    Wobble,
    act,
    any_direction,
    gestures,
)

RADII = {"blue": 1.0, "green": 0.85, "purple": 0.7, "yellow": 0.55}
# One pawn on the widest ring of an empty tower leans it this far.
PAWN_DEGREES = 4.2
# Weight high up makes a rocker softer: each pawn on the top ring does, and so does the challenge order.
SOFTER_PER_LEVEL = 0.002
CHALLENGE_SOFTER = 1.1
BALL_DEGREES = 1.2
# The ball rolls once its track slopes by this much, at a speed in radians a second for each degree more.
BALL_STICKS_DEGREES = 0.8
BALL_SPEED = 0.8
# Plastic on plastic lets go in this range. On the uphill side a pawn has the tower's core to lean on.
SLIP_DEGREES = (16.0, 18.5)
UPHILL_DEGREES = 3.0
DAMPING = 0.3
# The rim of the base meets the plate.
STOP_DEGREES = 35.0
STEP_S = 0.005

Degrees = Annotated[float, Meta(ge=0, le=30)]


class _Saved(Struct):
    ball_radians: float
    crumb_degrees: Degrees


class TipsyTable(VirtualTable):
    empty_grams = 150.0
    level_m = 0.035
    wobble = Wobble(hz=9.0, decay_s=0.18, dps_per_g=40.0)

    def __init__(self, state: Tipsy, grams: Mapping[str, float], seed: int) -> None:
        super().__init__(state, grams, seed)
        self.rings = state.rings
        self._pitch = math.tau / self.rng.uniform(1.45, 1.75)
        softer = 1.0 if state.rings == RING_ORDERS["standard"] else CHALLENGE_SOFTER
        self._empty_degrees_per_gram = softer * PAWN_DEGREES / grams["pawn"]
        self._ball = any_direction(self.rng) if state.options.ball else 0j
        self._upright = self._lean = self._ball * BALL_DEGREES
        self._rate = 0j
        self._stuck_lean, self._stuck_side = Ramp(), any_direction(self.rng)
        self._slips: dict[Piece, float] = {}
        self._sliding: set[Piece] = set()
        self._tipped = False
        self.reweigh()
        for _ in range(state.on_tower):
            self.pieces += self.fetch("pawn", 1, None, None)
            self.reweigh()
        if self.pieces and self._ball:
            self._ball = cmath.rect(1.0, cmath.phase(self._pawns_lean))
        self._lean = self._balance()

    def move_to(self, venue: Venue, seed: int) -> None:
        """No real tower was measured, so each household's is quicker or slower, and stiffer or softer."""
        rng = Random(f"venue {venue.seed} rocker")
        self._pitch = math.tau / rng.uniform(1.0, 2.2)
        self._empty_degrees_per_gram *= rng.uniform(0.7, 1.2)
        super().move_to(venue, seed)

    @property
    def tilt(self) -> complex:
        return self._lean - self._upright

    def picture(self) -> dict[str, Any]:
        ball = {"x": round(self._ball.real, 3), "y": round(self._ball.imag, 3)} if self._ball else None
        rings = [{"colour": colour, "radius": RADII[colour]} for colour in self.rings]
        return super().picture() | {"ball": ball, "rings": rings}

    def own_memory(self) -> dict[str, Any]:
        return {"ball_radians": cmath.phase(self._ball), "crumb_degrees": self._stuck_lean.target}

    def recall_own(self, memory: dict[str, Any]) -> None:
        saved = convert(memory, _Saved)
        self._ball = cmath.rect(abs(self._ball), saved.ball_radians)
        self._stuck_lean = Ramp(saved.crumb_degrees)
        self._lean = self._balance()

    def best_spot(self, piece: str | None = None) -> Spot:
        """Straight uphill."""
        return Spot.near(cmath.rect(1.0, cmath.phase(-self._balance())))

    def aim(self, rng: Random, skill: float, piece: str | None = None) -> Spot:
        """Only the direction counts. A rough idea of it is enough to win, so only the best have one."""
        miss = rng.uniform(-math.pi, math.pi) * (1 - skill**6)
        return Spot.near(self.best_spot().point * cmath.rect(1.0, miss))

    @act
    def tip(self, degrees: Degrees | None = None, seconds: Seconds = 0.3) -> None:
        """A finger slowly tips it to `degrees`, or until a pawn slides, and stays for `seconds`."""

        def plan(outlook: Outlook) -> None:
            if degrees is None:
                if not outlook.tower:
                    raise ValueError("No pawn stands on the tower, so none can slide.")
                outlook.tower.pop()

        def script() -> Doing:
            pawns, low_side = len(self.pieces), -self.best_spot().point
            self.stand.hand.spot = Spot.near(low_side)
            pushed = grams = 0.0
            while len(self.pieces) == pawns:
                tilt = abs(self._unheld_balance() + pushed * low_side - self._upright)
                if (short := (30.0 if degrees is None else degrees) - tilt) < 0.05:
                    break
                pushed += min(0.2, 0.1 * short + 0.01)
                grams = pushed / self._degrees_per_gram
                yield from gestures.press(self.stand, grams, 0.05, tremor=0.25 * grams)
            yield from gestures.press(self.stand, grams, seconds, tremor=0.25 * grams)
            yield from gestures.press(self.stand, 0.0, 0.8)
            self.stand.hand.spot = None

        self.enqueue(script(), plan, risky=True)

    @act
    def lean(self, degrees: Degrees = 12.0) -> None:
        """The base rolls onto a flat spot, and the tower stays leaning that much more. 0 frees it."""

        def script() -> Doing:
            self._stuck_lean.go(self.stand.now, degrees, 2.0)
            yield 2.0

        self.enqueue(script(), risky=True)

    def kind_of(self, tower: list[str], piece: str | None) -> str:
        kind = super().kind_of(tower, piece)
        if len(tower) >= PAWNS:
            raise ValueError(f"The box has only {PAWNS} pawns.")
        return kind

    def make(self, kind: str, tower: list[Piece], spot: Spot | None, ring: str | None) -> Piece:
        if spot:
            wanted = spot.point
            ring = ring or min(self.rings, key=lambda colour: abs(RADII[colour] - abs(wanted)))
        else:
            in_hand = sum(pawn.grams * pawn.spot.point for pawn in tower[len(self.pieces) :])
            wanted = -(self._balance() + in_hand * self._degrees_per_gram)
            # Not dead opposite, or gentle pawns would all stand on one line.
            wanted = (wanted or 1) * cmath.rect(1.0, self.rng.uniform(-0.5, 0.5))
            ring = ring or self.rng.choice(self.rings)
        spot = Spot.near(cmath.rect(RADII[ring], cmath.phase(wanted)))
        return Piece(kind, self.piece_grams(kind, len(tower)), spot, self.rings.index(ring), ring)

    def finger(self) -> float:
        """Players feel the tower give, and so press about as hard as a pawn does."""
        return self.rng.uniform(0.35, 1.0) * self.mean_grams["pawn"]

    def exposed(self, count: int) -> list[Piece]:
        """Those without which it stands straightest, so that no others follow them."""
        left, lean, caught = list(self.pieces), self._balance(), []
        for _ in range(count):
            leans = {pawn: lean - self._degrees_per_gram * pawn.grams * pawn.spot.point for pawn in left}
            pawn, lean = min(leans.items(), key=lambda item: abs(item[1]))
            left.remove(pawn)
            caught.append(pawn)
        return caught

    def toppling(self) -> list[Piece]:
        """No pawn stands on another. They only slide."""
        return []

    def jolt(self, strength: float) -> Doing:
        self._rate += any_direction(self.rng) * 1.5 * strength**2
        self._resting = False
        return super().jolt(strength)

    def reweigh(self, within_s: float = 0.0) -> None:
        super().reweigh(within_s)
        height = sum(pawn.level + 1 for pawn in self.pieces)
        self._degrees_per_gram = self._empty_degrees_per_gram * (1 + SOFTER_PER_LEVEL * height)
        self._pawns_lean = self._degrees_per_gram * sum((p.grams * p.spot.point for p in self.pieces), 0j)
        self._slips = {p: self._slips.get(p) or self.rng.uniform(*SLIP_DEGREES) for p in self.pieces}
        self._resting = False

    def _unheld_balance(self) -> complex:
        stuck = self._stuck_lean.at(self.stand.now) * self._stuck_side
        return self._pawns_lean + self._ball * BALL_DEGREES + stuck

    def _balance(self) -> complex:
        """The lean at which the tower would rest if nothing changed."""
        stand = self.stand
        lean = self._unheld_balance()
        if spot := stand.hand.spot:
            lean += stand.hand.tipping_grams(stand.now) * self._degrees_per_gram * complex(spot.x, spot.y)
        if shove_g := stand.shove.at(stand.now):
            lean -= math.degrees(shove_g) * stand.downhill
        return lean if abs(lean) < STOP_DEGREES else lean * STOP_DEGREES / abs(lean)

    def advance_to(self, until: float) -> None:
        stand = self.stand
        if self.is_still():
            stand.now = until
            return
        step_s = min(until - stand.now, STEP_S)
        stand.now = min(until, stand.now + STEP_S)
        off = self._lean - self._balance()
        self._rate -= self._pitch * (self._pitch * off + 2 * DAMPING * self._rate) * step_s
        self._lean += self._rate * step_s
        rolling = self._roll_ball(step_s)
        self._resting = abs(off) < 0.01 and abs(self._rate) < 0.02 and not rolling
        if self._resting and self.is_still():
            self._rate = 0j
        if self._tipped or abs(self._lean) > TIP_DEGREES - BALL_DEGREES:
            self._check_tip_and_slides()

    def _roll_ball(self, step_s: float) -> bool:
        slope = (self._lean * self._ball.conjugate()).imag
        drive = abs(slope) - BALL_STICKS_DEGREES
        if drive < 0.01:
            return False
        self._ball *= cmath.rect(1.0, math.copysign(BALL_SPEED * drive * step_s, slope))
        return True

    def _check_tip_and_slides(self) -> None:
        if abs(self._lean) > STOP_DEGREES:
            self._lean, self._rate = cmath.rect(STOP_DEGREES, cmath.phase(self._lean)), 0j
        if abs(self.tilt) < TIP_DEGREES - REARM_DEGREES:
            self._tipped = False
        elif abs(self.tilt) > TIP_DEGREES and not self._tipped:
            self._tipped = True
            self.record(Deed("tipped", self.stand.now))
        if self.risky and abs(self._lean) > SLIP_DEGREES[0]:
            for pawn in self.pieces:
                if pawn not in self._sliding and self._excess_degrees(pawn) > 0:
                    self._sliding.add(pawn)
                    self.start_script(self._slide(pawn))

    def _excess_degrees(self, pawn: Piece) -> float:
        if pawn not in self._slips or pawn in self.in_hand:
            return -math.inf
        uphill = (1 - math.cos(cmath.phase(pawn.spot.point) - cmath.phase(self._lean))) / 2
        return abs(self._lean) - self._slips[pawn] - UPHILL_DEGREES * uphill

    def _slide(self, pawn: Piece) -> Doing:
        """It takes a moment to reach the edge, and stops short if the tower swings back in time."""
        yield self.rng.uniform(0.2, 0.45)
        self._sliding.remove(pawn)
        if self._excess_degrees(pawn) > -2.0:
            self.stand.hit_plate(pawn.grams, self.rng.uniform(0.0, 0.06))
            yield from self.fall(pawn)

    def feel(self) -> Sensed:
        return self.stand.feel(self._lean, self._rate)

    def is_still(self) -> bool:
        return self._resting and self.stand.still and self.stand.now >= self._stuck_lean.until

    def is_swinging(self) -> bool:
        swing = abs(self._lean - self._balance()) + abs(self._rate) / self._pitch
        return bool(self._sliding) or swing > 2.0
