"""Internal: measures the moments around a drop in weight. Nothing here decides.

Most measures are logarithms of a ratio to what noise, the room or the hand would explain, so that they
mean the same on a quiet cell and a noisy one, under a pawn and under a pint.
"""

import math
from itertools import groupby, pairwise

from towerkeeper.detect.evidence import Measures
from towerkeeper.detect.landing import HAND_G_PER_GRAM, background, listen
from towerkeeper.detect.lookback import RING_S, SHORTEST_FLIGHT_S, Drop, Lookback
from towerkeeper.detect.signal.noise import slow_part
from towerkeeper.detect.signal.window import mean, smooth, spread

GRIP_S = 0.5
"""Fingers close on a piece within this time before they lift it."""

BLIP_S = 0.06
"""The finger that knocks a piece off is on it for no longer, and is no grip."""

FINEST_SHARE = 0.01
"""However quiet the cell, a smaller share of a piece means nothing."""

SWING_S = 2.0
"""A tower swings from upright to its furthest within this time."""

SHAPELESS_SHARE = 0.4
"""Under more noise than this share of a step, any reading may cross it, so it cannot be timed."""

QUICKEST_S = 0.005
"""No converter shows a step in less."""


def around_drop(past: Lookback, drop: Drop) -> Measures:
    hand_grams = max([0.0, *past.borne(drop.left_at - GRIP_S, drop.left_at - BLIP_S)])
    # A hand that lifts a load stirs the rig with all of it.
    borne_grams = hand_grams + drop.grams
    touched_at = max(past.began_at, drop.left_at - 3 * GRIP_S)
    calm_s = min(touched_at - RING_S, drop.left_at - 2 * RING_S) - past.lag_s
    return (
        _before(past, drop)
        | _going(past, drop)
        | _jolts(past, drop, calm_s, borne_grams)
        | _after(past, drop, calm_s, borne_grams)
        | _leaning(past, drop.left_at - GRIP_S - past.lag_s, drop.gone_at)
    )


def under_hand(past: Lookback) -> Measures:
    """A tower that rocks can shed a pawn at any time while a finger holds it over."""
    if not past.settings.tower.rocks:
        return {}
    heard = listen(past, past.since_s + RING_S, past.now - RING_S, past.began_at - RING_S, past.peak_grams())
    measures = _leaning(past, past.since_s, past.now)
    if heard:
        measures["clash"] = math.log1p(math.hypot(*heard.values()))
    return measures


def _floor_grams(past: Lookback) -> float:
    return FINEST_SHARE * past.settings.piece_grams + past.noise.tremor_grams


def _before(past: Lookback, drop: Drop) -> Measures:
    tape, floor = past.tape, _floor_grams(past)
    blip_s = BLIP_S if tape.fast else 0.0
    readings = past.borne(drop.left_at - GRIP_S - past.lag_s, drop.left_at - blip_s)
    if len(hand := slow_part(readings, tape.period_s)) < 2:
        return {}
    last = hand[-tape.count(GRIP_S / 3, 3) :]
    measures = {"press": math.log1p(max(*hand, 0.0) / floor), "unrest": math.log1p(spread(last) / floor)}
    # For how long, up to the drop itself, the weight stood clear of the level without a break.
    clear = (
        grams > 2 * (floor + past.noise.grams) for grams in past.borne(drop.left_at - GRIP_S, drop.left_at)
    )
    run = max((len(list(run)) for pressed, run in groupby(clear) if pressed), default=0)
    measures["grip"] = math.log1p(max(run - 1, 0) * tape.period_s / BLIP_S)
    if tape.fast:
        measures["alone"] = _alone(past, readings)
    return measures


def _alone(past: Lookback, readings: list[float]) -> float:
    """From 0 to 1, how much the weight at some time looked like one more piece, with no hand on it."""
    piece, width = past.settings.piece_grams, past.tape.count(RING_S, 4)
    steady = past.noise.grams + 2 * FINEST_SHARE * piece

    def likeness(run: list[float]) -> float:
        pieces = mean(run) / piece
        # Pawns are all alike. Other towers' pieces may weigh anything more.
        off = abs(pieces - 1) if past.settings.tower.rocks else max(1 - pieces, 0.0)
        return 1 / (1 + (off / 0.15) ** 2 + max(spread(run) / steady - 1, 0.0) ** 2)

    return max(
        (likeness(readings[at : at + width]) for at in range(len(readings) - width, -1, -2)), default=0.0
    )


