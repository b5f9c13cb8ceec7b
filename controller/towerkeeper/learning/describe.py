"""Internal: a profile in words."""

import math

import numpy as np

from towerkeeper.detect import Profile
from towerkeeper.detect.vectors import ZERO


def describe(profile: Profile) -> list[str]:
    lines = [f"A {piece.replace('-', ' ')}: {grams:.2f} g" for piece, grams in profile.grams.items()]
    if profile.piece_grams:
        lines.append(f"Lightest piece: {profile.piece_grams:.2f} g")
    if profile.noise_grams is not None:
        shaken = f"shaken after {profile.shaking_share or 0:.0%} of calls"
        lines.append(f"Scale: {profile.noise_grams:.2f} g of noise, {shaken}")
    if any(profile.offset_g):
        lines.append(f"Accelerometer's offset: {math.hypot(*profile.offset_g):.2f} g")
    if profile.up:
        lines.append(f"Wire's drag: {drag_grams(profile, 1):.3f} g for each degree of lean")
    return lines


def drag_grams(profile: Profile, degrees: float) -> float:
    """What the wire adds at this lean, in the worst direction. Its part along the upright adds little."""
    angle, up = math.radians(degrees), profile.up or ZERO
    across, along = math.hypot(*np.cross(profile.drag_grams, up)), abs(np.dot(profile.drag_grams, up))
    return float(across * math.sin(angle) + along * (1 - math.cos(angle)))
