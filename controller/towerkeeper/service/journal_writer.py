"""Internal: writes the journal on another thread, and reports back in order."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from itertools import groupby
from typing import ParamSpec, TypeVar

import msgspec

from towerkeeper.referee.call_log import LoggedCall
from towerkeeper.referee.snapshot import Snapshot, read_snapshot
from towerkeeper.rules import Move
from towerkeeper.store.journal import Entry, Journal

RETRY_S = 3.0

P = ParamSpec("P")
T = TypeVar("T")


class InlineExecutor(Executor):
    """For a virtual clock, on which a disk takes no time."""

    def submit(self, work: Callable[P, T], /, *arguments: P.args, **named: P.kwargs) -> Future[T]:
        done: Future[T] = Future()
        done.set_result(work(*arguments, **named))
        return done


class JournalWriter:
    def __init__(self, journal: Journal, writer: Executor, date: Callable[[], float]) -> None:
        """`writer` must run its work one piece at a time, in order."""
        self.journal = journal
        self.saved = journal.problem is None
        self._writer = writer
        self.date = date
        self._waiting: deque[tuple[Future[bool] | None, Callable[[], None]]] = deque()
        self._tried_at = 0.0
        self._question = 0

    @property
    def idle(self) -> bool:
        return not self._waiting

    def resume(self) -> tuple[list[tuple[list[Move], str]], Snapshot | None]:
        """The last game's calls, each with its source, and its snapshot unless that is lost."""
        if not (saved := self.journal.resume()):
            return [], None
        self._question = snapshot.question if (snapshot := read_snapshot(saved.notes)) else 0
        calls = groupby(saved.entries, key=lambda entry: (entry.call, entry.source))
        return [([entry.move for entry in entries], source) for (_, source), entries in calls], snapshot

    def commit(
        self,
        calls: Sequence[LoggedCall],
        snapshot: Snapshot | None,
        then: Callable[[], None],
        steadiness: tuple[int | None, ...] = (),
    ) -> None:
        """`collect` runs `then` once these calls, and all before them, are durable or have failed to be."""
        entries = [
            Entry(move, call.number, call.source, self.date()) for call in calls for move in call.moves
        ]
        notes = msgspec.json.decode(msgspec.json.encode(snapshot))
        before, self._question = self._question, snapshot.question if snapshot else self._question
        asked = self._question not in (0, before)
        append = partial(self.journal.append, entries, notes, asked, steadiness)
        self._waiting.append((self._writer.submit(append) if entries or notes else None, then))

    def erase_names(self) -> bool:
        """Waits until forgotten names are out of the latest game, and queues the rest. False if none are."""
        if renamed := self._writer.submit(self.journal.anonymise_latest).result():
            self._waiting.append((self._writer.submit(self.journal.erase), lambda: None))
        return renamed

    def collect(self, now: float) -> Iterator[Callable[[], None]]:
        if not self.saved and not self._waiting and now - self._tried_at >= RETRY_S:
            self._tried_at = now
            self._waiting.append((self._writer.submit(self.journal.append, []), lambda: None))
        while self._waiting:
            writing, then = self._waiting[0]
            if writing and not writing.done():
                return
            self._waiting.popleft()
            self.saved = writing.result() if writing else self.saved
            yield then

    def close(self) -> None:
        self._writer.shutdown()
        self.journal.append([])
        self.journal.close()
