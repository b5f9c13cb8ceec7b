"""Refereeing Teeter Tower: grams become tiles and dice."""

from itertools import accumulate
from math import exp, inf
from typing import Any, ClassVar, NamedTuple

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
from towerkeeper.games.teeter_tower.rules import (
    DIFFICULTIES,
    DRAW,
    RULES,
    Pass,
    Redraw,
    Teeter,
    TeeterAmend,
    TeeterOptions,
)
from towerkeeper.rules import Fell, Move, Placed, Refused, Removed, Settled

# A weight fits within this share of a die (the scale's error) plus this share of itself (pieces vary).
SLACK_DICE = 0.2
SLACK_SHARE = 0.04
# Twice as far off, it is worth a question. Beyond that it is something else.
WORTH_ASKING = 2.0
# Against the move that is due: how often several more dice join those on a tile, and something else goes on.
SECOND_HANDFUL = 0.03
STRANGE = 0.005
# If this share of the weight of the tile that is due came and went, it was that tile that fell.
CAME_AND_WENT = 0.7

_PROMPTS = {
    "tile": "{turn}, draw four dice, roll them, and place a tile.",
    "capstone-tile": "{turn}, place the capstone tile.",
    "capstone-die": "{turn}, crown it with the capstone die.",
    "settle": "Hands off!",
}


class _Option(NamedTuple):
    choice: Choice
    grams: float
    usual: float = 1.0

    def odds(self, misfit: float) -> float:
        """A misfit of 1 is two standard deviations."""
        return self.usual * exp(-2 * misfit**2)


