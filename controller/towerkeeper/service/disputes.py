"""Internal: saves one dispute for each correction, however many presses it takes."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from towerkeeper.games.judge import counted
from towerkeeper.recordings.buffer import Files
from towerkeeper.referee.call_log import Correction
from towerkeeper.rules import Fell, Move, Placed, Removed
from towerkeeper.service.core import Core
from towerkeeper.service.health import VERSION
from towerkeeper.service.recorder import LabelledRecording, Recorder
from towerkeeper.service.worker import Worker
from towerkeeper.store.disputes import Dispute, save_dispute

log = logging.getLogger(__name__)

SAME_CORRECTION_S = 45.0
"""Players who have been silent for this long have played on."""

LENGTH_S, AFTER_THE_CALL_S = 60.0, 30.0
"""A dispute holds a minute. That ends with the correction, or this long after an older call."""

TOO_OLD = "That call is too old: the rig no longer has its samples."
UNSEEN = "That change came during a pause, or while the scale was silent, so the rig has no samples of it."

_VERBS: dict[type[Move], str] = {Placed: "was placed", Removed: "was taken off", Fell: "fell"}


@dataclass
class _OpenDispute:
    """The dispute that a further press would belong to."""

    recording: LabelledRecording
    since: int
    start: float
    end: float
    dispute: Dispute
    pressed_at: float
    folder: Path | None = None


class DisputeRecorder:
    def __init__(self, core: Core, recorder: Recorder, folder: Path, worker: Worker) -> None:
        self._core, self._recorder, self._folder, self._worker = core, recorder, folder, worker
        self._open: _OpenDispute | None = None
        recorder.on_correction = self._note

    def _note(self, correction: Correction, undoes_call_by_hand: bool) -> None:
        current = self._open
        if current and self._belongs(correction, current):
            # An answer belongs to it only if the question arose from it.
            if not (correction.disputes or set(correction.events) & set(current.dispute.events)):
                return
        elif correction.disputes and not undoes_call_by_hand:
            current = self._open = self._begin(correction)
        else:
            return
        current.dispute = replace(
            current.dispute, correction=[*current.dispute.correction, _said(correction)]
        )
        current.pressed_at = self._core.stepped_at
        files = {} if current.dispute.problem else current.recording.files(current.start, current.end)
        self._worker.later(partial(self._save, current, current.dispute, files), "Cannot save a dispute")

    def _belongs(self, correction: Correction, current: _OpenDispute) -> bool:
        return (
            current.recording is self._recorder.game
            and current.since == correction.since
            and self._core.stepped_at - current.pressed_at < SAME_CORRECTION_S
            and all(event.at > current.start for event in correction.events)
        )

    def _begin(self, correction: Correction) -> _OpenDispute:
        call_log, recording, now = self._core.call_log, self._recorder.game, self._core.stepped_at
        assert call_log
        called, events = (correction.moves if correction.how == "undo" else ()), correction.events
        if correction.how == "amend" and not events:
            # The table matches the game, so it is the count of the rig's last call that was wrong.
            own = next((made for made in call_log.calls if made.number == correction.since), None)
            called, events = (own.moves, own.events) if own else ((), ())
        first, last = (events[0].at, events[-1].known_at) if events else (now, now)
        end = min(now, last + AFTER_THE_CALL_S)
        start = min(end - LENGTH_S, first - 1)
        # A restart forgets a call's events along with its samples, and a full buffer drops the oldest.
        forgotten = not events and any(type(move) in _VERBS for move in called)
        too_old = forgotten or recording.buffer.excerpt(start, end)[1] > first
        unseen = events and all(event.unseen for event in events)
        problem = UNSEEN if unseen else TOO_OLD if too_old else None
        dispute = Dispute(
            game=call_log.judge.rules.name,
            title=call_log.judge.rules.title,
            version=VERSION,
            time=round(time.time(), 1),
            call=_describe(called) if called else None,
            events=list(events),
            problem=problem,
            points=[] if problem else [*self._recorder.points(first, events[-1].at if events else now)],
        )
        return _OpenDispute(recording, correction.since, start, end, dispute, now)

    def _save(self, current: _OpenDispute, dispute: Dispute, files: Files) -> None:
        folder = save_dispute(self._folder, dispute, files, current.folder)
        if not current.folder:
            log.info("A call was corrected. Its dispute is in %s.", folder)
        current.folder = folder


def _said(correction: Correction) -> str:
    moves = _describe(correction.moves)
    return {
        "undo": f"Undone: {moves}",
        "answer": f"Answered: {moves or 'no'}",
        "call": f"Called by hand: {moves}",
        "amend": "The score was fixed",
        "tare": "The table was kept as it was",
    }[correction.how]


def _describe(moves: Sequence[Move]) -> str:
    """A call's own text would name its player."""
    return ", ".join(
        f"{counted(move.count, move.piece)} {_VERBS[type(move)].replace('was', 'were', move.count > 1)}"
        if isinstance(move, (Placed, Removed, Fell)) and type(move) in _VERBS
        else move.word()
        for move in moves
    )
