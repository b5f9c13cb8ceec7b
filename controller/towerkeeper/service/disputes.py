"""Internal: makes one dispute of each correction, however many presses it takes."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path

import msgspec
from msgspec.structs import replace

from towerkeeper.detect import Event
from towerkeeper.recordings.buffer import Minute
from towerkeeper.recordings.profile_file import encode_profile
from towerkeeper.recordings.setup import PROFILE_FILE
from towerkeeper.recordings.truth import Truth
from towerkeeper.referee.corrections import Correction
from towerkeeper.referee.judge import counted
from towerkeeper.referee.scoresheet import Scoresheet
from towerkeeper.referee.view import View
from towerkeeper.rules import Fell, Move, Placed, Removed
from towerkeeper.service import labels
from towerkeeper.service.core import Core
from towerkeeper.service.labels import Label
from towerkeeper.service.sensing import Sensing
from towerkeeper.service.trace import Trace
from towerkeeper.service.worker import Worker
from towerkeeper.store import disputes
from towerkeeper.store.disputes import Dispute
from towerkeeper_hw.config import RigConfig

log = logging.getLogger(__name__)

SAME_CORRECTION_S = 45.0
"""Players who have been silent for this long have played on."""

MOST_TOLD = 100
"""More changes than fit into a saved minute."""

PUBLIC_CONFIG = (*RigConfig.__struct_fields__, "thresholds", "weights")
"""The other sections hold names and a password, and bear on no call."""

_VERBS: dict[type[Move], str] = {Placed: "was placed", Removed: "was taken off", Fell: "fell"}


@dataclass
class _Open:
    """The dispute that a further press would belong to."""

    sheet: Scoresheet
    since: int
    span: tuple[float, float]
    """Of its samples."""
    dispute: Dispute
    pressed_at: float
    labels: list[Label] = field(default_factory=list)
    saved: Path | None = None


class DisputeRecorder:
    def __init__(self, core: Core, watch: Sensing, trace: Trace, folder: Path, aside: Worker) -> None:
        self._core, self._sensing, self._trace, self._folder, self._aside = core, watch, trace, folder, aside
        self._told: deque[Event] = deque(maxlen=MOST_TOLD)
        self._said: deque[Label] = deque(maxlen=MOST_TOLD)
        self._open: _Open | None = None
        core.subscribe(self._hear, View, Event)

    def note(self, sheet: Scoresheet, correction: Correction, heard: Sequence[Label], opens: bool) -> None:
        """On the core's thread. Unless it `opens` one, it can only add to a dispute."""
        self._said += heard
        case, now = self._open, self._core.stepped_at
        same = case and (case.sheet, case.since) == (sheet, correction.since)
        if case and same and now - case.pressed_at < SAME_CORRECTION_S:
            # An answer belongs to it only if the question arose from it.
            if correction.disputes or set(correction.events) & set(case.dispute.events):
                self._add(case, correction)
                self._aside.later(partial(self._revise, case, self._account(case)), "Cannot add to a dispute")
        elif opens:
            minute = self._sensing.capture()
            dispute = self._dispute(sheet, correction, heard)
            case = self._open = _Open(sheet, correction.since, minute.span, dispute, now)
            self._add(case, correction)
            files = self._account(case) | self._circumstances()
            self._aside.later(partial(self._save, case, minute, files), "Cannot save the last minute")

    def _hear(self, news: View | Event) -> None:
        view = self._core.view
        if isinstance(news, Event) and news.final and news.event in ("placed", "removed", "fell"):
            # With no game to stand in, a call has no witness.
            self._told += [news] if view.state and not (view.paused or view.state.over) else []

    def _dispute(self, sheet: Scoresheet, correction: Correction, heard: Sequence[Label]) -> Dispute:
        called, events = (correction.moves if correction.how == "undo" else ()), correction.events
        if correction.how == "amend" and not events:
            # The table matches the game, so it is the count of the rig's last call that was wrong.
            own = next((made for made in sheet.calls if made.number == correction.since), None)
            called, events = (own.moves, own.events) if own else ((), ())
        around = events or [label.event for label in heard]
        now = self._core.stepped_at
        return Dispute(
            game=sheet.judge.rules.name,
            title=sheet.judge.rules.title,
            time=round(time.time(), 1),
            call=_describe(called) if called else None,
            events=list(events),
            points=[*self._trace.around(around[0].at if around else now, around[-1].at if around else now)],
        )

    def _add(self, case: _Open, correction: Correction) -> None:
        moves = _describe(correction.moves)
        said = {
            "undo": f"Undone: {moves}",
            "answer": f"Answered: {moves or 'no'}",
            "call": f"Called by hand: {moves}",
            "amend": "The score was fixed",
            "tare": "The table was kept as it was",
        }[correction.how]
        case.dispute = replace(case.dispute, correction=[*case.dispute.correction, said])
        case.pressed_at = self._core.stepped_at

    def _account(self, case: _Open) -> dict[str, bytes]:
        first, last = case.span
        told = [event for event in self._told if first < event.at < last]
        said = [label for label in self._said if first < label.event.at < last]
        truths = labels.truths(told, said, self._sensing.settings.piece_grams)
        dispute = replace(case.dispute, version=version("towerkeeper"))
        return disputes.account(dispute, truths or [Truth(start=first, end=last, action="idle")])

    def _circumstances(self) -> dict[str, bytes]:
        tuning = self._core.tuning
        config = {section: getattr(tuning.config, section) for section in PUBLIC_CONFIG}
        files = {"config.json": config, "calibration.json": tuning.calibration}
        encoded = {name: msgspec.json.format(msgspec.json.encode(each)) for name, each in files.items()}
        return encoded | {PROFILE_FILE: encode_profile(self._sensing.profile)}

    def _save(self, case: _Open, minute: Minute, files: dict[str, bytes]) -> None:
        case.saved = self._aside.compute(partial(disputes.save_minute, self._folder, minute, files))
        log.info("A call was corrected. The minute before it is in %s.", case.saved)

    @staticmethod
    def _revise(case: _Open, files: dict[str, bytes]) -> None:
        if case.saved:
            disputes.revise(case.saved, files)


def _describe(moves: Sequence[Move]) -> str:
    """A call's own text would name its player."""
    return ", ".join(
        f"{counted(move.count, move.piece)} {_VERBS[type(move)].replace('was', 'were', move.count > 1)}"
        if isinstance(move, (Placed, Removed, Fell)) and type(move) in _VERBS
        else move.word()
        for move in moves
    )
