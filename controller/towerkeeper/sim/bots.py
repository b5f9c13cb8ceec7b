"""Simulated players. They use only the buttons and the virtual table, and report what they really did."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from random import Random
from typing import Generic, NamedTuple, Protocol, TypeVar

from towerkeeper.cues.signals import TUMBLE_S
from towerkeeper.games.verdicts import Ask, Call, Verdict
from towerkeeper.referee.buttons import HOLD_S
from towerkeeper.referee.habit_guard import NOTICE_S
from towerkeeper.referee.view import View
from towerkeeper.rules import Face, Move, Roll, Rules, Settled, State
from towerkeeper.rules.state import S
from towerkeeper.sim.acts import Doing
from towerkeeper.sim.pieces import Deed
from towerkeeper.sim.table import VirtualTable
from towerkeeper_hw.outputs import Outputs

T = TypeVar("T")
Table = TypeVar("Table", bound=VirtualTable)

Script = Generator[None, None, T]
"""Yields whenever it has to wait."""

TAP_S = 0.12
# How long they wait for a call that they expect, before they take it as missed.
PATIENCE_S = 8.0
# Longer than a broken button takes to be mended in the soak test.
ROLL_PATIENCE_S = 60.0
# How long it takes them to notice their own slip, unless the rig tells them first.
SLIP_NOTICED_S = 2.0
FIDGETS = ("bump", "touch", "roll-dice", "rest", "lean-on")


class Console(Protocol):
    @property
    def view(self) -> View: ...

    def now(self) -> float: ...

    def press(self, button: str, seconds: float) -> None: ...

    def outputs(self) -> Outputs: ...


class Turn(NamedTuple):
    """One thing that was done, and how the referee took it."""

    before: State
    moves: Sequence[Move]
    """The moves that really happened."""
    right: bool
    behind: bool
    """The referee called nothing false, though it may have missed a move."""
    no_move: str = "no move"
    """What they did, if it was no move."""

    @property
    def truth(self) -> str:
        return str([move.as_json() for move in self.moves]) if self.moves else self.no_move


class Bots(ABC, Generic[S, Table]):
    fidgeting = 0.08
    """The chance of doing something that is no move, and must not be called as one."""

    def __init__(self, rules: Rules[S], table: Table, rig: Console, rng: Random) -> None:
        self.rules, self.table, self.rng = rules, table, rng
        self._rig = rig
        self._no_move, self._slip_was_called = "no move", False

    @abstractmethod
    def play(self, state: S) -> Script[Sequence[Move]]:
        """Does the next thing, and returns the moves that really happened."""

    def pieces(self, state: S) -> int | None:
        """How many pieces should be on the tower, for comparing with the table. None if unknown."""
        return None

    def turn(self, state: S) -> Script[Turn]:
        """Plays once, and answers truthfully whatever the referee asks about it."""
        moves: Sequence[Move] = ()
        self._no_move, self._slip_was_called = "no move", False
        if self._interrupted:
            pass  # The referee interrupted before they acted, so the truth is that nothing happened.
        elif (state.phase, Settled) in self.rules.table:
            moves = [Settled()]
        elif self.rng.random() < self.fidgeting:
            self.table.do(fidget := self.rng.choice(FIDGETS))
            self._no_move = f"only a `{fidget}`"
            yield from self.watch()
        else:
            moves = yield from self.play(state)
        parts = [self._after(state, moves[:length]) for length in range(len(moves) + 1)]
        truth = parts[-1]

        def agreed() -> bool:
            return self._agree(self._rig.view.state, truth) and not self._interrupted

        while (yield from self._until(lambda: agreed() or bool(self._rig.view.question))):
            if agreed():
                break
            yield from self._answer(truth, *parts[1:-1])
        stands = self.pieces(truth) in (None, len(self.table.pieces))
        behind = self._rig.view.state in parts and not self._slip_was_called
        return Turn(state, moves, agreed() and stands and not self._slip_was_called, behind, self._no_move)

    def unnoticed(self, state: S) -> bool:
        """Whether the rig has said nothing since that state."""
        return self._rig.view.state == state and not self._interrupted

    def slips(self, chance: float) -> bool:
        """Whether they make a mistake now. They make none on the plain table."""
        return not self.table.venue.gentle and self.rng.random() < chance

    def lift_and_put_back(self) -> Script[Sequence[Move]]:
        """A slip: the last piece is lifted when the rules do not allow it. That is no move."""
        pieces = self.table.pieces[-1:]
        self._no_move = f"a {pieces[0].kind} that was lifted and put back"
        yield from self._slip(self.table.take(pieces), self.table.put(pieces))
        return []

    def place_too_early(self, piece: str) -> Script[Sequence[Move]]:
        """A slip: a piece goes on before it may, and is taken off again. That is no move."""
        pieces = self.table.fetch(piece, 1, None, None)
        self._no_move = f"a {pieces[0].kind} that went on too early and was taken off"
        yield from self._slip(self.table.put(pieces), self.table.take(pieces))
        return []

    def _slip(self, mistake: Doing, remedy: Doing) -> Script[None]:
        rig, before = self._rig, self._rig.view.state
        self.table.enqueue(mistake)
        yield from self.watch()
        while (yield from self._until(lambda: self._interrupted, SLIP_NOTICED_S)) and rig.view.question:
            yield from self._answer()
        self._slip_was_called = rig.view.state != before
        self.table.enqueue(remedy)
        yield from self.watch()

    @property
    def _interrupted(self) -> bool:
        return bool(self._rig.view.question or self._rig.view.mismatch)

    def watch(self) -> Script[list[Deed]]:
        """Waits for the table to come to rest, and returns what has happened on it."""
        while self.table.busy:
            yield
        deeds = list(self.table.deeds)
        self.table.deeds.clear()
        return deeds

    def wait(self, seconds: float) -> Script[None]:
        until = self._rig.now() + seconds
        while self._rig.now() < until:
            yield

    def press(self, *buttons: str, hold: bool = False) -> Script[None]:
        seconds = HOLD_S + 0.3 if hold else TAP_S
        for button in buttons:
            self._rig.press(button, seconds)
        yield from self.wait(seconds + 0.2)

    def roll(self, read: Callable[[Outputs], Face | None]) -> Script[Roll]:
        """Presses Roll, and has the die `read` off its pins once it has stopped."""
        moves, began = self._rig.view.moves, self._rig.now()
        while self._rig.view.moves == moves:
            if self._rig.now() - began > ROLL_PATIENCE_S:
                raise ValueError("Roll does not roll the die. Have `Judge.press` return `call(Roll())`.")
            yield from self._answer() if self._rig.view.question else self.press("roll")
            yield from self._until(lambda: self._rig.view.moves != moves, patience_s=2.5)
        yield from self.wait(TUMBLE_S)
        yield from self._until(lambda: _shows_a_face(self._rig.outputs()))
        if self._interrupted and (state := self._rig.view.state):
            return Roll(face=state.face)  # The question's lights hide the die, so they read a phone.
        return Roll(face=read(self._rig.outputs()))

    def _until(self, condition: Callable[[], bool], patience_s: float = PATIENCE_S) -> Script[bool]:
        until = self._rig.now() + patience_s
        while not condition():
            if self._rig.now() > until:
                return False
            yield
        return True

    def _answer(self, *truths: S) -> Script[None]:
        """Gives an answer that leads to one of these, the first if it can. Otherwise it gives the denial."""
        yield from self.wait(NOTICE_S + 0.1)
        view = self._rig.view
        if not (question := view.question):
            return
        choices = question.ask.choices
        true = [self._leads(verdict, view.state, truth) for truth in truths for _, verdict in choices]
        choice = (true.index(True) if any(true) else -1) % len(choices)
        if question.ask.paired:
            yield from self.press("undo" if choice == 1 else "roll", hold=choice == 2)
            return
        while (shown := self._rig.view.question) and shown.id == question.id and shown.selected != choice:
            yield from self.press("undo")
        yield from self.press("roll")

    def _leads(self, verdict: Verdict, state: State | None, truth: S) -> bool:
        if isinstance(verdict, Ask):
            return any(self._leads(choice.verdict, state, truth) for choice in verdict.choices)
        if not isinstance(verdict, Call) or not isinstance(state, type(truth)):
            return False
        return self._agree(self._after(state, verdict.moves), truth)

    def _after(self, state: S, moves: Sequence[Move]) -> S:
        for move in moves:
            state = self.rules.apply(state, move)
            state = state.but(face=move.face) if isinstance(move, Roll) else state
        return state

    def _agree(self, called: State | None, truth: S) -> bool:
        if called is None:
            return False
        if called.over and (truth.phase, Settled) in self.rules.table:
            truth = self.rules.apply(truth, Settled())  # The tower stood its time while they watched it.
        if called.over and not called.winners:
            return truth.over and not truth.winners  # Nobody counts the pieces in a collapse.
        return called == truth


def _shows_a_face(shown: Outputs) -> bool:
    """An alert turns the die red, and a button that is held or stuck lights all seven pips."""
    return shown.colour != "red" and shown.pips != 7


def count(deeds: Sequence[Deed], what: str, kind: str = "") -> int:
    """How many pieces, whose kind ends in `kind`, that happened to."""
    return sum(piece.kind.endswith(kind) for deed in deeds if deed.what == what for piece in deed.pieces)
