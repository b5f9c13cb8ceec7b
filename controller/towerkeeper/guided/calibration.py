"""The calibration, as a state machine that is fed samples and told the time."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from statistics import median
from typing import Any

from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.games.judge import counted
from towerkeeper.guided.calibration_steps import Measured, plan
from towerkeeper.guided.procedure import Procedure, Step
from towerkeeper.guided.steady import LEVEL_S, Level, degrees_between, is_shaken, steady_gravity, steady_level
from towerkeeper.recordings.setup import TIP_DEGREES
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.drift import USUAL_COUNTS_PER_GRAM
from towerkeeper_hw.health import Health
from towerkeeper_hw.samples import ImuSample, LoadSample, Sample

PATIENCE_S = 12.0
"""How long a step waits for the plate or the tower to be steady."""

_LOOK_EVERY_S = 0.5
_SILENT_S = 2.0
# Five readings of the slowest board: enough to see a handful, if not to weigh it.
_GLANCE_S = 0.5
# What is promised of the result. Noise may use it up at three standard errors.
_SCALE_SHARE, _PIECE_SHARE = 0.005, 0.03
# A cell's zero wanders by several times its noise, so a change within this is no change.
_NOTHING_SIGMAS = 12
# Any cell that could weigh a pawn gives hundreds. Less than this is drift, or a mass that was not there.
_FEWEST_COUNTS_PER_GRAM = 10
# A resting hand or a running motor can be steady too, but not as quiet as the empty plate was.
_SHAKING_RATIO = 4
# No edition's pieces are this many times off the game's own guess. A miscount or a stray mass is.
_IMPLAUSIBLE_RATIO = 4
# Half-way to a slipped decimal point. Cells of 1 to 5 kg are all within this of the usual one.
_DOUBTFUL_RATIO = math.sqrt(10)
_AT_REST_DEGREES, _IN_HAND_DEGREES = 0.4, 1.5


class CalibrationProcedure(Procedure):
    """For each `step`: the person acts, then `measure` or `skip`.

    Steps come in groups: a reference, such as an empty plate, and the steps that are measured against it.
    """

    kind = "calibration"

    def __init__(self, games: Iterable[Game], previous: Calibration, health: Callable[[], Health]) -> None:
        """`health` says which sensors are fitted, and why one is silent."""
        self._health = health
        self._games = {game.rules.name: game for game in games}
        self.steps = plan(self._games.values(), scale=health().scale.fitted, imu=health().imu.fitted)
        self.result = self._previous = previous
        self._done: dict[int, Measured | None] = {}
        """By the step's number, in the order in which they were done. None if it was skipped."""
        self._amount = self._doubted_grams = 0.0
        self._began_at: float | None = None
        self._looked_at = -math.inf
        self._load: deque[LoadSample] = deque()
        self._imu: deque[ImuSample] = deque()
        self._base = self._empty = Level(0, 0, 0)
        """What the plate weighed before this step, and when it was zeroed."""
        self._last_base: Level | None = None
        """The base of the last step, for as long as the plate is still laid for that."""
        self._up: Sequence[float] | None = None
        self._update({}, None)

    @property
    def outcomes(self) -> list[str | None]:
        """What each step found. None if it was skipped, or is still to come."""
        found = (self._is_possible(number) and self._done.get(number) for number in range(len(self.steps)))
        pairs = zip(found, self.steps, strict=True)
        return [measured.in_words(self.result, step) if measured else None for measured, step in pairs]

    @property
    def last(self) -> int | None:
        """The number of the step that was last measured or skipped."""
        return next(reversed(self._done), None)

    @property
    def measuring(self) -> bool:
        return self._began_at is not None

    @property
    def changed(self) -> bool:
        return self.result != self._previous

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {
            "steps": self.steps,
            "outcomes": self.outcomes[: self.number],
            "found": self.outcomes,
            "last": self.last,
            "measuring": self.measuring,
            "refusal": self.remark or None,
            "changed": self.changed,
        }

    def measure(self, amount: float, now: float) -> None:
        """`amount` is from `read_amount`. Only samples from now on count."""
        self._amount, self._began_at, self.remark = amount, now, ""
        self._load.clear()
        self._imu.clear()

    def skip(self) -> None:
        """Keeps the earlier value. If the plate is then in doubt, the rest of the group is skipped too."""
        step, number, base = self.steps[self.number], self.number, self._base
        if step.is_reference or (step.kind == "handful" and not self._tare()):
            self._done |= {each: self._done.get(each) for each in self._group(number) if each > number}
        self._update(self._done | {number: None}, base)

    def redo(self, number: int) -> None:
        """Goes back to that step, by way of its reference if the plate has changed since.

        Every other step keeps what it found, unless `number` is the reference that it was measured against.
        """
        if 0 <= number < len(self.steps) and not self._is_possible(number):
            raise UserError("Pieces can be weighed only once the scale has had its known mass.")
        if number not in self._done:
            raise UserError("That step has not been done yet.")
        group = self._group(number)
        again = {number, *(each for each in group if each > number and not self._done.get(each))}
        if number == self.last and self._last_base:
            self._base = self._last_base
        else:  # A group that is left half done must also begin from its reference again.
            again |= {*self._group(self.number)[:1], *(group if number == group[0] else group[:1])}
        self._update({each: found for each, found in self._done.items() if each not in again}, None)

    def resume(self, earlier: "CalibrationProcedure") -> None:
        """Takes over the steps of a like run that was given up. A half-done group gets a new reference."""
        if (earlier.steps, earlier._previous) == (self.steps, self._previous):
            stale = self._group(earlier.number)[:1]
            self._update({each: found for each, found in earlier._done.items() if each not in stale}, None)

    def feed(self, samples: Iterable[Sample]) -> None:
        for sample in samples:
            if isinstance(sample, LoadSample):
                self._load.append(sample)
            else:
                self._imu.append(sample)
        for window in (self._load, self._imu):
            while len(window) > 1 and window[-1].time_s - window[1].time_s >= LEVEL_S:
                window.popleft()

    def advance(self, now: float, fault: str) -> None:
        """A failed sensor only refuses the steps that need it, which can be skipped."""
        if (step := self.step) is None or now - self._looked_at < _LOOK_EVERY_S:
            return
        self._looked_at = now
        if self._began_at is None:
            self._follow_drift(step)
            return
        try:
            base = self._base
            if measured := self._look(step):
                self._update(self._done | {self.number: measured}, base)
            else:
                self._keep_waiting(step, self._began_at, now)
        except UserError as refusal:  # The step can be tried again, or skipped.
            self.remark, self._began_at = str(refusal), None

    def _update(self, done: dict[int, Measured | None], last_base: Level | None) -> None:
        result = self._previous
        for number, step in enumerate(self.steps):
            if measured := done.get(number):
                result = measured.added_to(result, step)
        self._done, self.result, self._last_base = done, result, last_base
        due = (each for each in range(len(self.steps)) if each not in done and self._is_possible(each))
        self.number, self._began_at, self.remark = next(due, len(self.steps)), None, ""
        self.imu_place = "tower" if self.step and self.step.tilts else None

    def _group(self, number: int) -> list[int]:
        """Its reference comes first. It is empty beyond the last step."""
        groups = list(accumulate(int(step.is_reference) for step in self.steps))
        return [each for each, group in enumerate(groups) if group in groups[number : number + 1]]

    def _is_possible(self, number: int) -> bool:
        """Pieces are weighed in grams, so they have to wait for the scale."""
        step = self.steps[number]
        return bool(self.result.counts_per_gram or step.tilts or not step.game)

    def _keep_waiting(self, step: Step, began_at: float, now: float) -> None:
        window, sensor = (self._imu, self._health().imu) if step.tilts else (self._load, self._health().scale)
        cause = f"{sensor.detail} {sensor.remedy}".strip()
        if now - (window[-1].time_s if window else began_at) > _SILENT_S:
            raise UserError(cause or "The sensor says nothing. Run `towerkeeper doctor`.")
        if now - began_at < PATIENCE_S:
            return
        if step.kind == "tip" and steady_gravity(self._imu, _IN_HAND_DEGREES):
            raise UserError(
                f"The tower did not tip by {TIP_DEGREES[0]}° or more. Is the sensor on the tower?"
            )
        if step.tilts:
            raise UserError("The tower keeps moving. It must be steady for two seconds.")
        if sensor.faulty:
            raise UserError(f"The reading is never steady. {cause}")
        raise UserError("The plate keeps moving. Take hands off it and off the table, and stop any draught.")

    def _look(self, step: Step) -> Measured | None:
        """What the step found, or None until there is a steady reading."""
        if step.kind == "upright":
            self._up = steady_gravity(self._imu, _AT_REST_DEGREES)
            return Measured() if self._up else None
        if step.kind == "tip":
            return self._take_tip()
        if not (level := steady_level(self._load)) or is_shaken(self._imu):
            return None
        if step.kind == "zero":
            self._base = self._empty = level
            return Measured()
        if level.noise > _SHAKING_RATIO * self._empty.noise:
            return None
        if self._empty.noise > _SHAKING_RATIO * level.noise and self.last == self._group(self.number)[0]:
            self.redo(self.last)
            raise UserError("The plate was moving when it was zeroed. Clear it, and zero it again.")
        value = self._take_mass(level) if step.kind == "mass" else self._take_handful(step, level)
        self._base = level
        return Measured(value, self._amount, self._empty.noise)

    def _follow_drift(self, step: Step) -> None:
        """A search of the box can take minutes, in which the zero wanders by a tenth of a die."""
        if step.kind in ("mass", "handful") and (level := steady_level(self._load)):
            drifted = abs(level.mean - self._base.mean) < self._base.noise / 2 + 3 * self._base.error
            self._base = level if drifted else self._base

    def _tare(self) -> bool:
        """A skipped handful may lie on the plate, and must not count in the next. False if in doubt."""
        if level := steady_level(self._load):
            self._base = level
            return True
        latest = [sample.counts for sample in self._load if sample.time_s > self._load[-1].time_s - _GLANCE_S]
        return bool(latest) and abs(median(latest) - self._base.mean) < _NOTHING_SIGMAS * self._base.noise

    def _take_mass(self, level: Level) -> float:
        """Returns the counts per gram."""
        counts, grams = level.mean - self._base.mean, self._amount
        if abs(counts) < max(_NOTHING_SIGMAS * level.noise, _FEWEST_COUNTS_PER_GRAM * grams):
            raise UserError(
                "There is no mass on the plate: the reading has hardly changed. If it is there, "
                "the plate touches something, or the cell is not bolted at one end only."
            )
        if 3 * math.hypot(level.error, self._base.error) > _SCALE_SHARE * abs(counts):
            raise UserError(f"{grams:g} g is too light for this noise. Still the table, or use more.")
        known = self._previous.counts_per_gram
        seeming = abs(counts / (known or USUAL_COUNTS_PER_GRAM))
        if not 1 / _DOUBTFUL_RATIO < seeming / grams < _DOUBTFUL_RATIO and grams != self._doubted_grams:
            self._doubted_grams = grams
            measure = "By the last calibration" if known else "On a usual cell"
            raise UserError(
                f"Is that really {grams:g} g? {measure} it is about {seeming:.0f} g. "
                "Correct the mass, or if it is right, give it again."
            )
        return round(counts / grams, 2)

    def _take_handful(self, step: Step, level: Level) -> float:
        """Returns the counts per piece."""
        counts_per_gram, game, piece = self.result.counts_per_gram or 1, step.game or "", step.piece or ""
        total, guess = (level.mean - self._base.mean) / counts_per_gram, self._games[game].grams[piece]
        each, handful = total / self._amount, counted(int(self._amount), piece)
        if abs(total) < min(guess / _IMPLAUSIBLE_RATIO, _NOTHING_SIGMAS * level.noise / abs(counts_per_gram)):
            raise UserError(f"The weight has not changed. Put {handful} on the plate.")
        if total < 0:
            raise UserError(f"The plate is {-total:.1f} g lighter than it was. Put back what was on it.")
        if not 1 / _IMPLAUSIBLE_RATIO < each / guess < _IMPLAUSIBLE_RATIO:
            raise UserError(
                f"{total:.1f} g is not {handful}, at about {guess:g} g each. Count again. "
                "If the count is right, the known mass may have been mistyped: do that step again. "
                f"If both are right, set the weight in the config, under [weights.{game}]."
            )
        if 3 * math.hypot(level.error, self._base.error) > _PIECE_SHARE * abs(total * counts_per_gram):
            raise UserError(f"{total:.1f} g is too light for this cell's noise. Weigh more at once, or skip.")
        return each * counts_per_gram

    def _take_tip(self) -> Measured | None:
        gravity = steady_gravity(self._imu, _IN_HAND_DEGREES)
        least, most = TIP_DEGREES
        if not (gravity and self._up) or (degrees := round(degrees_between(self._up, gravity), 1)) < least:
            return None
        if degrees > most:
            raise UserError(f"At {degrees:.0f}° the tower lies on its side. Hold it where it begins to go.")
        return Measured(degrees)
