"""The drill: follows a person's placements, lifts and knocks by their weight, and labels the samples."""

from collections import deque
from collections.abc import Sequence
from itertools import chain
from statistics import median, pstdev
from typing import Any

from msgspec.structs import replace

from towerkeeper.detect import Detector, Event, Memory
from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.games.judge import counted
from towerkeeper.guided.drill_steps import drill_step, drilled_piece, opening, rounds
from towerkeeper.guided.procedure import Procedure, Step
from towerkeeper.recordings.setup import Setup
from towerkeeper.recordings.truth import Truth
from towerkeeper.rules import Refused
from towerkeeper.service.recorder import LabelledRecording
from towerkeeper.service.tuning import Tuning
from towerkeeper_hw.samples import LoadSample, Sample

QUIET_S = 1.0
"""A step is over once nothing has changed for this long."""

PATIENCE_S = 10.0

LONGEST_FAULT_S = 30.0
"""Time enough to push a plug back in."""

LONGEST_S = 600.0

ONE_PIECE = (0.4, 1.7)
"""Shares of a piece's weight. The range is wide, since that weight and the wire's drag are not yet known."""

NOISY_PIECES = 0.5
"""A scale with more noise than this can hide a step."""

MOST_REPEATS = 4
"""Rounds that go wrong are asked for again, up to this many in a drill."""

_NOISE = "The scale has {:.1f} g of noise, and may miss steps. Look for a motor, a fan or a mains lead."
_PIECES_ADDED = {"place": 1, "lift": -1, "knock": -1}


