"""Internal: what is measured of a disturbance, and what each measure means in words."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

Stage = Literal["going", "gone", "kept", "shaken", "felt"]
"""When the question "did something fall?" is put. Each has its own table in the model.

- going: weight has left, and whatever left may still be in the air.
- gone: the weight has settled lower.
- kept: it has settled as it was or higher, after a hand or a dip.
- shaken: the IMU was shaken, and the scale had nothing to say.
- felt: the IMU was shaken or leant, and there is no scale.
"""

Number = Annotated[float, Meta(ge=-1e3, le=1e3)]
"""Anything else in a file is damage."""

Measures = dict[str, Number]


class Evidence(Struct, frozen=True):
    """A measure that could not be taken is absent."""

    stage: Stage
    at: float
    known_at: float
    measures: Measures


class Meaning(NamedTuple):
    sign: Literal[1, -1]
    """1 if more of it can only speak for a fall, and -1 if only against. No fit may say otherwise."""
    of_fall: str
    of_hand: str


MEANINGS = {
    "press": Meaning(-1, "no hand pressed first", "a hand pressed first"),
    "grip": Meaning(-1, "no hand pressed first", "a hand pressed first"),
    "push": Meaning(-1, "no hand pressed first", "a hand pressed first"),
    "prelude": Meaning(-1, "the tower had stood untouched", "fingers were at work"),
    "unrest": Meaning(-1, "the tower had stood untouched", "fingers were at work"),
    "alone": Meaning(1, "a piece had just been left standing", "no piece had been left standing"),
    "going": Meaning(-1, "the weight went at once", "the weight was taken up gradually"),
    "easing": Meaning(-1, "the weight went at once", "the weight was taken up gradually"),
    "fading": Meaning(-1, "the weight went at once", "the weight was taken up gradually"),
    "ragged": Meaning(1, "the weight went with a clatter", "the weight went smoothly"),
    "heft": Meaning(-1, "so little can fall quietly", "so much cannot fall quietly"),
    "several": Meaning(1, "several pieces went together", "only one piece went"),
    "gain": Meaning(-1, "nothing stayed on", "the weight rose and held"),
    "dip": Meaning(1, "weight was gone for a moment", "no weight was missed"),
    "jolt": Meaning(1, "the tower was jolted", "nothing jolted the tower"),
    "twist": Meaning(1, "a blow came from the side", "nothing struck the tower"),
    "impact": Meaning(1, "something landed", "nothing landed"),
    "thud": Meaning(1, "something landed", "nothing landed"),
    "ring": Meaning(1, "something landed", "nothing landed"),
    "bounce": Meaning(1, "something landed", "nothing landed"),
    "clash": Meaning(1, "something landed", "nothing landed"),
    "brush": Meaning(-1, "no hand came after", "a hand brushed the tower after"),
    "slope": Meaning(1, "the tower was leaning", "the tower stood upright"),
    "swing": Meaning(1, "the tower swung out", "the tower did not swing"),
    "recoil": Meaning(1, "the tower sprang back", "the tower did not spring back"),
    "righted": Meaning(1, "the tower sprang back", "the tower did not spring back"),
    "fingering": Meaning(-1, "no hand was on the tower", "fingers were at work"),
    "blow": Meaning(-1, "the table was not bumped", "the table was bumped"),
    "rattle": Meaning(-1, "it was soon over", "the shaking went on"),
    "sideways": Meaning(1, "a blow came from the side", "the blow came from above"),
}
