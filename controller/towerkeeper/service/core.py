"""Internal: one synchronous `step(now)`, from samples and presses to the journal and the lights."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from math import inf
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from towerkeeper.cues import signals
from towerkeeper.cues.show import Show
from towerkeeper.cues.signals import Status
from towerkeeper.detect import Event, Memory, Reading
from towerkeeper.games import installed_games
from towerkeeper.referee.buttons import Buttons
from towerkeeper.referee.desk import Desk
from towerkeeper.referee.orders import Order, Play
from towerkeeper.referee.referee import Referee
from towerkeeper.referee.view import View
from towerkeeper.rules import Refused, Start
from towerkeeper.service.scribe import Scribe
from towerkeeper.service.tuning import Tuning
from towerkeeper.service.watch import Watch
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.health import Health
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import Batch, Sample

log = logging.getLogger(__name__)

CHECK_EVERY_S = 0.25
# Shorter than a press, and than the time from the first stir of a tip or a fall to the sample that tells it.
REST_S = 0.05
# A press waits for what happened on the table before it: a fall must go to whoever had rolled, and dice
# must be counted before the bag is passed. A mere hand on the tower must not hold up the die for long.
WAIT_FOR_FALL_S = 2.0
WAIT_FOR_WEIGHT_S = 1.0

T = TypeVar("T")


class Notes(Struct):
    """What a restart needs beside the moves."""

    memory: Memory = Memory()
    judge: dict[str, float] = field(default_factory=dict)
    paused: bool = False
    doubts_a_fall: bool = False


class _Errand(NamedTuple):
    run: Callable[[], None]
    waits_from: float = -inf
    """When it came, if it should wait for the table."""


class Core:
    """`step` belongs to one thread. Any other may read the attributes and call the other methods."""

    def __init__(
        self,
        rig: Rig,
        watch: Watch,
        scribe: Scribe,
        tuning: Tuning,
        shut_down: Callable[[], object],
        now: float,
    ) -> None:
        self._rig, self._watch, self._scribe, self._tuning = rig, watch, scribe, tuning
        self._shut_down = shut_down
        self._games = games = installed_games()
        self._desk = Desk({name: game.judge(tuning.grams(game)) for name, game in games.items()})
        self._desk.weighing = tuning.calibrated and tuning.config.scale.fitted
        looks = {name: game.look for name, game in games.items()}
        self._show = Show(looks, lambda state: list(games[state.game].rules.faces(state)))
        self._buttons = Buttons()
        self._errands: deque[_Errand] = deque()
        self._listeners: list[Callable[[View | Event], None]] = []
        self._status = Status.STARTING
        self._checked_at = self._frame_at = self.stepped_at = now
        self._started = self._zeroed = False
        self.outputs = Outputs()
        self.view = View()
        self._resume(now)
        self._publish(self._desk.view(), None)

    def submit(self, order: Order) -> Future[View]:
        """Done once the order's moves are in the journal. Fails with `Refused`."""
        reply: Future[View] = Future()
        waits_from = self.stepped_at if self._follows_the_table(order) else -inf
        self._errands.append(_Errand(partial(self._obey, order, reply), waits_from))
        return reply

    def recalibrate(self, calibration: Calibration) -> None:
        self._errands.append(_Errand(partial(self._retune, calibration)))

    def listen(self, listener: Callable[[View | Event], None]) -> Callable[[], None]:
        """`listener` runs within `step`, so it must only hand over. Returns how to stop listening."""
        return _subscribe(self._listeners, listener)

    def tap(self, listener: Callable[[list[Sample]], None]) -> Callable[[], None]:
        """Likewise for the raw samples."""
        return _subscribe(self._watch.taps, listener)

    @property
    def reading(self) -> Reading:
        return self._watch.detector.reading

    @property
    def tip_degrees(self) -> float:
        return self._watch.settings.tip_degrees

    @property
    def calibration(self) -> Calibration:
        return self._tuning.calibration

    @property
    def rest_s(self) -> float:
        """How long the next step may wait. Each wake-up costs more than the samples that it reads."""
        waiting = self._watch.detector.at_rest and self._buttons.idle and self._scribe.idle
        return min(self._frame_at - self.stepped_at, REST_S) if waiting and not self._errands else 0.0

    def health(self) -> dict[str, Any]:
        journal, health = self._scribe.journal, self._rig.health()
        chips: dict[str, Any] = msgspec.to_builtins(health)
        return chips | {
            "status": self._status_of(health).name.lower().replace("_", "-"),
            "calibrated": self._tuning.calibrated,
            "saved": self._scribe.saved,
            "problem": journal.problem or journal.notice,
        }

    def step(self, now: float, batches: list[Batch]) -> None:
        self.stepped_at = now
        for event in self._watch.feed(batches, now):
            self._see(event, now)
        self._read_buttons(now)
        while self._errands and now - self._errands[0].waits_from >= self._patience_s():
            self._errands.popleft().run()
        if now - self._checked_at >= CHECK_EVERY_S:
            self._check(now)
        for committed in self._scribe.collect(now):
            committed()
        if self.view.saved != self._scribe.saved:
            self._publish(self.view, None)
        if now >= self._frame_at:
            self._light(now)

    def _see(self, event: Event, now: float) -> None:
        if referee := self._table_referee():
            if referee.watching and not self._desk.menu:
                self._alert(event, now)
            referee.see(event, now)
            if event.event in ("placed", "removed", "fell") and event.final and self.view.state:
                self._commit(with_notes=not self.view.state.over)
        for listener in tuple(self._listeners):
            listener(event)

    def _alert(self, event: Event, now: float) -> None:
        """Straight to the pins: an alert is no call, and waits for no disk."""
        if event.sure and event.event in ("tipped", "fell"):
            (self._show.tipped if event.event == "tipped" else self._show.fell)(now)
            self._light(now)

    def _read_buttons(self, now: float) -> None:
        for gesture in self._buttons.read(self._rig.pressed(), now):
            self._errands.append(_Errand(partial(self._press, gesture, self._buttons.down_at), now))

    def _follows_the_table(self, order: Order) -> bool:
        """A move that itself says what happened on the table need not wait for the scale to."""
        referee = self._desk.referee
        if not referee or not isinstance(order, Play):
            return False
        return not isinstance(order.move, (Start, *referee.judge.table_moves))

    def _patience_s(self) -> float:
        referee = self._table_referee()
        if not referee or not referee.watching:
            return 0.0
        if referee.falling:
            return WAIT_FOR_FALL_S
        return 0.0 if referee.judge.negligible(self._watch.untold_grams) else WAIT_FOR_WEIGHT_S

    def _press(self, gesture: str, down_at: float) -> None:
        now = self._frame_at = self.stepped_at
        if gesture == "hold both":
            self._show.beep(signals.LOSS, now)
            self._shut_down()
            return
        try:
            self._desk.press(gesture, down_at, now)
        except Refused:
            self._show.beep(signals.NO, now)
        else:
            self._commit()

    def _obey(self, order: Order, reply: Future[View]) -> None:
        if not reply.set_running_or_notify_cancel():
            return
        try:
            self._desk.obey(order, self.stepped_at)
        except Refused as refusal:
            reply.set_exception(refusal)
        else:
            self._commit(reply)

    def _check(self, now: float) -> None:
        self._checked_at = now
        health = self._rig.health()
        self._started = self._started or self._rig.ready
        self._status = self._status_of(health)
        self._show.counting = not health.display.ok
        # A scale that is still starting is no reason to take a press of Roll for a piece.
        weighing = self._tuning.calibrated and (health.scale.ok if self._started else health.scale.fitted)
        if weighing != self._desk.weighing:
            self._desk.weighing = weighing
            self._commit(with_notes=False)
        if not (referee := self._table_referee()):
            return
        reading, settle_s = self.reading, self._tuning.config.thresholds.settle_s
        zeroed = reading.grams is not None or not self._desk.weighing
        zeroed = zeroed and (reading.tilt_degrees is not None or not health.imu.ok)
        # Without a scale a pawn can drop unnoticed, so only players can say that the tower stands.
        settled = self._desk.weighing and referee.wait(reading.still_s, settle_s, now)
        if settled or (zeroed and not self._zeroed and not referee.state.over):
            self._zeroed = True
            self._commit()

    def _status_of(self, health: Health) -> Status:
        if not self._started and not self._rig.ready:
            return Status.STARTING
        if any(chip.fitted and not chip.ok for chip in (health.imu, health.scale, health.pico)):
            return Status.SENSOR_MISSING
        if not self._scribe.saved:
            return Status.NOT_SAVING
        return Status.UNCALIBRATED if health.scale.fitted and not self._tuning.calibrated else Status.READY

    def _light(self, now: float) -> None:
        referee = self._desk.referee
        tilt_degrees = (referee and referee.watching and self.reading.tilt_degrees) or 0.0
        outputs = self._show.frame(now, self._status, tilt_degrees / self.tip_degrees, self._buttons.holding)
        self._frame_at = now + self._show.frame_s(now)
        if outputs.buzzer and not self._tuning.config.table.sound:
            outputs = outputs._replace(buzzer=False)
        if outputs != self.outputs:
            self.outputs = outputs
            self._rig.show(outputs)

    def _commit(self, reply: Future[View] | None = None, with_notes: bool = True) -> None:
        """Hands the referee's new calls to the journal. They are shown only once it has them."""
        referee, calls = self._desk.referee, []
        if referee:
            calls, referee.calls = referee.calls, []
        notes = self._notes() if with_notes else None
        self._scribe.commit(calls, notes, partial(self._publish, self._desk.view(), reply))
        if referee:
            # With the scale out every piece is called by hand, and that is no complaint.
            if referee.corrected or (referee.missed and self._desk.weighing):
                self._scribe.keep(self._watch.capture())
            referee.corrected = referee.missed = False

    def _publish(self, view: View, reply: Future[View] | None) -> None:
        view = replace(view, saved=self._scribe.saved)
        if view.state and view.serial != self.view.serial and view.moves == 1:
            self._watch.begin(self._tuning, self._games[view.state.game], Memory(), self.stepped_at)
            self._zeroed = False
        if view != self.view:
            self.view = view
            self._show.see(view, self.stepped_at)
            self._light(self.stepped_at)
            for listener in tuple(self._listeners):
                listener(view)
        if reply:
            reply.set_result(view)

    def _table_referee(self) -> Referee | None:
        """The referee, once its game is the one that the detector has been zeroed for."""
        return self._desk.referee if self._desk.serial == self.view.serial else None

    def _notes(self) -> dict[str, Any] | None:
        if not (referee := self._table_referee()):
            return None
        memory = self._watch.detector.memory
        if memory.level_counts is not None:
            # Kept as the game has it, so that a restart asks again about what was still in dispute.
            disputed_counts = referee.unjudged_grams * self._watch.settings.counts_per_gram
            memory = replace(memory, level_counts=memory.level_counts - disputed_counts)
        notes = Notes(memory, referee.judge.notes, referee.paused, referee.doubts_a_fall)
        return dict(msgspec.to_builtins(notes))

    def _resume(self, now: float) -> None:
        calls, saved_notes = self._scribe.resume()
        if not calls:
            return
        referee = self._desk.restore(calls, now)
        try:
            notes = msgspec.convert(saved_notes, Notes)
        except msgspec.ValidationError as error:
            log.warning("The saved zero is unreadable (%s), so the table is taken as it stands.", error)
            notes = Notes()
        referee.judge.notes, referee.paused = notes.judge, notes.paused
        if notes.doubts_a_fall:
            referee.ask_about_a_fall(now)
        self._watch.begin(self._tuning, self._games[referee.state.game], notes.memory, now)
        self.view = View(serial=self._desk.serial)

    def _retune(self, calibration: Calibration) -> None:
        self._tuning = Tuning(self._tuning.config, calibration)
        for name, judge in self._desk.judges.items():
            judge.grams = self._tuning.grams(self._games[name])
        self._watch.begin(self._tuning, self._watch.game, Memory(), self.stepped_at)
        self._zeroed = False
        if referee := self._desk.referee:
            referee.take_table(self.stepped_at)
            self._commit()


def _subscribe(listeners: list[T], listener: T) -> Callable[[], None]:
    listeners.append(listener)
    return partial(listeners.remove, listener)
