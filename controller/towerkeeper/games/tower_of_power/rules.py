"""Tower of Power: sixes build a tower of drinks, sixes take it down, and a race ends it."""

from typing import ClassVar, Literal

from towerkeeper.rules import (
    Amend,
    Fell,
    House,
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


class Named(Move, frozen=True):
    """What is in a cup, before or after it goes on: the scale calls that, and knows no names."""

    level: int
    drink: Name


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


class PowerAmend(Amend, frozen=True, tag="amend"):
    levels: int | None = None
    round: Literal[1, 2] | None = None
    """Whether the tower is going up or coming down, if the game has that wrong too."""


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
    watching: tuple[str, ...] = ()
    """Those who take no part in this race, and so neither win nor lose."""
    interrupted: str | None = None
    """The phase that a fall broke off."""

    height_unit: ClassVar[str] = "levels"

    @property
    def height(self) -> int:
        return self.levels

    @property
    def turn_known(self) -> bool:
        """With their own dice, players report at most their sixes."""
        return self.options.die != "box" or (self.interrupted or self.phase) != "roll"


def begin(players: tuple[str, ...], first: str, options: PowerOptions) -> Power:
    drinks = SOFT_LEVELS if options.soft else LEVELS
    return Power(game=RULES.name, players=players, phase="roll", turn=first, options=options, drinks=drinks)


def roll(state: Power, move: Roll) -> Power:
    if move.player in state.present and state.options.die == "box":
        state = state.but(turn=move.player)
    if move.player not in (None, state.turn):
        raise Refused(f"It is {state.turn}'s roll.")
    if not _is_six(move):
        return state.next_turn("roll")
    return state.but(phase="build" if state.round == 1 else "take")


def build(state: Power, move: Placed) -> Power:
    one("level", move)
    if move.drink and LEVELS[state.levels] != COASTER:
        state = name_drink(state, Named(level=state.levels + 1, drink=move.drink))
    state = state.but(levels=state.levels + 1).next_turn("roll")
    return state.but(round=2) if state.levels == len(LEVELS) else state


def name_drink(state: Power, move: Named) -> Power:
    if not 1 <= move.level <= len(LEVELS) or LEVELS[move.level - 1] == COASTER:
        raise Refused(f"The cups are levels 1, 3, 5 and 7, not {move.level}.")
    check_name(move.drink)
    return state.but(drinks=(*state.drinks[: move.level - 1], move.drink, *state.drinks[move.level :]))


def take(state: Power, move: Removed) -> Power:
    one("level", move)
    state = state.but(levels=state.levels - 1)
    return state.next_turn("roll") if state.levels else state.but(round=3, phase="ready", drinker=state.turn)


def begin_race(state: Power, _: Drinking) -> Power:
    return state.but(phase="race", rolling=_without(state.drinker, state.present), watching=state.absent)


def race_roll(state: Power, move: Roll) -> Power:
    if move.player not in state.rolling:
        raise Refused(f"Only those who are still rolling may roll: {', '.join(state.rolling)}.")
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
    return _lost_by(None, state)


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
    over = state.won_by(_without(loser, state.players))
    return over.but(winners=tuple(player for player in over.winners if player not in state.watching))


def _without(player: str | None, players: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(other for other in players if other != player)


class PowerHouse(House[Power]):
    amend = PowerAmend

    def afresh(self, state: Power) -> Power:
        """In round 3 the turn is the drinker's, so the cup goes with it and the race starts again."""
        state = state.but(drinker=None, rolling=(), finished=False, watching=())
        if state.round == 3:
            return state.but(phase="ready", drinker=state.turn, interrupted=None)
        down = state.phase == "rebuild" and state.levels
        return state.but(interrupted="roll") if down else state.but(phase="roll", interrupted=None)

    def welcome(self, state: Power, player: str) -> Power:
        return state.but(watching=(*state.watching, player)) if state.phase == "race" else state

    def farewell(self, state: Power, player: str) -> Power:
        """Nobody loses because someone left: a race that this would decide is run again."""
        if player not in state.rolling:
            return state
        state = state.but(rolling=_without(player, state.rolling), watching=(*state.watching, player))
        return self.afresh(state) if _judge(state).over else state

    def recount(self, state: Power, move: PowerAmend) -> Power:
        levels = state.levels if move.levels is None else move.levels
        if not 0 <= levels <= len(LEVELS):
            raise Refused(f"The tower has 0 to {len(LEVELS)} levels, not {levels}.")
        rising = (move.round or state.round) == 1 and levels < len(LEVELS)
        counted = state.but(levels=levels, round=1 if rising else 2 if levels else 3)
        goes_on = counted.round == state.round and (levels or state.phase != "rebuild")
        return counted if goes_on else self.afresh(counted)


RULES: Rules[Power] = Rules(
    name="tower-of-power",
    title="Tower of Power",
    players=range(2, 13),
    options=PowerOptions,
    begin=begin,
    random_first=True,
    house=PowerHouse(),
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
        **{(phase, Named): name_drink for phase in ("roll", "build", "take")},
        **{(phase, Fell): fall for phase in ("roll", "build", "take")},
    },
)
