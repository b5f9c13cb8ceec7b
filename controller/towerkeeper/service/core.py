"""Internal: one synchronous `step(now)`, from samples and presses to the journal and the lights."""

import dataclasses
import secrets
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from copy import copy
from functools import partial
from math import inf
from typing import Any

from msgspec.structs import replace

from towerkeeper.config import Config
from towerkeeper.cues import signals, speech
from towerkeeper.cues.show import Show
from towerkeeper.detect import Event, Memory, Profile, Reading
from towerkeeper.games import Game, Judge, installed_games
from towerkeeper.referee.buttons import CONSOLE, Buttons, Gesture
from towerkeeper.referee.call_log import CallLog
from towerkeeper.referee.commands import Command, Play
from towerkeeper.referee.habit_guard import HabitGuard
from towerkeeper.referee.presses import Overtaken, decides, press
from towerkeeper.referee.referee import Referee
from towerkeeper.referee.session import Session
from towerkeeper.referee.view import View
from towerkeeper.rules import Refused, Start
from towerkeeper.service.command_queue import QueuedCommand, longest_wait_s, waits_for_scale
from towerkeeper.service.health import HealthMonitor
from towerkeeper.service.journal_writer import JournalWriter
from towerkeeper.service.messages import Commit, Samples, Say, Tick
from towerkeeper.service.plugin_guard import GameBug, PluginGuard, check_bundle, check_calls, check_view
from towerkeeper.service.sensing import Sensing
from towerkeeper.service.tuning import Tuning
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import Batch

CHECK_EVERY_S = 0.25
# Questions' ids begin at a random number below this, so that an answer from before a restart fits none.
FIRST_IDS = 2**30


