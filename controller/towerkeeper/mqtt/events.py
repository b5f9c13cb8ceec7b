"""Turns views and detector events into the messages of the `event` topic."""

from collections.abc import Iterator
from typing import Any

from towerkeeper.detect import Event
from towerkeeper.referee.view import View

# Home Assistant drops an event whose type it was not told of, so any other move is a `move`.
NAMED_MOVES = ("start", "roll", "placed", "removed", "fell", "undo")
EVENT_TYPES = (*NAMED_MOVES, "move", "tipped", "falling", "question", "over")


class GameEvents:
    def __init__(self, view: View) -> None:
        self.view = view
        self._falling = False

    def of(self, update: View | Event) -> list[dict[str, Any]]:
        found = list(self._calls(update) if isinstance(update, View) else self._alerts(update))
        return [
            {"event_type": kind, "game": self.view.state and self.view.state.game, **more}
            for kind, more in found
        ]

    def _calls(self, view: View) -> Iterator[tuple[str, dict[str, Any]]]:
        before, self.view = self.view, view
        self._falling &= view.serial == before.serial  # A start drops the detector, and its open fall.
        if view.state and view.call and (view.serial, view.moves) != (before.serial, before.moves):
            for word, move in {move.word(): move for move in view.call.moves}.items():
                more: dict[str, Any] = {
                    "text": view.call.text,
                    "source": view.call.source,
                    "move": move.as_json(),
                }
                more["move"].pop("seed", None)  # It would tell every roll to come.
                yield (word if word in NAMED_MOVES else "move"), more
            if view.state.over:
                yield "over", {"winners": view.state.winners, "losers": view.state.losers}
        if view.question and view.question.id != (before.question and before.question.id):
            yield "question", {"text": view.question.text}

    def _alerts(self, event: Event) -> Iterator[tuple[str, dict[str, Any]]]:
        """Once for each fall, and not while people set up or clear away."""
        known = event.event == "fell" and self._falling
        if event.event == "fell":
            self._falling = (known or event.sure) and not event.final
        view = self.view
        playing = view.state and not (view.state.over or view.paused or view.menu)
        if playing and event.sure and not known and event.event in ("tipped", "fell"):
            yield ("tipped" if event.event == "tipped" else "falling"), {"text": event.why}
