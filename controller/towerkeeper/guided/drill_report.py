"""The end of a drill: measures the rig, checks that the result does no harm, and says what to change."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from towerkeeper.detect import Detector, Memory, Profile
from towerkeeper.errors import UserError
from towerkeeper.guided.drill import Drill
from towerkeeper.guided.drill_steps import drilled_piece
from towerkeeper.guided.fitness import SURE_SIGMAS
from towerkeeper.learning.describe import drag_grams
from towerkeeper.learning.fitting import Labelled, Measured, measure
from towerkeeper.recordings.truth import Scored, match_calls
from towerkeeper.service.learning import differ
from towerkeeper.service.tuning import Tuning

FEWEST_STEPS = 8

WRONG_COSTS = 3
"""A wrong call counts as this many questions: it takes several presses to put right, and costs trust."""

LEAN_DEGREES, DRAG_PIECES = 10, 0.25
"""A wire that adds this much at an ordinary lean is worth mending."""

SHAKING_SHARE = 0.2

DOUBTED_SHARE = 1 / 3
"""If more of the knocks or of the lifts than this are not called right, the report says so."""


class Marks(Struct, frozen=True):
    right: int
    asked: int
    wrong: int
    false_falls: int
    """These are counted among the others too."""

    @classmethod
    def of(cls, calls: Sequence[Scored]) -> "Marks":
        grades = Counter(call.verdict for call in calls)
        false = sum(call.truth.fell_at is None and any(e.sure for e in call.told("fell")) for call in calls)
        return cls(grades["right"], grades["asked"], grades["wrong"], false)

    def worse_than(self, other: "Marks") -> bool:
        more = self.asked - other.asked + WRONG_COSTS * (self.wrong - other.wrong)
        return more > 0 or self.false_falls > other.false_falls


class Report(Struct, frozen=True):
    game: str
    before: Marks
    after: Marks
    kept: bool
    advice: list[str]

    @property
    def verdict(self) -> str:
        if self.kept:
            return "What it has measured is now in force."
        return "It did worse with what it measured, so that is not kept. The rig is as it was."


def conclude(drill: Drill, old: Profile) -> tuple[Report, Profile]:
    """The report, and the profile that would replace `old`. It takes seconds on a Pi."""
    game, recording, truths = drill.game, drill.recording, drill.recording.truths()
    if len(truths) < FEWEST_STEPS:
        raise UserError(f"Only {len(truths)} steps were done as asked, which is too few to measure the rig.")
    settings = replace(drill.settings, piece_grams=drill.piece_grams)
    measured = measure(old, [Labelled(settings, recording.buffer.samples(), truths)])
    new, weighed = replace(measured.profile, piece_grams=old.piece_grams), measured.profile.piece_grams
    # A drill weighs only a few pieces, so it changes a weight only where that was plainly off.
    if weighed and differ([weighed], drill.piece_grams):
        new = recording.tuning.with_grams(game, new, {drilled_piece(game): weighed})

    def replay(profile: Profile) -> list[Scored]:
        tuning = Tuning(recording.tuning.config, recording.tuning.calibration, {profile.game: profile})
        detector = Detector(tuning.settings(game), Memory(), tuning.profile(game))
        return list(match_calls(truths, detector.feed(recording.buffer.samples()), drill.piece_grams))

    before, after = Marks.of(replay(old)), Marks.of(calls := replay(new))
    notes = list(advice(measured, drill.piece_grams, calls))
    if game.tower.rocks and recording.tuning.config.imu.fitted and not (new.up or measured.wander_grams):
        notes.append("Too few steps were done to measure the IMU's wire. Drill again, and skip fewer.")
    return Report(game.rules.name, before, after, not after.worse_than(before), notes), new


def advice(measured: Measured, piece_grams: float, calls: Sequence[Scored]) -> Iterator[str]:
    profile = measured.profile
    if measured.wander_grams:
        yield (
            f"The weight wanders by {measured.wander_grams:.1f} g from step to step, so the drill could not "
            "weigh a piece or a wire. Look for a draught, a loose wire, or something that touches the plate."
        )
    if (drag := drag_grams(profile, LEAN_DEGREES)) > DRAG_PIECES * piece_grams:
        yield (
            f"The IMU's wire drags: {drag:.1f} g at a lean of {LEAN_DEGREES}°. "
            "Give it a slack loop, or use a thinner one, and drill again."
        )
    if (profile.shaking_share or 0) > SHAKING_SHARE:
        yield (
            f"The table shook the scale after {profile.shaking_share:.0%} of the steps. "
            "Use a firmer table, or one away from where people walk."
        )
    if SURE_SIGMAS * (profile.noise_grams or 0) > piece_grams:
        yield (
            f"The scale has {profile.noise_grams:.2f} g of noise, against a piece of {piece_grams:.1f} g. "
            "Twist the cell's wires, and keep them away from mains leads and motors."
        )
    if _doubted(calls, "knock"):
        yield "Falls are hard to feel here. Take away any cloth or mat, so that pieces land hard."
    if _doubted(calls, "lift"):
        yield "Lifts look like falls here. Grip a piece first, and then lift it straight up."


def _doubted(calls: Sequence[Scored], action: str) -> bool:
    doubted = [call.verdict != "right" for call in calls if call.truth.action == action]
    return sum(doubted) > DOUBTED_SHARE * len(doubted)
