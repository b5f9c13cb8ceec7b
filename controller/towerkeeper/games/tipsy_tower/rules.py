"""Tipsy Tower: be the first to stand all of your pawns on a tower that rocks."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from towerkeeper.rules import (
    Fell,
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

    def __post_init__(self) -> None:
        if self.rings == "challenge" and not self.ball:
            raise ValueError("the challenge order needs the ball")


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


def begin(players: tuple[str, ...], first: str, options: TipsyOptions) -> Tipsy:
    for face in options.faces:
        check_name(face)
    return Tipsy(
        game=RULES.name,
        players=players,
        phase="roll",
        turn=first,
        options=options,
        rings=RING_ORDERS[options.rings],
        piles=dict.fromkeys(players, PAWNS // len(players)),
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


RULES: Rules[Tipsy] = Rules(
    name="tipsy-tower",
    title="Tipsy Tower",
    players=range(2, 13),
    options=TipsyOptions,
    begin=begin,
    faces=lambda state: state.options.faces,
    table={
        ("roll", Roll): roll,
        ("roll", Fell): late_fall,
        ("place", Placed): place,
        ("place", Fell): fall,
        ("settle", Settled): settle,
        ("settle", Fell): fall,
    },
)
