"""What lies on a virtual table, and what happens to it."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from msgspec import Struct, to_builtins

Where = Literal["tower", "plate", "table"]


class Spot(Struct, frozen=True, forbid_unknown_fields=True):
    """A point across the tower, seen from above."""

    x: float
    y: float

    def __post_init__(self) -> None:
        if not (-1 <= self.x <= 1 and -1 <= self.y <= 1):
            raise ValueError(f"A spot's x and y run from -1 to 1, not {self.x} and {self.y}")

    @classmethod
    def near(cls, point: complex) -> "Spot":
        return cls(min(max(point.real, -1.0), 1.0), min(max(point.imag, -1.0), 1.0))

    @property
    def point(self) -> complex:
        return complex(self.x, self.y)


MIDDLE = Spot(0.0, 0.0)


@dataclass(frozen=True, eq=False, slots=True)
class Piece:
    """Two pieces that look alike are still two pieces, so it compares by identity."""

    kind: str
    grams: float
    spot: Spot = MIDDLE
    level: int = 0
    ring: str | None = None
    label: str | None = None
    colour: str | None = None
    number: int | None = None
    turn_degrees: float = 0.0
    id: int = field(default_factory=lambda: Piece._last_id + 1)
    """Lets a picture follow it as it moves."""
    _last_id: ClassVar[int] = 0

    def __post_init__(self) -> None:
        if not 0 < self.grams < 1e6:
            raise ValueError(f"A piece cannot weigh {self.grams} g")
        Piece._last_id = max(Piece._last_id, self.id)  # It may come from a file.

    def as_json(self) -> dict[str, Any]:
        fields = to_builtins(self)
        spot = {axis: round(place, 3) for axis, place in fields.pop("spot").items()}
        return {**fields, **spot, "grams": round(self.grams, 2)}


class Deed(NamedTuple):
    """What really happened on the table. Calls are scored against it, and the referee never sees it."""

    what: Literal["placed", "removed", "fell", "tipped"]
    at: float
    """When the fingers let go, the piece came clear, it landed, or the tilt passed the limit."""
    pieces: tuple[Piece, ...] = ()
    grams: float = 0.0
    """The signed change of weight on the plate."""
    where: Where = "tower"
    """Where the pieces were put, were taken from, or landed."""


def weight(pieces: list[Piece]) -> float:
    return sum(piece.grams for piece in pieces)


def overhangs(load: list[Piece], supports: list[Piece], reach: float) -> bool:
    """Whether the load's centre of mass lies outside the box around its supports, grown by `reach`."""
    centre = sum(piece.grams * piece.spot.point for piece in load) / weight(load)
    xs = [piece.spot.x for piece in supports] or [0.0]
    ys = [piece.spot.y for piece in supports] or [0.0]
    beyond = min(xs) - centre.real, centre.real - max(xs), min(ys) - centre.imag, centre.imag - max(ys)
    return max(beyond) > reach
