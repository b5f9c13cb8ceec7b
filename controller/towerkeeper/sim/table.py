"""A virtual table: a tower that hands act on, and that the mock chips feel."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from random import Random
from typing import Annotated, Any

from msgspec import Meta

from towerkeeper.rules import State
from towerkeeper.sim import gestures
from towerkeeper.sim.acts import Doing, Grams, HowMany, Seconds, act, acts_of
from towerkeeper.sim.pieces import MIDDLE, Piece, Spot, Where, weight
from towerkeeper.sim.tower import TowerPhysics

# A detector learns its zero from a table that nobody touches.
FIRST_STILL_S = 1.5
REACH_S = 0.3
LONGEST_QUEUE = 200
# The standard deviation of the worst aim, in `Spot` units.
CLUMSY = 0.4


@dataclass
class Outlook:
    """What the table will hold once the queued acts are done, if nothing falls by itself."""

    tower: list[str]
    on_plate: int


Plan = Callable[[Outlook], object]
"""Changes the outlook as its act will change the table, or raises ValueError if the act is impossible."""


class VirtualTable(TowerPhysics):
    """Acts queue up, and run as `sense` moves time on. A game's table adds its own with `@act`.

    Unless it is subclassed, it stacks the pieces named in `grams` on an empty plate. It is not thread-safe.
    """

    rings: tuple[str, ...] = ()
    """What `place` takes for its `ring`."""

    def __init__(self, state: State, grams: Mapping[str, float], seed: int) -> None:
        super().__init__(state, grams, seed)
        self.risky = False
        """Whether pieces may fall by themselves, as they may after an act with a `spot`."""
        self.queue: deque[tuple[Doing, Plan | None, bool | None]] = deque()
        """The arguments of `enqueue` for the act that is running, and for those that wait."""
        if standing := self.standing_in(state):
            self.pieces = standing
            self.reweigh()
        self._outlook = self._outlook_now()
        self._acting = False
        self._music: Doing | None = None
        self._ready_at = float("inf")
        self.start_script(self._stand_still(FIRST_STILL_S))

    @property
    def busy(self) -> bool:
        return self._acting or bool(self._falling) or self.is_swinging()

    @property
    def acts(self) -> tuple[str, ...]:
        return tuple(acts_of(self))

    def do(self, name: str, /, **fields: Any) -> None:
        acts = acts_of(self)
        if name not in acts:
            raise ValueError(f"There is no act {name[:40]!r} in this game. The acts are {', '.join(acts)}.")
        acts[name](**fields)

    def picture(self) -> dict[str, Any]:
        return super().picture() | {"busy": self.busy}

    def best_spot(self, piece: str | None = None) -> Spot:
        """Where a careful player puts the next piece."""
        return MIDDLE

    def aim(self, rng: Random, skill: float, piece: str | None = None) -> Spot:
        """Where a player puts it whose skill is between 0, hopeless, and 1, perfect."""
        miss = complex(rng.gauss(), rng.gauss()) * CLUMSY * (1 - skill)
        return Spot.near(self.best_spot(piece).point + miss)

    @act
    def place(
        self,
        piece: str | None = None,
        count: HowMany = 1,
        spot: Spot | None = None,
        ring: str | None = None,
        grams: Grams | None = None,
    ) -> None:
        """Without a spot, nothing falls. `grams` makes each piece an odd one of that weight."""
        if ring is not None and ring not in self.rings:
            rings = ", ".join(self.rings) or "none"
            raise ValueError(f"There is no ring {ring[:40]!r}. This tower has {rings}.")

        def script() -> Doing:
            pieces = self.fetch(piece, count, spot, ring)
            yield from self.put([replace(each, grams=grams or each.grams) for each in pieces])
            if spot and (toppling := self.toppling()):
                yield self.rng.uniform(0.1, 0.35)
                yield from self._tumble(toppling)

        self.enqueue(script(), lambda outlook: self.plan_more(outlook, piece, count), risky=bool(spot))

    @act
    def lift(self, count: HowMany = 1) -> None:
        def script() -> Doing:
            yield from self.take(self.pieces[-count:])

        self.enqueue(script(), lambda outlook: self.plan_fewer(outlook, count))

    @act
    def knock(self, count: HowMany = 1) -> None:
        self.enqueue(self._knock(count, "table"), lambda outlook: self.plan_fewer(outlook, count))

    @act
    def bump(self, strength: Annotated[float, Meta(gt=0, le=10)] = 1.0) -> None:
        self.enqueue(self.jolt(strength), risky=strength > 1)

    @act
    def touch(self, spot: Spot | None = None) -> None:
        def script() -> Doing:
            yield from self.hands.touch(spot or self.best_spot())

        self.enqueue(script(), risky=bool(spot))

    @act
    def rest(self, seconds: Seconds = 4.0) -> None:
        """A hand lies on top of the tower, heavier and steadier than a finger."""

        def script() -> Doing:
            grams = self.finger() * self.rng.uniform(2.0, 5.0)
            self.stand.hand.spot = Spot.near(0.15 * self.best_spot().point)
            yield from gestures.press(self.stand, grams, 0.3, tremor=0.3 * grams)
            yield from self._linger(seconds, 0.8 * grams, 1.2 * grams, tremor=0.2 * grams)
            yield from gestures.let_go(self.stand, self.rng)

        self.enqueue(script())

    @act
    def hold(self, piece: str | None = None, seconds: Seconds = 3.0, leave: bool = True) -> None:
        """A player dithers with a piece on the tower, and then leaves it there or takes it away again."""

        def script() -> Doing:
            pieces, finger = self.fetch(piece, 1, None, None), self.finger()
            self._set_down(pieces)
            yield from gestures.press(self.stand, finger, 0.15)
            yield from self._linger(seconds, -0.5 * weight(pieces), finger, tremor=0.8 * finger)
            if leave:
                yield from gestures.let_go(self.stand, self.rng)
                self._release(pieces)
            else:
                yield from gestures.take_weight(self.stand, self.rng, weight(pieces))
                self._detach(pieces)

        self.enqueue(script(), lambda outlook: self.plan_more(outlook, piece, 1, stays=leave))

    @act
    def fumble(self, piece: str | None = None, count: HowMany = 1) -> None:
        """The hand that puts a piece on knocks it off as it leaves. Of several, the others stay."""

        def plan(outlook: Outlook) -> None:
            self.plan_more(outlook, piece, count)
            self.plan_fewer(outlook, 1)

        def script() -> Doing:
            pieces = self.fetch(piece, count, None, None)
            yield from self.put(pieces)
            yield self.rng.uniform(0.0, 0.1)
            yield from self.hands.flick(pieces[-1].spot, pieces[-1].grams)
            yield from self._tumble(pieces[-1:])

        self.enqueue(script(), plan)

    @act
    def drop(self) -> None:
        """A piece is knocked off and lands on the plate, where it is still weighed."""

        def plan(outlook: Outlook) -> None:
            self.plan_fewer(outlook, 1)
            outlook.on_plate += 1

        self.enqueue(self._knock(1, "plate"), plan)

    @act
    def load(self, grams: Grams | None = None, piece: str | None = None, count: HowMany = 1) -> None:
        """Puts a known mass or a handful of pieces on the plate, as calibration asks."""
        if (grams is None) == (piece is None) or (piece is not None and piece not in self.mean_grams):
            raise ValueError(f"`load` takes either `grams` or a `piece`: {', '.join(self.mean_grams)}.")
        pieces = [
            Piece(piece or "mass", grams or self.piece_grams(piece or "", index)) for index in range(count)
        ]

        def plan(outlook: Outlook) -> None:
            if outlook.on_plate + count > 100:
                raise ValueError("The plate is full. Clear it with `pick-up`.")
            outlook.on_plate += count

        self.enqueue(self.put(pieces, "plate"), plan)

    @act
    def pick_up(self) -> None:
        """Takes away whatever lies on the plate beside the tower."""

        def plan(outlook: Outlook) -> None:
            if not outlook.on_plate:
                raise ValueError("Nothing lies on the plate beside the tower.")
            outlook.on_plate = 0

        def script() -> Doing:
            yield from self.take(list(self.on_plate), "plate")

        self.enqueue(script(), plan)

    @act
    def lean_on(self, seconds: Seconds = 4.0) -> None:
        self.enqueue(gestures.lean_on(self.stand, self.rng, seconds))

    @act
    def bass(self, seconds: Seconds = 10.0) -> None:
        """Play goes on while the music does. A new song ends the last."""
        music = self._music = gestures.bass(self.stand, self.rng, seconds)
        self.start_script(takewhile(lambda _: self._music is music, music))

    @act
    def roll_dice(self) -> None:
        self.enqueue(gestures.roll_dice(self.stand, self.rng))

    @act
    def move_rig(self) -> None:
        self.enqueue(gestures.move_rig(self.stand, self.rng))

    @act
    def warm(self, seconds: Seconds = 3600.0) -> None:
        """The cell's zero and the gyro's creep away, while play goes on."""
        self.start_script(gestures.warm(self.stand, seconds))

    @act
    def restless(self, seconds: Seconds = 2.5) -> None:
        """As a table's first act it does not wait for stillness, so the game starts on a table that moves."""

        def script() -> Doing:
            spot = Spot.near(0.5 * self.best_spot().point)
            yield from gestures.fidget(self.stand, self.rng, spot, self.finger(), seconds)

        if self._ready_at == float("inf") and not self._acting:
            self.start_script(script())
            self.wait(seconds)
        else:
            self.enqueue(script())

    @act
    def wait(self, seconds: Seconds = 3.0) -> None:
        self.enqueue(iter([seconds]), risky=None)

    # What a game's table may override.

    def standing_in(self, state: Any) -> list[Piece]:
        """What stands on the tower when the table is set up for that state, from the bottom up."""
        return []

    def kind_of(self, tower: list[str], piece: str | None) -> str:
        """What `piece` means on top of `tower`. Raises ValueError if it cannot go there."""
        kinds = list(self.mean_grams)
        if piece is not None and piece not in kinds:
            raise ValueError(f"There is no piece {piece[:40]!r}. The pieces are {', '.join(kinds)}.")
        return piece or kinds[0]

    def make(self, kind: str, tower: list[Piece], spot: Spot | None, ring: str | None) -> Piece:
        """The next piece for `tower`."""
        above = tower[-1].spot if tower else MIDDLE
        return Piece(kind, self.piece_grams(kind, len(tower)), spot or above, level=len(tower))

    def exposed(self, count: int) -> list[Piece]:
        """The pieces that a careless hand catches."""
        return self.pieces[-count:]

    def is_swinging(self) -> bool:
        return False

    def jolt(self, strength: float) -> Doing:
        return gestures.bump(self.stand, self.rng, strength)

    # How acts are queued and run.

    def fetch(self, piece: str | None, count: int, spot: Spot | None, ring: str | None) -> list[Piece]:
        tower = list(self.pieces)
        for _ in range(count):
            kind = self.kind_of([each.kind for each in tower], piece)
            tower.append(self.make(kind, tower, spot, ring))
        return tower[-count:]

    def plan_more(self, outlook: Outlook, piece: str | None, count: int, stays: bool = True) -> None:
        tower = list(outlook.tower)
        for _ in range(count):
            tower.append(self.kind_of(tower, piece))
        if stays:
            outlook.tower = tower

    def plan_fewer(self, outlook: Outlook, count: int) -> None:
        if count > len(outlook.tower):
            raise ValueError(f"{count} cannot come off: the tower holds {len(outlook.tower)}.")
        del outlook.tower[-count:]

    def _knock(self, count: int, onto: Where) -> Doing:
        pieces = self.exposed(count)
        yield from self.hands.flick(pieces[-1].spot, pieces[-1].grams)
        yield from self._tumble(pieces, onto)

    def _linger(self, seconds: float, least: float, most: float, tremor: float) -> Doing:
        spells = max(round(seconds / 0.7), 1)
        for _ in range(spells):
            yield from gestures.press(self.stand, self.rng.uniform(least, most), seconds / spells, tremor)

    def _outlook_now(self) -> Outlook:
        return Outlook([piece.kind for piece in self.pieces], len(self.on_plate))

    def _stand_still(self, seconds: float) -> Doing:
        self._ready_at = self.stand.now + seconds
        yield seconds

    def enqueue(self, script: Doing, plan: Plan | None = None, risky: bool | None = False) -> None:
        """Queues an act, which sets `self.risky` as it starts, unless `risky` is None."""
        if len(self.queue) >= LONGEST_QUEUE:
            raise ValueError(f"{LONGEST_QUEUE} acts are waiting already. Let the table catch up.")
        if not self.queue:
            self._outlook = self._outlook_now()
        if plan:
            plan(self._outlook)
        self.queue.append((script, plan, risky))
        if not self._acting:
            self._acting = True
            self.start_script(self._work())

    def _work(self) -> Doing:
        yield max(self._ready_at - self.stand.now - REACH_S, 0.0)
        while self.queue:
            yield REACH_S
            while self.is_swinging():
                yield 0.05
            script, plan, risky = self.queue[0]
            try:
                if plan:
                    plan(self._outlook_now())
            except ValueError:
                pass  # Pieces have fallen since it was queued, so nobody reaches for them.
            else:
                self.risky = self.risky if risky is None else risky
                yield from script
            while self._falling:
                yield 0.05
            self.queue.popleft()
            yield max(self.pause_s * self.rng.uniform(0.9, 1.15) - REACH_S, 0.0)
        self._acting = False
