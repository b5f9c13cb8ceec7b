"""Refereeing Tipsy Tower: grams become pawns."""

from typing import Any, ClassVar

from towerkeeper.games import (
    Ask,
    Call,
    Change,
    Choice,
    Judge,
    Mismatch,
    Verdict,
    call,
    counted,
    offer,
    yes_or_no,
)
from towerkeeper.games.tipsy_tower.rules import PAWNS, RING_ORDERS, RULES, UNKNOWN, Tipsy, TipsyOptions
from towerkeeper.rules import Fell, Move, Placed, Roll, Settled

PAWN = Placed(piece="pawn")
BOX_ROLL = Roll(face=UNKNOWN)

# A weight this far, in pawns, from a whole number could be either neighbour.
DOUBTFUL_PAWNS = 0.35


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

    def load_grams(self, state: Tipsy) -> float:
        return state.on_tower * self.grams["pawn"]

    def weigh(self, state: Tipsy, change: Change) -> Verdict:
        pawns = change.grams / self.grams["pawn"]
        net = round(pawns)
        sure = change.sure and abs(pawns - net) < DOUBTFUL_PAWNS
        if change.fell or (change.after_fall and net < 0):
            # A pawn that is picked up after a fall may have lain on the plate, or stood on the tower.
            return self._fall(state, net, change._replace(sure=sure and change.fell))
        verdict = _by_hand(state, net)
        if isinstance(verdict, Call) and verdict.moves and not sure:
            return yes_or_no(f"Did {state.turn} place a pawn?", verdict, Call())
        return verdict

    def _fall(self, state: Tipsy, net: int, change: Change) -> Verdict:
        if -net > state.on_tower:
            return self._toppled(state, change)
        if net >= 0 and not (net == 0 and change.sure and change.touched):
            return self._fall_onto_plate(state, net)
        # Whether the pawn in hand went on first makes no odds to the piles, unless it alone came down.
        placed = _placing(state) if net == 0 else ()
        if net == 0 and not placed:
            return Call() if change.after_fall else self._fall_onto_plate(state, net)
        fall = Fell(piece="pawn", count=-net or 1)
        # A pawn that starts a slide may go unfelt, and no press says whose it was.
        if _box_roll(state) and change.fell and net and (change.touched or not change.on_the_heels):
            text = f"{counted(-net, 'pawn').capitalize()} fell. Had {state.turn} rolled?"
            return yes_or_no(text, call(BOX_ROLL, fall), call(fall))
        if change.sure:
            return call(*placed, fall)
        return yes_or_no(f"Did {counted(-net, 'pawn')} fall?", call(fall), _by_hand(state, net))

    def _fall_onto_plate(self, state: Tipsy, net: int) -> Verdict:
        """Something fell, yet the plate is no lighter: a pawn lies on it, or only the one in hand fell."""
        pawn = self.grams["pawn"]
        tidy = "Take the fallen pawn off the plate."
        placed, fall = _placing(state), Fell(piece="pawn")
        if placed and net == 0 and state.phase == "place":
            yes = call(*placed, fall)
        elif placed and net == 1:
            yes = Call((*placed, fall), pawn, tidy)
        elif state.on_tower:
            yes = Call((fall,), (net + 1) * pawn, tidy)
        elif placed and net == 0:
            yes = call(*placed, fall)
        else:
            return _by_hand(state, net)
        text = "Did a pawn fall? If it lies on the plate, pick it up."
        return yes_or_no(text, yes, _by_hand(state, net))._replace(settled_by_tidying=True)

    def _toppled(self, state: Tipsy, change: Change) -> Verdict:
        tidy = "More than pawns left the plate. Put the tower and its ball back."
        if not state.on_tower:
            return Mismatch(tidy)
        leftover = change.grams + self.load_grams(state)
        everything = Call((Fell(piece="pawn", count=state.on_tower),), leftover, tidy)
        return Ask("Did every pawn fall?", (Choice("Yes", everything), Choice("No", Mismatch(tidy))))

    def press(self, state: Tipsy, weighing: bool) -> Verdict:
        if _box_roll(state):
            return call(BOX_ROLL) if weighing else None  # Without a scale the press is asked for.
        return call(Roll()) if state.phase == "roll" else None

    def progress(self, state: Tipsy) -> list[Choice]:
        if state.phase == "roll":
            return [Choice("Rolled" if _box_roll(state) else "Roll", self.press(state, weighing=True))]
        return [offer("Pawn placed", PAWN) if state.phase == "place" else offer("It stands", Settled())]

    def setbacks(self, state: Tipsy) -> list[Choice]:
        # Falls add up, so a bigger one is called in parts.
        counts = range(1, min(state.on_tower, 4) + 1)
        return [offer(f"{counted(n, 'pawn').capitalize()} fell", Fell(piece="pawn", count=n)) for n in counts]

    def prompt(self, state: Tipsy) -> str:
        if state.phase == "settle":
            return f"That was {state.turn}'s last pawn. Hands off!"
        if _box_roll(state):
            return f"{state.turn}, roll your die and stand a pawn on that ring."
        if state.phase == "roll":
            return f"{state.turn}, roll."
        ring = f"the {state.face} ring" if state.face in state.rings else "the ring that the die names"
        return f"{state.turn}, stand a pawn on {ring}."

    def tell(self, before: Tipsy, move: Move, after: Tipsy) -> str:
        if move == BOX_ROLL:
            return f"{before.turn} rolled."
        if isinstance(move, Fell):
            them = "it" if move.count == 1 else "them"
            return f"{counted(move.count, 'pawn').capitalize()} fell. {after.roller} takes {them}."
        return super().tell(before, PAWN if isinstance(move, Placed) else move, after)

    @classmethod
    def setup_steps(cls, options: TipsyOptions) -> list[str]:
        return [
            f"Stack the rings from the base up: {', '.join(RING_ORDERS[options.rings])}.",
            "Put the steel ball in its track in the base." if options.ball else "Leave the steel ball out.",
            "Stand the bare tower in the middle of the plate, with the sensor's wires slack.",
            f"Share the {PAWNS} pawns equally. Any that are left over stay in the box.",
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
    when = "before the roll" if state.phase == "roll" else "after the last one"
    return Mismatch(f"{counted(net, 'pawn').capitalize()} went on {when}. Take off what is extra.")
