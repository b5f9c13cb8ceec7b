"""Internal: what players' corrections say about the detector's events, and about their pieces' weights."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from statistics import median
from typing import Literal, NamedTuple

from towerkeeper.detect import Event
from towerkeeper.games import Game
from towerkeeper.recordings.truth import Truth
from towerkeeper.referee.corrections import Correction
from towerkeeper.referee.scoresheet import Scoresheet
from towerkeeper.rules import Fell, Placed, Removed

Action = Literal["place", "lift", "knock", "touch", "undone"]

ENOUGH_WEIGHINGS = 3
"""Then one odd piece, or one wrong answer, cannot move the median."""

LAST_WEIGHINGS = 9

SAME_WEIGHT = 0.05
"""Pieces of one mould differ by this share."""

LEAD_S, TAIL_S = 2.0, 0.7
"""A call's span in a truth, before its event and after it."""


class Label(NamedTuple):
    event: Event
    action: Action
    """What players say it was. With `touch` nothing came or went."""


def labels_of(correction: Correction, lowered: bool, piece_grams: float) -> list[Label]:
    """`lowered` says whether the correction left the tower lower."""
    events, how = correction.events, correction.how
    fall = any(isinstance(move, Fell) for move in correction.moves)
    falls = [event for event in events if event.event == "fell"]
    if how == "undo":
        # Players also undo a right call, to let a child try again, so this does not say what happened.
        return [Label(event, "undone") for event in events]
    if how == "tare":
        return []  # It says how the table stands, and not how it came to.
    if fall or (how == "amend" and lowered):
        fallen = falls or (sorted(events, key=lambda event: event.grams)[:1] if fall else [])
        return [Label(event, "knock") for event in fallen]
    return [Label(event, _by_hand(event, piece_grams)) for event in events]


def missed(correction: Correction, near: Event) -> list[Label]:
    """Players called what the rig had not. `near` is its best guess at when that was."""
    actions: dict[type, Action] = {Fell: "knock", Placed: "place", Removed: "lift"}
    called = [actions[type(move)] for move in correction.moves if type(move) in actions]
    return [Label(near, action) for action in called[-1:]]


def truths(told: Iterable[Event], labels: Iterable[Label], piece_grams: float) -> list[Truth]:
    """What players said, and beside it each sure call that they let stand."""
    stood = (Label(e, "knock" if e.event == "fell" else _by_hand(e, piece_grams)) for e in told if e.sure)
    known = {label.event.known_at: label for label in (*stood, *labels) if not label.event.unseen}
    ordered = sorted(known.values(), key=lambda label: label.event.at)
    lines: list[Truth] = []
    for (event, action), after in zip(ordered, [*ordered[1:], None], strict=False):
        start = max(event.at - LEAD_S, lines[-1].end if lines else 0.0)
        end = min(event.known_at + TAIL_S, (event.at + after.event.at) / 2 if after else float("inf"))
        weighed = action not in ("touch", "undone") and abs(event.grams) > piece_grams / 2
        lines.append(
            Truth(
                start=round(start, 3),
                end=round(end, 3),
                action=action,
                net_grams=round(event.grams, 3) if weighed else None,
                fell_at=round(event.at, 3) if action == "knock" else None,
            )
        )
    return lines


def reweighed(sheet: Scoresheet, game: Game, in_force: Mapping[str, float]) -> dict[str, float]:
    """Each kind of piece that has gone on in this game at another weight than the one in force."""
    weighings = defaultdict(list)
    for piece, grams in _weighings(sheet, game):
        weighings[piece].append(grams)
    return {
        piece: round(median(grams[-LAST_WEIGHINGS:]), 3)
        for piece, grams in weighings.items()
        if len(grams) >= min(ENOUGH_WEIGHINGS, game.handfuls.get(piece, 1))
        and differ(grams[-LAST_WEIGHINGS:], in_force[piece])
    }


def differ(weighings: Sequence[float], grams: float) -> bool:
    """Whether three in four of them are off, and all to one side. A wire's drag scatters them to both."""
    ranked, odd = sorted(weighings), len(weighings) // 4
    return ranked[odd] > grams * (1 + SAME_WEIGHT) or ranked[-1 - odd] < grams * (1 - SAME_WEIGHT)


def _weighings(sheet: Scoresheet, game: Game) -> Iterator[tuple[str, float]]:
    """Of the placements that stand, and that the scale had on their own."""
    weighed = {line.depth: line.grams for line in sheet.ledger.lines}
    for made, depth in zip(sheet.calls, accumulate(len(made.moves) for made in sheet.calls), strict=True):
        match [move for move in made.moves if isinstance(move, (Placed, Removed, Fell))], weighed.get(depth):
            case [Placed(piece=piece, count=count)], float(grams) if grams > 0:
                piece = piece or (next(iter(game.grams)) if len(game.grams) == 1 else "")
                if piece in game.grams:
                    yield piece, grams / count


def _by_hand(event: Event, piece_grams: float) -> Action:
    return "touch" if abs(event.grams) < piece_grams / 2 else "place" if event.grams > 0 else "lift"
