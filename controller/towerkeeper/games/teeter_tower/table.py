"""Teeter Tower's virtual table: tiles on dice on tiles, played by the rules of the box."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from random import Random
from typing import Any, NamedTuple

import msgspec

from towerkeeper.games.teeter_tower import tiles
from towerkeeper.games.teeter_tower.rules import DICE, Teeter
from towerkeeper.games.teeter_tower.tiles import Colour, Die, Tile
from towerkeeper.games.teeter_tower.tiles_file import load_tiles
from towerkeeper.sim import MIDDLE, REACH, Doing, Outlook, Piece, Spot, VirtualTable, act, overhangs

# Half widths, in `Spot` units.
TILE = 1.0
DIE = 0.23
# More than the rules allow, so that the referee's answer to a fifth die can be tried.
ROOM_ON_A_TILE = 6
# Where a die goes if its spot is taken: the nearest free place on a grid around it.
_BESIDE = sorted((complex(x, y) * 2.1 * DIE for y, x in product((0, 1, -1, 2, -2), repeat=2)), key=abs)


class Dealt(NamedTuple):
    dice: tuple[Die, ...]
    tile: Tile | None
    """The available tile that takes most of the dice. With None, players redraw."""
    fitting: tuple[Die, ...]


class _Saved(msgspec.Struct):
    turn: Dealt
    unplayed: list[Die]


class TeeterTable(VirtualTable):
    """The bag and the stacks hold whatever is not on the tower or the plate, so they stay in step."""

    def __init__(self, state: Teeter, grams: Mapping[str, float], seed: int) -> None:
        super().__init__(state, grams, seed)
        self._stacks = tiles.set_up(load_tiles(), state.options.difficulty, Random(f"tiles:{seed}"))
        self._faces = {tile.name: tile for stack in self._stacks for tile in stack}
        self._turn = Dealt((), None, ())
        self._unplayed: list[Die] = []
        kinds = [kind for dice in state.stack for kind in ("tile", *["die"] * dice)]
        if state.phase in ("capstone-die", "settle") or state.winners:
            kinds.append("capstone-tile")
        if state.phase == "settle" or state.winners:
            kinds.append("capstone-die")
        for kind in kinds:
            self.pieces.append(self.make(kind, self.pieces, None, None))
        self.reweigh()

    @property
    def bag(self) -> dict[Colour, int]:
        return self._bag(self.pieces)

    @property
    def offer(self) -> tuple[Tile, ...]:
        """The top tile of each stack."""
        return self._offer(self.pieces)

    def draw(self) -> Dealt:
        """Begins a turn, or redraws. The next tile and dice that are placed are this turn's."""
        dice = tiles.draw(self.bag, self.rng)
        tile = tiles.best_tile(dice, self.offer)
        self._turn = Dealt(dice, tile, tiles.fitting(dice, tile) if tile else ())
        self._unplayed = list(self._turn.fitting)
        return self._turn

    def picture(self) -> dict[str, Any]:
        offer = [msgspec.to_builtins(tile) | {"spaces": list(tile.showing)} for tile in self.offer]
        roll = [msgspec.to_builtins(die) for die in self._turn.dice]
        return super().picture() | {"bag": self.bag, "offer": offer, "roll": roll}

    def own_memory(self) -> dict[str, Any]:
        return {"turn": self._turn, "unplayed": list(self._unplayed)}

    def recall_own(self, memory: dict[str, Any]) -> None:
        saved = msgspec.convert(memory, _Saved)
        self._turn, self._unplayed = saved.turn, saved.unplayed

    def best_spot(self, piece: str | None = None) -> Spot:
        """A die goes over the base. A tile goes as near to that as the dice beneath it allow."""
        dice = _top_dice(self.pieces)
        if not dice or piece in ("die", "capstone-die"):
            return MIDDLE
        xs, ys = [die.spot.x for die in dice], [die.spot.y for die in dice]
        return Spot(_nearest_zero(min(xs), max(xs)), _nearest_zero(min(ys), max(ys)))

    @act
    def hop(self) -> None:
        """A die is knocked off the top tile, and comes to lie on the tile below."""

        def plan(outlook: Outlook) -> None:
            tops = [index for index, kind in enumerate(outlook.tower) if kind.endswith("tile")]
            if len(tops) < 2 or tops[-1] == len(outlook.tower) - 1:
                raise ValueError("A hop needs a die on the top tile, and another tile below.")
            outlook.tower.insert(tops[-1], outlook.tower.pop())

        def script() -> Doing:
            die = self.pieces[-1]
            yield from self.hands.flick(die.spot, die.grams)
            below = [piece for piece in self.pieces if piece.level == die.level - 1]
            spot = _free_spot(below[0].spot.point + 0.7 * TILE, below[1:])
            yield from self.fall(die, "tower", replace(die, level=die.level - 1, spot=spot))

        self.enqueue(script(), plan)

    def kind_of(self, tower: list[str], piece: str | None) -> str:
        kind = super().kind_of(tower, piece or self._usual(tower))
        most = {"die": DICE, "tile": len(self._faces)}.get(kind, 1)
        if tower.count(kind) >= most:
            raise ValueError(f"No {kind} is left: this game has {most}.")
        if kind.endswith("die") and not tower:
            raise ValueError("A die needs a tile to stand on. Place a tile first.")
        if kind.endswith("die") and all(each.endswith("die") for each in tower[-ROOM_ON_A_TILE:]):
            raise ValueError(f"The top tile has no room for more than {ROOM_ON_A_TILE} dice.")
        return kind

    def _usual(self, tower: list[str]) -> str:
        """What comes next if each tile gets one die."""
        if tower and tower[-1].endswith("tile"):
            return tower[-1].replace("tile", "die")
        return "tile" if tower.count("tile") < len(self._faces) else "capstone-tile"

    def make(self, kind: str, tower: list[Piece], spot: Spot | None, ring: str | None) -> Piece:
        grams = self.piece_grams(kind, sum(piece.kind == kind for piece in tower))
        top = next((piece for piece in reversed(tower) if piece.kind.endswith("tile")), None)
        below = self._faces.get(top.label or "") if top else None
        if top and kind.endswith("die"):
            spot = _free_spot((spot or MIDDLE).point, _top_dice(tower))
            piece = Piece(kind, grams, spot, top.level, turn_degrees=top.turn_degrees)
            die = self._next_die(below, tower) if kind == "die" else None
            return replace(piece, colour=die.colour, number=die.number) if die else piece
        level, turn = (top.level + 1, (top.turn_degrees + tiles.turn_above(below)) % 90) if top else (0, 0.0)
        piece = Piece(kind, grams, spot or self.best_spot(kind), level, turn_degrees=turn)
        tile = self._next_tile(tower) if kind == "tile" else None
        return replace(piece, label=tile.name, colour=tile.colour) if tile else piece

    def _next_tile(self, tower: list[Piece]) -> Tile | None:
        offer = self._offer(tower)
        if self._turn.tile not in offer:
            self.draw()
        return self._turn.tile if self._turn.tile in offer else next(iter(offer), None)

    def _next_die(self, tile: Tile | None, tower: list[Piece]) -> Die:
        """One of this turn's. Whoever asks for more than fit gets a lucky roll, which keeps it legal."""
        bag = self._bag(tower)
        if self._unplayed and tile == self._turn.tile and bag[self._unplayed[0].colour]:
            return self._unplayed.pop(0)
        colours = [colour for colour in bag if bag[colour] > 0] or tiles.COLOURS
        rolls = tuple(Die(colour, number) for colour in colours for number in range(1, 7))
        return self.rng.choice((tile and tiles.fitting(rolls, tile)) or rolls)

    def _offer(self, tower: list[Piece]) -> tuple[Tile, ...]:
        return tiles.available(self._stacks, (piece.label for piece in tower + self.on_plate))

    def _bag(self, tower: list[Piece]) -> dict[Colour, int]:
        return tiles.bag_without(piece.colour for piece in tower + self.on_plate if piece.kind == "die")

    def toppling(self) -> list[Piece]:
        for index, piece in enumerate(self.pieces):
            if piece.kind.endswith("tile"):
                beneath = self.pieces[:index]
                dice = _top_dice(beneath)
                reach = DIE if dice else TILE if beneath else REACH
                if overhangs(self.pieces[index:], dice or beneath[-1:], reach):
                    return self.pieces[index:]
        dice = _top_dice(self.pieces)
        return [die for die in dice if overhangs([die], [self.pieces[-len(dice) - 1]], TILE)]


def _top_dice(tower: list[Piece]) -> list[Piece]:
    return [piece for piece in tower if piece.level == tower[-1].level and piece.kind.endswith("die")]


def _nearest_zero(least: float, most: float) -> float:
    """The point nearest 0 that the dice still bear, with a third of a die's half width to spare."""
    return min(max(0.0, least - 2 / 3 * DIE), most + 2 / 3 * DIE)


def _free_spot(wanted: complex, dice: list[Piece]) -> Spot:
    spots = [Spot.near(wanted + offset) for offset in _BESIDE]

    def is_free(spot: Spot) -> bool:
        return all(max(abs(spot.x - die.spot.x), abs(spot.y - die.spot.y)) >= 2 * DIE for die in dice)

    return next(filter(is_free, spots), spots[0])
