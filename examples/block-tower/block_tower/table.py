"""A virtual tower of 54 blocks, which starts full."""

from block_tower.rules import BLOCKS, PER_STOREY, Blocks
from towerkeeper.sim import Doing, HowMany, Piece, Spot, VirtualTable, act

# The two outer blocks of a storey may go, since its middle one then still bears the rest.
SLOTS = (-0.6, 0.0, 0.6)


class BlockTable(VirtualTable):
    level_m = 0.015

    def standing_in(self, state: Blocks) -> list[Piece]:
        """Nothing tells which blocks were taken, so they are the outer ones, from the bottom up."""
        taken = state.moved + (state.phase == "stack")
        gone = [place for place in range(BLOCKS + state.moved) if place % PER_STOREY != 1][:taken]
        return [self._block(place) for place in range(BLOCKS + state.moved) if place not in gone]

    def make(self, kind: str, tower: list[Piece], spot: Spot | None, ring: str | None) -> Piece:
        top = tower[-1].level if tower else 0
        return self._block(PER_STOREY * top + sum(block.level == top for block in tower))

    def toppling(self) -> list[Piece]:
        return []

    @property
    def loose(self) -> list[Piece]:
        """The outer blocks below the top two storeys."""
        return [
            block for block in self.pieces if block.spot.point and block.level < self.pieces[-1].level - 1
        ]

    @act
    def lift(self, count: HowMany = 1) -> None:
        if count > len(self.loose):
            raise ValueError(f"{count} cannot come out: {len(self.loose)} are loose.")

        def script() -> Doing:
            if count <= len(self.loose):  # The acts before it may have taken them.
                yield from self.take(self.rng.sample(self.loose, count))

        self.enqueue(script(), lambda outlook: self.plan_fewer(outlook, count))

    def _block(self, place: int) -> Piece:
        """Places count along each storey from the bottom up, and each storey lies across the one below."""
        level, slot = divmod(place, PER_STOREY)
        spot = Spot(0.0, SLOTS[slot]) if level % 2 else Spot(SLOTS[slot], 0.0)
        return Piece("block", self.piece_grams("block", place), spot, level)
