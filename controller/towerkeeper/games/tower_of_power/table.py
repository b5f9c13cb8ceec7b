"""Tower of Power's virtual table: full cups and coasters."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Annotated, Any

from msgspec import Meta, Struct, convert

from towerkeeper.games.tower_of_power.rules import COASTER, LEVELS, Power
from towerkeeper.sim import (
    MIDDLE,
    Deed,
    Doing,
    Grams,
    Outlook,
    Piece,
    Seconds,
    Spot,
    VirtualTable,
    Wobble,
    act,
)

CUP = "cup"
# Each cup with its drink, from the bottom up.
CUP_GRAMS = ((350.0, 520.0), (160.0, 280.0), (100.0, 170.0), (55.0, 110.0))
SPLASH_S = 0.04


class _Saved(Struct):
    last: dict[int, Piece]
    height: Annotated[int, Meta(ge=0, le=len(LEVELS))]


class PowerTable(VirtualTable):
    finger_grams = (25.0, 70.0)
    level_m = 0.045
    wobble = Wobble(hz=9.0, decay_s=0.45, dps_per_g=25.0)

    def __init__(self, state: Power, grams: Mapping[str, float], seed: int) -> None:
        super().__init__(state, grams, seed)
        self._drinks = state.drinks
        self._last: dict[int, Piece] = {}
        """What stood at each level most recently."""
        self._height = state.levels
        """How many levels stand when none has fallen."""
        for _ in range(state.levels - (state.phase == "rebuild")):
            self.pieces += self.fetch(None, 1, None, None)
        self.reweigh()

    def own_memory(self) -> dict[str, Any]:
        return {"last": dict(self._last), "height": self._height}

    def recall_own(self, memory: dict[str, Any]) -> None:
        saved = convert(memory, _Saved, str_keys=True)
        self._last, self._height = saved.last, saved.height

    @act
    def wet_coaster(self) -> None:
        """The top cup is lifted, and the coaster under it comes too."""

        def plan(outlook: Outlook) -> None:
            if outlook.tower[-2:] != [COASTER, CUP]:
                raise ValueError("A wet coaster needs a cup on top of the tower, and a coaster under it.")
            del outlook.tower[-2:]

        def script() -> Doing:
            yield from self.take(self.pieces[-2:])

        self.enqueue(script(), plan)

    @act
    def pour(self, grams: Grams = 120.0, seconds: Seconds = 5.0) -> None:
        """Pours into the top cup where it stands. No hand touches the tower."""

        def plan(outlook: Outlook) -> None:
            if outlook.tower[-1:] != [CUP]:
                raise ValueError("There is no cup on top of the tower to pour into.")

        def script() -> Doing:
            flows = [self.rng.uniform(0.7, 1.3) for _ in range(max(round(seconds / SPLASH_S), 1))]
            grams_per_flow = grams / sum(flows)
            for flow in flows:
                cup, splash = self.pieces[-1], flow * grams_per_flow
                self.pieces[-1] = replace(cup, grams=cup.grams + splash)
                self.reweigh(within_s=SPLASH_S)
                self.stand.hit_plate(splash, self.rng.uniform(-0.3, 0.3))
                yield SPLASH_S
            self.record(Deed("placed", self.stand.now, (), grams))

        self.enqueue(script(), plan)

    @act
    def rebuild(self) -> None:
        """Puts back the levels that fell, one by one, with their cups filled as they were."""

        def plan(outlook: Outlook) -> None:
            if len(outlook.tower) >= self._height and not self.queue:
                raise ValueError("No level has fallen, so there is nothing to rebuild.")
            self.plan_more(outlook, None, max(self._height - len(outlook.tower), 0))

        def script() -> Doing:
            for level in range(len(self.pieces), self._height):
                [new] = self.fetch(None, 1, None, None)
                yield from self.put([replace(self._last.get(level, new), spot=new.spot)])
                yield self.pause_s if level + 1 < self._height else 0.0

        self.enqueue(script(), plan)

    @act
    def put_back(self, left: Annotated[float, Meta(gt=0, le=1)] = 0.12) -> None:
        """The drinker puts the bottom cup back on the plate. `left` is the share of its weight left."""

        def plan(outlook: Outlook) -> None:
            if outlook.tower:
                raise ValueError("The bottom cup is still on the plate.")
            outlook.tower.append(CUP)

        def script() -> Doing:
            cup = self._last.get(0) or self.make(CUP, [], None, None)
            yield from self.put([replace(cup, grams=cup.grams * left)])

        self.enqueue(script(), plan)

    def kind_of(self, tower: list[str], piece: str | None) -> str:
        if piece not in (None, "level", CUP, COASTER):
            raise ValueError(f"There is no piece {str(piece)[:40]!r}. The pieces are level, cup, coaster.")
        if len(tower) >= len(LEVELS):
            raise ValueError(f"All {len(LEVELS)} levels stand already.")
        if piece in (CUP, COASTER):
            return piece
        return COASTER if LEVELS[len(tower)] == COASTER else CUP

    def make(self, kind: str, tower: list[Piece], spot: Spot | None, ring: str | None) -> Piece:
        level, spot = len(tower), spot or (tower[-1].spot if tower else MIDDLE)
        if kind == COASTER:
            return Piece(kind, self.piece_grams(kind, level), spot, level, label=COASTER)
        grams = Random(f"{self.seed}:cup:{level}").uniform(*CUP_GRAMS[level // 2])
        return Piece(kind, grams, spot, level, label=self._drinks[level // 2 * 2])

    def reweigh(self, within_s: float = 0.0) -> None:
        super().reweigh(within_s)
        self._last.update(enumerate(self.pieces))

    def record(self, deed: Deed) -> None:
        super().record(deed)
        if deed.where == "tower" and deed.what == "removed":
            self._height = len(self.pieces)
        elif deed.what == "placed":
            self._height = max(self._height, len(self.pieces))