class Core:
    """`step` belongs to one thread. Any other may read the attributes and call the other methods."""

    def __init__(
        self,
        rig: Rig,
        sensing: Sensing,
        journal_writer: JournalWriter,
        tuning: Tuning,
        shut_down: Callable[[], object],
        now: float,
    ) -> None:
        self._rig, self._sensing, self._journal_writer, self.tuning = rig, sensing, journal_writer, tuning
        self._shut_down = shut_down
        self.plugin_guard = PluginGuard()
        self.games: dict[str, Game] = {}
        """Those on offer: all that are installed, less any that cannot even be set up."""
        self._session = self._open_session()
        self._health_monitor = HealthMonitor(rig, journal_writer, tuning)
        self._session.weighing = self._health_monitor.weighing
        self._show, self._next_frame_at = Show(self.games), now
        self._buttons, self._habit_guard = Buttons(), HabitGuard()
        self._commands: deque[QueuedCommand] = deque()
        """Any thread may append."""
        self._subscriptions: list[tuple[Callable[[Any], object], tuple[type, ...]]] = []
        self._checked_at = self.stepped_at = now
        self.view = View()
        self._resume(now)
        self._publish(self._session.view())

    def submit(self, command: Command) -> Future[View]:
        """Done once the command's moves are in the journal. Fails with `Refused`."""
        reply: Future[View] = Future()
        waits_from = self.stepped_at if waits_for_scale(command, self._session.referee) else -inf
        self._commands.append(QueuedCommand(partial(self._execute, command, reply), waits_from))
        return reply

    def recalibrate(self, calibration: Calibration) -> None:
        """The scale keeps its zero, so a game that is under way goes on from the same table."""
        self._commands.append(QueuedCommand(partial(self._retune, calibration)))

    def adopt(self, profiles: Mapping[str, Profile]) -> None:
        self._commands.append(QueuedCommand(partial(self._adopt, profiles)))

    def reconfigure(self, config: Config) -> None:
        """For the keys that the page may set. Subscribers to `Config` hear of it once it is in force."""
        self._commands.append(QueuedCommand(partial(self._reconfigure, config)))

    def zero_afresh(self) -> None:
        """For a table that has been laid anew to match the game."""
        self._commands.append(QueuedCommand(self._zero_afresh))

    def erase_names(self) -> Future[None]:
        """Done once the names that the names file forgets are out of the game and the state folder."""
        reply: Future[None] = Future()
        self._commands.append(QueuedCommand(partial(self._erase_names, reply)))
        return reply

    def subscribe(self, listener: Callable[[Any], object], *kinds: type) -> Callable[[], None]:
        """Calls `listener` with each message of those kinds, which `messages` lists.

        It runs within `step`, so it must be quick. Returns a function that ends the subscription.
        """
        self._subscriptions.append(subscription := (listener, kinds))
        return partial(self._subscriptions.remove, subscription)

    def notify(self, message: object) -> None:
        for listener, kinds in tuple(self._subscriptions):
            if isinstance(message, kinds):
                listener(message)

    @property
    def reading(self) -> Reading:
        return self._sensing.detector.reading

    @property
    def tip_degrees(self) -> float:
        return self._sensing.settings.tip_degrees

    @property
    def calibration(self) -> Calibration:
        return self.tuning.calibration

    @property
    def call_log(self) -> CallLog | None:
        """For listeners. It may be ahead of the journal, unless all is `shown`."""
        return self._session.referee.call_log if self._session.referee else None

    @property
    def shown(self) -> bool:
        return self._journal_writer.idle

    @property
    def rest_s(self) -> float:
        """How long the next step may wait. Each wake-up costs more than the samples that it reads."""
        waiting = self._sensing.detector.at_rest and self._buttons.idle and self._journal_writer.idle
        return self._next_frame_at - self.stepped_at if waiting and not self._commands else 0.0

    def health(self) -> dict[str, Any]:
        report = self._health_monitor.report(self.tuning)
        if hang := self.plugin_guard.hang():
            return report | {"status": "stuck", "problem": hang}
        return report | {"problem": report["problem"] or self.view.notice}

    def step(self, now: float, batches: list[Batch]) -> None:
        self.stepped_at = now
        samples, events = self._sensing.feed(batches, now)
        if samples:
            self.notify(Samples(samples))
        for event in events:
            self._see(event, now)
        for gesture in self._buttons.read(self._rig.pressed(), now):
            # An undo is aimed at the last call that players saw, and not at one that is still to come.
            waits_from = -inf if gesture.name == "undo" and not self._session.question else now
            self._commands.append(QueuedCommand(partial(self._press, gesture), waits_from))
        if self._commands:
            self._run_commands(now)
        if now - self._checked_at >= CHECK_EVERY_S:
            self._check(now)
        for committed in self._journal_writer.collect(now):
            committed()
        if self.view.saved != self._journal_writer.saved:
            self._publish(self.view)
        if now >= self._next_frame_at:
            self._light(now)
        self.notify(Tick(now))

    @contextmanager
    def _refereeing(self, starting: str | None = None, refusable: bool = False) -> Iterator[None]:
        """A game's code runs only in here. If it fails, that game ends at the last call that was committed.

        With `refusable` the block may raise `Refused`, and a bug is one more refusal.
        """
        before = copy(self._session)
        game = starting or before.game
        try:
            with self.plugin_guard.around(game, allowing=(Refused,) if refusable else ()):
                yield
        except GameBug as bug:
            self._session = before
            self._session.abandon(game, str(bug))
            self._journal_writer.commit([], None, partial(self._publish, self._session.view()))
            if refusable:
                raise

    def _see(self, event: Event, now: float) -> None:
        if referee := self._table_referee():
            if referee.looking and not self._session.menu:
                self._alert(event, now)
            with self._refereeing():
                self._session.see(event, now)
                if event.event in ("placed", "removed", "fell") and event.final and self.view.state:
                    self._commit(with_snapshot=not self.view.state.over)
        self.notify(event)

    def _alert(self, event: Event, now: float) -> None:
        """Straight to the pins: an alert is no call, and waits for no disk."""
        if event.sure and event.event in ("tipped", "fell"):
            (self._show.tipped if event.event == "tipped" else self._show.fell)(now)
            self._light(now)

    def _run_commands(self, now: float) -> None:
        with self._refereeing():
            if self._session.stop_deferring(now):
                self._commit()
        while self._commands and now - self._commands[0].waits_from >= self._longest_wait_s():
            self._commands.popleft().run()

    def _longest_wait_s(self) -> float:
        with self._refereeing():
            return longest_wait_s(self._table_referee(), self._sensing.untold_grams)
        return 0.0

    def _press(self, gesture: Gesture) -> None:
        now = self._next_frame_at = self.stepped_at
        show, session = self._show, self._session
        if gesture.name == "mute":
            self.notify(gesture)
            return
        if gesture.name == "hold both":
            show.beep(signals.LOSS, now)
            if self._shut_down():
                self.notify(Say("Shutting down."))
            return
        try:
            with self._refereeing(session.menu.judge.rules.name if session.menu else None, refusable=True):
                if decides(session, gesture.name) and not self._habit_guard.had_noticed(
                    session.view(), gesture
                ):
                    show.too_soon(now)
                    return
                press(session, gesture.name, gesture.down_at, now)
                self._commit()
        except Refused as refusal:
            show.beep(signals.NO, now)
            # The others must not cut off the line that says what has just happened.
            if gesture.name.split()[-1] in CONSOLE and not isinstance(refusal, Overtaken | GameBug):
                self.notify(Say(speech.in_full(self.view, str(refusal))))

    def _execute(self, command: Command, reply: Future[View]) -> None:
        if not reply.set_running_or_notify_cancel():
            return
        starting = (
            command.move.game if isinstance(command, Play) and isinstance(command.move, Start) else None
        )
        try:
            with self._refereeing(starting, refusable=True):
                self._session.execute(command, self.stepped_at)
                self._commit(reply)
        except Refused as refusal:
            reply.set_exception(refusal)

    def _check(self, now: float) -> None:
        self._checked_at = now
        health_monitor = self._health_monitor
        health_monitor.check(self.tuning)
        self._show.counting = not health_monitor.health.display.ok
        with self._refereeing():
            if health_monitor.weighing != self._session.weighing:
                self._session.weighing = health_monitor.weighing
                self._commit(with_snapshot=False)
            if not (referee := self._table_referee()):
                return
            settle_s = self.tuning.config.thresholds.settle_s
            due = self._session.wait(self.reading, settle_s, now)
            zeroed = not referee.state.over and self._sensing.newly_zeroed(
                health_monitor.weighing, health_monitor.health.imu.ok
            )
            if due or zeroed:
                self._commit()

    def _light(self, now: float) -> None:
        referee = self._session.referee
        tilt_degrees = (referee and referee.looking and self.reading.tilt_degrees) or 0.0
        status, holding = self._health_monitor.status, self._buttons.holding
        outputs = self._show.frame(now, status, tilt_degrees / self.tip_degrees, holding)
        self._next_frame_at = now + self._show.frame_s(now)
        self._rig.show(outputs if self.tuning.config.table.sound else outputs._replace(buzzer=False))

    def _commit(self, reply: Future[View] | None = None, with_snapshot: bool = True) -> None:
        """Hands the referee's new calls to the journal. They are shown only once it has them."""
        referee, view = self._session.referee, self._checked_view()
        calls, corrections = referee.call_log.take_new() if referee else ([], [])
        check_calls(calls, referee.call_log.match if referee else None)
        memory = self._sensing.detector.memory if self._table_referee() else Memory()
        snapshot = self._session.snapshot(memory) if referee and with_snapshot else None
        by_seat = map(view.recap.steadiness.get, view.state.players) if view.recap and view.state else ()
        self._journal_writer.commit(calls, snapshot, partial(self._publish, view, reply), tuple(by_seat))
        if referee:
            self.notify(Commit(referee.call_log, corrections))

    def _checked_view(self) -> View:
        view = self._session.view()
        if referee := self._session.referee:
            check_view(view, self.games[referee.judge.rules.name])
        return view

    def _publish(self, view: View, reply: Future[View] | None = None) -> None:
        view = replace(view, saved=self._journal_writer.saved)
        if view.state and view.serial != self.view.serial and view.moves == 1:
            self._sensing.begin(self.tuning, self.games[view.state.game], Memory(), self.stepped_at)
        if view != self.view:
            self.view = view
            self._habit_guard.show(view, self.stepped_at)
            with self._refereeing(view.state.game if view.state else None):
                self._show.see(view, self.stepped_at)
            self._light(self.stepped_at)
            self.notify(view)
        if reply:
            reply.set_result(view)

    def _table_referee(self) -> Referee | None:
        """The referee, once its game is the one that the detector has been zeroed for."""
        return self._session.referee if self._session.serial == self.view.serial else None

    def _open_session(self) -> Session:
        judges: dict[str, Judge[Any]] = {}
        notices = []
        for name, game in installed_games().items():
            try:
                with self.plugin_guard.around(name):
                    check_bundle(game)
                    self.tuning.settings(game)
                    judges[name], self.games[name] = game.judge(self.tuning.grams(game)), game
            except GameBug as bug:
                notices.append(f"{bug} It is left out.")
        return Session(
            judges,
            " ".join(notices) or None,
            secrets.randbelow(FIRST_IDS),
            self.tuning.config.table.hidden_games,
            self.tuning.config.boxes,
            self._journal_writer.date,
        )

    def _erase_names(self, reply: Future[None]) -> None:
        """The game is saved, renamed in the journal, and read back as at a start. It stays the same game."""
        with self._refereeing():
            self._commit()
            if self._journal_writer.erase_names() and self._session.referee:
                serial = self._session.serial
                self._session.restore(*self._journal_writer.resume(), self.stepped_at)
                self._session.serial = serial
                self._commit()
        self._journal_writer.commit([], None, partial(reply.set_result, None))

    def _resume(self, now: float) -> None:
        self._journal_writer.erase_names()
        calls, snapshot = self._journal_writer.resume()
        if not calls or not isinstance(start := calls[0][0][0], Start) or start.game not in self.games:
            self._session.notice = self._session.notice or self._journal_writer.journal.notice
            return
        with self._refereeing(start.game):
            memory = self._session.restore(calls, snapshot, now)
            self._checked_view()
            self._sensing.begin(self.tuning, self.games[start.game], memory, now)
            self.view = View(serial=self._session.serial)

    def _retune(self, calibration: Calibration) -> None:
        sensing, counts_per_gram = self._sensing, self._sensing.settings.counts_per_gram
        self.tuning = dataclasses.replace(self.tuning, calibration=calibration)
        sensing.begin(self.tuning, sensing.game, sensing.detector.memory, self.stepped_at)
        self._reweigh()
        if referee := self._session.referee:
            with self._refereeing():
                referee.rescale(counts_per_gram / sensing.settings.counts_per_gram)
                self._commit()

    def _adopt(self, profiles: Mapping[str, Profile]) -> None:
        self.tuning = dataclasses.replace(self.tuning, profiles=profiles)
        self._sensing.adopt(self.tuning)
        self._reweigh()

    def _reconfigure(self, config: Config) -> None:
        if config.table.sound != self.tuning.config.table.sound:
            self._show.sound_switched(config.table.sound, self.stepped_at)
        self.tuning = dataclasses.replace(self.tuning, config=config)
        self.notify(config)
        with self._refereeing():
            self._session.offer(config.table.hidden_games, config.boxes)
            self._commit(with_snapshot=False)

    def _reweigh(self) -> None:
        for name, judge in self._session.judges.items():
            judge.grams = self.tuning.grams(self.games[name])

    def _zero_afresh(self) -> None:
        self._sensing.begin(self.tuning, self._sensing.game, Memory(), self.stepped_at)
        if referee := self._session.referee:
            with self._refereeing():
                referee.lose_zero()
                self._commit()
