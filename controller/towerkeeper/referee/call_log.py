"""The game so far, as calls: each is one or more moves that are made, and taken back, together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import Any, Literal, NamedTuple

from towerkeeper.detect import Event
from towerkeeper.games.judge import Judge, direction
from towerkeeper.games.verdicts import Change, Weighing
from towerkeeper.referee.ledger import Ledger
from towerkeeper.rules import (
    Amend,
    Fell,
    Match,
    Move,
    Placed,
    Refused,
    Removed,
    Roll,
    Start,
    State,
    Tare,
    Undo,
)

# The calls that the rig made by itself. Only their corrections say how good a referee it is.
OWN_SOURCES = ("sensor", "referee")


class Handover(NamedTuple):
    """The calls from that number on were this player's."""

    player: str
    instead_of: str | None
    since: int


class Placement(NamedTuple):
    """What the sensors measured as a piece was put on."""

    steadiness: int
    tilt_degrees: float


class LoggedCall(NamedTuple):
    """A call that has been made. Its moves are resolved: they carry their seed and faces."""

    number: int
    moves: tuple[Move, ...]
    source: str
    text: str
    events: tuple[Event, ...] = ()
    """What the detector told that led to it. A restart forgets them."""
    handover: Handover | None = None
    """Where it only puts a turn down to someone else."""

    @property
    def kind(self) -> str:
        return self.moves[0 if isinstance(self.moves[0], Undo) else -1].word()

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
        self.placements: dict[int, Placement] = {}
        """By the number of the call."""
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

    def played(self) -> Iterator[tuple[int, Move, State, State]]:
        """Each move that stands, with its call's number and the states before and after it."""
        numbers = (logged.number for logged in self.calls for _ in logged.moves)
        for number, ((_, before), (move, after)) in zip(numbers, pairwise(self._steps), strict=True):
            yield number, move, before.state, after.state

    def around(self, number: int) -> tuple[State, State]:
        """Before and after that call, which stands."""
        states = [(before, after) for call, _, before, after in self.played() if call == number]
        return states[0][0], states[-1][1]

    def undoing(self) -> tuple[LoggedCall | None, tuple[Move, ...]]:
        """The call that Undo takes back, and the moves that do so. The rig's own die is never wrong."""
        if self.match.opening.options.get("die") != "box" and (earlier := self.undoing_earlier()):
            return earlier
        return self.standing, (Undo(),) * (len(self.standing.moves) if self.standing else 1)

    def undoing_earlier(self) -> tuple[LoggedCall, tuple[Move, ...]] | None:
        """Where players roll all at once: the call before their rolls, and moves that take back only that."""
        rolls: list[Move] = []
        for logged in reversed(self.calls):
            depth = self.depth - len(rolls)
            before, after = self._steps[depth - len(logged.moves)][1].state, self._steps[depth][1].state
            stays = before.turn == after.turn and (before.phase == after.phase or after.over)
            if stays and all(isinstance(move, Roll) and move.player for move in logged.moves):
                rolls[:0] = logged.moves
                continue
            moves = (*(Undo(),) * (len(rolls) + len(logged.moves)), *rolls)
            with suppress(Refused):
                self.match.play(*moves)
                return (logged, moves) if rolls else None
            break
        return None

    def make(
        self,
        moves: Sequence[Move],
        source: str,
        events: tuple[Event, ...] = (),
        handover: Handover | None = None,
    ) -> LoggedCall | None:
        """Plays all of the moves or, raising `Refused`, none. Returns the call that any undos took back."""
        after, number = self.match.play(*moves), self.last.number + 1
        undos = tuple(takewhile(lambda move: isinstance(move, Undo), moves))
        undone = self._take_back(len(undos)) if undos else None
        if played := moves[len(undos) :]:
            text = self._tell(played, handover)
            for move in played:
                match = self._steps[-1][1]
                self._steps.append((match.resolve(move), match.play(move)))
            played = tuple(move for move, _ in self._steps[-len(played) :])
            self.last = LoggedCall(number, played, source, text, events, handover)
            self.calls.append(self.last)
            for event in events if any(isinstance(move, Placed) for move in played) else ():
                if event.steadiness is not None:
                    self.placements[number] = Placement(event.steadiness, event.tilt_degrees)
        if undone:
            self.last = LoggedCall(number, (*undos, *played), source, f"Taken back: {undone.text}")
        self.match = after
        self.moves += len(moves)
        self.last_own = number if source in OWN_SOURCES else self.last_own
        self._new_calls.append(self.last)
        return undone

    def _tell(self, moves: Sequence[Move], handover: Handover | None) -> str:
        match = self._steps[-1][1]
        if not handover:
            return self.judge.narrate(match, moves)
        after = match.play(*moves).state
        instead = f", not {handover.instead_of}'s" if handover.instead_of else ""
        turn = f" It is {after.turn}'s turn." if after.turn_known else ""
        return f"That turn was {handover.player}'s{instead}.{turn}"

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
        """The call just made was not weighed. It accounts for what its judge expects, or else for `known`."""
        ledger, after = self.ledger, self._steps[-1][1].state
        grams, amends = self.judge.accounts_for(before, moves, after, spare), isinstance(moves[-1], Amend)
        if (grams := known if grams is None else grams) is None:
            rise = after.height - before.height or direction(moves[-1])
            least = rise * min(self.judge.grams.values())
            # Weight that no piece accounted for, such as a cup that was put back after a race, may be it.
            there = amends and not before.height and ledger.lines[-1].balance > 2 * least
            ledger.promise(self.depth, 0.0 if there else least, unweighed=rise)
        elif not self.judge.negligible(grams):
            ledger.promise(self.depth, grams)
            no_piece = not isinstance(moves[-1], Placed | Removed | Fell)
            ledger.vouched |= grams == spare.grams and no_piece and self.judge.load_grams(after) is None
        elif amends and (grams or ledger.stale or not self.balanced):
            ledger.promise(self.depth, grams)
        if amends and ledger.lines[-1].depth == self.depth:
            ledger.lines[-1].voids = ()

    def void_tares(self) -> None:
        """An `amend` says what stands on the table now, whatever was waved through before."""
        depths = {line.depth for line in self.ledger.lines if isinstance(self._steps[line.depth][0], Tare)}
        if depths and not self.ledger.stale:
            self.ledger.void_tares(depths, self.judge.negligible)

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

    def _take_back(self, moves: int) -> LoggedCall:
        """Returns the earliest call that they belonged to, with the words for just those moves."""
        logged, left = self.calls.pop(), moves
        while left > len(logged.moves):
            logged, left = self.calls.pop(), left - len(logged.moves)
        kept, gone = logged.moves[:-left], logged.moves[-left:]
        del self._steps[-moves:]
        self.ledger.drop_after(self.depth)
        if not kept:
            return logged
        before = self._steps[-len(kept) - 1][1]
        self.calls.append(logged._replace(moves=kept, text=self.judge.narrate(before, kept)))
        if self.judge.speaks_of_table(kept):
            self.promise(before.state, kept, self.change()._replace(grams=0.0))
        return logged._replace(text=self.judge.narrate(self._steps[-1][1], gone))
