"""Teeter Tower: together, stack tiles on dice up to the capstone, and drop no die."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta
from msgspec.structs import replace

from towerkeeper.rules import (
    Amend,
    Fell,
    House,
    Move,
    Options,
    Placed,
    Refused,
    Removed,
    Rules,
    Settled,
    State,
    one,
)

DICE = 42
DRAW = 4
# Tiles to place, and how many of them lie twisted side up.
DIFFICULTIES = {"novice": (12, 0), "normal": (12, 3), "hard": (15, 6), "insane": (15, 15)}


class Redraw(Move, frozen=True):
    pass


class Pass(Move, frozen=True):
    pass


class TeeterAmend(Amend, frozen=True, tag="amend"):
    bag: int | None = None
    stack: tuple[int, ...] | None = None
    dice: int | None = None


class TeeterOptions(Options, frozen=True):
    difficulty: Literal["novice", "normal", "hard", "insane"] = "novice"
    dice: Annotated[int, Meta(ge=1, le=DICE)] = DICE
    """For a bag that has lost some."""


class Teeter(State, frozen=True, kw_only=True):
    options: TeeterOptions
    tiles_goal: int
    twisted_tiles: int
    bag: int = DICE
    tiles_placed: int = 0
    stack: tuple[int, ...] = ()
    """How many dice stand on each tile, from the base up, without the capstone."""

    height_unit: ClassVar[str] = "tiles"

    @property
    def height(self) -> int:
        return self.tiles_placed + (self.phase in ("capstone-die", "settle") or bool(self.winners))

    @property
    def on_tile(self) -> int:
        return self.stack[-1] if self.phase == "dice" else 0

    @property
    def room(self) -> int:
        """How many more dice the top tile may take."""
        return min(DRAW - self.on_tile, self.bag)


def begin(players: tuple[str, ...], first: str, options: TeeterOptions) -> Teeter:
    goal, twisted = DIFFICULTIES[options.difficulty]
    return Teeter(
        game=RULES.name,
        players=players,
        phase="tile",
        turn=first,
        options=options,
        tiles_goal=goal,
        twisted_tiles=twisted,
        bag=options.dice,
    )


def redraw(state: Teeter, _: Redraw) -> Teeter:
    return state


def place_tile(state: Teeter, move: Placed) -> Teeter:
    one("tile", move)
    return _stacked(state, (*state.stack, 0)).but(phase="dice")


def add_dice(state: Teeter, move: Placed) -> Teeter:
    _only_dice(move)
    if move.count > state.room:
        raise Refused(
            f"At most {DRAW} dice stand on a tile. It has {state.on_tile}, and the bag {state.bag}."
        )
    return _stacked(state, (*state.stack[:-1], state.on_tile + move.count))


def take_dice_back(state: Teeter, move: Removed) -> Teeter:
    _only_dice(move)
    if move.count > state.on_tile:
        raise Refused(f"{move.count} cannot go back to the bag: this tile has {state.on_tile}.")
    return _stacked(state, (*state.stack[:-1], state.on_tile - move.count))


def pass_bag(state: Teeter, _: Pass) -> Teeter:
    if not state.on_tile:
        raise Refused("Add at least one die before you pass the bag.")
    if state.tiles_placed == state.tiles_goal:
        return state.next_turn("capstone-tile")
    return state.next_turn("tile") if state.bag else state.won_by(())


def place_capstone_tile(state: Teeter, move: Placed) -> Teeter:
    one("capstone-tile", move)
    return state.but(phase="capstone-die")


def place_capstone_die(state: Teeter, move: Placed) -> Teeter:
    one("capstone-die", move)
    return state.but(phase="settle")


def settle(state: Teeter, _: Settled) -> Teeter:
    return state.won_by(state.players)


def fall(state: Teeter, move: Fell) -> Teeter:
    if move.piece in (None, "die") or (move.piece, state.phase) == ("capstone-die", "settle"):
        if not any(state.stack):
            raise Refused("No die is on the tower, so none can fall.")
        return state.won_by(())
    if move.count == 1 and move.piece in ("tile", "capstone-tile") and state.phase == "capstone-die":
        return state.but(phase="capstone-tile")
    if move.count == 1 and move.piece == "tile" and state.phase == "dice" and not state.on_tile:
        return _stacked(state, state.stack[:-1]).but(phase="tile")
    raise Refused("What falls is a die, or the one bare tile on top.")


def _only_dice(move: Placed | Removed) -> None:
    if move.piece not in (None, "die"):
        raise Refused(f"Until the bag is passed only dice come and go, not {move.piece!r}.")


def _stacked(state: Teeter, stack: tuple[int, ...]) -> Teeter:
    return state.but(stack=stack, tiles_placed=len(stack), bag=state.options.dice - sum(stack))


class TeeterHouse(House[Teeter]):
    amend = TeeterAmend

    def afresh(self, state: Teeter) -> Teeter:
        """A bare tile still wants its dice, and an empty bag loses only when it is passed."""
        topped = state.tiles_placed == state.tiles_goal
        if state.stack and not (state.stack[-1] and (state.bag or topped)):
            return state.but(phase="dice")
        if not topped:
            return state.but(phase="tile")
        return state if state.phase in ("capstone-die", "settle") else state.but(phase="capstone-tile")

    def recount(self, state: Teeter, move: TeeterAmend) -> Teeter:
        stack = state.stack if move.stack is None else move.stack
        dice = state.options.dice if move.dice is None else move.dice
        counted = _stacked(state.but(options=replace(state.options, dice=dice)), stack)
        _check_stack(counted)
        bag = move.bag if move.bag is not None else state.bag if move.dice is None else counted.bag
        if bag != counted.bag:
            raise Refused(
                f"That makes {bag + sum(stack)} dice, and the game has {dice}. "
                "If some were lost or found, give the new total of dice too."
            )
        at_work = state.phase == "dice" and len(stack) == len(state.stack)
        return counted.but(phase="dice") if at_work or len(stack) > len(state.stack) else self.afresh(counted)


def _check_stack(state: Teeter) -> None:
    stack, dice = state.stack, state.options.dice
    if len(stack) > state.tiles_goal:
        raise Refused(f"This game has {state.tiles_goal} tiles, not {len(stack)}.")
    if 0 in stack[:-1] or any(not 0 <= count <= DRAW for count in stack):
        raise Refused(f"1 to {DRAW} dice stand on each tile. Only the top one may be bare.")
    if not 1 <= dice <= DICE:
        raise Refused(f"The bag holds 1 to {DICE} dice, not {dice}.")
    if (needed := sum(stack) + (0 in stack)) > dice:
        raise Refused(f"That stack needs {needed} dice, and the game has {dice}.")


RULES: Rules[Teeter] = Rules(
    name="teeter-tower",
    title="Teeter Tower",
    players=range(1, 5),
    options=TeeterOptions,
    begin=begin,
    house=TeeterHouse(),
    table={
        ("tile", Redraw): redraw,
        ("tile", Placed): place_tile,
        ("dice", Placed): add_dice,
        ("dice", Removed): take_dice_back,
        ("dice", Pass): pass_bag,
        ("capstone-tile", Placed): place_capstone_tile,
        ("capstone-die", Placed): place_capstone_die,
        ("settle", Settled): settle,
        **{(phase, Fell): fall for phase in ("tile", "dice", "capstone-tile", "capstone-die", "settle")},
    },
)