class Drill(Procedure):
    """Whether a piece was lifted or knocked off is taken from the step, and not from the sensors."""

    kind = "drill"

    def __init__(self, game: Game, tuning: Tuning) -> None:
        self.game, self.settings, profile = game, tuning.settings(game), tuning.profile(game)
        self.piece_grams = tuning.grams(game)[drilled_piece(game)]
        setup = Setup.of(game.rules.name, self.settings, Memory())
        self.recording = LabelledRecording(f"{game.rules.name}-drill", setup, profile, tuning, self._truths)
        self.imu_place = "tower" if game.tower.rocks else "plate"
        self.done: list[tuple[Step, Truth]] = []
        self._detector = Detector(self.settings, Memory(), profile)
        self.steps, self._rounds = opening(game), deque(rounds(game))
        """Those that have been asked for and the rest of this round, and the rounds to come."""
        self._round: list[Step] | None = None
        """None during the opening, which puts on what the drilled pieces stand on."""
        self._clear_grams = 0.0
        """What the plate weighed when this round began."""
        self._repeats, self._can_strike = 0, False
        self._began_at = self._worked_at = self._asked_at = self._now = 0.0
        self._changes: list[Event] = []
        """Since this step was asked for."""

    def as_json(self) -> dict[str, Any]:
        left = sum(step.kind in _PIECES_ADDED for step in chain(self.steps[self.number :], *self._rounds))
        return {"game": self.game.rules.name, "done": len(self.done), "left": left}

    def feed(self, samples: Sequence[Sample]) -> None:
        self._changes += (e for e in self._detector.feed(samples) if e.event in ("placed", "removed", "fell"))
        self.recording.buffer.add(samples)

    def advance(self, now: float, fault: str) -> None:
        """Raises UserError once a sensor has been out for too long."""
        if not self._now:
            self._began_at = self._asked_at = self._worked_at = now
        self._now = now
        if fault:
            if now - self._worked_at > LONGEST_FAULT_S:
                raise UserError(f"{fault} The drill has stopped, and changed nothing.")
            return
        missed, self._worked_at = now - self._worked_at > QUIET_S, now
        if now - self._began_at > LONGEST_S:
            del self.steps[self.number :]
        elif missed and self._round and self.steps[self.number].kind != "clear":
            self._abandon("A sensor was out.")
        else:
            self._look(self.steps[self.number])

    def skip(self) -> None:
        """Gives up the round, or takes the person's word that the tower is clear."""
        if self._round and self.steps[self.number].kind != "clear":
            self._abandon("")
        elif self.steps[self.number].kind != "still":
            self._next()

    def strike(self) -> None:
        """Leaves out the step that was just done. A second tap finds none to leave out."""
        if not self._can_strike:
            raise Refused("There is no step to leave out until the next one is done.")
        self.done.pop()
        self._can_strike, self.remark = False, "That step is left out."

    def _truths(self) -> list[Truth]:
        """Each drilled piece gets the median weight, so that what the wire adds shows as an error."""
        done, piece = list(self.done), drilled_piece(self.game)
        weighed = [
            truth.net_grams or 0 for step, truth in done if (step.kind, step.piece) == ("place", piece)
        ]
        each = round(median(weighed or [self.piece_grams]), 3)
        return [
            replace(truth, net_grams=_PIECES_ADDED[step.kind] * each) if step.piece == piece else truth
            for step, truth in done
        ]

    def _look(self, step: Step) -> None:
        reading, waited_s = self._detector.reading, self._now - self._asked_at
        settling = self._changes and self._now - self._changes[-1].known_at < QUIET_S
        grams = sum(event.grams for event in self._changes)
        if reading.grams is None or not reading.still_s or settling:
            if waited_s > 2 * PATIENCE_S:
                self.remark = "The scale does not come to rest. Keep off the table, or see to the scale."
        elif step.kind == "still":
            if waited_s > 2 * QUIET_S:
                self._next(self._noise_warning())
        elif step.kind == "clear":
            if abs(reading.grams - self._clear_grams) < self.piece_grams / 2:
                self._next("" if self._changes else self.remark)
        elif abs(grams) > ONE_PIECE[0] * self.piece_grams:
            self._weigh(step, grams)
        elif step.kind == "knock" and any(event.event == "fell" for event in self._changes):
            self._abandon(f"The weight stayed, so the {step.piece} may lie on the plate.")
        elif waited_s > PATIENCE_S:
            wire = " If you have done it, the IMU's wire may hide the weight, so skip this step."
            self.remark = "The weight has not changed yet." + (
                wire if reading.tilt_degrees and self.game.tower.rocks else ""
            )

    def _noise_warning(self) -> str:
        samples = self.recording.buffer.samples(after=self._now - QUIET_S)
        counts = [sample.counts for sample in samples if isinstance(sample, LoadSample)] or [0.0]
        grams = pstdev(counts) / abs(self.settings.counts_per_gram)
        return _NOISE.format(grams) if grams > NOISY_PIECES * self.piece_grams else ""

    def _weigh(self, step: Step, grams: float) -> None:
        pieces = _PIECES_ADDED[step.kind] * grams / self.piece_grams
        if not self._round:
            self._accept(step, grams) if pieces > 0 else self._insert(step, "Something came off the plate.")
        elif any(event.unseen for event in self._changes):
            self._abandon("The scale was silent for part of that step.")
        elif not ONE_PIECE[0] < pieces < ONE_PIECE[1]:
            wanted = f"{counted(1, step.piece)} should {'go on' if step.kind == 'place' else 'come off'}"
            self._abandon(f"The weight changed by {grams:+.1f} g, where {wanted}.")
        else:
            self._accept(step, grams)

    def _accept(self, step: Step, grams: float) -> None:
        truth = Truth(
            start=round(self._asked_at, 3),
            end=round(self._now, 3),
            action=step.kind,
            net_grams=round(grams, 3),
            fell_at=min(self._changes, key=lambda event: event.grams).at if step.kind == "knock" else None,
        )
        self.done.append((step, truth))
        told = {event.event for event in self._changes if event.sure and event.final}
        odd = told == {"removed"} if step.kind == "knock" else "fell" in told
        seemed = "fall" if "fell" in told else "lift"
        self._next(f"That looked like a {seemed}. If it was one, leave it out." if odd else "")
        self._can_strike = True

    def _abandon(self, remark: str) -> None:
        """A round that went wrong comes again. One that was skipped, with no remark, does not."""
        if remark and self._round and self._repeats < MOST_REPEATS:
            self._repeats += 1
            self._rounds.append(self._round)
        del self.steps[self.number + 1 :]
        self._insert(drill_step(self.game, "clear"), remark and f"{remark} That step is left out.")

    def _insert(self, step: Step, remark: str) -> None:
        self.steps.insert(self.number + 1, step)
        self._next(remark)

    def _next(self, remark: str = "") -> None:
        self.number, self._can_strike = self.number + 1, False
        self._changes, self.remark, self._asked_at = [], remark, self._now
        if not self.step and self._rounds:
            self._round, self._clear_grams = self._rounds.popleft(), self._detector.reading.grams or 0.0
            self.steps += self._round