def _going(past: Lookback, drop: Drop) -> Measures:
    tape, took_s = past.tape, max(drop.gone_at - drop.left_at, QUICKEST_S)
    measures = {"heft": math.log(drop.grams)}
    if past.settings.tower.rocks:
        measures["several"] = math.log(drop.grams / past.settings.piece_grams)
    measures["prelude"] = math.log1p(max(min(drop.left_at - past.began_at, 2 * GRIP_S), 0.0) / BLIP_S)
    if not tape.fast:
        return measures | {"fading": math.log(took_s / tape.period_s)}
    last = past.grams(drop.left_at - RING_S, drop.left_at) or [drop.top]
    push_grams = max(mean(last) - drop.top, 0.0)
    measures["push"] = math.log1p(push_grams / (_floor_grams(past) + 0.03 * drop.grams))
    heard = len(past.grams(drop.left_at, drop.gone_at)) >= took_s / tape.period_s - 2
    if heard and past.noise.grams < SHAPELESS_SHARE * drop.grams:
        measures["going"] = math.log(took_s)
        # Fingers that pressed hard have further to go, and pass the piece's own weight all the faster.
        measures["easing"] = math.log(took_s * (1 + 2 * push_grams / drop.grams))
    readings = past.grams(drop.left_at - BLIP_S, drop.gone_at + 2 * tape.period_s)
    if len(readings) > 2:
        steps = [after - before for before, after in pairwise(readings)]
        # A hand's curve turns gently. A knocked piece chatters from one reading to the next.
        turns = (min(abs(a), abs(b)) for a, b in pairwise(steps) if a * b < 0)
        chatter = max(turns, default=0.0) / (2 * past.noise.grams + 0.05 * drop.grams + 0.3 * push_grams)
        measures["ragged"] = math.log1p(chatter)
    return measures


def _jolts(past: Lookback, drop: Drop, calm_s: float, borne_grams: float) -> Measures:
    shocks = past.shocks
    start_s, end_s = drop.left_at - RING_S - past.lag_s, min(drop.gone_at + SHORTEST_FLIGHT_S, past.now)
    if not shocks.covers(start_s, end_s) or math.isinf(shocks.threshold_g):
        return {}
    hand_g = HAND_G_PER_GRAM * borne_grams
    usual_g = max(background(shocks.peak_g, calm_s), shocks.threshold_g / 2) + hand_g
    usual_twist_g = background(shocks.twist_g, calm_s) + shocks.threshold_g / 8 + hand_g / 2
    first_s, last_s = past.landing_window(drop)
    return {
        "jolt": math.log1p(shocks.peak_g(start_s, end_s) / usual_g),
        "twist": math.log1p(shocks.twist_g(start_s, end_s) / usual_twist_g),
        "impact": math.log1p(shocks.impact(first_s, last_s, usual_g)),
    }


def _after(past: Lookback, drop: Drop, calm_s: float, borne_grams: float) -> Measures:
    first_s, last_s = past.landing_window(drop)
    heard = listen(past, first_s, last_s, calm_s, borne_grams, drop.bottom)
    measures = {name: math.log1p(sigmas) for name, sigmas in heard.items()}
    if past.tape.fast and (after := smooth(past.grams(first_s, last_s + RING_S), 2)):
        # A table that rings swings both ways, and a hand that brushes the tower only presses.
        up, down = max(max(after) - drop.bottom, 0.0), max(drop.bottom - min(after), 0.0)
        before = smooth(past.grams(calm_s - GRIP_S, calm_s), 2)
        usual = 2 * max(spread(before), past.noise.grams) + 0.03 * borne_grams
        measures |= {"bounce": math.log1p(min(up, down) / usual), "brush": math.log1p(up / (down + usual))}
    return measures


def _leaning(past: Lookback, start_s: float, end_s: float) -> Measures:
    tilts = past.shocks.tilts(start_s, end_s) if past.settings.tower.rocks else []
    if not tilts:
        return {}
    earlier = past.shocks.tilts(min(start_s, end_s - SWING_S), end_s)
    return {"slope": max(tilts) / past.settings.tip_degrees, "swing": math.log1p(max(tilts) - min(earlier))}
