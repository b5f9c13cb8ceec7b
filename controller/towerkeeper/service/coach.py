"""Internal: a drill within the running service. There is one at a time, which all pages share."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from towerkeeper.drill.card import Card
from towerkeeper.drill.outcome import outcome
from towerkeeper.drill.run import Drill, Pupil
from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.referee.commands import Calibrate
from towerkeeper.referee.view import View
from towerkeeper.rules import Refused
from towerkeeper.service.app import Service
from towerkeeper.service.drilling import after_drill, check_scale, new_drill
from towerkeeper.service.messages import Samples
from towerkeeper_hw.samples import Sample


class Coach:
    """The drill is fed on the core's thread, and any other may steer it."""

    def __init__(self, service: Service) -> None:
        self._service, self._core = service, service.core
        self._lock = threading.RLock()
        self._drill: Drill | None = None
        self._pupil: Pupil | None = None
        self._stop_listening: Callable[[], None] = lambda: None
        self._acts_alone = False
        self._learning = False
        self._card: Card | None = None
        self._problem: str | None = None

    @property
    def busy(self) -> bool:
        return self._drill is not None

    def hold_table(self) -> Future[View]:
        """Comes before `begin`, since a drill is no part of a game."""
        with self._lock:
            if self._drill or self._learning:
                raise Refused("A drill is under way. Finish or stop it first.")
        if self._core.view.calibrating:
            raise Refused("The rig is being calibrated. Save or cancel that first.")
        check_scale(self._core.tuning, self._service.rig.health())
        return self._core.submit(Calibrate(under_way=True))

    def begin(self, game: Game) -> None:
        service = self._service
        with self._lock:
            if self._drill:
                return
            try:
                self._pupil = service.simulation.pupil(game) if service.simulation else None
            except UserError:
                self._core.submit(Calibrate(under_way=False))
                raise
            self._drill, self._card, self._problem = new_drill(self._core.tuning, game), None, None
            self._acts_alone = False
            service.imu.lend("tower" if game.tower.rocks else "plate")
            service.rest.stay_awake()
            self._stop_listening = self._core.subscribe(self._feed, Samples)

    def steer(self, number: int, how: Callable[[Drill], None]) -> None:
        """`number` is that of the step which the sender saw, so that a double tap counts once."""
        with self._lock:
            if not self._drill:
                raise Refused("No drill is under way. Start one.")
            if number != self._drill.number:
                raise Refused("The drill has moved on from that step.")
            how(self._drill)

    def act(self, to_the_end: bool, drill: Drill) -> None:
        """Has the virtual table's pupil do this step."""
        self._acts_alone = to_the_end
        if self._pupil and drill.step and not to_the_end:
            self._pupil.do(drill.step)

    def end(self) -> Future[View] | None:
        """Also puts the report card away."""
        with self._lock:
            drill, self._drill, self._card, self._problem = self._drill, None, None, None
            if not drill:
                return None
            self._stop_listening()
            self._service.imu.lend(None)
            if self._pupil:
                self._pupil.leave()
                self._core.zero_afresh()
            return self._core.submit(Calibrate(under_way=False))

    def as_json(self) -> dict[str, Any]:
        with self._lock:
            if self._drill and not self._core.view.calibrating:
                self.end()
            drill, card = self._drill, self._card
            run = drill and {
                "game": drill.game.rules.name,
                "number": drill.number,
                "step": drill.step,
                "done": len(drill.done),
                "left": drill.left,
                "remark": drill.remark,
            }
            return {
                "run": run,
                "learning": self._learning,
                "card": card,
                "verdict": card and card.verdict,
                "problem": self._problem,
            }

    def _feed(self, samples: list[Sample]) -> None:
        with self._lock:
            if not (drill := self._drill):
                return
            if not self._core.view.calibrating:  # The rig's own buttons have given it up.
                self.end()
                return
            self._service.rest.stay_awake()
            drill.feed(samples)
            if news := drill.news():
                self._service.say(news)
            if not drill.step:
                self.end()
                self._learning = True
                self._service.aside.later(partial(self._learn, drill), "Cannot learn from the drill")
            elif self._acts_alone and self._pupil:
                try:
                    self._pupil.follow(drill)
                except UserError as error:
                    self._acts_alone, drill.remark = False, str(error)

    def _learn(self, drill: Drill) -> None:
        tutor, game = self._service.tutor, drill.game
        try:
            work = partial(outcome, drill.sitting(), tutor.profiles.drill_path(game.rules.name))
            card, learnt = self._service.aside.compute(work)
            if card.kept:
                tutor.apply(game.rules.name, partial(after_drill, self._core.tuning, game, learnt))
            self._card = card
        except UserError as error:
            self._problem = str(error)
        finally:
            self._learning = False
