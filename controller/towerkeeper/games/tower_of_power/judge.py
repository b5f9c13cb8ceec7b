"""Refereeing Tower of Power: a drink weighs whatever it does, so each level is weighed as it goes on."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import Any, ClassVar

from msgspec.structs import replace

from towerkeeper.games import (
    Ask,
    Call,
    Change,
    Choice,
    Count,
    Judge,
    Mismatch,
    Verdict,
    call,
    counted,
    offer,
    yes_or_no,
)
from towerkeeper.games.tower_of_power.rules import (
    COASTER,
    LEVELS,
    RULES,
    SOFT_LEVELS,
    Drinking,
    Finished,
    Named,
    Power,
    PowerAmend,
    PowerOptions,
    Raced,
    Rebuilt,
    Skip,
)
from towerkeeper.rules import Amend, Fell, Join, Match, Move, Placed, Refused, Removed, Roll, Tare

BUILT = Placed(piece="level")
TAKEN = Removed(piece="level")
SIX = Roll(face=6)
_NO_SIX = Mismatch("A level moved, but nobody has rolled a six. Put the tower back as it was.")

# Bar coasters differ, and soak up drink: from half the calibrated weight to twice it, it is a coaster.
COASTER_RANGE = (0.5, 2.0)
# A full shot glass weighs at least this many coasters.
LIGHTEST_CUP = 3


class PowerJudge(Judge[Power]):
    rules = RULES
    variants: ClassVar[dict[str, dict[str, Any]]] = {
        "Standard, with your own dice": {"die": "box"},
        "Soft drinks, with your own dice": {"soft": True, "die": "box"},
        "Standard, with the rig's die": {},
        "Soft drinks, with the rig's die": {"soft": True},
    }
    table_moves = (*Judge.table_moves, Rebuilt)

    def accounts_for(self, before: Power, moves: Sequence[Move], after: Power, spare: Change) -> float | None:
        rise, tops = after.levels - before.levels, self._top_grams(before, spare)
        if Rebuilt() in moves and spare.grams > 0:  # A cup was refilled fuller.
            return spare.grams
        if Rebuilt() in moves or (isinstance(moves[-1], Amend) and after.levels and rise * spare.grams >= 0):
            # Drinks were spilt, sipped or poured, if it is certain that no whole levels came or went.
            known = len(tops) == before.levels and not any(each.move == Tare() for each in spare.weighings)
            slight = 0 < -spare.grams < (tops[0] if tops else LIGHTEST_CUP * self.grams[COASTER])
            if (known or slight) and self._levels_moved(before, spare) is None:
                return spare.grams
        if rise < 0:
            return -tops[-rise - 1] if len(tops) >= -rise else None
        if rise == 1 and _is_coaster(after.levels):
            odd = self._like_coaster(spare.grams) and not self.negligible(spare.grams - self.grams[COASTER])
            return spare.grams if odd else self.grams[COASTER]
        return None if rise else 0.0

    def differs(self, state: Power, change: Change) -> str | None:
        if state.phase in ("rebuild", "race"):
            return None
        has = f"The game has {counted(state.levels, 'level')}"
        if change.grams > 0:
            return f"{has}, and the tower weighs more. Take off what is extra."
        return f"{has}, and the tower weighs less. Put on what is missing."

    def suggest(self, state: Power, change: Change) -> Choice | None:
        levels = state.levels + (self._levels_moved(state, change) or 0)
        if levels == state.levels or _guesses_drinker(state, levels):
            return None
        return offer(f"{counted(levels, 'level').capitalize()} on the tower", PowerAmend(levels=levels))

    def fill_in(self, state: Power, amend: Amend, change: Change) -> Amend:
        """Fewer than seven levels before anyone has had a six to take one: the tower was never finished."""
        if not isinstance(amend, PowerAmend) or amend.round:
            return amend
        if _guesses_drinker(state, amend.levels) and not amend.turn:
            raise Refused(
                f"The rig does not know who took the {state.drinks[0]}. "
                "Leave that level in the count, and then choose the player under By hand."
            )
        if amend.levels not in range(1, len(LEVELS)):
            return amend
        # With their own dice a six needs no report, so a weighed shot was taken unless it is still there.
        still_there = change.sure and self.negligible(change.grams)
        taken = state.options.die == "box" and len(LEVELS) in _weights(change) and not still_there
        early = state.levels == len(LEVELS) and (state.interrupted or state.phase) == "roll" and not taken
        return replace(amend, round=1) if early else amend

    def unexpected(self, state: Power, change: Change) -> int:
        levels = -(self._levels_moved(state, change) or -1)
        due = state.round == 2 and (state.phase == "take" or not state.turn_known)
        wet_coaster = levels == 2 and not _is_coaster(state.levels)
        return 0 if due and (levels == 1 or wet_coaster) else levels

    def counts(self, state: Power) -> list[Count]:
        return [Count("levels", "Levels that stand", state.levels)]

    def weigh(self, state: Power, change: Change) -> Verdict:
        if state.round == 3:
            return self._race(state, change)
        if state.phase == "rebuild":
            return call(Rebuilt()) if self._is_whole(state, change) and not change.fell else None
        if change.fell and state.levels:
            levels = max(-(self._levels_moved(state, change) or 0), 1)
            fall = Call((Fell(count=levels),), leftover_grams=change.grams)
            no_fall = self.weigh(state, change.plain())
            return fall if change.sure else yes_or_no("Did the tower fall?", fall, no_fall)
        if self.negligible(change.grams):
            return Call()
        return self._gain(state, change) if change.grams > 0 else self._loss(state, change)

    def _is_whole(self, state: Power, change: Change) -> bool:
        """A cup may be refilled fuller, but hardly by as much as a top cup that is still missing."""
        top_cup = 0.0 if _is_coaster(state.levels) else next(iter(self._top_grams(state, change)), 0.0)
        fuller = 0 < change.grams < top_cup / 2 and not self.negligible(change.grams - self.grams[COASTER])
        return fuller or self.negligible(change.grams)

    def _gain(self, state: Power, change: Change) -> Verdict:
        grams, cup_on_top = change.grams, state.levels % 2
        if cup_on_top and change.gradual and state.phase != "build":  # It is being filled where it stands.
            return Call()
        if state.round == 1 and (self._like_coaster(grams) or not _is_coaster(state.levels + 1)):
            return _on_a_six(state, BUILT)
        if state.round == 2 and _may_have_stuck(state, change) and self._like_coaster(grams):
            return Call()
        wanted = "a coaster" if state.round == 1 else "a level coming off"
        mismatch = Mismatch(f"The tower gained {grams:.0f} g, which is not {wanted}. Take that off.")
        rebuilt = change.weighings and isinstance(change.weighings[-1].move, Rebuilt)
        if not cup_on_top or not (state.round == 1 or state.levels == len(LEVELS) or rebuilt):
            return mismatch
        return yes_or_no("Was the top cup filled?", Call(), mismatch)  # It may be the next cup instead.

    def _loss(self, state: Power, change: Change) -> Verdict:
        grams = -change.grams
        if state.round == 1:
            return Mismatch(f"The tower is {grams:.0f} g short. Put back what was taken.")
        top = _weights(change).get(state.levels)
        if top is None:
            fits = self._like_coaster(grams) or not _is_coaster(state.levels)
        else:
            fits = self.negligible(grams - top)
        if fits:
            return _on_a_six(state, TAKEN)
        if top is not None and _is_coaster(state.levels - 1) and self._like_coaster(grams - top):
            return Mismatch("The coaster came up with the cup. Put the coaster back.")
        drink = state.drinks[state.levels - 1]
        mismatch = Mismatch(f"The tower lost {grams:.0f} g, which is not the {drink}. Put that back.")
        if isinstance(taken := _on_a_six(state, TAKEN), Mismatch):
            return mismatch
        return yes_or_no(f"The weight is odd. Is the {drink} off, and nothing else?", taken, mismatch)

    def _race(self, state: Power, change: Change) -> Verdict:
        """Whatever leaves the plate is written off, so that a cup that comes back is weighed on its own."""
        if state.phase != "race" or state.finished or change.grams < 0 or self.negligible(change.grams):
            return Call()
        if (full := _last_cup_grams(change)) is None or self._like_coaster(change.grams):
            return yes_or_no(
                f"Something is back on the plate. Has {state.drinker} finished?", call(Finished()), None
            )
        return call(Finished()) if change.grams <= full / 2 else None

    def hangs_on_the_plate(self, state: Power) -> bool:
        """Had the cup come back, the last racer would have lost already. Until then, either order will do."""
        return len(state.rolling) == 1 and not state.finished

    def _top_grams(self, state: Power, change: Change) -> list[float]:
        """What the top level weighs, the top two, and so on down to a drink that was never weighed."""
        weights = dict.fromkeys(range(2, len(LEVELS), 2), self.grams[COASTER]) | _weights(change)
        known = takewhile(weights.__contains__, range(state.levels, 0, -1))
        return list(accumulate(weights[level] for level in known))

    def _levels_moved(self, state: Power, change: Change) -> int | None:
        """How many came or went. None if no number of levels weighs that."""
        if self.negligible(change.grams):
            return 0
        if change.grams > 0:
            fits = self._like_coaster(change.grams) == _is_coaster(state.levels + 1)
            return 1 if fits and state.levels < len(LEVELS) else None
        tops = enumerate(self._top_grams(state, change), start=1)
        return next((-levels for levels, grams in tops if self.negligible(change.grams + grams)), None)

    def _like_coaster(self, grams: float) -> bool:
        return COASTER_RANGE[0] <= grams / self.grams[COASTER] <= COASTER_RANGE[1]

    def press(self, state: Power, weighing: bool) -> Verdict:
        match state.phase:
            case "roll" if state.turn_known:
                return call(Roll())
            case "roll" if _only_the_beer(state):
                return _on_a_six(state, TAKEN, otherwise=None)
            case "rebuild":
                return call(Rebuilt())
            case "ready":
                return call(Drinking())
            case "race":
                return _roll_in_the_race(state, weighing)
        return None

    def seat_press(self, state: Power, player: str) -> Verdict:
        if player == state.drinker:
            return None if state.finished else call(Drinking() if state.phase == "ready" else Finished())
        if state.phase == "roll" or player in state.rolling:
            return call(Roll(face=6 if state.options.die == "box" else None, player=player))
        return None

    def progress(self, state: Power) -> Sequence[Choice]:
        match state.phase:
            case "roll" if state.turn_known:
                return [offer("Roll", Roll())]
            case "roll" if _only_the_beer(state):
                return _drinkers(state)
            case "roll":
                return [
                    offer("Level built", SIX, BUILT) if state.round == 1 else offer("Level taken", SIX, TAKEN)
                ]
            case "build":
                return [offer("Level built", BUILT)]
            case "take":
                return [offer("Level taken", TAKEN)]
            case "rebuild":
                return [offer("Rebuilt", Rebuilt())]
            case "ready":
                return [offer("Start the race", Drinking())]
        losers = _losers(_racers(state))
        return losers if state.finished else [offer("Finished", Finished()), *losers]

    def setbacks(self, state: Power) -> list[Choice]:
        if state.round == 3:
            return [offer("Skip the race", Skip())]
        return [offer("The tower fell", Fell())] if state.levels and state.phase != "rebuild" else []

    def prompt(self, state: Power) -> str:
        match state.phase:
            case "roll":
                who = f"{state.turn}, roll." if state.turn_known else "Roll in turn."
                return f"{who} A six {'builds' if state.round == 1 else 'takes'} a level."
            case "build" if _is_coaster(state.levels + 1):
                return f"{state.turn}, put a coaster on."
            case "build":
                return f"{state.turn}, choose the {state.drinks[state.levels]} and stand it on the tower."
            case "take":
                return f"{state.turn}, take the {state.drinks[state.levels - 1]} off."
            case "rebuild":
                return (
                    f"Build the tower back up to level {state.levels}. Press Roll if its weight has changed."
                )
            case "ready":
                return f"{state.drinker}, press Roll to start the race. Hold Roll to skip it."
        racing = f"Roll for a six: {', '.join(state.rolling)}."
        if state.finished:
            return f"{racing} Press Roll to say who was last."
        if state.options.die == "box":
            cup = f"{state.drinker}, put the cup back when you finish."
            return f"{racing} {cup} Press Roll when the last hand is up."
        return f"{racing} Press Roll when {state.drinker} has finished. Hold Roll if all had a six first."

    def narrate(self, match: Match[Power], moves: Sequence[Move]) -> str:
        state = match.state
        if state.turn_known or moves[0] != SIX:
            return super().narrate(match, moves)
        if len(moves) == 1:
            return "Someone rolled a six."
        if state.round == 1:
            return f"Level {state.levels + 1} is built: {match.play(*moves).state.drinks[state.levels]}."
        return f"The {state.drinks[state.levels - 1]} is taken.{' Safe!' * _is_coaster(state.levels)}"

    def tell_house(self, before: Power, move: Move, after: Power) -> str | None:
        text = super().tell_house(before, move, after)
        if isinstance(move, Join) and move.player in after.watching:
            return f"{text} They watch this race."
        return (
            f"{text} The race starts again."
            if text and (before.phase, after.phase) == ("race", "ready")
            else text
        )

    def tell(self, before: Power, move: Move, after: Power) -> str:
        match move:
            case Placed():
                return f"{before.turn} built level {after.levels}: {after.drinks[before.levels]}."
            case Removed():
                safe = " Safe!" if _is_coaster(before.levels) else ""
                return f"{before.turn} took the {before.drinks[after.levels]}.{safe}"
            case Named():
                return f"Level {move.level} is the {move.drink}."
            case Roll():
                return super().tell(before, move, after)
        sentences: dict[type[Move], str] = {
            Fell: "The tower fell.",
            Rebuilt: "The tower stands again.",
            Drinking: "The race is on.",
            Finished: f"{before.drinker} has finished.",
            Skip: "The race is off.",
        }
        return sentences.get(type(move), "")

    def result(self, state: Power) -> str:
        return f"{state.losers[0]} loses the race." if state.losers else "Nobody loses."

    @classmethod
    def setup_steps(cls, options: PowerOptions) -> list[str]:
        drinks = ", ".join((SOFT_LEVELS if options.soft else LEVELS)[::2])
        return [
            "Clear the plate, and keep spills away from the electronics.",
            f"Have three coasters and four cups that stack safely, for: {drinks}. Agree on their sizes.",
            "Give everyone a die." if options.die == "box" else "For the race, have a phone or a die each.",
            "The loser's forfeit is a small extra drink, for those who want one.",
            "Nobody has to drink. Water is as good as anything, and any drink may be left without a word.",
            "Push nobody to drink, or to drink fast. End the game if someone feels ill. Whoever drinks "
            "alcohol does not drive.",
        ]


def _is_coaster(level: int) -> bool:
    return 0 < level <= len(LEVELS) and LEVELS[level - 1] == COASTER


def _weights(change: Change) -> dict[int, float]:
    """What each level weighed when it last went on, where the scale had it on its own."""
    weights: dict[int, float] = {}
    levels = 0
    for move, state, grams in change.weighings:
        if state.levels > levels:
            weights = {level: each for level, each in weights.items() if level <= levels}
            weights |= {state.levels: grams} if grams and state.levels == levels + 1 else {}
        elif isinstance(move, Rebuilt) or (isinstance(move, Amend) and state.levels == levels and grams):
            weights = {}  # It has another weight now: drinks were spilt or poured.
        elif isinstance(move, Tare) and grams and grams < 0:
            weights.pop(levels, None)  # Someone may have had a sip.
        levels = state.levels
    return weights


def _last_cup_grams(change: Change) -> float | None:
    """As it came off, if the scale had that, since it may have been rebuilt or refilled by then."""
    lifts = [
        grams for move, state, grams in change.weighings if isinstance(move, Removed) and not state.levels
    ]
    return -lifts[-1] if lifts and lifts[-1] else _weights(change).get(1)


def _may_have_stuck(state: Power, change: Change) -> bool:
    """The top coaster may have left unnoticed with its cup, if the scale never weighed that cup."""
    return _is_coaster(state.levels) and state.levels + 1 not in _weights(change)


def _guesses_drinker(state: Power, levels: int | None) -> bool:
    return levels == 0 and state.round == 2 and not state.turn_known


def _only_the_beer(state: Power) -> bool:
    return state.round == 2 and state.levels == 1


def _on_a_six(state: Power, move: Move, otherwise: Verdict = _NO_SIX) -> Verdict:
    """With their own dice, it matters who had the six only for the beer."""
    if state.phase != "roll":
        return call(move)
    if state.turn_known:
        return otherwise
    if not _only_the_beer(state):
        return call(SIX, move)
    return Ask(
        f"Who takes the {state.drinks[0]}?", (*_drinkers(state), Choice("Nobody", otherwise)), doubt=False
    )


def _drinkers(state: Power) -> list[Choice]:
    """In seat order, so that the pips on the die name the seat."""
    return [offer(f"{name} rolled a six", Roll(face=6, player=name), TAKEN) for name in state.present]


def _roll_in_the_race(state: Power, weighing: bool) -> Verdict:
    """With their own dice it says that the last hand is up, and the scale knows if the cup came first."""
    if state.finished:
        return Ask(
            "Who was the last still rolling?", (*_losers(state.rolling), offer("Not yet")), doubt=False
        )
    if state.options.die != "box":
        return call(Finished())
    if weighing:
        return call(Raced(loser=state.turn))
    return Ask("Who was last?", (*_losers(_racers(state)), offer("Not yet")), doubt=False)


def _racers(state: Power) -> list[str]:
    return [player for player in state.players if player in (state.drinker, *state.rolling)]


def _losers(players: Sequence[str]) -> list[Choice]:
    return [offer(f"{name} lost", Raced(loser=name)) for name in players]
