from contextlib import ExitStack

import pytest

from towerkeeper.referee.commands import Play
from towerkeeper.referee.habit_guard import NOTICE_S
from towerkeeper.sim.mock.harness import Harness


class Table(Harness):
    """An evening at the table: the shipped drivers, detector and referee, on mock chips."""

    @property
    def state(self):
        return self.view.state

    @property
    def lights(self):
        return self.simulation.outputs()

    def tap(self, button, seconds=0.12):
        """Without a look at the rig."""
        self.simulation.press(button, seconds)
        self.wait(seconds + 0.15)

    def press(self, *buttons, seconds=0.12):
        """As someone who takes in a question before answering it."""
        for button in buttons:
            if self.view.question:
                self.wait(NOTICE_S)
            self.tap(button, seconds)

    def choose(self, *labels):
        """Steps to each of these answers in turn, and takes it."""
        for label in labels:
            question = self.view.question
            for _ in range(question.choices.index(label) - question.selected):
                self.tap("undo")
            self.press("roll")

    def hold(self, button):
        self.press(button, seconds=1.2)

    def do(self, act, **fields):
        self.simulation.do({"do": act, **fields})
        while self.simulation.table.busy:
            self.step()

    def by_phone(self, *moves):
        for move in moves:
            self.order(Play(move))

    def take_turns(self, turns):
        for _ in range(turns):
            self.press("roll")
            self.do("place")

    def watch(self, seconds):
        """Everything that the pins showed, in order."""
        shown, until = [self.lights], self.clock.now() + seconds
        while self.clock.now() < until:
            self.step()
            if self.lights != shown[-1]:
                shown.append(self.lights)
        return shown


@pytest.fixture
def set_up(tmp_path):
    with ExitStack() as tables:
        yield lambda config=None, **more: tables.enter_context(Table(tmp_path, config, **more))


@pytest.fixture
def table(set_up):
    return set_up()
