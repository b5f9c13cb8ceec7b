"""Internal: finds the drops in weight that are worth measuring before it has settled, or that it hides."""

from statistics import median

from towerkeeper.detect.lookback import LONGEST_FLIGHT_S, RING_S, Drop, Lookback
from towerkeeper.detect.signal.settling import CHANGE_PIECES, STIR_PIECES, WHOLE_PIECES
from towerkeeper.detect.signal.window import mean, smooth, spread

GONE = ((0.08, 0.6), (0.2, 1.5))
"""Seconds, and the scatter allowed over them as a share of the loss. Ringing alone scatters far more."""

SLIDE_DEGREES = 8.0
"""No wood or plastic slides on less."""

HOLDING_S = 0.5
"""A finger that has pressed for less has not held the tower over. It is getting its grip."""

THUMP_G = 0.1
"""What a slow scale leaves of a jolt this hard may come to a piece's weight."""


def loss_in_flight(past: Lookback) -> Drop | None:
    """Weight that has only just gone, and not because the whole rig is sinking."""
    if (gone := _gone(past)) is None:
        return None
    since_s, grams = gone
    drop = past.drop(0.0, grams)
    if drop is None or not past.now - 2 * (LONGEST_FLIGHT_S + RING_S) < drop.gone_at <= since_s + past.lag_s:
        return None
    return None if past.sank(since_s, past.now, -grams) else drop


def fumble(past: Lookback) -> Drop | None:
    """The weight is back where it was after a piece's worth came and went, and a ringing has just begun."""
    piece, recent = past.settings.piece_grams, past.grams(past.now - 2 * RING_S)
    flight, landing = recent[: len(recent) // 2], recent[len(recent) // 2 :]
    if not past.tape.fast or not flight:
        return None
    if spread(landing) < 1.5 * max(spread(flight), past.noise.grams):
        return None
    # A lift passes through the old weight too, but does not stay there.
    if max(abs(mean(flight)), spread(flight), abs(mean(landing)) / 2) > STIR_PIECES * piece:
        return None
    return hidden_drop(past, 0.0, gained=False) if past.peak_grams() > WHOLE_PIECES * piece else None


def hidden_drop(past: Lookback, grams: float, gained: bool) -> Drop | None:
    """A step down to the settled weight: fingers that let go, or a piece that fell from them."""
    # What went may have been the lightest piece, or much of all that the scale bore.
    piece = past.settings.piece_grams
    steps = sorted({piece, piece if gained else max(piece, past.peak_grams() / 2)})
    drops = (past.drop(grams + step, grams) for step in steps)
    return next((drop for drop in drops if drop and _is_step(past, drop)), None)


def step_under_hand(past: Lookback, release: Drop) -> Drop | None:
    """A pawn that slid off while a finger held the tower over, before the finger itself eased off."""
    tilts = past.shocks.tilts(past.since_s, release.left_at)
    if not (past.settings.tower.rocks and tilts):
        return None
    if max(tilts) < min(tilts[0] + SLIDE_DEGREES, past.settings.tip_degrees):
        return None
    held_from = max(past.since_s, past.began_at + HOLDING_S)
    width, readings = past.tape.count(RING_S, 2), past.grams(held_from, release.left_at)
    means = smooth(readings, width)
    steps = [
        (top - bottom, at, bottom) for at, (top, bottom) in enumerate(zip(means, means[width:], strict=False))
    ]
    grams, at, bottom = max(steps, default=(0.0, 0, 0.0))
    if grams < CHANGE_PIECES * past.settings.piece_grams:
        return None
    start_s = held_from + at * past.tape.period_s
    return past.drop(bottom + grams, bottom, start_s + 3 * width * past.tape.period_s, start_s)


def _gone(past: Lookback) -> tuple[float, float] | None:
    """Since when, and by how much, the weight has been down in a way that no ringing explains."""
    tape = past.tape
    least = CHANGE_PIECES * past.settings.piece_grams + past.noise.tremor_grams
    for seconds, ringing in GONE if tape.fast else GONE[:1]:
        count = min(tape.count(seconds, 3 if tape.spiky or _thumped(past) else 2), len(tape.grams))
        readings = tape.grams[-count:]
        loss = past.level - mean(readings)
        if loss < least or (middle := past.level - median(readings)) < least:
            continue
        # With its peaks thrown out as corrupt, ringing would look like a loss.
        whole = past.now - tape.times[-count] < (count + 0.5) * tape.period_s
        if tape.fast and whole and spread(readings) < ringing * loss:
            return tape.times[-count], -middle
        # A slow scale gives too few readings to average. A shaken table's would be on their way back.
        losses = [past.level - grams for grams in readings]
        if not tape.fast and min(losses) > least and losses[-1] > 0.85 * max(losses):
            return tape.times[-count], -(middle if tape.spiky else losses[-1])
    return None


def _thumped(past: Lookback) -> bool:
    """Whether the table shakes so hard that a slow scale may read this light twice in a row."""
    if past.tape.fast:
        return False
    lost_pieces = (past.level - past.tape.grams[-1]) / past.settings.piece_grams
    return past.shocks.peak_g(past.now - 1.5 * past.lag_s, past.now) > THUMP_G * lost_pieces


def _is_step(past: Lookback, drop: Drop) -> bool:
    """Whether the weight stood above the step and then stayed at its foot, unlike ringing or tremor."""
    middle = drop.top - drop.grams / 2
    before = sorted(past.grams(drop.left_at - 2 * RING_S - past.lag_s, drop.left_at))
    after = past.grams(drop.gone_at + past.lag_s, drop.gone_at + LONGEST_FLIGHT_S + past.lag_s)
    if not before or not after or before[len(before) // 5] < middle:
        return False
    in_flight = after[: (len(after) + 1) // 2]
    return min(mean(after), median(in_flight)) - drop.bottom < 0.1 * drop.grams + 0.25 * spread(after)
