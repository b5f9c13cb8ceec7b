"""Collects what the demo draws: the table, the calls, the weight's trace and the pieces that fell."""

import cmath
import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from towerkeeper.detect import Event, Reading
from towerkeeper.games import find_game
from towerkeeper.referee.view import View
from towerkeeper.service.core import Core
from towerkeeper.sim.mock.simulation import Simulation
from towerkeeper.sim.scenery import Json
from towerkeeper_hw.outputs import Outputs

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
    played_s: float
    view: View
    reading: Reading
    tip_degrees: float
    outputs: Outputs
    """As read back from the mock pins."""
    picture: Json
    facing: complex
    """The direction on the table that is to the viewer's right."""
    debris: tuple[Debris, ...]
    owners: Mapping[int, str]
    """Who put each piece on, by its id."""
    trace: tuple[float, ...]
    lines: tuple[Comment, ...]
    alert: str | None


class Observer:
    """Call `look` on the core's thread. Any other may read `frame` and `results`, and drain `unprinted`."""

    def __init__(self, core: Core, simulation: Simulation) -> None:
        self._core, self._simulation = core, simulation
        self._view = core.view
        self.unprinted: deque[Comment] = deque(maxlen=1000)
        self.results: dict[int, str] = {}
        """One for each game so far, by its serial."""
        self._traced_at = -math.inf
        self._begin()
        self.look()
        core.subscribe(self._hear, View, Event)

    def look(self) -> None:
        now, picture, reading = self._simulation.now(), self._simulation.look()["table"], self._core.reading
        self._follow_pieces(picture, now)
        self._turn_view(picture, now)
        if reading.grams is not None and now - self._traced_at >= TRACE_EVERY_S:
            self._traced_at = now
            self._trace.append(reading.grams)
        self.frame = Frame(
            now=now,
            played_s=now - self._began_at,
            view=self._view,
            reading=reading,
            tip_degrees=self._core.tip_degrees,
            outputs=self._simulation.outputs(),
            picture=picture,
            facing=self._facing,
            debris=tuple(self._debris.values()),
            owners=dict(self._owners),
            trace=tuple(self._trace),
            lines=tuple(self._lines),
            alert=self._alert if now - self._alerted_at < ALERT_S else None,
        )

    def _begin(self) -> None:
        self._began_at: float = self._simulation.now()
        self._looked_at: float = self._began_at
        self._trace: deque[float] = deque(maxlen=TRACE_POINTS)
        self._lines: deque[Comment] = deque(maxlen=LINES_KEPT)
        self._debris: dict[int, Debris] = {}
        self._owners: dict[int, str] = {}
        self._facing: complex = 1 + 0j
        self._alert: str = ""
        self._alerted_at: float = -math.inf

    def _follow_pieces(self, picture: Json, now: float) -> None:
        for piece in picture["falling"]:
            self._debris.setdefault(piece["id"], Debris(piece, picture, now))
        landed = {piece["id"] for piece in picture["pieces"] + picture["on_plate"]}
        self._debris = {
            number: debris
            for number, debris in self._debris.items()
            if number not in landed and now - debris.at < DEBRIS_STAYS_S
        }
        if state := self._view.state:
            for piece in picture["pieces"]:
                self._owners.setdefault(piece["id"], state.turn)

    def _turn_view(self, picture: Json, now: float) -> None:
        # Either side will do, so the angle that counts is the doubled one.
        off = math.sin(2 * (math.radians(picture["lean_degrees"]) - cmath.phase(self._facing)))
        step = off * picture["tilt_degrees"] * TURN_PER_DEGREE_S * (now - self._looked_at)
        self._facing *= cmath.rect(1.0, step)
        self._looked_at = now

    def _hear(self, news: View | Event) -> None:
        if isinstance(news, View):
            self._see(news)
        elif news.sure and news.event in ("tipped", "fell"):
            self._alert, self._alerted_at = news.event, self._simulation.now()
            if news.event == "tipped":
                self._say("tipped", "The tower tips!")

    def _see(self, view: View) -> None:
        before, self._view = self._view, view
        if not (state := view.state):
            return
        if view.serial != before.serial:
            self._begin()
        if view.call and view.has_new_call(before):
            self._say("over" if state.over else view.call.kind, view.call.text)
            result = find_game(state.game).judge({}).result(state) if state.over else "Left unfinished."
            self.results[view.serial] = f"{view.title}: {result}"
        if (view.question or view.mismatch or view.paused) and view.prompt != before.prompt:
            self._say("asked", view.prompt)

    def _say(self, kind: str, text: str) -> None:
        line = Comment(self._simulation.now() - self._began_at, kind, text)
        self._lines.append(line)
        self.unprinted.append(line)


def minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))
