"""Internal: what a restart needs beside the moves."""

import logging
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from towerkeeper.detect import Memory
from towerkeeper.referee.referee import Referee
from towerkeeper.service.watch import Watch

log = logging.getLogger(__name__)


class Notes(Struct):
    memory: Memory = Memory()
    judge: dict[str, float] = field(default_factory=dict)
    paused: bool = False
    doubts_a_fall: bool = False


def take_notes(referee: Referee, watch: Watch) -> dict[str, Any]:
    memory = watch.detector.memory
    if memory.level_counts is not None:
        # Kept as the game has it, so that a restart asks again about what was still in dispute.
        disputed_counts = referee.unjudged_grams * watch.settings.counts_per_gram
        memory = replace(memory, level_counts=memory.level_counts - disputed_counts)
    notes = Notes(memory, referee.judge.notes, referee.paused, referee.doubts_a_fall)
    return msgspec.json.decode(msgspec.json.encode(notes), type=dict[str, Any])


def read_notes(saved: dict[str, Any]) -> Notes:
    try:
        return msgspec.convert(saved, Notes)
    except msgspec.ValidationError as error:
        log.warning("The saved zero is unreadable (%s), so the table is taken as it stands.", error)
        return Notes()
