"""The rules of Teeter Tower that no sensor sees. They are queries, and refuse no move."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from towerkeeper.games.teeter_tower.rules import DICE, DIFFICULTIES, DRAW

Colour = Literal["red", "yellow", "blue"]
Number = Annotated[int, Meta(ge=1, le=6)]
Space = Number | Colour
"""A white space with a number, or a coloured one."""
Spaces = Annotated[tuple[Space, ...], Meta(min_length=1, max_length=12)]

COLOURS: tuple[Colour, ...] = get_args(Colour)
TILES_PER_COLOUR = 6


class Die(Struct, frozen=True, forbid_unknown_fields=True):
    colour: Colour
    number: Number

    def meets(self, space: Space) -> bool:
        return space in (self.number, self.colour)


class Tile(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=32)]
    colour: Colour
    """Which stack it belongs to."""
    spaces: Spaces
    """In order round the tile: each touches the next, and the last touches the first."""
    twist_degrees: Annotated[float, Meta(gt=0, lt=90)]
    """How far the dotted lines of its twisted side are turned from its edges."""
    twisted_spaces: Spaces | None = None
    """Those of the twisted side, where they differ."""
    twisted: bool = False
    """Its twisted side is up."""

    @property
    def showing(self) -> tuple[Space, ...]:
        return self.twisted_spaces if self.twisted and self.twisted_spaces else self.spaces

    def flipped(self) -> "Tile":
        return replace(self, twisted=not self.twisted)


Stacks = tuple[tuple[Tile, ...], ...]
"""One for each colour, from the top down."""


def set_up(tiles: Sequence[Tile], difficulty: str, rng: Random) -> Stacks:
    """Leaves out as many tiles of each colour, flips some of the rest, and shuffles each colour apart."""
    goal, twisted = DIFFICULTIES[difficulty]
    sets = ([tile for tile in tiles if tile.colour == colour] for colour in COLOURS)
    stacks = [rng.sample(of_colour, goal // len(COLOURS)) for of_colour in sets]
    flips = rng.sample([tile for stack in stacks for tile in stack], twisted)
    return tuple(tuple(tile.flipped() if tile in flips else tile for tile in stack) for stack in stacks)


def available(stacks: Stacks, used: Iterable[str | None] = ()) -> tuple[Tile, ...]:
    """The top tile of each stack, once the tiles with the `used` names are gone. A stack may run out."""
    gone = set(used)
    left = ([tile for tile in stack if tile.name not in gone] for stack in stacks)
    return tuple(stack[0] for stack in left if stack)


def bag_without(out: Iterable[str | None] = ()) -> dict[Colour, int]:
    """How many dice of each colour the bag holds while dice of the colours in `out` are out of it."""
    gone = Counter(out)
    return {colour: DICE // len(COLOURS) - gone[colour] for colour in COLOURS}


def draw(bag: dict[Colour, int], rng: Random) -> tuple[Die, ...]:
    """Draws and rolls four dice, or all that are left."""
    dice = [colour for colour, count in bag.items() for _ in range(count)]
    return tuple(Die(colour, rng.randint(1, 6)) for colour in rng.sample(dice, min(DRAW, len(dice))))


def places(die: Die, tile: Tile) -> list[tuple[Space, ...]]:
    """Each space that the die may stand on, then the number and colour that it may straddle."""
    met = [space for space in tile.showing if die.meets(space)]
    found: list[tuple[Space, ...]] = [(space,) for space in dict.fromkeys(met)]
    neighbours = zip(tile.showing, (*tile.showing[1:], tile.showing[0]), strict=True)
    if any({one, other} == {die.number, die.colour} for one, other in neighbours):
        found.append((die.number, die.colour))
    return found


def fitting(dice: Iterable[Die], tile: Tile) -> tuple[Die, ...]:
    """The dice that may go on the tile. They never crowd each other out, since they may share a space."""
    return tuple(die for die in dice if places(die, tile))


def best_tile(dice: Sequence[Die], tiles: Sequence[Tile]) -> Tile | None:
    """The tile that takes most of the dice, or None if none takes any."""
    usable = [tile for tile in tiles if fitting(dice, tile)]
    return max(usable, key=lambda tile: len(fitting(dice, tile)), default=None)


def may_redraw(dice: Sequence[Die], tiles: Sequence[Tile]) -> bool:
    return best_tile(dice, tiles) is None


def turn_above(below: Tile | None) -> float:
    """How far the next tile must be turned from the one below. Further quarter turns are free."""
    return below.twist_degrees if below and below.twisted else 0.0
