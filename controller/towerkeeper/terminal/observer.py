"""Collects what the demo draws: the table, the calls, the weight's trace and the pieces that fell."""

import cmath
import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from towerkeeper.detect import Event, Reading
from towerkeeper.games import find_game
from towerkeeper.referee.view import View
from towerkeeper.rules import State
from towerkeeper.service.core import Core
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.sim.palette import NAMED
from towerkeeper.sim.scenery import Json
from towerkeeper_hw.outputs import Outputs, Rgb

TRACE_EVERY_S = 0.4
TRACE_POINTS = 200  # One for each column of a wide terminal.
LINES_KEPT = 60
DEBRIS_STAYS_S = 7.0
ALERT_S = 2.5
# The view turns so that a lean is seen from the side, at this rate for each degree of lean.
TURN_PER_DEGREE_S = 0.08


class Comment(NamedTuple):
    """A line of commentary: a call, a question or a tip."""

    at_s: float
    """Since its game began."""
    kind: str
    text: str

    @property
    def time(self) -> str:
        return minutes(self.at_s)


class Debris(NamedTuple):
    piece: Json
    picture: Json
    """The table as the piece left it."""
    at: float


class Frame(NamedTuple):
    """All that there is to draw. It is immutable, so any thread may read it."""

    now: float
    began_at: float
    view: View
    reading: Reading
    tip_degrees: float
    outputs: Outputs
    """As read back from the mock pins."""
    picture: Json
    facing: complex = 1 + 0j
    """The direction on the table that is to the viewer's right."""
    debris: tuple[Debris, ...] = ()
    owners: Mapping[int, Rgb] = {}
    """The colour of the player who put each piece on, by its id."""
    trace: tuple[float, ...] = ()
    lines: tuple[Comment, ...] = ()
    alert: str = ""
    alert_until: float = -math.inf


class Observer:
    """Call `look` on the core's thread. Any other may read `frame` and `results`, and drain `unprinted`."""

    def __init__(self, core: Core, simulation: Simulation) -> None:
        self._core, self._simulation = core, simulation
        self.unprinted: deque[Comment] = deque(maxlen=1000)
        self.results: dict[int, str] = {}
        """One for each game so far, by its serial."""
        self._traced_at = -math.inf
        self.frame = self._first_frame(core.view)
        core.subscribe(self._see, View)
        core.subscribe(self._hear, Event)

    def look(self) -> None:
        frame, state, reading = self.frame, self.frame.view.state, self._core.reading
        now, picture, trace = self._simulation.now(), self._simulation.look()["table"], frame.trace
        if reading.grams is not None and now - self._traced_at >= TRACE_EVERY_S:
            self._traced_at, trace = now, (*trace, reading.grams)[-TRACE_POINTS:]
        colours = {piece["id"]: seat_colour(state.turn, state) for piece in picture["pieces"] if state}
        self.frame = frame._replace(
            now=now,
            reading=reading,
            tip_degrees=self._core.tip_degrees,
            outputs=self._simulation.outputs(),
            picture=picture,
            facing=_turned(frame.facing, picture, now - frame.now),
            debris=_debris(frame.debris, picture, now),
            owners={**colours, **frame.owners},
            trace=trace,
            alert=frame.alert if now < frame.alert_until else "",
        )

    def _first_frame(self, view: View) -> Frame:
        core, now, picture = self._core, self._simulation.now(), self._simulation.look()["table"]
        return Frame(now, now, view, core.reading, core.tip_degrees, self._simulation.outputs(), picture)

    def _hear(self, event: Event) -> None:
        if event.sure and event.event in ("tipped", "fell"):
            self.frame = self.frame._replace(alert=event.event, alert_until=self._simulation.now() + ALERT_S)
            if event.event == "tipped":
                self._say("tipped", "The tower tips!")

    def _see(self, view: View) -> None:
        before, self.frame = self.frame.view, self.frame._replace(view=view)
        if not (state := view.state):
            return
        if view.serial != before.serial:
            self.frame = self._first_frame(view)
        if view.call and view.has_new_call(before):
            self._say("over" if state.over else view.call.kind, view.call.text)
            result = find_game(state.game).judge({}).result(state) if state.over else "Left unfinished."
            self.results[view.serial] = f"{view.title}: {result}"
        if (view.question or view.mismatch or view.paused) and view.prompt != before.prompt:
            self._say("asked", view.prompt)

    def _say(self, kind: str, text: str) -> None:
        line = Comment(self._simulation.now() - self.frame.began_at, kind, text)
        self.frame = self.frame._replace(lines=(*self.frame.lines, line)[-LINES_KEPT:])
        self.unprinted.append(line)


def _debris(before: tuple[Debris, ...], picture: Json, now: float) -> tuple[Debris, ...]:
    """The pieces that are falling, or that lately fell clear of the plate."""
    known = {each.piece["id"] for each in before}
    new = [Debris(piece, picture, now) for piece in picture["falling"] if piece["id"] not in known]
    landed = {piece["id"] for piece in picture["pieces"] + picture["on_plate"]}
    return (*(old for old in before if old.piece["id"] not in landed and now - old.at < DEBRIS_STAYS_S), *new)


def _turned(facing: complex, picture: Json, seconds: float) -> complex:
    # Either side will do, so the angle that counts is the doubled one.
    off = math.sin(2 * (math.radians(picture["lean_degrees"]) - cmath.phase(facing)))
    return facing * cmath.rect(1.0, off * picture["tilt_degrees"] * TURN_PER_DEGREE_S * seconds)


def seat_colour(player: str, state: State) -> Rgb:
    """A player who is named after a colour has it."""
    colours = list(NAMED.values())
    return NAMED.get(player.lower(), colours[state.players.index(player) % len(colours)])


def minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))
