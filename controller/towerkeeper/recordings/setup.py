"""`recording.toml`, which says what was on the table and how to read the sensors."""

import json
import math
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from towerkeeper.detect import Memory, Settings

FORMAT = 1
SETUP_FILE = "recording.toml"
TRUTH_FILE = "truth.jsonl"
DISPUTE_FILE = "dispute.json"
CALIBRATION_FILE = "calibration.json"
PROFILE_FILE = "profile.json"

TIP_DEGREES = (4, 80)
"""The least and the most that a tip can be."""

# The bounds also keep out nan and inf, which TOML, JSON and the command line all let in.
Grams = Annotated[float, Meta(ge=0.001, le=100_000)]
CountsPerGram = Annotated[float, Meta(ge=-1e9, le=1e9)]
TipDegrees = Annotated[float, Meta(ge=TIP_DEGREES[0], le=TIP_DEGREES[1])]
_Part = Annotated[float, Meta(ge=-1e4, le=1e4)]


class Setup(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    game: str
    piece_grams: Grams
    """The lightest piece."""
    counts_per_gram: CountsPerGram | None = None
    tip_degrees: TipDegrees = 14.0
    up: tuple[_Part, _Part, _Part] | None = None
    gyro_bias_dps: tuple[_Part, _Part, _Part] | None = None

    def __post_init__(self) -> None:
        if self.counts_per_gram is not None and abs(self.counts_per_gram) < 1e-6:
            raise ValueError("counts_per_gram cannot be 0")
        if self.up is not None and math.hypot(*self.up) < 1e-6:
            raise ValueError("up must point somewhere")

    @classmethod
    def of(cls, game: str, settings: Settings, memory: Memory) -> Self:
        """For the samples that a detector was given."""
        return cls(
            game=game,
            piece_grams=settings.piece_grams,
            counts_per_gram=settings.counts_per_gram,
            tip_degrees=settings.tip_degrees,
            up=memory.up,
            gyro_bias_dps=memory.gyro_bias_dps,
        )

    def as_toml(self) -> str:
        # JSON spells these strings, numbers and lists as TOML does.
        fields = msgspec.structs.asdict(self).items()
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields if value is not None)
