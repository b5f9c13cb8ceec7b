"""Internal: learns from a drill, and marks what was learnt on calls that it was not learnt from."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from towerkeeper.detect import Event, Profile
from towerkeeper.drill.findings import advice
from towerkeeper.drill.run import Sitting
from towerkeeper.errors import UserError
from towerkeeper.learning.fitting import Lesson, learn, play
from towerkeeper.recordings.truth import Scored, match_calls

FEWEST_CALLS = 12

WRONG_COSTS = 3
"""So many questions. A wrong call takes several presses to put right, and some trust."""


class Marks(Struct, frozen=True):
    right: int
    asked: int
    wrong: int
    false_falls: int
    """Among the others."""

    @classmethod
    def of(cls, calls: Sequence[Scored]) -> "Marks":
        grades = Counter(call.verdict for call in calls)
        false = sum(call.truth.fell_at is None and any(e.sure for e in call.told("fell")) for call in calls)
        return cls(grades["right"], grades["asked"], grades["wrong"], false)

    def worse_than(self, other: "Marks") -> bool:
        more = self.asked - other.asked + WRONG_COSTS * (self.wrong - other.wrong)
        return more > 0 or self.false_falls > other.false_falls


class Card(Struct, frozen=True):
    game: str
    before: Marks
    after: Marks
    kept: bool
    advice: list[str]

    @property
    def verdict(self) -> str:
        if self.kept:
            return "What it has learnt is now in force."
        return "It did worse with what it learnt, so that is not kept. The rig is as it was."


def conclude(sitting: Sitting) -> tuple[Card, Profile]:
    """Each half of the bouts is called by a profile of the other half. The result is learnt from both."""
    game, lesson, bouts, told = sitting
    if len(lesson.truths) < FEWEST_CALLS:
        raise UserError(f"Only {len(lesson.truths)} steps were done as asked: too few to learn from.")

    def taught(by: Lesson) -> Profile:
        return learn(game, [by])

    def calls(of: Lesson, events: Iterable[Event]) -> list[Scored]:
        return list(match_calls(of.truths, events, lesson.settings.piece_grams))

    even, odd = (
        lesson._replace(truths=[t for t, bout in zip(lesson.truths, bouts, strict=True) if bout % 2 == half])
        for half in (0, 1)
    )
    held_out = calls(even, play(even, taught(odd))) + calls(odd, play(odd, taught(even)))
    before, after, profile = Marks.of(calls(lesson, told)), Marks.of(held_out), taught(lesson)
    notes = advice(profile, lesson.settings.piece_grams, held_out)
    return Card(game, before, after, not after.worse_than(before), notes), profile
