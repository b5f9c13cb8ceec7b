"""The game so far, as calls: each is one or more moves that are made, and taken back, together."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from towerkeeper.detect import Event
from towerkeeper.games.judge import Judge, direction
from towerkeeper.games.verdicts import Change, Weighing
from towerkeeper.referee.ledger import Ledger
from towerkeeper.rules import Match, Move, Refused, Start, State, Undo

# The calls that the rig made by itself. Only their corrections say how good a referee it is.
OWN_SOURCES = ("sensor", "referee")


class Handover(NamedTuple):
    """The calls from that number on were this player's."""

    player: str
    since: int


class LoggedCall(NamedTuple):
    """A call that has been made. Its moves are resolved: they carry their seed and faces."""

    number: int
    moves: tuple[Move, ...]
    source: str
    text: str
    events: tuple[Event, ...] = ()
    """What the detector told that led to it. A restart forgets them."""
    handover: Handover | None = None
    """Where it only puts a turn down to someone else. A restart forgets that too."""

    @property
    def kind(self) -> str:
        return self.moves[-1].word()

    @property
    def own(self) -> bool:
        return self.source in OWN_SOURCES


How = Literal["answer", "undo", "call", "amend", "tare"]


class Correction(NamedTuple):
    """What players have said about the sensors' work, for whoever keeps the evidence."""

    how: How
    """An answer to the referee's question, an undo of a call that rested on events, or a call by hand."""
    events: tuple[Event, ...]
    """What it was about. There are none if the detector told nothing, or told it before a restart."""
    moves: tuple[Move, ...]
    """What players say happened: none if they denied it. Of an undo, what they say did not happen."""
    since: int
    """The number of the last call that the rig made by itself. The presses of one correction share it."""

    @property
    def disputes(self) -> bool:
        """Whether the rig was wrong, and not only unsure."""
        return self.how != "answer"


