"""Internal: the replay of this game's last fall: whose it was, the weight and tilt around it, and why."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from towerkeeper.detect import Event
from towerkeeper.files import convert, read_json
from towerkeeper.referee.call_log import CallLog, LoggedCall
from towerkeeper.referee.view import View
from towerkeeper.rules import Amend, Fell, State
from towerkeeper.service.core import Core
from towerkeeper.service.messages import Samples
from towerkeeper.service.plugin_guard import GameBug
from towerkeeper.service.recorder import PLOT_AFTER_S, Recorder, TracePoint
from towerkeeper.service.worker import Worker
from towerkeeper.store.folder import save_bytes

FILE_NAME = "last-fall.json"

UNSEEN = "The weight changed while the referee was not looking, as in a pause, and players said that it fell."


class Fall(Struct, frozen=True):
    at: float
    known_at: float
    grams: float
    sure: bool
    why: list[str]
    points: list[TracePoint]
    time: float
    """Unix time."""
    player: str | None = None
    count: int | None = None
    call: int | None = None
    """The number of the call that counted it. These three are None until there is one."""


class _Saved(Struct):
    seed: int | None
    number: int
    """Of the last call by then. With the seed, it tells a file that a power cut left behind."""
    fall: Fall
    seat: int | None
    """In place of the player's name, which `history` could not make it forget."""


class FallReplay:
    """It works on the core's thread. Any may read `last`."""

    def __init__(self, core: Core, recorder: Recorder, folder: Path, worker: Worker) -> None:
        self._core, self._recorder, self._worker, self._path = core, recorder, worker, folder / FILE_NAME
        self._view = core.view
        self._lines: list[Event] = []
        self._pending: Fall | None = None
        self.last = self._load(core.call_log) if core.call_log else None
        self._open = bool(self.last and self.last.call is None)
        """No call has counted the last fall, and play has not gone on. A fall by hand now is this one."""
        core.subscribe(self._on_view, View)
        core.subscribe(self._on_event, Event)
        core.subscribe(self._on_samples, Samples)

    def _on_samples(self, _: Samples) -> None:
        # A fall waits for the call that it leads to, so that one message has both.
        if self._pending and self._core.shown:
            self._publish(self._pending)

    def _on_event(self, event: Event) -> None:
        # What comes down while people tidy or clear away must not replace the fall that they want to see.
        playing = self._view.state and not (self._view.state.over or self._view.paused)
        if event.event == "fell" and (playing or self._lines):
            self._lines.append(event)
            if event.final:
                self._pending, self._lines, self._open = self._replay(self._lines), [], True

    def _on_view(self, view: View) -> None:
        before, self._view = self._view, view
        if view.serial != before.serial:
            # A new game replaces the detector, so an unfinished fall gets no final event.
            self._lines, self._pending, self.last, self._open = [], None, None, False
            self._worker.later(partial(self._path.unlink, missing_ok=True), "Cannot drop the last fall")
        elif (call := view.call) and view.has_new_call(before) and before.state and view.state:
            if any(isinstance(move, Fell) for move in call.moves):
                self._count(call, before.state, view.state)
            elif call.kind == "undo" and self.last and (self._standing_fall() or 0) < (self.last.call or 0):
                self._open = True
                self._publish(replace(self.last, player=None, count=None, call=None))
            else:
                self._open &= call.kind == "undo" or bool(self._pending)
                self._reassign(call)
        elif self.last and self.last.player and before.state and view.state:
            names = dict(zip(before.state.players, view.state.players, strict=True))
            if (player := names.get(self.last.player)) != self.last.player:  # The name has been erased.
                self._publish(replace(self.last, player=player))

    def _reassign(self, call: LoggedCall) -> None:
        """If players say that someone else had that turn, the fall is theirs, until that is undone."""
        if not ((fall := self.last) and fall.call and (call_log := self._core.call_log)) or self._pending:
            return
        player, since = fall.player, [made for made in call_log.calls if made.number >= fall.call]
        if call.handover and call.handover.since <= fall.call:
            player = call.handover.player
        elif call.kind == "undo" and since and not any(isinstance(made.moves[0], Amend) for made in since):
            player = self._charged(*call_log.around(since[0].number))
        if player != fall.player:
            self._publish(replace(fall, player=player))

    def _count(self, call: LoggedCall, before: State, after: State) -> None:
        fall = self._pending or self.last
        sensed = [event for event in call.events if event.event == "fell"] or call.events
        if sensed and not (fall and fall.at == sensed[-1].at):
            fall = self._replay(sensed[-1:])
        elif not (fall and (sensed or self._open)):
            now, why = self._core.stepped_at, "Players called it. The sensors had told of no fall."
            fall = self._replay(
                self._lines or [Event(event="fell", at=now - PLOT_AFTER_S, known_at=now, why=why)]
            )
        count = sum(move.count for move in call.moves if isinstance(move, Fell))
        self._open = False
        self._publish(replace(fall, player=self._charged(before, after), count=count, call=call.number))

    def _charged(self, before: State, after: State) -> str | None:
        """A bug here costs the replay its name, and no more."""
        with suppress(GameBug), self._core.plugin_guard.around(after.game):
            player = self._core.games[after.game].judge.charged(before, after)
            if player not in (None, *after.players):
                raise ValueError(f"It charges a fall to {player!r}, who is not in the game.")
            return player
        return None

    def _replay(self, lines: Sequence[Event]) -> Fall:
        first, last = lines[0], lines[-1]
        return Fall(
            at=first.at,
            known_at=first.known_at,
            grams=round(sum(line.grams for line in lines), 2),
            sure=last.sure,
            why=list(dict.fromkeys(line.why for line in lines if line.why)) or [UNSEEN],
            points=self._recorder.points(first.at, first.at),
            time=round(time.time() - (self._core.stepped_at - first.at), 1),
        )

    def _publish(self, fall: Fall) -> None:
        self.last, self._pending = fall, None
        self._core.notify(fall)
        if (call_log := self._core.call_log) and (state := self._view.state):
            seat = state.players.index(fall.player) if fall.player in state.players else None
            saved = _Saved(
                call_log.match.opening.seed, call_log.last.number, replace(fall, player=None), seat
            )
            write = partial(save_bytes, self._path, msgspec.json.encode(saved))
            self._worker.later(write, "The last fall's replay is not saved")

    def _standing_fall(self) -> int | None:
        calls = self._core.call_log.calls if self._core.call_log else []
        return max((c.number for c in calls if any(isinstance(m, Fell) for m in c.moves)), default=None)

    def _load(self, call_log: CallLog) -> Fall | None:
        with suppress(OSError, ValueError, IndexError):
            saved = convert(read_json(self._path), _Saved)
            latest = (self._standing_fall() or 0) <= saved.number <= call_log.last.number
            if saved.seed == call_log.match.opening.seed and latest:
                players = call_log.match.state.players
                return replace(saved.fall, player=None if saved.seat is None else players[saved.seat])
        return None
