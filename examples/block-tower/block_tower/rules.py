"""A turn has three phases: take a block, stack it, and let the tower settle."""

from typing import ClassVar

from towerkeeper.rules import Fell, Options, Placed, Removed, Rules, Settled, State, one

BLOCKS = 54
PER_STOREY = 3


class Blocks(State, frozen=True, kw_only=True):
    moved: int = 0
    """Blocks that have gone on top."""

    height_unit: ClassVar[str] = "storeys"

    @property
    def height(self) -> int:
        return (BLOCKS + self.moved + PER_STOREY - 1) // PER_STOREY


def begin(players: tuple[str, ...], first: str, _: Options) -> Blocks:
    return Blocks(game="block-tower", players=players, phase="take", turn=first)


def take(state: Blocks, move: Removed) -> Blocks:
    one("block", move)
    return state.but(phase="stack")


def stack(state: Blocks, move: Placed) -> Blocks:
    one("block", move)
    return state.but(phase="settle", moved=state.moved + 1)


def settle(state: Blocks, _: Settled) -> Blocks:
    return state.next_turn("take")


def collapse(state: Blocks, _: Fell) -> Blocks:
    return state.won_by(set(state.players) - {state.turn})


RULES = Rules(
    name="block-tower",
    title="Block Tower",
    players=range(2, 9),
    options=Options,
    begin=begin,
    table={
        ("take", Removed): take,
        ("stack", Placed): stack,
        ("settle", Settled): settle,
        **{(phase, Fell): collapse for phase in ("take", "stack", "settle")},
    },
)