class TeeterJudge(Judge[Teeter]):
    rules = RULES
    variants: ClassVar[dict[str, dict[str, Any]]] = {
        name.capitalize(): {"difficulty": name} for name in DIFFICULTIES
    }

    def load_grams(self, state: Teeter) -> float:
        pieces = {
            "tile": state.tiles_placed,
            "die": sum(state.stack),
            "capstone-tile": state.phase in ("capstone-die", "settle"),
            "capstone-die": state.phase == "settle",
        }
        return sum(count * self.grams[piece] for piece, count in pieces.items())

    def differs(self, state: Teeter, change: Change) -> str:
        grams = abs(change.grams)
        dice = max(round(grams / self.grams["die"]), 1)
        misfit, what = min(
            (self._misfit(grams, self.grams["tile"]), "a tile"),
            (self._misfit(grams, dice * self.grams["die"]) if dice <= DRAW else inf, counted(dice, "die")),
        )
        what = what if misfit <= 1 else f"{grams:.0f} g"
        if change.grams > 0:
            return f"The tower has {what} more than the game. Take that off."
        return f"The tower is {what} short. Put on what is missing."

    def suggest(self, state: Teeter, change: Change) -> Choice | None:
        """More or fewer dice on the top tile, or else a tile more or fewer."""
        tops = range(DRAW + 1)
        lower = [state.stack[:-1], state.stack, state.stack[:-2]]
        for stack in [*((*below, top) for below in lower for top in tops), ()]:
            grams = self.load_grams(state.but(stack=stack, tiles_placed=len(stack))) - self.load_grams(state)
            if 0 not in stack[:-1] and self._misfit(change.grams, grams) <= 1:
                label = f"{counted(len(stack), 'tile').capitalize()} with {counted(sum(stack), 'die')}"
                return offer(label, TeeterAmend(stack=stack, bag=state.options.dice - sum(stack)))
        return None

    def counts(self, state: Teeter) -> list[Count]:
        return [
            Count("stack", "Dice on tile", state.stack),
            Count("bag", "In the bag", state.bag, "rest"),
            Count("dice", "All dice", state.options.dice, "total"),
        ]

    def weigh(self, state: Teeter, change: Change) -> Verdict:
        return self._fall(state, change) if change.fell else self._by_hand(state, change)

    def unexpected(self, state: Teeter, change: Change) -> int:
        """A die may go back to the bag, but that is as rare as a slip."""
        return max(super().unexpected(state, change), 1)

    def _by_hand(self, state: Teeter, change: Change) -> Verdict:
        if self.negligible(change.grams):
            return Call()
        options = self._options(state, change)
        misfit = {option: self._misfit(change.grams, option.grams) for option in options}
        nearest = sorted(options, key=misfit.__getitem__)[:2]
        fitting = [option for option in nearest if misfit[option] <= 1]
        if len(fitting) == 1 and nearest[-1].odds(misfit[nearest[-1]]) > fitting[0].odds(misfit[fitting[0]]):
            fitting = nearest  # The move that fits worse is so much more usual that it may still be the one.
        if len(fitting) == 1 and change.sure:
            return fitting[0].choice.verdict
        mismatch = Mismatch(_complaint(state, change.grams))
        # Always the tile first, or the more dice: players without a screen must know which is Roll.
        likely = fitting or [option for option in nearest if misfit[option] <= WORTH_ASKING]
        match [option for option in options[::-1] if option in likely]:
            case [only]:
                ask = yes_or_no(f"{only.choice.label}?", only.choice.verdict, mismatch)
                return ask._replace(odds=(only.odds(misfit[only]), STRANGE))
            case [first, second]:
                ask = Ask("Which was it?", (first.choice, second.choice, Choice("Neither", mismatch)))
                # Where a tile weighs as much as a second handful, only what comes next can tell.
                if self._misfit(first.grams, second.grams) <= 1:
                    return ask._replace(settled_by_next_piece=change.sure and second.usual < first.usual)
                return ask._replace(odds=(first.odds(misfit[first]), second.odds(misfit[second]), STRANGE))
        return mismatch

    def _misfit(self, weighed: float, expected: float) -> float:
        return abs(weighed - expected) / (SLACK_DICE * self.grams["die"] + SLACK_SHARE * abs(expected))

    def _options(self, state: Teeter, change: Change) -> list[_Option]:
        """All that may lawfully come or go now."""
        if state.phase == "settle":
            return []
        if state.phase != "dice":
            return [_Option(_placed(state.phase), self.grams[state.phase])]
        die, on_top = self.grams["die"], self._on_top(state, change, "die")
        options = [
            _Option(_placed("die", n), n * die, SECOND_HANDFUL if state.on_tile and n > 1 else 1.0)
            for n in range(1, state.room + 1)
        ]
        options += [_Option(_taken_back(n), -n * on_top) for n in range(1, state.on_tile + 1)]
        if state.on_tile and not (passed := RULES.apply(state, Pass())).over:
            tile = passed.phase
            options.append(
                _Option(offer("The next tile placed", Pass(), Placed(piece=tile)), self.grams[tile])
            )
        return options

    def _fallen(self, state: Teeter, change: Change) -> Fell:
        """As many pieces from the top as weigh what went."""
        pieces = [piece for dice in state.stack for piece in ("tile", *["die"] * dice)]
        pieces += ["capstone-tile"] * (state.phase in ("capstone-die", "settle")) + ["capstone-die"] * (
            state.phase == "settle"
        )
        misses = [abs(change.grams + grams) for grams in accumulate(self.grams[p] for p in reversed(pieces))]
        count = misses.index(min(misses)) + 1
        return Fell(piece=None if "tile" in pieces[-count:] and count > 1 else "die", count=count)

    def _on_top(self, state: Teeter, change: Change, piece: str) -> float:
        """What the top tile, or each die on it, weighed as it went on."""
        for move, then, grams in reversed(change.weighings):
            if isinstance(move, Placed) and (_bare_tile(then) or "die") == piece:
                on_top = then.tiles_placed == state.tiles_placed
                return grams / move.count if grams and on_top else self.grams[piece]
        return self.grams[piece]

    def _fall(self, state: Teeter, change: Change) -> Verdict:
        no_fall = self._by_hand(state, change.plain())
        tile = _bare_tile(state)
        came = state.phase.endswith("tile") and change.peak_grams > CAME_AND_WENT * self.grams[state.phase]
        if came and self.negligible(change.grams):
            return call(Placed(piece=state.phase), Fell(piece="tile")) if change.sure else Call()
        # On the first tile, only the die that was going on can have fallen.
        in_hand = call(Placed(piece="die"), Fell(piece="die")) if state.phase == "dice" else None
        lost = call(self._fallen(state, change)) if any(state.stack) else in_hand
        if tile and self._misfit(change.grams, -self._on_top(state, change, tile)) <= WORTH_ASKING:
            just_placed = change.on_the_heels and any(then == state for _, then, _ in change.weighings[-1:])
            if just_placed and change.sure and not change.touched:  # Nobody has had time to add a die.
                return call(Fell(piece="tile"))
            die_fell = lost if any(state.stack) else no_fall
            return yes_or_no("Was it only the bare tile that came off?", call(Fell(piece="tile")), die_fell)
        if lost is None:
            return no_fall
        if change.sure and change.grams < 0 and not self.negligible(change.grams) and any(state.stack):
            return lost
        return yes_or_no("Did a die fall? Look on the plate and on the lower tiles.", lost, no_fall)

    def press(self, state: Teeter, weighing: bool) -> Verdict:
        if state.on_tile:
            return call(Pass())
        return call(Redraw()) if state.phase == "tile" and weighing else None

    def progress(self, state: Teeter) -> list[Choice]:
        if state.phase == "settle":
            return [offer("It stands", Settled())]
        if state.phase != "dice":
            return [_placed(state.phase)]
        choices = [_placed("die", count) for count in range(1, state.room + 1)]
        return (
            [*choices, offer("End the game" if _run_out(state) else "Pass the bag", Pass()), _taken_back(1)]
            if state.on_tile
            else choices
        )

    def setbacks(self, state: Teeter) -> list[Choice]:
        choices = [offer("A die fell", Fell(piece="die"))] if any(state.stack) else []
        if _bare_tile(state):
            choices.append(offer("The bare tile slid off", Fell(piece="tile")))
        if state.phase == "dice" and state.room:
            choices.append(offer("The die in my hand fell", Placed(piece="die"), Fell(piece="die")))
        return choices

    def prompt(self, state: Teeter) -> str:
        if state.phase != "dice":
            return _PROMPTS[state.phase].format(turn=state.turn)
        if not state.on_tile:
            return f"{state.turn}, add the dice that fit: one at least."
        if _run_out(state):
            spare = " A die may go back in it." if state.on_tile > 1 else ""
            return f"{state.turn}, the bag is empty.{spare} Press Roll to end the game."
        more = "add more dice or " if state.room else ""
        return f"{state.turn}, {more}press Roll to pass the bag."

    def tell(self, before: Teeter, move: Move, after: Teeter) -> str:
        match move:
            case Pass():
                return f"{before.turn} passed the bag." if after.bag else "The bag is empty."
            case Redraw():
                return f"Nothing fits: {before.turn} draws again."
            case Placed():
                move = Placed(piece="die" if before.phase == "dice" else before.phase, count=move.count)
            case Removed():
                return f"{before.turn} put {counted(move.count, 'die')} back in the bag."
            case Fell() if not after.over:
                return "The bare tile slid off."
            case Fell(count=1):
                return "A die fell."
        return super().tell(before, move, after)

    @classmethod
    def check_options(cls, options: TeeterOptions) -> None:
        if options.dice < (goal := DIFFICULTIES[options.difficulty][0]):
            raise Refused(
                f"Each of the {goal} tiles needs a die, so {counted(options.dice, 'die')} cannot win."
            )

    @classmethod
    def setup_steps(cls, options: TeeterOptions) -> list[str]:
        goal, twisted = DIFFICULTIES[options.difficulty]
        flips = {0: "Keep every tile plain side up.", goal: "Turn every tile twisted side up."}
        return [
            "Stand the base block in the middle of the plate. Keep the capstone tile and its die aside.",
            f"Shake all {options.dice} dice in the bag.",
            f"Without looking, put {counted(6 - goal // 3, 'tile')} of each colour back in the box.",
            flips.get(
                twisted, f"Pick {twisted} of the {goal} tiles at random, and turn them twisted side up."
            ),
            "Shuffle the tiles into three stacks, one for each colour.",
            "The last of you to have been on an escalator begins. Turns go to the left.",
            "Centre the first tile. Square each later one with the tile below, or with its dotted lines.",
            f"The scale counts the dice, {DRAW} a tile at most. It cannot see numbers, colours or spaces.",
        ]


