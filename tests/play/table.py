from contextlib import ExitStack

import pytest

from towerkeeper.mock.evening import Evening
from towerkeeper.referee.orders import Play


class Table(Evening):
    """An evening at the table: the shipped drivers, detector and referee, on mock chips."""

    @property
    def state(self):
        return self.view.state

    @property
    def lights(self):
        return self.stage.outputs()

    def press(self, *buttons, seconds=0.12):
        for button in buttons:
            self.stage.press(button, seconds)
            self.wait(seconds + 0.15)

    def hold(self, button):
        self.press(button, seconds=1.2)

    def do(self, act, **fields):
        self.stage.do({"do": act, **fields})
        while self.stage.table.busy:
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
