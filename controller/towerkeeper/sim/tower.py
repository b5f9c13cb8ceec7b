"""The physics of pieces on a stand: how they are put on, lifted and fall."""

import cmath
import math
from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

from msgspec import Struct, field

from towerkeeper.rules import State
from towerkeeper.sim.acts import Doing, Timeline
from towerkeeper.sim.bystanders import crowd, footsteps
from towerkeeper.sim.hands import Hands
from towerkeeper.sim.motion import NEVER
from towerkeeper.sim.pieces import MIDDLE, Deed, Piece, Spot, Where, overhangs, weight
from towerkeeper.sim.stand import GRAVITY, SavedStand, Stand, Wobble
from towerkeeper.sim.venue import PLAIN_TABLE, Variation, Venue, scattered
from towerkeeper_hw.world import Sensed

PEDESTAL_M = 0.07
# Moulded pieces of one kind differ by a few percent.
SPREAD = 0.03
# How far from a piece's middle its top still bears another, in `Spot` units.
REACH = 0.45
# Nobody reads the deeds of a table that is played in a browser, so they must not pile up.
DEEDS_KEPT = 1000


class SavedTable(Struct, frozen=True, kw_only=True):
    """What a table needs to stand again as it stood. Hands and acts under way are not kept."""

    game: str
    pieces: list[Piece]
    on_plate: list[Piece]
    stand: SavedStand
    own: dict[str, Any] = field(default_factory=dict)
    """Whatever else a game's table keeps."""


