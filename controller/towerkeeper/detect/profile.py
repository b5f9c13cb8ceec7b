"""The measured facts of one rig, for one game."""

import math
from typing import Annotated

from msgspec import Meta, Struct

from towerkeeper.detect.events import Vector
from towerkeeper.detect.vectors import ZERO, dot

FORMAT = 1
# An IMU that points further than this from where it did has been moved, and its wire with it.
SAME_MOUNTING = math.cos(math.radians(25))

Grams = Annotated[float, Meta(gt=0, le=1e5)]


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An empty profile changes nothing."""

    format: int = FORMAT
    game: str = ""
    piece_grams: Grams | None = None
    """What the lightest piece truly weighs on this scale."""
    grams: dict[str, Grams] = {}
    """The same for each kind of piece that players have confirmed."""
    stated_grams: dict[str, Grams] = {}
    """What calibration and config said when `grams` was learnt. If that has changed, it is newer."""
    offset_g: Vector = ZERO
    """The accelerometer's."""
    drag_grams: Vector = ZERO
    """What the IMU's wire adds to the weight, for each radian of lean along the chip's axes."""
    up: Vector | None = None
    """How the IMU was mounted when the drag was measured."""
    noise_grams: Annotated[float, Meta(ge=0, le=1e9)] | None = None
    shaking_share: Annotated[float, Meta(ge=0, le=1)] | None = None
    """For how much of the time between moves the table shook the scale."""

    def drag_for(self, up: Vector) -> Vector:
        return self.drag_grams if self.up and dot(self.up, up) > SAME_MOUNTING else ZERO

    def __post_init__(self) -> None:
        if not (math.hypot(*self.offset_g) < 1 and math.hypot(*self.drag_grams, *self.up or ()) < 1e5):
            raise ValueError("its offset or its drag is out of all range")
