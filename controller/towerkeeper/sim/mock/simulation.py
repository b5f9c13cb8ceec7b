"""The hardware of `--mock`: emulated chips, the current game's virtual table, and any bots."""

import logging
import threading
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal

from msgspec import Meta

from towerkeeper.config import Config
from towerkeeper.errors import UserError, plainly
from towerkeeper.games import find_game, installed_games
from towerkeeper.referee.view import View
from towerkeeper.rules import Refused, State
from towerkeeper.service.core import Core
from towerkeeper.service.messages import Tick
from towerkeeper.service.plugin_guard import GameBug, PluginGuard
from towerkeeper.service.tuning import Tuning
from towerkeeper.sim.acts import act, acts_of
from towerkeeper.sim.bots import TAP_S, Script, Turn
from towerkeeper.sim.mock.scenes import first_state, venue_grams
from towerkeeper.sim.mock.table_file import TableFile
from towerkeeper.sim.table import VirtualTable
from towerkeeper.sim.venue import Venue
from towerkeeper.store.calibration import Calibration, calibration_folder
from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.mock.faults import FAULTS
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.ports import Ports
from towerkeeper_hw.world import Sensed

log = logging.getLogger(__name__)

BOTS_STEP_EVERY_S = 0.05
# Sooner than any call, so that a kill never leaves the journal ahead of the saved table.
SAVE_EVERY_S = 0.04

Name = Annotated[str, Meta(max_length=40)]


