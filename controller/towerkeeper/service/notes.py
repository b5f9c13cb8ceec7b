"""Internal: what a restart needs beside the moves."""

import logging
from typing import Any

import msgspec
from msgspec import Struct, field

from towerkeeper.detect import Memory
from towerkeeper.referee.clerk import OpenCase
from towerkeeper.referee.doubts import Doubt, Ruling
from towerkeeper.referee.session import Session
from towerkeeper.referee.snapshot import Calls, Snapshot

log = logging.getLogger(__name__)


class Notes(Struct, omit_defaults=True):
    memory: Memory = Memory()
    judge: dict[str, float] = field(default_factory=dict)
    books: Snapshot | None = None
    paused: bool = False
    doubts_a_fall: bool = False
    """These two are from notes with no `books`, whose `memory` holds the level as the game had it."""


def take_notes(session: Session, memory: Memory) -> dict[str, Any] | None:
    if not session.referee:
        return None
    notes = Notes(memory, session.referee.judge.notes, session.books())
    return msgspec.json.decode(msgspec.json.encode(notes), type=dict[str, Any])


def restore(session: Session, calls: Calls, saved: dict[str, Any], now: float) -> Memory:
    """Seats the saved game at the desk, and returns what the detector needs to go on with it."""
    try:
        notes = msgspec.convert(saved, Notes)
    except msgspec.ValidationError as error:
        log.warning("The saved zero is unreadable (%s), so the table is taken as it stands.", error)
        notes = Notes()
    matter = Doubt(fell=True, sure=False) if notes.doubts_a_fall else Ruling()
    referee = session.restore(
        calls, notes.books or Snapshot(case=OpenCase(matter, paused=notes.paused)), notes.judge, now
    )
    if notes.memory.level_counts is None:
        referee.lose_zero()
    else:
        referee.ledger.zeroed = True
    return notes.memory