class TowerPhysics:
    """A plain stack on a rigid plate. A game's table overrides what is different about its own tower."""

    empty_grams: ClassVar[float] = 120.0
    """The plate, and whatever stands on it before the first piece."""
    finger_grams: ClassVar[tuple[float, float]] = (2.0, 8.0)
    level_m: ClassVar[float] = 0.018
    wobble: ClassVar[Wobble] = Wobble(hz=55.0, decay_s=0.025, dps_per_g=2.0)

    def __init__(self, state: State, grams: Mapping[str, float], seed: int) -> None:
        self.game = state.game
        self.pieces: list[Piece] = []
        """On the tower, bottom up."""
        self.on_plate: list[Piece] = []
        self.deeds: list[Deed] = []
        self._falling: list[Piece] = []
        self.in_hand: list[Piece] = []
        self.mean_grams = dict(grams)
        """The true mean weight of each kind of piece."""
        self.seed = seed
        self._timeline = Timeline()
        self._calm = Sensed()
        self._calm_until = NEVER
        rng = Random(f"table:{seed}")
        self._set_up(PLAIN_TABLE, rng, self.empty_grams * rng.uniform(0.9, 1.1))

    def move_to(self, venue: Venue, seed: int) -> None:
        """Puts the tower in a venue, before it is first sensed. `seed` is this one game's."""
        self.seed = seed
        self._set_up(venue, Random(f"venue {venue.seed} game {seed}"), self.empty_grams)
        self.reweigh()
        self.start_script(footsteps(self.stand, self.rng, venue.room))
        self.start_script(crowd(self.stand, self.rng, venue.room.crowd_gap_s, self.start_script))

    def _set_up(self, venue: Venue, rng: Random, empty_grams: float) -> None:
        self.venue, self.rng, self._vary = venue, rng, Variation(rng, venue)
        self.stand = Stand(rng, venue, empty_grams, self.wobble, min(self.mean_grams.values()))
        self.hands = Hands(self.stand, rng, venue, self.finger)
        self.pause_s = venue.habits.pause_s
        """Roughly how long players wait after each act."""

    @property
    def grams(self) -> float:
        """The true weight of the pieces on the tower and on the plate."""
        return weight(self.pieces) + weight(self.on_plate)

    @property
    def tilt(self) -> complex:
        """Where the top leans, in degrees from how the empty tower stood."""
        return self.stand.slope.at(self.stand.now) * self.stand.downhill

    def sense(self, time_s: float) -> Sensed:
        stand, timeline = self.stand, self._timeline
        if time_s < self._calm_until:
            stand.now = time_s
            return self._calm
        if stand.now == NEVER:
            stand.now = time_s
        while True:
            stand.catch_up()
            if timeline.due <= stand.now:
                timeline.run(stand.now)
            if stand.now >= time_s:
                break
            self.advance_to(min(time_s, timeline.due))
        sensed = self.feel()
        if self.is_still():
            self._calm, self._calm_until = sensed, min(timeline.due, stand.drifts_at)
        return sensed

    def picture(self) -> dict[str, Any]:
        """The table as a spectator sees it, ready for JSON."""
        hand = self.stand.hand
        pressing = round(hand.grams(self.stand.now), 1)
        return {
            "game": self.game,
            "grams": round(self.grams, 2),
            "tilt_degrees": round(abs(self.tilt), 2),
            "lean_degrees": round(math.degrees(cmath.phase(self.tilt)) % 360, 1),
            "ball": None,
            "hand": hand.spot and {"x": hand.spot.x, "y": hand.spot.y, "grams": pressing},
            "pieces": [piece.as_json() for piece in self.pieces],
            "falling": [piece.as_json() for piece in self._falling],
            "on_plate": [piece.as_json() for piece in self.on_plate],
        }

    def saved(self) -> SavedTable:
        return SavedTable(
            game=self.game,
            pieces=list(self.pieces),
            on_plate=list(self.on_plate),
            stand=self.stand.saved(),
            own=self.own_memory(),
        )

    def restore(self, saved: SavedTable) -> None:
        """Restores a saved table, whatever the game's state says. Call it before the first `sense`."""
        self.pieces, self.on_plate = list(saved.pieces), list(saved.on_plate)
        self.stand.restore(saved.stand)
        self.reweigh()
        self.recall_own(saved.own)

    # What a game's table may override.

    def own_memory(self) -> dict[str, Any]:
        """What must survive a restart beside the pieces, as anything that msgspec can write."""
        return {}

    def recall_own(self, memory: dict[str, Any]) -> None:
        """Gets that back as plain JSON, once the pieces stand. Raises ValueError if it is damaged."""

    def advance_to(self, until: float) -> None:
        """Moves time on, to `until` or by a shorter step."""
        self.stand.now = until

    def feel(self) -> Sensed:
        stand = self.stand
        return stand.feel(self.tilt, stand.slope.rate(stand.now) * stand.downhill)

    def is_still(self) -> bool:
        return self.stand.still

    def toppling(self) -> list[Piece]:
        """The pieces that nothing holds up."""
        for index in range(len(self.pieces)):
            if overhangs(self.pieces[index:], self.pieces[:index][-1:], REACH):
                return self.pieces[index:]
        return []

    def piece_grams(self, kind: str, index: int) -> float:
        """It depends on the seed and not on the game so far, so that a restart finds the same weight."""
        return self.mean_grams[kind] * Random(f"{self.seed}:{kind}:{index}").uniform(1 - SPREAD, 1 + SPREAD)

    def reweigh(self, within_s: float = 0.0) -> None:
        self.stand.carry(self.grams, within_s)

    # What acts are made of.

    def start_script(self, script: Doing) -> None:
        self._timeline.add(script)
        self._calm_until = NEVER

    def record(self, deed: Deed) -> None:
        self.deeds.append(deed)
        del self.deeds[:-DEEDS_KEPT]

    def finger(self) -> float:
        return self.rng.uniform(*self.finger_grams)

    def _set_down(self, pieces: list[Piece], where: Where = "tower") -> None:
        (self.pieces if where == "tower" else self.on_plate).extend(pieces)
        self.in_hand = pieces
        self.reweigh()
        self.hands.touch_down(_grip(pieces, where), weight(pieces))

    def put(self, pieces: list[Piece], where: Where = "tower") -> Doing:
        self._set_down(pieces, where)
        yield from self.hands.put(_grip(pieces, where), weight(pieces))
        self._release(pieces, where)

    def _release(self, pieces: list[Piece], where: Where = "tower") -> None:
        self.in_hand = []
        self.record(Deed("placed", self.stand.now, tuple(pieces), weight(pieces), where))

    def take(self, pieces: list[Piece], where: Where = "tower") -> Doing:
        yield from self.hands.take(_grip(pieces, where), weight(pieces))
        self._detach(pieces)
        self.record(Deed("removed", self.stand.now, tuple(pieces), -weight(pieces), where))
        yield from self.hands.withdraw(_grip(pieces, where), weight(pieces))

    def _detach(self, pieces: list[Piece], within_s: float = 0.0) -> None:
        self.pieces = [piece for piece in self.pieces if piece not in pieces]
        self.on_plate = [piece for piece in self.on_plate if piece not in pieces]
        self.reweigh(within_s)

    def fall(self, piece: Piece, onto: Where = "table", landed: Piece | None = None) -> Doing:
        """The weight leaves, and only after a free fall does the piece land. On the tower it is `landed`."""
        self._detach([piece], within_s=self._vary.size(0.008, 0.2))  # From a clean flick to a slow topple.
        self._falling.append(piece)
        levels = piece.level - landed.level if landed else piece.level + 1
        fall_s = math.sqrt(2 * (levels * self.level_m + (PEDESTAL_M if onto == "table" else 0.0)) / GRAVITY)
        self.start_script(self._clatter(piece.grams, fall_s))
        yield fall_s + 0.02
        self._falling.remove(piece)
        if landed:
            self.pieces.insert(sum(other.level <= landed.level for other in self.pieces), landed)
        elif onto == "plate":
            self.on_plate.append(piece)
        self.reweigh(within_s=0.02)
        self.record(Deed("fell", self.stand.now, (piece,), -piece.grams if onto == "table" else 0.0, onto))
        hit = self.stand.hit_table if onto == "table" else self.stand.hit_plate
        for share in (1.0, self.rng.uniform(0.15, 0.35)):
            hit(piece.grams, share * GRAVITY * fall_s * (1.0 if onto == "table" else 0.4))
            yield fall_s * self.rng.uniform(0.4, 0.7)

    def _clatter(self, grams: float, fall_s: float) -> Doing:
        """Some pieces scrape as they go, some glance off the tower or the plate, and some touch nothing."""
        rng = self.rng
        for _ in range(1 if self.venue.gentle else rng.choice((0, 0, 1, 2, 3))):
            self.stand.hit_plate(grams, self._vary.size(0.005, 0.12))
            yield rng.uniform(0.05, 0.2) * fall_s
        if self._vary.mishap(0.2):
            yield rng.uniform(0.2, 0.5) * fall_s
            self.stand.hit_plate(grams, scattered(rng, 0.1, 1.0))

    def _tumble(self, pieces: list[Piece], onto: Where = "table") -> Doing:
        """From the top down, each piece scraping the tower as it goes."""
        for piece in reversed(pieces):
            self.start_script(self.fall(piece, onto))
            yield self.rng.uniform(0.005, 0.03)
            if piece is not pieces[0]:
                self.stand.hit_plate(piece.grams, self.rng.uniform(0.03, 0.1))
                self.stand.wobble(self.rng.uniform(0.5, 2.0))


def _grip(pieces: list[Piece], where: Where) -> Spot:
    """Where the fingers are. Beside the tower they put no leverage on it."""
    if where != "tower":
        return MIDDLE
    return Spot.near(sum(piece.grams * piece.spot.point for piece in pieces) / weight(pieces))
