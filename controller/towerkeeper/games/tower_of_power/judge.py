"""Refereeing Tower of Power: a drink weighs whatever it does, so each level is weighed as it goes on."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import Any, ClassVar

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
from towerkeeper.rules import Fell, Move, Placed, Removed, Roll, Tare

BUILT = Placed(piece="level")
TAKEN = Removed(piece="level")

# Bar coasters differ, and soak up drink: from half the calibrated weight to twice it, it is a coaster.
COASTER_RANGE = (0.5, 2.0)


class PowerJudge(Judge[Power]):
    rules = RULES
    variants: ClassVar[dict[str, dict[str, Any]]] = {
        "Standard": {},
        "Soft drinks": {"soft": True},
        "Standard, with your own dice": {"die": "box"},
        "Soft drinks, with your own dice": {"soft": True, "die": "box"},
    }
    table_moves = (*Judge.table_moves, Rebuilt)

    def accounts_for(self, before: Power, moves: Sequence[Move], after: Power, spare: Change) -> float | None:
        rise, tops = after.levels - before.levels, self._top_grams(before, spare)
        if Rebuilt() in moves:
            # Drinks were spilt, if it is certain that what is missing is not some whole levels.
            known = len(tops) == before.levels and not any(each.move == Tare() for each in spare.weighings)
            spilt = known and not any(self.negligible(spare.grams + grams) for grams in tops)
            return min(spare.grams, 0.0) if spilt else 0.0
        if rise < 0:
            return -tops[-rise - 1] if len(tops) >= -rise else None
        if rise == 1 and _is_coaster(after.levels):
            return spare.grams if self._like_coaster(spare.grams) else self.grams[COASTER]
        return None if rise else 0.0

    def differs(self, state: Power, change: Change) -> str | None:
        if state.phase in ("rebuild", "race"):
            return None
        has = f"The game has {counted(state.levels, 'level')}"
        if change.grams > 0:
            return f"{has}, and the tower weighs more. Take off what is extra."
        return f"{has}, and the tower weighs less. Put on what is missing."

    def suggest(self, state: Power, change: Change) -> Choice | None:
        tops = enumerate(self._top_grams(state, change), start=1)
        rise = next((-levels for levels, grams in tops if self.negligible(change.grams + grams)), 0)
        if change.grams > 0 and self._like_coaster(change.grams) == _is_coaster(state.levels + 1):
            rise = 1
        levels = state.levels + rise
        return (
            offer(f"{counted(levels, 'level').capitalize()} on the tower", PowerAmend(levels=levels))
            if rise
            else None
        )

    def counts(self, state: Power) -> list[Count]:
        return [Count("levels", "Levels that stand", state.levels)]

    def weigh(self, state: Power, change: Change) -> Verdict:
        if state.round == 3:
            return self._race(state, change)
        if state.phase == "rebuild":
            back = self.negligible(change.grams) and not change.fell
            return call(Rebuilt()) if back else None
        if change.fell and state.levels:
            fall = Call((Fell(),), leftover_grams=change.grams)
            no_fall = self.weigh(state, change.plain())
            return fall if change.sure else yes_or_no("Did the tower fall?", fall, no_fall)
        if self.negligible(change.grams):
            return Call()
        return self._gain(state, change) if change.grams > 0 else self._loss(state, change)

    def _gain(self, state: Power, change: Change) -> Verdict:
        grams = change.grams
        if state.round == 1 and (self._like_coaster(grams) or not _is_coaster(state.levels + 1)):
            return _on_a_six(state, BUILT)
        if state.round == 2 and _may_have_stuck(state, change) and self._like_coaster(grams):
            return Call()
        wanted = "a coaster" if state.round == 1 else "a level coming off"
        mismatch = Mismatch(f"The tower gained {grams:.0f} g, which is not {wanted}. Take that off.")
        if _is_coaster(state.levels) or state.levels < len(LEVELS) * (state.round - 1):
            return mismatch
        # A cup is on top, and has only just gone on. What comes all at once may be the next one.
        filled = Call()
        poured = change.gradual and state.phase == "roll"
        return filled if poured else yes_or_no("Was the top cup filled?", filled, mismatch)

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
        if state.phase != "race" or state.finished or (change.fell and change.grams <= 0):
            return Call()
        if change.grams < 0 or self.negligible(change.grams):
            return None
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

    def _like_coaster(self, grams: float) -> bool:
        return COASTER_RANGE[0] <= grams / self.grams[COASTER] <= COASTER_RANGE[1]

    def press(self, state: Power, weighing: bool) -> Verdict:
        match state.phase:
            case "roll":
                return _who_rolled(state) if state.options.die == "box" else call(Roll())
            case "rebuild":
                return call(Rebuilt())
            case "ready":
                return call(Drinking())
            case "race" if state.finished:
                return Ask("Who was the last still rolling?", (*_losers(state.rolling), offer("Not yet")))
            case "race":
                return call(Finished())
        return None

    def seat_press(self, state: Power, player: str) -> Verdict:
        if player == state.drinker:
            return None if state.finished else self.press(state, weighing=True)
        if state.phase == "roll" or player in state.rolling:
            return call(Roll(face=6 if state.options.die == "box" else None, player=player))
        return None

    def progress(self, state: Power) -> Sequence[Choice]:
        match state.phase:
            case "roll":
                return _sixes(state) if state.options.die == "box" else [offer("Roll", Roll())]
            case "build":
                return [offer("Level built", BUILT)]
            case "take":
                return [offer("Level taken", TAKEN)]
            case "rebuild":
                return [offer("Rebuilt", Rebuilt())]
            case "ready":
                return [offer("Start the race", Drinking())]
        losers = _losers([player for player in state.players if player in (state.drinker, *state.rolling)])
        return losers if state.finished else [offer("Finished", Finished()), *losers]

    def setbacks(self, state: Power) -> list[Choice]:
        if state.round == 3:
            return [offer("Skip the race", Skip())]
        return [offer("The tower fell", Fell())] if state.levels and state.phase != "rebuild" else []

    def prompt(self, state: Power) -> str:
        match state.phase:
            case "roll":
                return f"{state.turn}, roll. A six {'builds' if state.round == 1 else 'takes'} a level."
            case "build" if _is_coaster(state.levels + 1):
                return f"{state.turn}, put a coaster on."
            case "build":
                return f"{state.turn}, choose the {state.drinks[state.levels]} and stand it on the tower."
            case "take":
                return f"{state.turn}, take the {state.drinks[state.levels - 1]} off."
            case "rebuild":
                return f"Build the tower back up to level {state.levels}. Press Roll if it weighs less now."
            case "ready":
                return f"{state.drinker}, press Roll to start the race. Hold Roll to skip it."
        racing = f"Roll for a six: {', '.join(state.rolling)}."
        if state.finished:
            return f"{racing} Press Roll to say who was last."
        return f"{racing} Press Roll when {state.drinker} has finished. Hold Roll if all had a six first."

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
        elif isinstance(move, Rebuilt):
            weights = {}  # It came back to another weight: drinks were spilt.
        elif isinstance(move, Tare) and grams and grams < 0 and levels in weights:
            weights[levels] += grams  # Someone has had a sip.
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


def _on_a_six(state: Power, move: Move) -> Verdict:
    if state.phase != "roll":
        return call(move)
    early = Mismatch("A level moved, but nobody has rolled a six. Put the tower back as it was.")
    return _who_rolled(state, move, otherwise=early) if state.options.die == "box" else early


def _who_rolled(state: Power, *then: Move, otherwise: Verdict = None) -> Ask:
    return Ask("Who rolled the six?", (*_sixes(state, *then), Choice("Nobody", otherwise)))


def _sixes(state: Power, *then: Move) -> list[Choice]:
    """In seat order, so that the pips on the die name the seat."""
    return [offer(f"{name} rolled a six", Roll(face=6, player=name), *then) for name in state.present]


def _losers(players: Sequence[str]) -> list[Choice]:
    return [offer(f"{name} lost", Raced(loser=name)) for name in players]
