"""Internal: keeps the game under way, or the last one, in memory as a labelled recording."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from math import inf, isnan, nan
from typing import NamedTuple

import msgspec
import numpy as np

from towerkeeper.detect import Detector, Event, Profile, Reading
from towerkeeper.files import pretty_json
from towerkeeper.recordings.buffer import Files, SampleBuffer
from towerkeeper.recordings.profile_file import encode_profile
from towerkeeper.recordings.setup import CALIBRATION_FILE, PROFILE_FILE, SETUP_FILE, TRUTH_FILE, Setup
from towerkeeper.recordings.truth import Truth
from towerkeeper.referee.call_log import Correction
from towerkeeper.referee.view import View
from towerkeeper.service.call_labels import NOTICED_S, CallLabels
from towerkeeper.service.core import Core
from towerkeeper.service.messages import Commit, Samples
from towerkeeper.service.sensing import Sensing
from towerkeeper.service.tuning import Tuning
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.samples import ImuSample

log = logging.getLogger(__name__)

PUBLIC_CONFIG = (*RigConfig.__struct_fields__, "thresholds", "weights")
"""The other sections hold names and a password, and bear on no call."""

PLOT_BEFORE_S, PLOT_AFTER_S = 4.0, 3.0
"""What a plot shows around a call. A game's recording goes on for as long after its end."""

POINTS_PER_S = 50
KEPT_POINTS = 15_000
"""Five minutes or more, in 0.5 MB."""


class TracePoint(NamedTuple):
    """One point of a plot of weight and tilt."""

    at: float
    grams: float | None
    tilt_degrees: float | None
    lean_degrees: float

    @classmethod
    def of(cls, at: float, reading: Reading) -> "TracePoint":
        """Rounded far below the sensors' noise, which keeps the JSON short."""
        grams, tilt = (None if x is None or isnan(x) else round(x, 2) for x in reading[:2])
        return cls(round(at, 3), grams, tilt, round(reading.lean_degrees, 1))


@dataclass
class LabelledRecording:
    """A game or a drill. It is made of samples, events and moves alone, so it holds no player's name."""

    name: str
    setup: Setup
    profile: Profile
    tuning: Tuning
    truths: Callable[[], list[Truth]]
    buffer: SampleBuffer = field(default_factory=SampleBuffer)

    def files(self, start: float = -inf, end: float = inf) -> Files:
        """Empty if it holds no sample from that time."""
        samples, start, end = self.buffer.excerpt(start, end)
        truths = [truth for truth in self.truths() if start < truth.end and max(start, truth.start) < end]
        config = {section: getattr(self.tuning.config, section) for section in PUBLIC_CONFIG}
        return samples and samples | {
            SETUP_FILE: [self.setup.as_toml().encode()],
            TRUTH_FILE: [msgspec.json.Encoder().encode_lines(truths)],
            PROFILE_FILE: [encode_profile(self.profile)],
            CALIBRATION_FILE: [pretty_json(self.tuning.calibration)],
            "config.json": [pretty_json(config)],
        }


class Recorder:
    """It runs on the core's thread. Nothing is recorded in a pause, when people tidy the table."""

    def __init__(self, core: Core, sensing: Sensing) -> None:
        self._core, self._sensing = core, sensing
        self._points, self._point_numbers = np.full((KEPT_POINTS, 4), nan), count()
        """A ring of `TracePoint`s, with NaN for None."""
        self._last_point_at = self._played_until = -inf
        self.on_correction: Callable[[Correction, bool], None] = lambda *_: None
        """Gets each correction once it is in the truth, and whether it undoes a call by hand."""
        self.latest: LabelledRecording | None = None
        """The game or the drill that was last recorded. Any thread may read it."""
        self._begin()
        core.subscribe(self._on_samples, Samples)
        core.subscribe(self._on_view, View)
        core.subscribe(self._on_event, Event)
        core.subscribe(self._on_commit, Commit)

    def points(self, first: float, last: float) -> list[TracePoint]:
        """The plot of what happened between these times."""
        times = self._points[:, 0]
        points = self._points[(first - PLOT_BEFORE_S <= times) & (times <= last + PLOT_AFTER_S)]
        return [TracePoint.of(at, Reading(*figures)) for at, *figures in sorted(points.tolist())]

    def _begin(self) -> None:
        sensing, self._serial = self._sensing, self._core.view.serial
        self._labels = CallLabels(sensing.settings.piece_grams, self._core.call_log)
        self._described: Detector | None = None
        name = sensing.game.rules.name
        self.game = LabelledRecording(
            name, self._setup(), sensing.profile, self._core.tuning, self._labels.truths
        )

    def _setup(self) -> Setup:
        sensing = self._sensing
        return Setup.of(sensing.game.rules.name, sensing.settings, sensing.detector.memory)

    def _is_recording(self) -> bool:
        view, now = self._core.view, self._core.stepped_at
        if view.state and not view.state.over:
            self._played_until = now + PLOT_AFTER_S
        return now < self._played_until and not view.paused

    def _on_samples(self, samples: Samples) -> None:
        if not self._core.view.state:
            return
        reading, at, game = self._core.reading, samples[-1].time_s, self.game
        if at - self._last_point_at >= 1 / POINTS_PER_S:
            self._last_point_at = at
            self._points[next(self._point_numbers) % KEPT_POINTS] = at, *reading[:3]
        if not self._is_recording():
            return
        # Like the detector, the recording gets no counts that are not known to be grams.
        calibrated = self._core.tuning.calibrated
        game.buffer.add([s for s in samples if calibrated or isinstance(s, ImuSample)], reading.still_s)
        self.latest = game
        # A calibration, a new zero or a new weight replaces the detector, which then finds the upright.
        if (detector := self._sensing.detector) is not self._described:
            game.setup, game.profile, game.tuning = self._setup(), self._sensing.profile, self._core.tuning
            self._described = detector if game.setup.up or reading.still_s > PLOT_AFTER_S else None

    def _on_view(self, view: View) -> None:
        if view.serial != self._serial:
            self._begin()

    def _on_event(self, event: Event) -> None:
        if self._is_recording():
            self._labels.see(event)

    def _on_commit(self, commit: Commit) -> None:
        if not commit.call_log.last.number:  # A game's start is committed before `_on_view` has begun it.
            return
        now, still_s = self._core.stepped_at, min(self._core.reading.still_s, NOTICED_S)
        disturbance = Event(event="bumped", at=now - still_s, known_at=now, unseen=not self._is_recording())
        try:
            for undo in self._labels.follow(commit.call_log, commit.corrections, disturbance):
                self.on_correction(undo, True)
            for correction in commit.corrections:
                self.on_correction(correction, False)
        except Exception:  # It would be taken for a bug of the game's, and end that game.
            log.exception("Cannot label that call.")
