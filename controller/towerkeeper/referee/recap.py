"""How steady each placement was, and the recap of a whole game. None of it affects the result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec import Struct

from towerkeeper.games.judge import counted
from towerkeeper.referee.call_log import CallLog
from towerkeeper.rules import Fell, Placed, State


class Point(Struct, frozen=True):
    """A move that changed the tower."""

    height: int
    player: str | None = None
    """Who made it, if it is a placement and the rig knows whose turn it was."""
    steadiness: int | None = None
    tilt_degrees: float = 0.0
    fell: int = 0


class Highlight(Struct, frozen=True):
    label: str
    player: str | None
    detail: str


class Recap(Struct, frozen=True):
    points: tuple[Point, ...]
    steadiness: dict[str, int]
    """Each player's mean."""
    highlights: tuple[Highlight, ...]

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(f"{each.label}: {each.player or each.detail}." for each in self.highlights)


def recap_of(log: CallLog) -> Recap:
    points, scores = tuple(_points(log)), defaultdict(list)
    for point in points:
        if point.player and point.steadiness is not None:
            scores[point.player].append(point.steadiness)
    means = {player: round(fmean(each)) for player, each in scores.items()}
    return Recap(points, means, tuple(_highlights(log, points, means)))


def _points(log: CallLog) -> Iterator[Point]:
    for number, move, before, after in log.played():
        if isinstance(move, Placed):
            yield Point(after.height, _player(log, number, before), *log.placements.get(number, ()))
        elif isinstance(move, Fell) or after.height != before.height:
            yield Point(after.height, fell=move.count if isinstance(move, Fell) else 0)


def _player(log: CallLog, number: int, before: State) -> str | None:
    """Whose placement that call was. A six that the rig only inferred from it belongs to nobody."""
    for later in reversed(log.calls):
        if later.handover and later.handover.since <= number < later.number:
            return later.handover.player
    return before.turn if log.around(number)[0].turn_known else None


def _highlights(log: CallLog, points: Sequence[Point], means: dict[str, int]) -> Iterator[Highlight]:
    if measured := [point for point in points if point.steadiness is not None]:
        steadiest = max(means, key=means.__getitem__) if len(means) > 1 else None
        mean = means[steadiest] if steadiest else round(fmean(point.steadiness or 0 for point in measured))
        yield Highlight("Steadiest hand" if steadiest else "Steadiness", steadiest, f"{mean} out of 100")
        # A tower that cannot lean comes nearest to falling under the roughest placement.
        closest = max(measured, key=lambda point: (point.tilt_degrees, -(point.steadiness or 0)))
        lean = closest.tilt_degrees
        detail = f"a lean of {lean:.0f} degrees" if lean else f"a steadiness of {closest.steadiness}"
        yield Highlight("Closest call", closest.player if steadiest else None, detail)
    if falls := [move for _, move, _, _ in log.played() if isinstance(move, Fell) and move.count > 1]:
        biggest = max(falls, key=lambda fall: fall.count)
        yield Highlight("Biggest fall", None, counted(biggest.count, biggest.piece))