def _placed(piece: str, count: int = 1) -> Choice:
    return offer(f"{counted(count, piece).capitalize()} placed", Placed(piece=piece, count=count))


def _taken_back(count: int) -> Choice:
    return offer(f"{counted(count, 'die').capitalize()} taken back", Removed(piece="die", count=count))


def _bare_tile(state: Teeter) -> str | None:
    if state.phase == "capstone-die":
        return "capstone-tile"
    return "tile" if state.phase == "dice" and not state.on_tile else None


def _run_out(state: Teeter) -> bool:
    """The bag is empty too soon, so passing it loses."""
    return bool(state.on_tile) and not state.bag and state.tiles_placed < state.tiles_goal


def _complaint(state: Teeter, grams: float) -> str:
    if grams < 0:
        return f"The tower is {-grams:.0f} g short. Put back what was taken."
    if state.phase == "settle":
        return f"The finished tower gained {grams:.0f} g. Take that off."
    if _run_out(state):
        return f"The tower gained {grams:.0f} g, but the bag is empty, so no tile can follow. Take that off."
    if state.phase == "dice":
        wanted = f"up to {counted(state.room, 'die')}" if state.room else "the next tile"
    else:
        wanted = counted(1, state.phase)
    return f"The tower gained {grams:.0f} g, which is not {wanted}. Take that off."
