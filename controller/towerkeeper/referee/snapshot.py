"""What a restart needs beside the moves. The journal keeps it as the game's notes."""

import logging
from typing import Any

import msgspec
from msgspec import Struct, field

from towerkeeper.detect import Event, Memory
from towerkeeper.games import Change
from towerkeeper.referee.call_log import Handover, Placement
from towerkeeper.referee.ledger import Ledger
from towerkeeper.referee.series import Series
from towerkeeper.referee.states import Observation, Origin, Overruled, Waiting
from towerkeeper.rules import Start

log = logging.getLogger(__name__)


class Snapshot(Struct, omit_defaults=True):
    version: int
    memory: Memory = Memory()
    moves: int = 0
    """How many the game had. If the journal has since lost some, the ledger is of no use."""
    ledger: Ledger = field(default_factory=Ledger)
    status: Observation | Waiting | Overruled | None = None
    queue: list[Event] = field(default_factory=list)
    paused: bool = False
    question: int = 0
    """The open one's id."""
    request: tuple[Start, int | None] | None = None
    """The `start` as it was sent, and its `after`."""
    series: Series = Series()
    """The score before this game."""
    placements: dict[int, Placement] = field(default_factory=dict)
    handovers: dict[int, Handover] = field(default_factory=dict)
    """By the number of the call, for those that stand."""
    box: dict[str, int] = field(default_factory=dict)
    """What the settings said of this game's box when it began."""
    level_grams: dict[int, float] = field(default_factory=dict)
    """Release 0.1 had no ledger, and kept only what each level weighed."""


VERSION = 3


def read_snapshot(notes: dict[str, Any]) -> Snapshot | None:
    """From the notes of this release or an earlier one. None if they are lost or unreadable."""
    try:
        return msgspec.convert(notes if "version" in notes else _upgraded(notes), Snapshot, str_keys=True)
    except (msgspec.ValidationError, LookupError, TypeError, AttributeError) as error:
        log.warning("The saved zero is unreadable (%r), so the scale is zeroed again.", error)
        return None


def _upgraded(notes: dict[str, Any]) -> dict[str, Any]:
    """From release 0.2, which has `books`, or from 0.1."""
    common = {"version": VERSION, "memory": notes["memory"]}
    if not (books := notes.get("books")):
        fall = {"type": "Doubt", "fell": True, "sure": False} if notes.get("doubts_a_fall") else {}
        paused, weights = notes.get("paused", False), notes.get("judge", {})
        return common | {"status": _status(fall), "paused": paused, "level_grams": weights}
    case = books["case"]
    return common | {
        "moves": books["moves"],
        "ledger": books["ledger"] | {"stale": case["unchecked"]},
        "status": _status(case["matter"]),
        "queue": case["backlog"]["events"],
        "paused": case["paused"],
        "question": books["question"],
    }


def _status(matter: dict[str, Any]) -> dict[str, Any]:
    if matter.get("type") != "Doubt":
        kind = "Waiting" if matter.get("waiting") else "Overruled"
        return {"type": kind, "advice": matter.get("text"), "fall_called": matter.get("fall", False)}
    change = Change(0.0, **{name: matter[name] for name in Change._fields if name in matter})
    origins = {"mixed": Origin.SUM, "wary": Origin.DISPUTED, "unseen": Origin.UNSEEN}
    origin = max((origins[name] for name in origins if matter.get(name)), default=Origin.SINGLE)
    return {"type": "Observation", "change": change, "origin": origin, "answers": matter.get("answers", ())}
