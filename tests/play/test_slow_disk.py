import sqlite3
from concurrent.futures import Executor, Future

import pytest

from towerkeeper.referee.commands import Play
from towerkeeper.rules import Refused, Roll
from towerkeeper.sim.mock import harness
from towerkeeper.store.journal import Journal
from towerkeeper.store.journal_file import FILE_NAME


class Disk(Executor):
    """Does nothing while it is stalled."""

    def __init__(self):
        self.stalled, self.waiting = False, []

    def submit(self, work, *arguments):
        self.waiting.append((Future(), work, arguments))
        future = self.waiting[-1][0]
        if not self.stalled:
            self.catch_up()
        return future

    def catch_up(self):
        self.stalled = False
        while self.waiting:
            future, work, arguments = self.waiting.pop(0)
            future.set_result(work(*arguments))


@pytest.fixture
def disk(monkeypatch):
    disk = Disk()
    monkeypatch.setattr(harness, "InlineExecutor", lambda: disk)
    return disk


@pytest.fixture
def game(disk, set_up):
    table = set_up()
    table.start("tipsy-tower", "Red", "Blue")
    table.take_turns(1)
    return table


def test_a_move_is_neither_shown_nor_acknowledged_until_it_is_durable(game, disk):
    disk.stalled = True
    reply = game.core.submit(Play(Roll()))
    shown = game.watch(seconds=2)
    assert (reply.done(), game.state.phase, {each.colour for each in shown}) == (False, "roll", {None})

    disk.catch_up()
    game.wait(1)
    assert (reply.result().state.phase, game.lights.colour) == ("place", game.state.face)


def test_a_fall_alert_waits_for_no_disk(game, disk):
    disk.stalled = True
    game.simulation.do({"do": "knock"})

    assert any(each.colour == "red" and each.buzzer for each in game.watch(seconds=3))
    assert game.state.on_tower == 1


def test_two_phones_that_saw_the_same_turn_make_one_move(game, disk):
    disk.stalled = True
    replies = [game.core.submit(Play(Roll(), after=3)) for _ in range(2)]
    game.step()
    disk.catch_up()
    game.step()

    assert replies[0].result().moves == 4
    with pytest.raises(Refused, match="Someone else moved first"):
        replies[1].result()


def test_a_game_that_cannot_be_saved_goes_on_says_so_and_catches_up(game, tmp_path):
    holder = sqlite3.connect(tmp_path / FILE_NAME, isolation_level=None)
    holder.execute("BEGIN IMMEDIATE")
    game.take_turns(1)
    assert (game.view.saved, game.state.on_tower) == (False, 2)
    assert "purple" in {each.colour for each in game.watch(seconds=6)}

    holder.close()
    game.wait(4)
    assert game.view.saved
    assert len(Journal(tmp_path).resume().entries) == 5


def test_nothing_is_written_while_nothing_happens(game, disk):
    disk.stalled = True
    game.do("bump")
    game.do("warm", seconds=60)
    game.wait(60)

    assert disk.waiting == []
