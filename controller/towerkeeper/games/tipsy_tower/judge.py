"""Refereeing Tipsy Tower: grams become pawns."""

from collections.abc import Sequence
from statistics import fmean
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
from towerkeeper.games.tipsy_tower.rules import RING_ORDERS, RULES, UNKNOWN, Tipsy, TipsyAmend, TipsyOptions
from towerkeeper.rules import Fell, Join, Match, Move, Placed, Roll, Settled

PAWN = Placed(piece="pawn")
BOX_ROLL = Roll(face=UNKNOWN)

# A weight this far, in pawns, from a whole number could be either neighbour.
DOUBTFUL_PAWNS = 0.35
# A pawn that weighs this far off is from another mould.
ODD_PAWNS = 0.25
# Up to this many pawns' weight, one pawn and a dragging wire are likelier than two pawns at once.
HEAVIEST_PAWN = 1.75


class TipsyJudge(Judge[Tipsy]):
    rules = RULES
    variants: ClassVar[dict[str, dict[str, Any]]] = {
        "Standard": {},
        "Challenge ring order": {"rings": "challenge"},
        "Without the ball": {"ball": False},
        "Standard, with the box's die": {"die": "box"},
        "Challenge ring order, with the box's die": {"rings": "challenge", "die": "box"},
        "Without the ball, with the box's die": {"ball": False, "die": "box"},
    }

    def accounts_for(self, before: Tipsy, moves: Sequence[Move], after: Tipsy, spare: Change) -> float:
        pawns = after.on_tower - before.on_tower
        return pawns * (self.grams["pawn"] if pawns > 0 else self._pawn_grams(before, spare))

    def _weighed(self, change: Change) -> list[float]:
        """Each pawn that has gone on since the tower was last bare."""
        pawns: list[float] = []
        for move, state, grams in change.weighings:
            if isinstance(move, Placed):
                pawns.append(grams or self.grams["pawn"])
            elif not state.on_tower:
                pawns = []
        return pawns

    def _pawn_grams(self, state: Tipsy, change: Change) -> float:
        """What the pawns on the tower weigh, each."""
        return fmean(self._weighed(change)[-state.on_tower :] or [self.grams["pawn"]])

    def _count(self, state: Tipsy, change: Change) -> tuple[int, bool]:
        """How many pawns came or went, and whether the weight leaves no doubt of it."""
        each = self._pawn_grams(state, change) if change.grams < 0 else self.grams["pawn"]
        net = round(change.grams / each)
        off, weighed = abs(change.grams / each - net), self._weighed(change)
        # Among pawns that differ, it matters which of them went.
        odd = [grams for grams in weighed if abs(grams / self.grams["pawn"] - 1) > ODD_PAWNS]
        leeway = sum(sorted(abs(grams / each - 1) for grams in odd)[net:]) if net < 0 else 0.0
        return net, off < DOUBTFUL_PAWNS and off + leeway < 1 - ODD_PAWNS

    def differs(self, state: Tipsy, change: Change) -> str:
        pawns = max(round(abs(change.grams) / self._pawn_grams(state, change)), 1)
        them = "it" if pawns == 1 else "them"
        if change.grams > 0:
            return f"The tower has {counted(pawns, 'pawn')} more than the game. Take {them} off."
        return f"The tower is {counted(pawns, 'pawn')} short. Put {them} on."

    def suggest(self, state: Tipsy, change: Change) -> Choice:
        """What is missing fell to whoever rolled last, and what is extra came from whoever is playing."""
        net, _ = self._count(state, change)
        name = state.roller if net < 0 and state.roller else state.turn
        amend = TipsyAmend(piles={name: state.piles[name] - net}, on_tower=state.on_tower + net)
        return offer(f"{amend.on_tower} on the tower, and {name} has {state.piles[name] - net}", amend)

    def counts(self, state: Tipsy) -> list[Count]:
        return [
            Count("piles", "Pawns in hand", state.piles),
            Count("on_tower", "On the tower", state.on_tower, "rest"),
            Count("pawns", "All pawns", state.options.pawns, "total"),
        ]

    def weigh(self, state: Tipsy, change: Change) -> Verdict:
        net, whole = self._count(state, change)
        sure = change.sure and whole
        fewer = int(change.grams / self._pawn_grams(state, change))
        if change.fell and change.sure and not whole and 0 < -fewer < state.on_tower:
            in_hand = bool(change.touched and _placing(state))
            counts = (
                Choice(counted(in_hand - each, "pawn").capitalize(), self._fall(state, each, change))
                for each in (fewer, fewer - 1)
            )
            return Ask("How many pawns fell?", (*counts, Choice("Neither", _by_hand(state, net))))
        if change.fell or (change.after_fall and net < 0):
            # A pawn that is picked up after a fall may have lain on the plate, or stood on the tower.
            return self._fall(state, net, change._replace(sure=sure and change.fell))
        one_is_due = net == 2 and _placing(state) and change.grams < HEAVIEST_PAWN * self.grams["pawn"]
        verdict = _by_hand(state, 1 if one_is_due else net)
        if isinstance(verdict, Call) and verdict.moves and not change.sure:
            return yes_or_no(
                f"Did {state.turn} place a pawn?", verdict, Mismatch(self.differs(state, change))
            )
        return verdict

    def unexpected(self, state: Tipsy, change: Change) -> int:
        """Something heavier than all the pawns is the tower itself, or no part of the game."""
        pawns = -self._count(state, change)[0]
        return pawns if 0 < pawns <= state.on_tower else 1

    def _fall(self, state: Tipsy, net: int, change: Change) -> Verdict:
        if -net > state.on_tower:
            return self._toppled(state, change)
        if net >= 0 and not (net == 0 and change.sure and change.touched):
            return self._fall_onto_plate(state, net, change.touched)
        # Under a hand, the pawn that was going on came down too. The piles are the same either way.
        placed = _placing(state) if change.touched and change.fell else ()
        if net == 0 and not placed:
            return Call() if change.after_fall else self._fall_onto_plate(state, net, change.touched)
        fall = Fell(piece="pawn", count=-net or 1)
        on_turn = (*placed, Fell(piece="pawn", count=1 - net)) if placed else (*_placing(state)[:-1], fall)
        fallen = counted(bool(placed) - net, "pawn")
        # A pawn that starts a slide may go unfelt, and no press says whose it was.
        if _box_roll(state) and change.fell and net and (change.touched or not change.on_the_heels):
            if change.sure:
                text = f"{fallen.capitalize()} fell. Had {state.turn} rolled?"
                return yes_or_no(text, call(*on_turn), call(fall), doubt=False)
            choices = (
                offer(f"Yes, after {state.turn} rolled", *on_turn),
                offer(f"Yes, before {state.turn} rolled", fall),
                Choice("No", _by_hand(state, net)),
            )
            return Ask(f"Did {fallen} fall?", choices)
        fell = call(*on_turn) if placed else call(fall)
        return fell if change.sure else yes_or_no(f"Did {fallen} fall?", fell, _by_hand(state, net))

    def _fall_onto_plate(self, state: Tipsy, net: int, touched: bool) -> Verdict:
        """Something fell, yet the plate is no lighter: a pawn lies on it, or only the one in hand fell."""
        pawn = self.grams["pawn"]
        tidy = "Take the fallen pawn off the plate."
        placed, fall = _placing(state), Fell(piece="pawn")
        if placed and net == 0 and (state.phase == "place" or touched or not state.on_tower):
            yes = call(*placed, fall)
        elif placed and net == 1:
            yes = Call((*placed, fall), pawn, tidy)
        elif state.on_tower:
            yes = Call((fall,), (net + 1) * pawn, tidy)
        else:
            return _by_hand(state, net)
        text = "Did a pawn fall? If it lies on the plate, pick it up."
        return yes_or_no(text, yes, _by_hand(state, net))._replace(settled_by_tidying=True)

    def _toppled(self, state: Tipsy, change: Change) -> Verdict:
        tidy = "More than pawns left the plate. Put the tower and its ball back."
        if not state.on_tower:
            return Mismatch(tidy)
        leftover = change.grams + state.on_tower * self._pawn_grams(state, change)
        everything = Call((Fell(piece="pawn", count=state.on_tower),), leftover, tidy)
        return Ask("Did every pawn fall?", (Choice("Yes", everything), Choice("No", Mismatch(tidy))))

    def press(self, state: Tipsy, weighing: bool) -> Verdict:
        if _box_roll(state):
            return call(BOX_ROLL) if weighing else None  # Without a scale the press is asked for.
        return super().press(state, weighing)

    def progress(self, state: Tipsy) -> list[Choice]:
        if state.phase == "roll":
            return [Choice("Rolled" if _box_roll(state) else "Roll", self.press(state, weighing=True))]
        return [offer("Pawn placed", PAWN) if state.phase == "place" else offer("It stands", Settled())]

    def setbacks(self, state: Tipsy) -> list[Choice]:
        counts = range(1, state.on_tower + 1)
        falls = [
            offer(f"{counted(n, 'pawn').capitalize()} fell", Fell(piece="pawn", count=n)) for n in counts
        ]
        in_hand = _placing(state)
        return [*falls, offer("The pawn in my hand fell", *in_hand, Fell(piece="pawn"))] if in_hand else falls

    def prompt(self, state: Tipsy) -> str:
        if state.phase == "settle":
            return f"That was {state.turn}'s last pawn. Hands off!"
        if _box_roll(state):
            return f"{state.turn}, roll your die and stand a pawn on that ring."
        if state.phase == "roll":
            return f"{state.turn}, roll."
        ring = f"the {state.face} ring" if state.face in state.rings else "the ring that the die names"
        return f"{state.turn}, stand a pawn on {ring}."

    def narrate(self, match: Match[Tipsy], moves: Sequence[Move]) -> str:
        text, roll = super().narrate(match, moves), match.resolve(moves[0])
        if isinstance(roll, Roll) and roll.face in match.state.rings and isinstance(moves[-1], Placed):
            return f"{text} It went on early: see that it stands on the {roll.face} ring."
        return text

    def tell(self, before: Tipsy, move: Move, after: Tipsy) -> str:
        if move == BOX_ROLL:
            return f"{before.turn} rolled."
        if isinstance(move, Fell):
            them = "it" if move.count == 1 else "them"
            return f"{counted(move.count, 'pawn').capitalize()} fell. {after.roller} takes {them}."
        return super().tell(before, PAWN if isinstance(move, Placed) else move, after)

    def tell_house(self, before: Tipsy, move: Move, after: Tipsy) -> str | None:
        text = super().tell_house(before, move, after)
        if not isinstance(move, Join) or move.player in before.players:
            return text
        shares = {"the box": after.in_play - before.in_play}
        shares |= {name: pile - after.piles[name] for name, pile in before.piles.items()}
        takes = [f"{counted(pawns, 'pawn')} from {source}" for source, pawns in shares.items() if pawns]
        listed = f"{', '.join(takes[:-1])} and {takes[-1]}" if len(takes) > 1 else takes[0]
        return f"{move.player} joins, and takes {listed}."

    @classmethod
    def charged(cls, before: Tipsy, after: Tipsy) -> str | None:
        return after.roller

    @classmethod
    def setup_steps(cls, options: TipsyOptions) -> list[str]:
        return [
            f"Stack the rings from the base up: {', '.join(RING_ORDERS[options.rings])}.",
            "Put the steel ball in its track in the base." if options.ball else "Leave the steel ball out.",
            "Stand the bare tower in the middle of the plate, with the sensor's wires slack.",
            f"Share the {options.pawns} pawns equally. Any that are left over stay in the box.",
            "Agree on who begins. Turns go clockwise.",
            "Pawns stand on their feet. The sensors see neither that nor the ring, so watch each other.",
        ]


def _box_roll(state: Tipsy) -> bool:
    return state.phase == "roll" and state.options.die == "box"


def _placing(state: Tipsy) -> tuple[Move, ...]:
    """The moves that put a pawn on now, if one may go on."""
    if state.phase == "place":
        return (PAWN,)
    return (BOX_ROLL, PAWN) if _box_roll(state) else ()


def _by_hand(state: Tipsy, net: int) -> Verdict:
    """Pawns came or went, and none fell."""
    if net == 0:
        return Call()
    if net < 0:
        return Mismatch(f"The tower is {counted(-net, 'pawn')} short. Put back what was taken.")
    if placing := _placing(state):
        return Call(placing) if net == 1 else Mismatch(f"{net} pawns went on at once. Leave just one.")
    if state.phase == "roll" and net == 1:
        return Mismatch("A pawn went on before the roll. Roll now, or take it off.")
    when = "before the roll" if state.phase == "roll" else "after the last one"
    return Mismatch(f"{counted(net, 'pawn').capitalize()} went on {when}. Take off what is extra.")
