"""The part of refereeing that differs from game to game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic

from towerkeeper.games.verdicts import Change, Choice, Count, Verdict, call, is_move
from towerkeeper.rules import (
    Amend,
    Fell,
    Join,
    Leave,
    Match,
    Move,
    Next,
    Placed,
    Removed,
    Roll,
    Rules,
    Settled,
    Tare,
    Undo,
)
from towerkeeper.rules.state import S

_PLURALS = {"die": "dice"}


class Judge(ABC, Generic[S]):
    """Turns grams into pieces and presses into moves, and has the words for both."""

    rules: Rules[S]
    variants: ClassVar[Mapping[str, Mapping[str, Any]]] = {"Standard": {}}
    """The sets of options that the two buttons can choose, by label."""
    table_moves: ClassVar[tuple[type[Move], ...]] = (Placed, Removed, Fell, Undo)
    """Those that say what happened on the table. Made by hand, they are held against the scale."""

    def __init__(self, grams: Mapping[str, float]) -> None:
        self.grams = grams

    def negligible(self, grams: float) -> bool:
        return abs(grams) < min(self.grams.values()) / 2

    def load_grams(self, state: S) -> float | None:
        """What the pieces in play weigh, if known. It gives `accounts_for` its default."""
        return None

    def accounts_for(self, before: S, moves: Sequence[Move], after: S, spare: Change) -> float | None:
        """By how much a call by hand should change the weight, or None if only the scale could say.

        `spare` is the residual before it.
        """
        if (then := self.load_grams(before)) is not None and (now := self.load_grams(after)) is not None:
            return now - then
        grams = 0.0
        for move in moves:
            if isinstance(move, (Placed, Removed, Fell)):
                piece = move.piece or (next(iter(self.grams)) if len(self.grams) == 1 else "")
                if piece not in self.grams:
                    return None
                grams += direction(move) * move.count * self.grams[piece]
        by_amend = any(isinstance(move, Amend) for move in moves) and after.height != before.height
        return None if by_amend else grams

    def differs(self, state: S, change: Change) -> str | None:
        """How to put the table right, where players' word and the scale disagree. None if it is no matter."""
        if change.grams > 0:
            return "The table weighs more than the game has it. Take off what is extra."
        return "The table weighs less than the game has it. Put on what is missing."

    def suggest(self, state: S, change: Change) -> Choice | None:
        """An `amend` to the count that the scale suggests."""
        return None

    def fill_in(self, state: S, amend: Amend, change: Change) -> Amend:
        """Adds to an `amend` what players mean and have left out, or raises `Refused` if only they can say.

        The referee adds the turn itself. `change` is not `sure` while the scale is out.
        """
        return amend

    def unexpected(self, state: S, change: Change) -> int:
        """If this weight was lifted, how many pieces were taken against the rules. 0 if the lift is due.

        The more there are, the sooner the referee believes that they fell.
        """
        if is_move(self.weigh(state, change)):
            return 0
        return max(round(-change.grams / max(self.grams.values())), 1)

    def counts(self, state: S) -> Sequence[Count]:
        """What an `amend` can set, beside the turn."""
        return ()

    @abstractmethod
    def weigh(self, state: S, change: Change) -> Verdict:
        """Judges a change of weight. The referee turns a call on an unsure change into a question."""

    @abstractmethod
    def prompt(self, state: S) -> str:
        """What to do now, in a game that is not over."""

    @abstractmethod
    def progress(self, state: S) -> Sequence[Choice]:
        """The single moves that take the game on, to be called by hand. The likeliest is first."""

    @abstractmethod
    def setbacks(self, state: S) -> Sequence[Choice]:
        """The falls, likewise."""

    @classmethod
    def setup_steps(cls, options: Any) -> list[str]:
        """What to do before `start`, with the rules that no sensor sees."""
        return []

    @classmethod
    def check_options(cls, options: Any) -> None:
        """Raises `Refused` if a new game makes no sense with these. Stored games are not checked."""

    @classmethod
    def charged(cls, before: S, after: S) -> str | None:
        """Whose fall it was that led from one state to the other."""
        return before.turn if before.turn_known else None

    def press(self, state: S, weighing: bool) -> Verdict:
        """What Roll means now. If nothing, and the scale is out, it means the first of `progress`."""
        return call(Roll()) if (state.phase, Roll) in self.rules.table else None

    def seat_press(self, state: S, player: str) -> Verdict:
        """What a player's own button means now."""
        return self.press(state, weighing=True) if player == state.turn else None

    def hangs_on_the_plate(self, state: S) -> bool:
        """Whether it decides the game which came first: the next roll, or a piece that is landing.

        The roll then waits for the scale, and is refused while a question is open.
        """
        return False

    def speaks_of_table(self, moves: Sequence[Move]) -> bool:
        return any(
            isinstance(move, (*self.table_moves, Tare))
            or (isinstance(move, Amend) and move.as_json().keys() - {"move", "turn"})
            for move in moves
        )

    def narrate(self, match: Match[S], moves: Sequence[Move]) -> str:
        """What a call would say. Raises `Refused`."""
        sentences = []
        for move in moves:
            before, move, match = match.state, match.resolve(move), match.play(move)
            sentences.append(
                self.tell_house(before, move, match.state) or self.tell(before, move, match.state)
            )
        if match.state.over:
            sentences.append(self.result(match.state))
        return " ".join(filter(None, sentences))

    def tell(self, before: S, move: Move, after: S) -> str:
        """A move as a sentence, or "" for one that is not worth saying."""
        match move:
            case Roll():
                return f"{move.player or before.turn} rolled {move.face}."
            case Placed():
                return f"{before.turn} placed {counted(move.count, move.piece)}."
            case Removed():
                return f"{before.turn} took off {counted(move.count, move.piece)}."
            case Fell():
                return f"{counted(move.count, move.piece).capitalize()} fell."
            case Settled():
                return "The tower stands."
        return f"{before.turn}: {move.word()}."

    def tell_house(self, before: S, move: Move, after: S) -> str | None:
        """Likewise for a tare or a house move, and None for any other."""
        turn = f" It is {after.turn}'s turn." if after.turn != before.turn and after.turn_known else ""
        match move:
            case Tare():
                return "The table is kept as it is."
            case Next():
                return (
                    f"{before.turn}'s turn is skipped.{turn}" if before.turn_known else "A turn is skipped."
                )
            case Leave():
                return f"{move.player} has left.{turn}"
            case Join():
                return f"{move.player} {'is back' if move.player in before.players else 'joins'}."
            case Amend():
                return f"The score is fixed.{turn}"
        return None

    def result(self, state: S) -> str:
        if not state.winners:
            return "The game is lost."
        if not state.losers:
            return "You all win!" if len(state.players) > 1 else "You win!"
        return f"{' and '.join(state.winners)} {'wins' if len(state.winners) == 1 else 'win'}!"


def direction(move: Move) -> int:
    """1 if it adds weight, and -1 if it takes weight away."""
    return 1 if isinstance(move, Placed) else -1


def counted(count: int, piece: str | None) -> str:
    piece = (piece or "piece").replace("-", " ")
    return f"a {piece}" if count == 1 else f"{count} {_PLURALS.get(piece, piece + 's')}"
