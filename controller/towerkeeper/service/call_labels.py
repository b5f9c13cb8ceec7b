"""Internal: turns the calls that stood, and players' corrections, into the truth of a game's recording."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Literal, NamedTuple

from towerkeeper.detect import Event
from towerkeeper.recordings.truth import Truth
from towerkeeper.referee.call_log import CallLog, Correction
from towerkeeper.rules import Fell, Move, Placed, Removed

Action = Literal["place", "lift", "knock", "touch", "undone"]
"""With `touch` nothing came or went. `undone` does not say what happened: players also take back a right
call, to let a child try again. So `score` counts it as wrong, and nothing is learnt from it."""

ACTIONS: dict[type[Move], Action] = {Placed: "place", Removed: "lift", Fell: "knock"}

LEAD_S, TAIL_S = 2.0, 0.7
"""How far a line of the truth reaches before its event, and after it."""

NOTICED_S = 10.0
"""A call by hand comes within this time of the move that it is about."""


class Label(NamedTuple):
    event: Event
    action: Action
    missed: bool = False
    """The detector told nothing, so the event is only a guess at the time."""


class CallLabels:
    """The labels of one game. A later label for an event replaces an earlier one."""

    def __init__(self, piece_grams: float, call_log: CallLog | None) -> None:
        self._piece_grams = piece_grams
        self._labels: dict[float, Label] = {}
        """By the time of the event, which all lines of one fall share."""
        self._seen = call_log.last.number if call_log else 0
        self._height = call_log.match.state.height if call_log else 0
        self._by_hand: dict[int, Correction] = {}
        """The calls by hand that stand, by number. The referee reports only the undoing of its own."""

    def see(self, event: Event) -> None:
        """A sure event stands until players say otherwise."""
        if not (event.final and event.event in ("placed", "removed", "fell")):
            return
        action = "knock" if event.event == "fell" else self._by_weight(event)
        for at, label in list(self._labels.items()):
            if label.missed and label.action == action and event.known_at - label.event.known_at < NOTICED_S:
                del self._labels[at]  # Players called it before they did it.
        if event.sure:
            self._labels.setdefault(event.at, Label(event, action))

    def follow(
        self, call_log: CallLog, corrections: Sequence[Correction], disturbance: Event
    ) -> list[Correction]:
        """Takes in a commit, and returns an undo for each call by hand that it took back.

        `disturbance` spans from the table's last disturbance until now.
        """
        standing = call_log.standing.number if call_log.standing else 0
        undone = [self._by_hand.pop(number) for number in list(self._by_hand) if number > standing]
        lowered, self._height = call_log.match.state.height < self._height, call_log.match.state.height
        for correction in (*undone, *corrections):
            labels = self._corrected(correction, lowered, disturbance)
            self._add(labels)
            if correction.how == "call":
                events = tuple(label.event for label in labels)
                self._by_hand[standing] = correction._replace(how="undo", events=events)
        for call in call_log.calls:
            if call.number > self._seen:
                self._add(self._called(call.events, call.moves))
        self._seen = call_log.last.number
        return undone

    def truths(self) -> list[Truth]:
        """For any thread. The times and grams are the detector's."""
        labels = [label for _, label in sorted(self._labels.copy().items()) if not label.event.unseen]
        lines: list[Truth] = []
        for (event, action, _), after in zip(labels, [*labels[1:], None], strict=False):
            end = min(event.known_at + TAIL_S, (event.at + after.event.at) / 2 if after else inf)
            weighed = action not in ("touch", "undone") and abs(event.grams) > self._piece_grams / 2
            lines.append(
                Truth(
                    start=round(max(event.at - LEAD_S, lines[-1].end if lines else 0.0), 3),
                    end=round(end, 3),
                    action=action,
                    net_grams=round(event.grams, 3) if weighed else None,
                    fell_at=round(event.at, 3) if action == "knock" else None,
                )
            )
        return lines

    def _add(self, labels: Iterable[Label]) -> None:
        self._labels |= {label.event.at: label for label in labels}

    def _corrected(self, correction: Correction, lowered: bool, disturbance: Event) -> list[Label]:
        how, events, moves = correction.how, correction.events, correction.moves
        if how == "undo":
            return [Label(event, "undone") for event in events]
        if how == "tare":
            return []  # It says how the table stands, and not what happened to it.
        if how == "call" and not events:
            called = [ACTIONS[type(move)] for move in moves if type(move) in ACTIONS]
            return [Label(disturbance, action, missed=True) for action in called[-1:]]
        if how == "amend" and lowered:
            return [Label(event, "knock") for event in events if event.event == "fell"]
        return self._called(events, moves)

    def _called(self, events: Sequence[Event], moves: Sequence[Move]) -> list[Label]:
        fallen: Sequence[Event] = ()
        if any(isinstance(move, Fell) for move in moves):
            fallen = [e for e in events if e.event == "fell"] or sorted(events, key=lambda e: e.grams)[:1]
        return [Label(event, "knock" if event in fallen else self._by_weight(event)) for event in events]

    def _by_weight(self, event: Event) -> Action:
        return "touch" if abs(event.grams) < self._piece_grams / 2 else "place" if event.grams > 0 else "lift"
