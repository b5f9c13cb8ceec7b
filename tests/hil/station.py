"""A rig's ports, and whoever stands at it."""

from typing import NamedTuple

import pytest

from towerkeeper.config import state_folder
from towerkeeper.games import find_game
from towerkeeper.games.tipsy_tower.table import TipsyTable
from towerkeeper.rules import Match, Start
from towerkeeper.store.calibration import Calibration, load_calibration
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.ports import real_ports

GAME = find_game("tipsy-tower")


class Request(NamedTuple):
    words: str
    act: str
    fields: dict


class RealStation:
    def __init__(self, config, options, capsys):
        self.config, self.ports = config, real_ports(config)
        self.loop_back = [int(gpio) for gpio in options.loop_back.split(",")]
        self._folder, self._capsys = state_folder(options.rig_state), capsys

    @property
    def calibration(self):
        saved = load_calibration(self._folder)
        if not (saved and saved.counts_per_gram):
            pytest.fail(
                f"No calibration in {self._folder}. Run `towerkeeper calibrate`, or pass --rig-state."
            )
        return saved

    def ask(self, request):
        self.say(f"{request.words} Then press roll.")

    def look_up(self):
        """A person needs no prompting to go on."""

    def say(self, words):
        with self._capsys.disabled():
            print(f"\n{words}", flush=True)


class MockStation:
    """A scripted person acts on a virtual table, and like a real one tells the suite nothing."""

    def __init__(self, config, options, capsys):
        state = Match.start(GAME.rules, Start(GAME.rules.name, ("Red", "Blue"), seed=1)).state
        self._table = TipsyTable(state, GAME.grams, 1)
        self._mock = MockRig(config, self._table, VirtualClock(), seed=1)
        self.config, self.ports = config, self._mock.ports
        self.calibration = Calibration(counts_per_gram=self._mock.counts_per_gram)
        self.loop_back = one, other = [int(gpio) for gpio in options.loop_back.split(",")]
        self._mock.header.jumpers |= {one: other, other: one}
        self._asked = False

    def ask(self, request):
        self._table.do(request.act, **request.fields)
        self._asked = True

    def look_up(self):
        if self._asked and not self._table.busy:
            self._asked = False
            self._mock.press("roll")

    def say(self, words):
        print(words)