class Simulation:
    """Any thread may use it. It follows the game only to set up the table, and tells the referee nothing."""

    def __init__(
        self,
        config: Config,
        clock: Clock,
        seed: int = 0,
        grams: Mapping[str, Mapping[str, float]] | None = None,
        venue: Venue | None = None,
    ) -> None:
        """`grams` is what each game's pieces truly weigh. By default the venue or the config says.

        A `venue` fixes the table, the chips and the pieces, so `seed` then changes only how the games go.
        """
        self._clock, self._seed, self.venue = clock, seed, venue
        self._rig_seed = venue.seed if venue else seed
        weigh = partial(venue_grams, venue=venue) if venue else Tuning(config, Calibration()).grams
        self.grams = grams or {name: weigh(game) for name, game in installed_games().items()}
        self._lock = threading.RLock()
        self._plugin_guard = PluginGuard()
        self.view = View()
        self.turns: deque[Turn] = deque(maxlen=100)
        """What the bots have done lately. A reader may take them away."""
        self.visited_at = -inf
        """When a person last acted. Bots reach for the table and the buttons directly, and not by `do`."""
        self._seats: tuple[str, ...] = ()
        self._script: Script[Turn] | None = None
        self._bots_stepped_at = self._saved_at = 0.0
        self._file: TableFile | None = None
        self.set_table(first_state(next(iter(installed_games().values()))))
        self.chips = self._make_chips(config)

    @property
    def ports(self) -> Ports:
        return self.chips.ports

    @property
    def calibration(self) -> Calibration:
        """A venue's pieces are not those of the config, so they count as weighed."""
        grams = {name: dict(each) for name, each in self.grams.items()} if self.venue else {}
        return Calibration(counts_per_gram=self.chips.counts_per_gram, grams=grams)

    def own_folder(self, state: Path) -> Path:
        return calibration_folder(state, mock=True)

    def join(self, core: Core, state: Path) -> None:
        """From now on it follows that core's games, and keeps its table in that state folder."""
        self._plugin_guard = core.plugin_guard
        self._file = TableFile(self.own_folder(state))
        resumed = core.view.state
        if resumed and not self.view.state and not self._restore_table(resumed, self._file):
            self.set_table(resumed)
            core.zero_afresh()
        self.view = core.view
        core.subscribe(self.see, View)
        core.subscribe(self._on_tick, Tick)

    def sense(self, time_s: float) -> Sensed:
        with self._lock:
            try:
                return self.table.sense(time_s)
            except Exception:
                with suppress(GameBug), self._plugin_guard.around(self._state.game):
                    raise
                broken = self.table
                self._set_plain_table()
                self.table.pieces, self.table.on_plate = broken.pieces, broken.on_plate
                self.table.reweigh()
                return self.table.sense(time_s)

    def see(self, view: View) -> None:
        with self._lock:
            if view.state and view.serial != self.view.serial:
                self.set_table(view.state)
                self._save()
            elif view.state and self.view.state:  # A bot keeps its seat if the name there is erased.
                seats = zip(self.view.state.players, view.state.players, strict=False)
                self._seats = tuple(name for old_name, name in seats if old_name in self._seats)
            self.view = view
            if not view.state:
                self._script = None

    def _on_tick(self, now: float) -> None:
        if self.view.state and now - self._saved_at >= SAVE_EVERY_S:
            self._saved_at = now
            self._save()
        if not self.bots_playing or now - self._bots_stepped_at < BOTS_STEP_EVERY_S:
            return
        self._bots_stepped_at = now
        with self._lock:
            try:
                with self._plugin_guard.around(self._state.game, allowing=(ValueError, Refused)):
                    self._play()
            except GameBug:
                self._script, self._seats = None, ()
            except (ValueError, Refused) as error:
                log.warning("The bots cannot go on, and leave their seats. %s", error)
                self._script, self._seats = None, ()

    def do(self, fields: dict[str, Any]) -> None:
        """One act of POST /api/mock."""
        self.visited_at = self.now()
        if not isinstance(name := fields.get("do"), str):
            raise UserError('An act is a JSON object such as {"do": "bump"}.')
        try:
            with self._lock:
                perform = acts_of(self).get(name) or partial(self.table.do, name)
                perform(**{key: value for key, value in fields.items() if key != "do"})
        except (ValueError, HardwareError) as error:
            raise UserError(plainly(error)) from error

    @act
    def press(self, button: Name = "roll", seconds: Annotated[float, Meta(gt=0, le=60)] = TAP_S) -> None:
        for each in ("roll", "undo") if button == "both" else (button,):
            self.chips.press(each, seconds)

    @act
    def fault(self, name: Name) -> None:
        self.chips.inject(name)

    @act
    def repair(self) -> None:
        self.chips.repair()

    @act
    def bots(self, seats: Literal["all"] | tuple[str, ...] = "all") -> None:
        """Bots take these players' seats, and leave the others."""
        players = self.view.state.players if self.view.state else ()
        seats = players if seats == "all" else seats
        if strangers := [name for name in seats if name not in players]:
            raise ValueError(f"Nobody in this game is called {strangers[0][:64]!r}.")
        if seats and not self._bots:
            raise ValueError(f"The game {self._state.game} has no bots.")
        self._seats = tuple(name for name in players if name in seats)

    def look(self) -> dict[str, Any]:
        """GET /api/mock."""
        shown = self.outputs()
        with self._lock:
            return {
                "die": {"pips": shown.pips, "colour": shown.colour},
                "rings": list(shown.rings),
                "buzzer": shown.buzzer,
                "display": shown.display,
                "strip": shown.strip,
                "faults": self.chips.faults,
                "all_faults": FAULTS,
                "acts": self.table.acts,
                "bots": self._seats,
                "table": self.table.picture(),
            }

    @property
    def bots_playing(self) -> bool:
        state = self.view.state
        return self._script is not None or bool(self._seats and state and not state.over)

    def now(self) -> float:
        return self._clock.now()

    def outputs(self) -> Outputs:
        return self.chips.outputs()

    def _make_chips(self, config: RigConfig) -> MockRig:
        return MockRig(config, self, self._clock, self._rig_seed)

    def _restore_table(self, state: State, file: TableFile) -> bool:
        self.set_table(state)
        with suppress(GameBug), self._plugin_guard.around(state.game):
            return file.restore(self.table)
        return False

    def _save(self) -> None:
        if self._file:
            with self._lock, suppress(GameBug), self._plugin_guard.around(self._state.game):
                self._file.save(self.table)

    def _play(self) -> None:
        view, state = self.view, self.view.state
        if self._script is None:
            if not state or state.turn not in self._seats or view.paused or view.menu or self.table.busy:
                return
            if (view.question or view.mismatch) and self._seats != state.players:
                return  # That is for the people at the table to settle.
            self.table.deeds.clear()
            assert self._bots
            self._script = self._bots.turn(state)
        try:
            next(self._script)
        except StopIteration as done:
            self._script = None
            self.turns.append(done.value)

    def set_table(self, state: State) -> None:
        """A game whose own table fails gets the plain one, and no bots."""
        game, self._state = find_game(state.game), state
        self._script, self._seats = None, ()
        try:
            with self._plugin_guard.around(state.game):
                self.table: VirtualTable = game.table(state, self.grams[state.game], self._rig_seed)
                if self.venue:
                    self.table.move_to(self.venue, 1000 * self._seed + self.view.serial)
                at_venue = f" {self.venue.seed}" if self.venue else ""
                rng = Random(f"{self._seed} bots {self.view.serial}{at_venue}")
                self._bots = game.bots(game.rules, self.table, self, rng) if game.bots else None
        except GameBug:
            self._set_plain_table()

    def _set_plain_table(self) -> None:
        self.table = VirtualTable(self._state, self.grams[self._state.game], self._seed)
        self._bots, self._script, self._seats = None, None, ()
