"""Internal: the summary of one game. It is updated with each move, so `history` need replay none."""

from collections import Counter
from typing import Any, NamedTuple

from msgspec import Struct

from towerkeeper.games import advance
from towerkeeper.referee.call_log import OWN_SOURCES
from towerkeeper.rules import Amend, Match, Move, Roll, Start, Undo


class Entry(NamedTuple):
    move: Move
    """Resolved: a start has its seed and first player, and a roll its face."""
    call: int
    """Numbers the calls of a game. Several moves may share one."""
    source: str
    """`sensor`, `button`, `api` or `referee`."""
    time: float
    """Unix time."""


class Summary(Struct, frozen=True, kw_only=True):
    game: str
    title: str
    started: float
    players: tuple[str, ...]
    options: dict[str, Any]
    over: bool
    winners: tuple[str, ...]
    losers: tuple[str, ...]
    height: int
    """The tallest that the tower stood."""
    height_unit: str
    moves: int
    calls: int
    corrected: int
    faces: dict[str, int]
    questions: int = 0
    """How many the referee asked. The moves do not show them."""
    forgotten: tuple[str, ...] = ()
    """Those of `players` that stand for an erased name. Their wins count for nobody."""
    steadiness: tuple[int | None, ...] = ()
    """By seat, each player's mean in a finished game. The moves do not show it."""


class Tally:
    """Follows one game. A move that was undone sets no record and counts for no face."""

    def __init__(self, start: Entry, *later: Entry) -> None:
        self._match: Match[Any] = advance(None, start.move)
        self._started = start.time
        self._moves = 1
        self._standing = [(start, self._match.state.height)]
        self._calls: set[int] = set()
        self._corrected: set[int] = set()
        self.questions = 0
        self.forgotten: tuple[str, ...] = ()
        self.steadiness: tuple[int | None, ...] = ()
        for entry in later:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        """Raises `Refused` if the move is not legal."""
        assert not isinstance(entry.move, Start)
        self._match = self._match.play(entry.move)
        self._moves += 1
        if isinstance(entry.move, Undo):
            undone, _ = self._standing.pop()
            if undone.source in OWN_SOURCES:
                self._corrected.add(undone.call)
        else:
            self._standing.append((entry, max(self._standing[-1][1], self._match.state.height)))
            if entry.source in OWN_SOURCES:
                self._calls.add(entry.call)

    def summary(self) -> Summary:
        state, moves = self._match.state, [entry.move for entry, _ in self._standing]
        # Players who roll their own die report only some of its faces.
        own_die = self._match.opening.options.get("die") == "box"
        corrections = len(self._corrected) + sum(isinstance(move, Amend) for move in moves)
        return Summary(
            game=self._match.rules.name,
            title=self._match.rules.title,
            started=self._started,
            players=state.players,
            options=self._match.opening.options,
            over=state.over,
            winners=state.winners,
            losers=state.losers,
            height=self._standing[-1][1],
            height_unit=state.height_unit,
            moves=self._moves,
            calls=len(self._calls),
            corrected=min(corrections, len(self._calls)),  # An amend may fix calls that were made by hand.
            faces=dict(Counter(str(move.face) for move in moves if isinstance(move, Roll) and not own_die)),
            questions=self.questions,
            forgotten=self.forgotten,
            steadiness=self.steadiness,
        )
