"""Internal: what a restart needs beside the moves."""

import logging
from typing import Any

import msgspec
from msgspec import Struct, field

from towerkeeper.detect import Memory
from towerkeeper.referee.books import Books, Calls
from towerkeeper.referee.clerk import OpenCase
from towerkeeper.referee.desk import Desk
from towerkeeper.referee.doubts import Doubt, Ruling

log = logging.getLogger(__name__)


class Notes(Struct, omit_defaults=True):
    memory: Memory = Memory()
    judge: dict[str, float] = field(default_factory=dict)
    books: Books | None = None
    paused: bool = False
    doubts_a_fall: bool = False
    """These two are from notes with no `books`, whose `memory` holds the level as the game had it."""


def take_notes(desk: Desk, memory: Memory) -> dict[str, Any] | None:
    if not desk.referee:
        return None
    notes = Notes(memory, desk.referee.judge.notes, desk.books())
    return msgspec.json.decode(msgspec.json.encode(notes), type=dict[str, Any])


def restore(desk: Desk, calls: Calls, saved: dict[str, Any], now: float) -> Memory:
    """Seats the saved game at the desk, and returns what the detector needs to go on with it."""
    try:
        notes = msgspec.convert(saved, Notes)
    except msgspec.ValidationError as error:
        log.warning("The saved zero is unreadable (%s), so the table is taken as it stands.", error)
        notes = Notes()
    matter = Doubt(fell=True, sure=False) if notes.doubts_a_fall else Ruling()
    referee = desk.restore(
        calls, notes.books or Books(case=OpenCase(matter, paused=notes.paused)), notes.judge, now
    )
    if notes.memory.level_counts is None:
        referee.lose_zero()
    else:
        referee.ledger.zeroed = True
    return notes.memory
