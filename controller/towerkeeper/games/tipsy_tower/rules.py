"""Tipsy Tower: be the first to stand all of your pawns on a tower that rocks."""

from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from towerkeeper.rules import (
    Amend,
    Fell,
    House,
    Name,
    Options,
    Placed,
    Refused,
    Roll,
    Rules,
    Settled,
    State,
    check_name,
    one,
)

PAWNS = 24
UNKNOWN = "unknown"
RING_ORDERS = {
    "standard": ("blue", "green", "purple", "yellow"),
    "challenge": ("blue", "purple", "green", "yellow"),
}


class TipsyOptions(Options, frozen=True):
    rings: Literal["standard", "challenge"] = "standard"
    ball: bool = True
    die: Literal["electronic", "box"] = "electronic"
    faces: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=20)] = RING_ORDERS["standard"]
    pawns: Annotated[int, Meta(ge=2, le=PAWNS)] = PAWNS
    """For a box that has lost some."""

    def __post_init__(self) -> None:
        if self.rings == "challenge" and not self.ball:
            raise ValueError("the challenge order needs the ball")


class TipsyAmend(Amend, frozen=True, tag="amend"):
    piles: dict[Name, int] | None = None
    """Those that it leaves out stay as they are."""
    on_tower: int | None = None
    pawns: int | None = None
    roller: Name | None = None


class Tipsy(State, frozen=True, kw_only=True):
    options: TipsyOptions
    rings: tuple[str, ...]
    """From the base up."""
    piles: dict[str, int]
    on_tower: int = 0
    roller: str | None = None
    """Whoever rolled last, and so takes what falls."""

    height_unit: ClassVar[str] = "pawns"

    @property
    def height(self) -> int:
        return self.on_tower

    @property
    def in_play(self) -> int:
        """The pawns that are not in the box."""
        return self.on_tower + sum(self.piles.values())

    def next_turn(self, phase: str) -> Self:
        return self.but(turn=self.next_player).afresh()

    def afresh(self) -> Self:
        """Whoever was passed by with their last pawn on has only to see the tower stand."""
        return self.but(phase="roll") if self.piles[self.turn] else self.but(phase="settle", roller=self.turn)


def begin(players: tuple[str, ...], first: str, options: TipsyOptions) -> Tipsy:
    for face in options.faces:
        check_name(face)
    if options.pawns < len(players):
        raise Refused(f"{options.pawns} pawns are too few for {len(players)} players.")
    return Tipsy(
        game=RULES.name,
        players=players,
        phase="roll",
        turn=first,
        options=options,
        rings=RING_ORDERS[options.rings],
        piles=dict.fromkeys(players, options.pawns // len(players)),
    )


def roll(state: Tipsy, move: Roll) -> Tipsy:
    if move.player not in (None, state.turn):
        raise Refused(f"It is {state.turn}'s roll.")
    if move.face not in state.options.faces and (move.face, state.options.die) != (UNKNOWN, "box"):
        raise Refused(f"The die shows {', '.join(dict.fromkeys(state.options.faces))}, not {move.face!r}.")
    return state.but(phase="place", roller=state.turn)


def place(state: Tipsy, move: Placed) -> Tipsy:
    one("pawn", move)
    state = _to_roller(state, -1)
    return state.next_turn("roll") if state.piles[state.turn] else state.but(phase="settle")


def settle(state: Tipsy, _: Settled) -> Tipsy:
    return state.won_by([state.turn])


def fall(state: Tipsy, move: Fell) -> Tipsy:
    return late_fall(state, move).next_turn("roll")


def late_fall(state: Tipsy, move: Fell) -> Tipsy:
    if move.piece not in (None, "pawn"):
        raise Refused(f"Only pawns fall here, not {move.piece!r}.")
    if move.count > state.on_tower:
        raise Refused(f"{move.count} cannot fall: the tower holds {state.on_tower}.")
    return _to_roller(state, move.count)


def _to_roller(state: Tipsy, pawns: int) -> Tipsy:
    piles = {name: pile + pawns if name == state.roller else pile for name, pile in state.piles.items()}
    return state.but(piles=piles, on_tower=state.on_tower - pawns)


class TipsyHouse(House[Tipsy]):
    amend = TipsyAmend

    def afresh(self, state: Tipsy) -> Tipsy:
        return state.afresh()

    def welcome(self, state: Tipsy, player: str) -> Tipsy:
        piles = state.piles | {player: state.options.pawns - state.in_play}
        while piles[largest := max(state.present, key=piles.__getitem__)] > piles[player] + 1:
            piles[largest] -= 1
            piles[player] += 1
        if not piles[player]:
            raise Refused(f"There is no pawn for {player}: the box is empty, and nobody has one to spare.")
        return state.but(piles=piles)

    def recount(self, state: Tipsy, move: TipsyAmend) -> Tipsy:
        counted = state.but(
            piles=state.piles | (move.piles or {}),
            on_tower=state.on_tower if move.on_tower is None else move.on_tower,
            options=state.options if move.pawns is None else replace(state.options, pawns=move.pawns),
            roller=move.roller or state.roller,
        )
        _check_roller(state, move)
        _check_piles(state, counted, move.turn or state.turn)
        _check_total(state, counted, move.pawns)
        if counted.on_tower and not counted.roller:  # Somebody must take what falls.
            counted = counted.but(roller=state.present[state.present.index(state.turn) - 1])
        if move.turn:
            return counted
        if not counted.piles[state.turn]:
            return counted.afresh()
        return counted.next_turn("roll") if state.phase == "settle" else counted


def _check_roller(state: Tipsy, move: TipsyAmend) -> None:
    if move.roller not in (None, *state.players):
        raise Refused(f"Nobody here is called {move.roller!r}.")
    if move.roller not in (None, state.turn) and state.phase != "roll" and not move.turn:
        raise Refused(f"{state.turn} has rolled, and so takes what falls. Give the turn to someone too.")


def _check_piles(state: Tipsy, counted: Tipsy, turn: str) -> None:
    if min(counted.on_tower, *counted.piles.values()) < 0:
        raise Refused("No count of pawns can be less than none.")
    for name, pile in counted.piles.items():
        if name not in state.players:
            raise Refused(f"Nobody here is called {name!r}.")
        if not pile and state.piles[name] and name != turn:
            raise Refused(f"{name} would have no pawn to play. If their last is on, give them the turn.")


def _check_total(state: Tipsy, counted: Tipsy, pawns: int | None) -> None:
    if pawns is None and counted.in_play != state.in_play:
        raise Refused(
            f"That makes {counted.in_play} pawns, and {state.in_play} are in play. "
            "If some were lost or found, give the new total of pawns too."
        )
    if pawns is not None and not len(state.present) <= pawns <= PAWNS:
        raise Refused(f"These players need {len(state.present)} to {PAWNS} pawns, not {pawns}.")
    if pawns is not None and pawns < counted.in_play:
        raise Refused(f"The piles and the tower hold {counted.in_play} pawns, which is more than {pawns}.")


RULES: Rules[Tipsy] = Rules(
    name="tipsy-tower",
    title="Tipsy Tower",
    players=range(2, 13),
    options=TipsyOptions,
    begin=begin,
    faces=lambda state: state.options.faces,
    house=TipsyHouse(),
    table={
        ("roll", Roll): roll,
        ("roll", Fell): late_fall,
        ("place", Placed): place,
        ("place", Fell): fall,
        ("settle", Settled): settle,
        ("settle", Fell): fall,
    },
)
