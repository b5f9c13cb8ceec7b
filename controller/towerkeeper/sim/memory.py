"""Internal: what a virtual table needs to stand again as it stood. Hands and acts under way are not kept."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from towerkeeper.sim.pieces import Piece

_Small = Annotated[float, Meta(ge=-1e4, le=1e4)]


class StandMemory(Struct, frozen=True):
    """All that has moved the sensors' zeros."""

    slope_degrees: _Small = 0.0
    strain_grams: _Small = 0.0
    warmth: _Small = 0.0
    age_s: float = 0.0


class TableMemory(Struct, frozen=True, kw_only=True):
    game: str
    pieces: list[Piece]
    on_plate: list[Piece]
    stand: StandMemory
    own: dict[str, Any] = field(default_factory=dict)
    """Whatever else a game's table keeps."""
