"""Tower of Power: sixes build a tower of drinks, sixes take it down, and a race ends it."""

from typing import ClassVar, Literal

from towerkeeper.rules import (
    Fell,
    Move,
    Name,
    Options,
    Placed,
    Refused,
    Removed,
    Roll,
    Rules,
    State,
    check_name,
    one,
)

COASTER = "coaster"
LEVELS = ("beer", COASTER, "cocktail", COASTER, "bomb shot", COASTER, "shot")
SOFT_LEVELS = ("soda", COASTER, "mocktail", COASTER, "iced tea", COASTER, "juice")


class Drinking(Move, frozen=True):
    pass


class Finished(Move, frozen=True):
    pass


class Raced(Move, frozen=True):
    loser: Name


class Skip(Move, frozen=True):
    pass


class Rebuilt(Move, frozen=True):
    pass


class PowerOptions(Options, frozen=True):
    die: Literal["electronic", "box"] = "electronic"
    soft: bool = False


class Power(State, frozen=True, kw_only=True):
    options: PowerOptions
    drinks: tuple[str, ...]
    """What the seven levels are called, from the bottom up."""
    round: int = 1
    levels: int = 0
    drinker: str | None = None
    rolling: tuple[str, ...] = ()
    finished: bool = False
    interrupted: str | None = None
    """The phase that a fall broke off."""

    height_unit: ClassVar[str] = "levels"

    @property
    def height(self) -> int:
        return self.levels


def begin(players: tuple[str, ...], first: str, options: PowerOptions) -> Power:
    drinks = SOFT_LEVELS if options.soft else LEVELS
    return Power(game=RULES.name, players=players, phase="roll", turn=first, options=options, drinks=drinks)


def roll(state: Power, move: Roll) -> Power:
    if move.player in state.players and state.options.die == "box":
        state = state.but(turn=move.player)
    if move.player not in (None, state.turn):
        raise Refused(f"It is {state.turn}'s roll.")
    if not _is_six(move):
        return state.next_turn("roll")
    return state.but(phase="build" if state.round == 1 else "take")


def build(state: Power, move: Placed) -> Power:
    one("level", move)
    drinks = list(state.drinks)
    if move.drink and LEVELS[state.levels] != COASTER:
        check_name(move.drink)
        drinks[state.levels] = move.drink
    state = state.but(levels=state.levels + 1, drinks=tuple(drinks)).next_turn("roll")
    return state.but(round=2) if state.levels == len(LEVELS) else state


def take(state: Power, move: Removed) -> Power:
    one("level", move)
    state = state.but(levels=state.levels - 1)
    return state.next_turn("roll") if state.levels else state.but(round=3, phase="ready", drinker=state.turn)


def begin_race(state: Power, _: Drinking) -> Power:
    return state.but(phase="race", rolling=_without(state.drinker, state.players))


def race_roll(state: Power, move: Roll) -> Power:
    if move.player not in state.rolling:
        raise Refused(
            f"A roll in the race names a `player` who is still rolling: {', '.join(state.rolling)}."
        )
    return _judge(state.but(rolling=_without(move.player, state.rolling))) if _is_six(move) else state


def finish(state: Power, _: Finished) -> Power:
    if state.finished:
        raise Refused(f"{state.drinker} has finished already.")
    return _judge(state.but(finished=True))


def name_loser(state: Power, move: Raced) -> Power:
    if move.loser not in (state.drinker, *state.rolling):
        raise Refused(f"{move.loser!r} is neither the drinker nor still rolling.")
    return _lost_by(move.loser, state)


def skip(state: Power, _: Skip) -> Power:
    return state.won_by(state.players)


def fall(state: Power, _: Fell) -> Power:
    if not state.levels:
        raise Refused("No level stands, so none can fall.")
    return state.but(phase="rebuild", interrupted=state.phase)


def rebuild(state: Power, _: Rebuilt) -> Power:
    return state.but(phase=state.interrupted, interrupted=None)


def _is_six(move: Roll) -> bool:
    if move.face not in range(1, 7):
        raise Refused(f"The die shows 1 to 6, not {move.face!r}.")
    return move.face == 6


def _judge(state: Power) -> Power:
    if not state.rolling:
        return _lost_by(state.drinker, state)
    if state.finished and len(state.rolling) == 1:
        return _lost_by(state.rolling[0], state)
    return state


def _lost_by(loser: str | None, state: Power) -> Power:
    return state.won_by(_without(loser, state.players))


def _without(player: str | None, players: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(other for other in players if other != player)


RULES: Rules[Power] = Rules(
    name="tower-of-power",
    title="Tower of Power",
    players=range(2, 13),
    options=PowerOptions,
    begin=begin,
    random_first=True,
    table={
        ("roll", Roll): roll,
        ("build", Placed): build,
        ("take", Removed): take,
        ("ready", Drinking): begin_race,
        ("ready", Skip): skip,
        ("race", Roll): race_roll,
        ("race", Finished): finish,
        ("race", Raced): name_loser,
        ("race", Skip): skip,
        ("rebuild", Rebuilt): rebuild,
        **{(phase, Fell): fall for phase in ("roll", "build", "take")},
    },
)
