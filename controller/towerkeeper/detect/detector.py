"""Samples in, events out."""

import math
from collections.abc import Iterable
from statistics import median

from msgspec.structs import replace

from towerkeeper.detect.bumps import Bumps
from towerkeeper.detect.calls import Caller, doubted
from towerkeeper.detect.events import Event, Memory, Reading, Settings
from towerkeeper.detect.lookback import Lookback
from towerkeeper.detect.profile import Profile
from towerkeeper.detect.signal.attitude import Attitude
from towerkeeper.detect.signal.frames import is_blank, is_railed, is_repeat
from towerkeeper.detect.signal.scale import SILENT_S, Scale
from towerkeeper.detect.signal.settling import Stir
from towerkeeper.detect.signal.shocks import Shocks
from towerkeeper.detect.signal.vectors import ZERO, dot
from towerkeeper_hw.samples import ImuSample, LoadSample, Sample

REARM_DEGREES = 3.0
"""A tower that hovers at the limit has tipped once."""

LEANING_DEGREES = 1.0
"""While the tower leans this much further, a weight that glides is a finger or a wire, and no drift."""

LOOK_S = 0.009
"""A disturbance is looked at no more often than this, however fast the scale."""

SAME_MOUNTING = math.cos(math.radians(25))
"""An IMU that points further than this from where it did has been moved, and its wire with it."""

NOTHING_KNOWN = Memory()
NOTHING_LEARNT = Profile()


class Detector:
    """Streaming and causal: what it tells depends on the samples so far, and not on how they were batched."""

    def __init__(
        self, settings: Settings, memory: Memory = NOTHING_KNOWN, profile: Profile = NOTHING_LEARNT
    ) -> None:
        self._settings = settings = replace(settings, piece_grams=profile.piece_grams or settings.piece_grams)
        self._profile = profile
        zero, level = (
            None if counts is None else counts / settings.counts_per_gram
            for counts in (memory.zero_counts, memory.level_counts)
        )
        self._attitude = Attitude(memory.up, memory.gyro_bias_dps, profile.offset_g)
        self._shocks = Shocks(settings.tower.rocks)
        self._scale = Scale(settings, self._shocks, zero, level)
        self._caller = Caller(settings.tower)
        self._bumps = Bumps(settings, self._shocks, self._caller)
        self._frame = ImuSample(-math.inf, *ZERO, *ZERO)
        self._tipped, self._leant_degrees = False, 0.0
        self._looked_at = self._woke_at = self._told_at = -math.inf

    def feed(self, samples: Iterable[Sample]) -> list[Event]:
        """Takes both sensors' samples in time order. Either may be absent, or go silent and come back."""
        events = []
        for sample in samples:
            event = self._weigh(sample) if isinstance(sample, LoadSample) else self._feel(sample)
            if event is not None:
                events.append(event)
        return events

    @property
    def reading(self) -> Reading:
        scale, attitude = self._scale, self._attitude
        now = max(scale.heard_at, self._shocks.heard_at)
        weighing = scale.zeroed and bool(scale.tape.grams) and not scale.is_silent(now)
        tilting = attitude.up is not None and now - self._shocks.heard_at < SILENT_S
        grams = median(scale.tape.grams[-5:]) if scale.stir else scale.level
        busy = not (weighing or tilting) or (scale.stir is not None and not scale.is_silent(now))
        moved_at = max(scale.stirred_at, self._bumps.shaken_at, self._woke_at)
        return Reading(
            grams=grams - scale.zero if weighing else None,
            tilt_degrees=attitude.tilt_degrees if tilting else None,
            lean_degrees=attitude.lean_degrees if tilting else 0.0,
            still_s=0.0 if busy else max(now - moved_at, 0.0),
        )

    @property
    def at_rest(self) -> bool:
        """Nothing has stirred and the tower is far from a tip, so no event can be due for 50 ms or more."""
        upright = self._attitude.tilt_degrees < self._settings.tip_degrees / 2
        return upright and self._scale.stir is None and self._bumps.began_at is None

    @property
    def memory(self) -> Memory:
        scale, gain = self._scale, self._settings.counts_per_gram
        return Memory(
            zero_counts=(scale.zero + scale.drift.grams) * gain if scale.zeroed else None,
            level_counts=(scale.level + scale.drift.grams) * gain if scale.zeroed else None,
            up=self._attitude.up,
            gyro_bias_dps=self._attitude.bias_dps,
        )

    def _weigh(self, sample: LoadSample) -> Event | None:
        scale, then, up = self._scale, self._profile.up, self._attitude.up
        grams = sample.counts / self._settings.counts_per_gram
        if then and up and dot(then, up) > SAME_MOUNTING:
            grams -= dot(self._profile.drag_grams, self._attitude.lean)
        scale.add(sample.time_s, grams)
        if scale.stir is None or sample.time_s - self._looked_at < LOOK_S:
            return None
        self._looked_at = sample.time_s
        return self._look(scale.stir)

    def _look(self, stir: Stir) -> Event | None:
        scale = self._scale
        settled = scale.settled(stir)
        if not scale.zeroed:
            return None
        past = Lookback(self._settings, scale.tape, self._shocks, scale.level, scale.noise, stir)
        if settled is None:
            return None if stir.fall or stir.unseen else self._caller.early(past)
        # Nothing that came before the zero is a move.
        zeroing = scale.zeroed_at == past.now
        event = None if zeroing and not stir.fall else self._caller.settled(past, settled)
        scale.accept(settled)
        if zeroing:
            self._attitude.hands_off(past.now)
        if event or (self._caller.evidence and self._caller.evidence[-1].known_at == past.now):
            self._told_at = past.now
        return event

    def _feel(self, sample: ImuSample) -> Event | None:
        attitude, shocks, now = self._attitude, self._shocks, sample.time_s
        last, self._frame = self._frame, sample
        railed = is_railed(sample)
        # Until there is an upright, a frozen frame is as good as any to take it from.
        if is_blank(sample) or (railed and is_railed(last)) or (attitude.up and is_repeat(sample, last)):
            return self._tidy(now)
        step_s = now - shocks.heard_at
        if not railed:
            attitude.add(sample)
        tilt = attitude.tilt_degrees
        shocks.add(sample, step_s, tilt)
        if abs(tilt - self._leant_degrees) > LEANING_DEGREES:
            self._leant_degrees = tilt
            self._scale.drift.lean()
        if step_s > SILENT_S:
            self._woke_at = now
        self._bumps.add(sample, weighed=not self._scale.is_silent(now))
        if self._tipped:
            self._tipped = tilt > self._settings.tip_degrees - REARM_DEGREES
        elif tilt > self._settings.tip_degrees and attitude.trusted:
            self._tipped = True
            self._bumps.shake(now)
            why = f"The tower leant past {self._settings.tip_degrees:g}°."
            return Event(event="tipped", at=now, known_at=now, why=why)
        return self._tidy(now) if self._scale.stir or self._bumps.began_at is not None else None

    def _tidy(self, now: float) -> Event | None:
        """Tells what the scale has left untold."""
        stir, silent = self._scale.stir, self._scale.is_silent(now)
        if stir is None or (silent and stir.fall is None):
            return self._bumps.end(now, weighed=not silent, told_at=self._told_at)
        if silent and stir.fall:
            first, stir.fall, self._told_at = stir.fall, None, now
            why = "A piece fell, and the scale went silent before it had weighed how much."
            return doubted(Event(event="fell", at=first.at, known_at=now, unseen=True), why)
        return None
