"""A plug-in with a die, which brings no `press` and no look of its own."""

import pytest

from towerkeeper.detect import Tower
from towerkeeper.games import Game, Judge, Look, call, installed_games, offer
from towerkeeper.rules import Options, Placed, Roll, Rules, State
from towerkeeper.sim import Bots


class DiceJudge(Judge):
    rules = Rules(
        name="dice",
        title="Dice",
        players=range(2, 4),
        options=Options,
        begin=lambda players, first, _: State(game="dice", players=players, phase="roll", turn=first),
        faces=lambda _: (4, 5),
        table={
            ("roll", Roll): lambda state, _: state.but(phase="place"),
            ("place", Placed): lambda state, _: state.won_by([state.turn]),
        },
    )

    def weigh(self, state, change):
        return call(Placed(piece="coin")) if state.phase == "place" else None

    def prompt(self, state):
        return f"{state.turn}, {state.phase}."

    def progress(self, state):
        return [offer("Next", Roll() if state.phase == "roll" else Placed(piece="coin"))]

    def setbacks(self, state):
        return []


class DiceBots(Bots):
    def play(self, state):
        if state.phase == "roll":
            return [(yield from self.roll(lambda shown: shown.pips))]
        self.table.place()
        yield from self.watch()
        return [Placed(piece="coin")]


@pytest.fixture(autouse=True)
def _dice(monkeypatch):
    game = Game(judge=DiceJudge, look=Look(), bots=DiceBots, tower=Tower(), grams={"coin": 7.5})
    monkeypatch.setitem(installed_games(), "dice", game)


def test_the_led_die_lands_on_the_face(table):
    table.start("dice", "Red", "Blue")
    table.press("roll")
    table.wait(2)

    assert table.lights.pips == table.state.face
    assert table.state.face in (4, 5)


def test_bots_roll_the_die_and_finish(towerkeeper):
    assert towerkeeper("autoplay", "dice").status == 0


def test_bots_give_up_with_the_reason_if_roll_does_nothing(towerkeeper, monkeypatch, caplog):
    monkeypatch.setattr(DiceJudge, "press", lambda *_, **__: None)
    monkeypatch.setattr("towerkeeper.sim.bots.ROLL_PATIENCE_S", 2)

    ran = towerkeeper("autoplay", "dice")

    assert ran.status == 1
    assert "Roll does not roll the die" in ran.err + caplog.text
