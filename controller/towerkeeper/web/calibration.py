"""The routes that take the page through a calibration. There is one at a time, which all pages share."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from aiohttp import web
from msgspec import Meta, Struct

from towerkeeper.calibrate import COINS, Fitness, Procedure, Step, findings, read_amount
from towerkeeper.referee.commands import Calibrate
from towerkeeper.rules import Refused
from towerkeeper.service.app import Service
from towerkeeper.service.coach import Coach
from towerkeeper.service.messages import Samples
from towerkeeper.service.plugin_guard import GameBug
from towerkeeper.store.calibration import Calibration, save_calibration
from towerkeeper.web.json_io import checked, read_object, reply
from towerkeeper_hw.samples import Sample

ABANDONED_S = 1800.0

_MOVED_ON = "The calibration has moved on from that step."


class SeenStep(Struct, forbid_unknown_fields=True):
    step: int
    """The number of the step that the sender saw, so that a double tap takes one step."""
    answer: Annotated[str, Meta(max_length=64)] | float = ""


class Nothing(Struct, forbid_unknown_fields=True):
    pass


class Again(Struct, forbid_unknown_fields=True):
    step: int
    to: int
    """The number of the step to do again."""


def add_routes(app: web.Application, service: Service, coach: Coach) -> None:
    calibrator = Calibrator(service, coach)
    app.router.add_get("/api/calibration", calibrator.look)
    for name in ("start", "measure", "skip", "again", "save", "cancel"):
        app.router.add_post(f"/api/calibration/{name}", getattr(calibrator, name))
    if service.simulation:
        app.router.add_post("/api/calibration/act", calibrator.act)
    app.on_cleanup.append(calibrator.close)


class Calibrator:
    """Everything here runs on the event loop. The core's thread only hands samples over."""

    def __init__(self, service: Service, coach: Coach) -> None:
        self._service, self._core, self._coach = service, service.core, coach
        self._person = service.simulation.person() if service.simulation else None
        self._procedure: Procedure | None = None
        self._stop_listening: Callable[[], None] | None = None
        self._used_at = 0.0

    async def look(self, _: web.Request) -> web.Response:
        now = self._core.stepped_at
        await asyncio.sleep(0)  # Samples that still wait on a busy loop must not pass for a silent sensor.
        self._end_if_given_up()
        if self._procedure:
            # With both sensors silent, nothing else would tell it the time.
            self._procedure.advance(now)
        return reply(self._as_json())

    async def start(self, request: web.Request) -> web.Response:
        checked(await read_object(request), Nothing)
        self._end_if_given_up()
        if self._coach.busy:
            raise Refused("A drill is under way. Finish or stop it first.")
        await self._tell_core(under_way=True)
        if not self._procedure:
            service, games = self._service, self._core.games.values()
            self._procedure = Procedure(games, self._core.calibration, service.rig.health, service.imu.lend)
            service.rest.stay_awake()
            loop, self._used_at = asyncio.get_running_loop(), self._core.stepped_at

            def hand_over(samples: list[Sample]) -> None:
                loop.call_soon_threadsafe(self._feed, samples, self._core.stepped_at)

            self._stop_listening = self._core.subscribe(hand_over, Samples)
        return reply(self._as_json())

    async def measure(self, request: web.Request) -> web.Response:
        procedure, step, answer = await self._seen(request)
        amount = read_amount(step, answer)
        if not procedure.measuring:
            procedure.measure(amount, self._core.stepped_at)
        return reply(self._as_json())

    async def skip(self, request: web.Request) -> web.Response:
        procedure, _, _ = await self._seen(request)
        procedure.skip()
        return reply(self._as_json())

    async def again(self, request: web.Request) -> web.Response:
        again = checked(await read_object(request), Again)
        procedure = self._running()
        if again.step != procedure.number:
            raise Refused(_MOVED_ON)
        procedure.redo(again.to)
        return reply(self._as_json())

    async def act(self, request: web.Request) -> web.Response:
        procedure, step, _ = await self._seen(request)
        assert self._person
        answer = self._person.act(step)
        if step.kind == "tip":  # The hand does not stay for long.
            procedure.measure(0, self._core.stepped_at)
        return reply(self._as_json() | {"answer": answer})

    async def save(self, request: web.Request) -> web.Response:
        """At any step. What has not been measured keeps its earlier value."""
        checked(await read_object(request), Nothing)
        procedure = self._running()
        result = procedure.result
        if procedure.changed:
            await asyncio.to_thread(save_calibration, self._service.calibration_folder, result)
            self._core.recalibrate(result)
        self._end()
        await self._tell_core(under_way=False)
        return reply(self._as_json(result))

    async def cancel(self, request: web.Request) -> web.Response:
        checked(await read_object(request), Nothing)
        self._end()
        await self._tell_core(under_way=False)
        return reply(self._as_json())

    async def close(self, _: web.Application) -> None:
        self._end()

    def _feed(self, samples: list[Sample], now: float) -> None:
        if self._procedure and now - self._used_at > ABANDONED_S:
            self._end()
            self._core.submit(Calibrate(under_way=False))
        self._end_if_given_up()
        if self._procedure:
            self._service.rest.stay_awake()
            self._procedure.feed(samples)
            self._procedure.advance(now)

    async def _tell_core(self, under_way: bool) -> None:
        if not self._coach.busy:  # A drill holds the table in the same way.
            await asyncio.shield(asyncio.wrap_future(self._core.submit(Calibrate(under_way))))

    def _end_if_given_up(self) -> None:
        """As the rig's own buttons can, so that a page which was closed holds up no game."""
        if not self._core.view.calibrating:
            self._end()

    def _end(self) -> None:
        if self._stop_listening:
            self._stop_listening()
            self._service.imu.lend(None)
            if self._person:
                self._person.clear_plate()
        self._procedure = self._stop_listening = None

    def _running(self) -> Procedure:
        self._end_if_given_up()
        if not self._procedure:
            raise Refused("No calibration is under way. Start one.")
        self._used_at = self._core.stepped_at
        self._service.rest.stay_awake()
        return self._procedure

    async def _seen(self, request: web.Request) -> tuple[Procedure, Step, str]:
        seen = checked(await read_object(request), SeenStep)
        procedure = self._running()
        if procedure.step is None or seen.step != procedure.number:
            raise Refused(_MOVED_ON)
        return procedure, procedure.step, seen.answer if isinstance(seen.answer, str) else f"{seen.answer:g}"

    def _findings(self, calibration: Calibration) -> list[Fitness]:
        """A game whose `cautions` fail on these weights must not keep the rig from being calibrated."""
        found = []
        for name, game in self._core.games.items():
            with suppress(GameBug), self._core.plugin_guard.around(name):
                found += findings(calibration, [game])
        return found

    def _as_json(self, in_force: Calibration | None = None) -> dict[str, Any]:
        procedure = self._procedure
        calibration = procedure.result if procedure else in_force or self._core.calibration
        run = procedure and {
            "steps": procedure.steps,
            "outcomes": procedure.outcomes[: procedure.number],
            "found": procedure.outcomes,
            "last": procedure.last,
            "measuring": procedure.measuring,
            "refusal": procedure.refusal,
            "changed": procedure.changed,
        }
        return {
            "calibration": calibration,
            "findings": self._findings(calibration),
            "run": run,
            "coins": COINS,
            "mock": self._person is not None,
        }
