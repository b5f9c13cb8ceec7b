"""Runs a calibration, a drill or a self-test in the service. All screens share the one that is under way."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from towerkeeper.doctor.check import Check
from towerkeeper.errors import UserError
from towerkeeper.games import Game
from towerkeeper.guided.calibration import CalibrationProcedure
from towerkeeper.guided.calibration_steps import COINS, read_amount
from towerkeeper.guided.drill import Drill
from towerkeeper.guided.drill_report import Report, conclude
from towerkeeper.guided.drill_steps import preparation
from towerkeeper.guided.fitness import Fitness, fitness
from towerkeeper.guided.procedure import Kind, Procedure, Step
from towerkeeper.guided.self_test import SelfTest
from towerkeeper.referee.commands import Calibrate
from towerkeeper.referee.view import View
from towerkeeper.rules import Refused
from towerkeeper.service.app import Service
from towerkeeper.service.messages import Samples, Say, Tick
from towerkeeper.service.plugin_guard import GameBug
from towerkeeper.store.calibration import Calibration, save_calibration
from towerkeeper.store.folder import save_folder

if TYPE_CHECKING:
    from towerkeeper.sim.mock.user import SimulatedUser

LOOK_EVERY_S = 0.1


class Runner:
    """The core's thread feeds the session. Any thread may call `look` and `command`."""

    def __init__(self, service: Service) -> None:
        self._service, self._core = service, service.core
        self._lock = threading.RLock()
        self.procedure: Procedure | None = None
        self.settled: Future[View] | None = None
        """Done once the core has paused games for the session, or has let them go on."""
        self._user: SimulatedUser | None = None
        self._fault = ""
        self._looked_at = 0.0
        self._said = -1, ""
        self._saved: Calibration | None = None
        """The core puts it in force only at its next step."""
        self._given_up: CalibrationProcedure | None = None
        """Whoever held Undo may not be the one who did its steps, so the next calibration resumes it."""
        self._concluding = False
        self._report: Report | None = None
        self.tested: list[Check] = []
        """What the last self-test found. It is not saved, since a restart may follow new wiring."""
        self._problems: dict[Kind, str] = {}
        """Why a session ended without a result."""
        self._core.subscribe(self._on_samples, Samples)
        self._core.subscribe(self._on_tick, Tick)

    def command(self, kind: Kind, name: str, step: int | None = None, **fields: Any) -> dict[str, Any]:
        """Does what POST /api/KIND/NAME does. Raises Refused or UserError."""
        with self._lock:
            procedure, more = self._running(kind), {}
            if name == "start":
                self._start(kind, **fields)
            elif name == "cancel":
                self._cancel(kind)
            elif not procedure:
                raise Refused(f"No {kind} is under way. Start one.")
            elif step not in (None, procedure.number) or not (procedure.step or name in ("again", "save")):
                raise Refused(f"The {kind} has moved on from that step.")
            else:
                more = self._obey(procedure, name, fields)
            return self.look(kind) | more

    def look(self, kind: Kind) -> dict[str, Any]:
        with self._lock:
            run = None
            if procedure := self._running(kind):
                run = {"number": procedure.number, "step": procedure.step, "remark": procedure.remark}
                run |= {"fault": self._fault, **procedure.as_json()}
            shared = {
                "run": run,
                "under_way": self._under_way,
                "problem": self._problems.get(kind),
                "mock": self._service.simulation is not None,
            }
            if kind == "self-test":
                return shared | {"checks": self.tested}
            return shared | (self._about_drills() if kind == "drill" else self._about_calibration())

    def game(self, name: str) -> Game:
        if name not in (games := self._core.games):
            raise UserError(f"There is no game {name[:64]!r}. The games are {', '.join(games)}.")
        return games[name]

    def close(self) -> None:
        with self._lock:
            self._end()

    @property
    def _under_way(self) -> Kind | None:
        return "drill" if self._concluding else self.procedure.kind if self.procedure else None

    def _running(self, kind: Kind) -> Procedure | None:
        return self.procedure if self.procedure and self.procedure.kind == kind else None

    def _start(self, kind: Kind, game: str = "", games: Sequence[str] = ()) -> None:
        if self._under_way == kind == "calibration":
            return  # Another screen joins it.
        if self._under_way:
            raise Refused(f"A {self._under_way} is under way. Finish or stop it first.")
        service, core = self._service, self._core
        procedure: Procedure
        if kind == "drill":
            procedure = self._new_drill(self.game(game))
        elif kind == "self-test":
            procedure = SelfTest(service.config, service.rig)
        else:
            chosen = map(self.game, dict.fromkeys(games or core.games))
            procedure = CalibrationProcedure(chosen, core.calibration, service.rig.health)
            if self._given_up:
                procedure.resume(self._given_up)
            self._given_up = None
        self.settled = core.submit(Calibrate(under_way=True))
        if service.simulation and kind != "self-test":
            from towerkeeper.sim.mock.user import SimulatedUser  # A real rig never loads the simulator.

            self._user = SimulatedUser(service.simulation, procedure)
        self.procedure, self._report, self._problems, self._fault = procedure, None, {}, ""
        self._said = -1, ""
        service.idle.stay_awake()
        service.imu.required = procedure.imu_place

    def _new_drill(self, game: Game) -> Drill:
        if not self._service.rig.health().scale.fitted:
            raise UserError("A drill follows its steps by their weight, and this rig has no scale.")
        if fault := self._find_fault():
            raise UserError(f"{fault} A drill needs every sensor that is fitted.")
        if not self._core.tuning.calibrated:
            raise UserError("A drill needs a calibrated scale. Calibrate first.")
        self._service.learner.profiles.check_replaceable(game.rules.name)
        return Drill(game, self._core.tuning)

    def _obey(self, procedure: Procedure, name: str, fields: dict[str, Any]) -> dict[str, str]:
        """Returns what the command adds to the usual answer."""
        match name, procedure:
            case "skip", _:
                procedure.skip()
            case "measure", CalibrationProcedure(step=Step() as step) as calibration:
                amount = read_amount(step, fields.get("answer", ""))
                if not calibration.measuring:
                    calibration.measure(amount, self._core.stepped_at)
            case "again", CalibrationProcedure() as calibration:
                calibration.redo(fields["to"])
            case "save", CalibrationProcedure() as calibration:
                if calibration.changed:
                    save_calibration(self._service.calibration_folder, calibration.result)
                    self._core.recalibrate(calibration.result)
                    self._saved = calibration.result
                self._end()
            case "strike", Drill() as drill:
                drill.strike()
            case "answer", SelfTest() as test:
                test.answer(fields["seen"])
            case "act", _ if user := self._user:
                user.goes_on_alone = fields.get("all", False)
                return {"answer": "" if user.goes_on_alone else user.act()}
        return {}

    def _cancel(self, kind: Kind) -> None:
        """Also puts a drill's report away."""
        self._problems.pop(kind, None)
        if kind == "drill":
            self._report = None
        if self._running(kind):
            self._end()

    def _on_samples(self, samples: Samples) -> None:
        if procedure := self.procedure:
            with self._lock:
                procedure.feed(samples)

    def _on_tick(self, now: float) -> None:
        testing = isinstance(self.procedure, SelfTest)  # It must not miss a short press.
        if not self.procedure or (now - self._looked_at < LOOK_EVERY_S and not testing):
            return
        with self._lock:
            self._looked_at = now
            # Holding Undo gives a session up, so that a page which was closed holds up no game.
            if self.settled and self.settled.done() and not self._core.view.calibrating:
                if isinstance(self.procedure, CalibrationProcedure):
                    self._given_up = self.procedure
                self._end()
            if not (procedure := self.procedure):
                return
            self._service.idle.stay_awake()
            self._service.imu.required = procedure.imu_place
            self._fault = "" if testing else self._find_fault()
            try:
                if procedure.step:
                    procedure.advance(now, self._fault)
                if self._user and self._user.goes_on_alone:
                    self._user.follow()
            except UserError as error:
                self._end()
                self._problems[procedure.kind] = str(error)
                return
            self._speak(procedure)
            if isinstance(procedure, Drill):
                self._service.recorder.latest = procedure.recording
            if not procedure.step:
                self._finish(procedure)

    def _finish(self, procedure: Procedure) -> None:
        """After the last step. A calibration waits to be saved."""
        if isinstance(procedure, SelfTest):
            self.tested = procedure.checks
            self._end()
        elif isinstance(procedure, Drill):
            self._end()
            self._concluding = True
            self._service.worker.later(partial(self._conclude, procedure), "Cannot finish the drill")

    def _find_fault(self) -> str:
        health = self._service.rig.health()
        return " ".join(
            f"{title} is not working. {sensor.detail} {sensor.remedy}".strip()
            for title, sensor in (("The scale", health.scale), ("The tilt sensor", health.imu))
            if sensor.fitted and not sensor.ok
        )

    def _speak(self, procedure: Procedure) -> None:
        """People have their hands at the tower, so each new step and remark is read out."""
        remark = f"{procedure.remark} {self._fault}".strip()
        (number, said), self._said = self._said, (procedure.number, remark)
        if number != procedure.number:
            instruction = procedure.step.instruction if procedure.step else "That was the last step."
            self._core.notify(Say(f"{remark} {instruction}".strip()))
        elif remark and remark != said:
            self._core.notify(Say(remark))

    def _end(self) -> None:
        if not self.procedure:
            return
        self._service.imu.required = None
        if self._user and self._user.leave():
            self._core.zero_afresh()
        self.procedure = self._user = self._service.rig.test_pattern = None
        self.settled = self._core.submit(Calibrate(under_way=False))

    def _conclude(self, drill: Drill) -> None:
        """On the worker's thread."""
        learner, name = self._service.learner, drill.game.rules.name
        try:
            report, profile = conclude(drill, learner.profiles.in_force[name])
            if report.kept:
                learner.apply(name, lambda _: profile)
            self._report = report
            save_folder(learner.profiles.drill_path(name), drill.recording.files())
        except UserError as error:
            self._problems["drill"] = str(error)
        finally:
            self._concluding = False

    def _about_drills(self) -> dict[str, Any]:
        games = [
            {"game": name, "title": game.rules.title, "preparation": preparation(game)}
            for name, game in self._core.games.items()
        ]
        report = None if self._concluding else self._report
        return {
            "games": games,
            "learning": self._concluding,
            "card": report,
            "verdict": report and report.verdict,
            "learnt": self._service.learner.describe(self.game(report.game)) if report else [],
        }

    def _about_calibration(self) -> dict[str, Any]:
        running = self.procedure.result if isinstance(self.procedure, CalibrationProcedure) else None
        calibration = running or self._saved or self._core.calibration
        findings: list[Fitness] = []
        for name, game in self._core.games.items() if calibration.counts_per_gram else ():
            # A game whose `cautions` fail on these weights must not keep the rig from being calibrated.
            with suppress(GameBug), self._core.plugin_guard.around(name):
                findings.append(fitness(calibration, game))
        return {"calibration": calibration, "findings": findings, "coins": COINS}