class CallLog:
    """The calls, and the ledger of what they weigh."""

    def __init__(self, judges: Mapping[str, Judge[Any]], start: Start, source: str) -> None:
        if start.game not in judges:
            raise Refused(f"There is no game {start.game[:64]!r}. The games are {', '.join(judges)}.")
        self.judge = judges[start.game]
        self.match: Match[Any] = Match.start(self.judge.rules, start)
        self.ledger = Ledger()
        text = f"{self.judge.rules.title}. {self.match.state.turn} begins."
        self.last = LoggedCall(0, (self.match.opening,), source, text)
        self._new_calls = [self.last]
        self._new_corrections: list[Correction] = []
        self.moves = 1
        self.last_own = 0
        """The number of the last call that the rig made by itself."""
        self.calls: list[LoggedCall] = []
        """Those that stand, after the start."""
        self._steps: list[tuple[Move, Match[Any]]] = [(self.match.opening, self.match)]

    @property
    def standing(self) -> LoggedCall | None:
        """The last call that has not been taken back."""
        return self.calls[-1] if self.calls else None

    @property
    def depth(self) -> int:
        """How many moves stand, after the start."""
        return len(self._steps) - 1

    @property
    def balanced(self) -> bool:
        """The plate weighs what the calls account for."""
        return self.judge.negligible(self.ledger.residual)

    def change(self, more_grams: float = 0.0) -> Change:
        """The residual, for a judge."""
        steps = ((*self._steps[line.depth], line.grams) for line in self.ledger.lines[1:])
        weighings = tuple(Weighing(move, match.state, grams) for move, match, grams in steps)
        return Change(self.ledger.residual + more_grams, weighings=weighings)

    def around(self, number: int) -> tuple[State, State]:
        """Before and after that call, which stands."""
        depths = [0, *accumulate(len(logged.moves) for logged in self.calls if logged.number <= number)]
        return self._steps[depths[-2]][1].state, self._steps[depths[-1]][1].state

    def undoing(self) -> tuple[Move, ...]:
        """The moves that take the last call back."""
        return (Undo(),) * (len(self.standing.moves) if self.standing else 1)

    def after(self, moves: Sequence[Move]) -> Match[Any]:
        """Where they would lead. Raises `Refused`."""
        match = self.match
        for move in moves:
            match = match.play(move)
        return match

    def make(
        self,
        moves: Sequence[Move],
        source: str,
        events: tuple[Event, ...] = (),
        handover: Handover | None = None,
    ) -> None:
        """Plays all of the moves or, raising `Refused`, none."""
        after, number = self.after(moves), self.last.number + 1
        if isinstance(moves[0], Undo):
            self.last = LoggedCall(number, tuple(moves), source, f"Taken back: {self._take_back(len(moves))}")
        else:
            text = self.judge.narrate(self.match, moves)
            for move in moves:
                match = self._steps[-1][1]
                self._steps.append((match.resolve(move), match.play(move)))
            resolved = tuple(move for move, _ in self._steps[-len(moves) :])
            self.last = LoggedCall(number, resolved, source, text, events, handover)
            self.calls.append(self.last)
        self.match = after
        self.moves += len(moves)
        self.last_own = number if source in OWN_SOURCES else self.last_own
        self._new_calls.append(self.last)

    def correct(self, how: How, events: Iterable[Event], moves: Sequence[Move]) -> None:
        self._new_corrections.append(Correction(how, tuple(events), tuple(moves), self.last_own))

    def take_new(self) -> tuple[list[LoggedCall], list[Correction]]:
        """What has been added since the last time."""
        news = self._new_calls, self._new_corrections
        self._new_calls, self._new_corrections = [], []
        return news

    def enter(self, moves: Sequence[Move], leftover_grams: float) -> None:
        """The call just made, if any, accounts for the residual but for the leftover."""
        ledger, grams = self.ledger, self.ledger.residual - leftover_grams
        weighty = not self.judge.negligible(grams)
        if weighty and moves:
            ledger.enter(self.depth, grams)
        elif weighty and not ledger.estimated:
            ledger.top_up(grams)
        elif not leftover_grams:
            ledger.settle()

    def promise(
        self, before: State, moves: Sequence[Move], spare: Change, known: float | None = None
    ) -> None:
        """The call just made was not weighed. It accounts for what its judge expects."""
        after: State = self._steps[-1][1].state
        grams = self.judge.accounts_for(before, moves, after, spare)
        if (grams := known if grams is None else grams) is None:
            rise = after.height - before.height or direction(moves[-1])
            self.ledger.promise(self.depth, rise * min(self.judge.grams.values()), unweighed=rise)
        elif not self.judge.negligible(grams):
            self.ledger.promise(self.depth, grams)

    def rebuild_ledger(self, level_grams: Mapping[int, float]) -> None:
        """For a saved game that has no ledger: each call gets the weight that its judge expects."""
        steps, self._steps, self.ledger = self._steps, self._steps[:1], Ledger()
        for logged in self.calls:
            before, self._steps = self._steps[-1][1].state, steps[: len(self._steps) + len(logged.moves)]
            if self.judge.speaks_of_table(logged.moves):
                height = self._steps[-1][1].state.height
                known = level_grams.get(height) if height == before.height + 1 else None
                self.promise(before, logged.moves, self.change(), known)
                self.ledger.take_as_promised()

    def _take_back(self, moves: int) -> str:
        """Returns what the moves had said."""
        logged = self.calls.pop()
        kept, gone = logged.moves[:-moves], logged.moves[-moves:]
        del self._steps[-moves:]
        self.ledger.drop_after(self.depth)
        if kept:
            before = self._steps[-len(kept) - 1][1]
            self.calls.append(logged._replace(moves=kept, text=self.judge.narrate(before, kept)))
            if self.judge.speaks_of_table(kept):
                self.promise(before.state, kept, self.change()._replace(grams=0.0))
        return self.judge.narrate(self._steps[-1][1], gone)
