"""Internal: listens, with both sensors, for something that strikes the table."""

import math
from collections.abc import Callable
from functools import partial

from towerkeeper.detect.lookback import Lookback
from towerkeeper.detect.signal.ringing import CYCLE_S, Ring, rings

NOISE_SIGMAS = 3.5
"""Noise alone matches a ringing about this well, somewhere in the time that a piece is in the air."""

LISTEN_S = 0.2
"""A ringing has little left to give after this."""

BEAT_S = 0.8
"""Music and footsteps repeat within this time, so a shake just before is likely to come again."""

HAND_RING = 0.06
"""A hand that lets go rings the scale by no more than this share of how hard it pressed."""

HAND_G_PER_GRAM = 0.0005
"""And it shakes the plate in proportion too."""

Ear = Callable[[float, float], list[Ring]]


def listen(
    past: Lookback, first_s: float, last_s: float, calm_s: float, hand_grams: float, rest: float | None = None
) -> dict[str, float]:
    """The loudest fresh ringing in this stretch, in sigmas: the scale's `ring`, and the IMU's `thud`.

    What shook the table before `calm_s` counts as noise. `rest` is the weight that it rings about, if known.
    """
    tape, shocks = past.tape, past.shocks
    noise_grams = max(past.noise.grams, 0.02 * past.settings.piece_grams)

    def weigh(start_s: float, end_s: float) -> list[Ring]:
        # The newest readings may yet turn out to be spikes.
        span = slice(tape.index(start_s), min(tape.index(end_s), len(tape.times) - 2 * tape.spiky))
        readings = tape.grams[span]
        if rest is not None and start_s > calm_s and readings:
            # Ringing goes as far down as up. Whatever stands higher is a hand's brush.
            most = 2 * (past.level + rest) - min(readings)
            readings = [min(grams, most) for grams in readings]
        return rings(tape.times[span], readings, noise_grams)

    def feel(start_s: float, end_s: float) -> list[Ring]:
        return rings(*shocks.heaves(start_s, end_s), shocks.noise_g)

    def loudest(name: str, ear: Ear, hand_size: float) -> float:
        fresh = [
            ring
            for ring in ear(first_s - 1.5 * CYCLE_S, last_s + LISTEN_S)
            if ring.fresh and ring.at < last_s
        ]
        sigmas = max(
            (ring.sigmas * ring.size / math.hypot(ring.size, hand_size) for ring in fresh), default=0.0
        )
        if sigmas < NOISE_SIGMAS:
            return sigmas
        known, key = past.stir.backgrounds, (name, round(calm_s, 1))
        if key not in known:
            known[key] = background(partial(_sigmas, ear), calm_s)
        return max(sigmas / max(known[key] / NOISE_SIGMAS, 1.0), NOISE_SIGMAS)

    heard = {}
    if tape.fast:
        heard["ring"] = loudest("ring", weigh, HAND_RING * hand_grams)
    if shocks.covers(first_s, min(last_s, past.now)) and math.isfinite(shocks.noise_g):
        heard["thud"] = loudest("thud", feel, HAND_G_PER_GRAM * hand_grams / 2)
    return heard


def background(measure: Callable[[float, float], float], end_s: float) -> float:
    """What else was shaking the table before `end_s`: just then, or again and again."""
    repeated = min(measure(end_s - BEAT_S, end_s), measure(end_s - 2 * BEAT_S, end_s - BEAT_S))
    return max(measure(end_s - LISTEN_S, end_s), repeated)


def _sigmas(ear: Ear, start_s: float, end_s: float) -> float:
    return max((ring.sigmas for ring in ear(start_s - CYCLE_S, end_s + CYCLE_S)), default=0.0)
