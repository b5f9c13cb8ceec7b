"""Internal: a profile in words: what it holds, and what its owner could change."""

import math
from collections.abc import Sequence

from towerkeeper.calibrate.findings import SURE_SIGMAS
from towerkeeper.detect import Profile
from towerkeeper.detect.signal.vectors import ZERO, cross, dot
from towerkeeper.recordings.truth import Scored

LEAN_DEGREES, DRAG_PIECES = 10, 0.25
"""A wire that adds this much at an ordinary lean is worth a word."""

SHAKING_SHARE = 0.2

DOUBTED_SHARE = 1 / 3
"""Of the knocks, or of the lifts."""


def learnt(profile: Profile) -> list[str]:
    lines = [f"A {piece.replace('-', ' ')}: {grams:.2f} g" for piece, grams in profile.grams.items()]
    if profile.piece_grams:
        lines.append(f"Lightest piece: {profile.piece_grams:.2f} g")
    if profile.noise_grams is not None:
        shaken = f"shaken after {profile.shaking_share or 0:.0%} of calls"
        lines.append(f"Scale: {profile.noise_grams:.2f} g of noise, {shaken}")
    if any(profile.offset_g):
        lines.append(f"Accelerometer's offset: {math.hypot(*profile.offset_g):.2f} g")
    if profile.up:
        lines.append(f"Wire's drag: {_drag_grams(profile, 1):.3f} g for each degree of lean")
    return lines


def advice(profile: Profile, piece_grams: float, calls: Sequence[Scored]) -> list[str]:
    notes = []
    if (drag := _drag_grams(profile, LEAN_DEGREES)) > DRAG_PIECES * piece_grams:
        notes.append(
            f"The IMU's wire drags: {drag:.1f} g at a lean of {LEAN_DEGREES}°. "
            "Give it a slack loop, or use a thinner one, and drill again."
        )
    if (profile.shaking_share or 0) > SHAKING_SHARE:
        notes.append(
            f"The table shook the scale after {profile.shaking_share:.0%} of the steps. "
            "Use a firmer table, or one away from where people walk."
        )
    if SURE_SIGMAS * (profile.noise_grams or 0) > piece_grams:
        notes.append(
            f"The scale has {profile.noise_grams:.2f} g of noise, against a piece of {piece_grams:.1f} g. "
            "Twist the cell's wires, and keep them away from mains leads and motors."
        )
    if _doubted(calls, "knock"):
        notes.append("Falls are hard to feel here. Take away any cloth or mat, so that pieces land hard.")
    if _doubted(calls, "lift"):
        notes.append("Lifts look like falls here. Grip a piece first, and then lift it straight up.")
    return notes


def _drag_grams(profile: Profile, degrees: float) -> float:
    """In the worst direction. A lean hardly moves the upright along itself, so that part adds little."""
    angle, up = math.radians(degrees), profile.up or ZERO
    across, along = math.hypot(*cross(profile.drag_grams, up)), abs(dot(profile.drag_grams, up))
    return across * math.sin(angle) + along * (1 - math.cos(angle))


def _doubted(calls: Sequence[Scored], action: str) -> bool:
    doubted = [call.verdict != "right" for call in calls if call.truth.action == action]
    return sum(doubted) > DOUBTED_SHARE * len(doubted)
