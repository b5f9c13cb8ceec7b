import json

import pytest

from towerkeeper.detect import Event
from towerkeeper.games.tipsy_tower.judge import TipsyJudge
from towerkeeper.games.tipsy_tower.look import TipsyLook
from towerkeeper.referee.view import View
from towerkeeper.sim.mock.autoplay import autoplay, opening
from towerkeeper.store.calibration import Calibration
from towerkeeper_hw.outputs import Outputs


@pytest.mark.parametrize(
    ("game", "players", "seed", "option"),
    [
        ("tipsy-tower", 8, 1, "rings=challenge"),
        ("tipsy-tower", 12, 3, "die=box"),
        ("teeter-tower", 1, 1, "difficulty=novice"),
        ("tower-of-power", 2, 1, "soft=true"),
        ("tower-of-power", 6, 2, "die=box"),
    ],
)
def test_bots_finish_a_game_with_no_wrong_call(towerkeeper, game, players, seed, option):
    ran = towerkeeper("autoplay", game, "--players", players, "--seed", seed, "--option", option, "--json")

    last = json.loads(ran.out.splitlines()[-1])
    assert (last["over"], last["wrong_calls"], ran.status) == (True, 0, 0)
    assert len(last["winners"] + last["losers"]) == players
    assert last["calls"] > 2


def test_a_seed_gives_the_same_game(towerkeeper):
    arguments = ("autoplay", "tipsy-tower", "--option", "pawns=3", "--seed", 4, "--json")

    assert towerkeeper(*arguments) == towerkeeper(*arguments)


def test_a_referee_that_weighs_wrongly_is_caught(set_up):
    table = set_up(calibration=Calibration(counts_per_gram=100.0))

    tally = autoplay(table, opening("tipsy-tower", 2, 1, {"pawns": 4}))

    assert table.state.over
    assert tally.wrong_calls >= 3


def test_a_referee_that_miscounts_a_fall_is_caught(table, monkeypatch):
    fall = TipsyJudge._fall
    monkeypatch.setattr(
        TipsyJudge, "_fall", lambda judge, state, net, change: fall(judge, state, net - 1, change)
    )

    tally = autoplay(table, opening("tipsy-tower", 2, 1, {"pawns": 12}))

    assert 0 < tally.wrong_calls <= tally.falls


def test_a_die_that_shows_another_face_than_the_game_has_is_caught(table, monkeypatch):
    monkeypatch.setattr(TipsyLook, "die", lambda *_: Outputs(colour="blue"))

    assert autoplay(table, opening("tipsy-tower", 2, 1, {"pawns": 6})).wrong_calls


def test_a_piece_that_went_with_neither_bots_nor_referee_noticing_is_caught(table):
    def palm_a_pawn(_):
        if table.state.on_tower == len(table.simulation.table.pieces) == 3:
            table.simulation.table.pieces.pop()
            stop()

    table.start("tipsy-tower", "Red", "Blue")
    stop = table.core.subscribe(palm_a_pawn, View, Event)

    assert autoplay(table, opening("tipsy-tower", 2, 1, {"pawns": 6})).wrong_calls


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["jenga"], "There is no game 'jenga'"),
        (["tipsy-tower", "--players", 13], "takes 2 to 12 players"),
        (["teeter-tower", "--option", "difficulty=easy"], "'easy'"),
        (["teeter-tower", "--option", "hard"], "KEY=VALUE"),
    ],
)
def test_a_mistake_gets_one_message(towerkeeper, arguments, said):
    ran = towerkeeper("autoplay", *arguments)

    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert said in ran.err


def test_a_die_that_falls_as_two_go_on_is_not_lost_in_the_gain(towerkeeper):
    ran = towerkeeper("autoplay", "teeter-tower", "--players", 4, "--seed", 3, "--json")

    last = json.loads(ran.out.splitlines()[-1])
    assert (last["wrong_calls"], last["calls"], len(last["losers"])) == (0, 2, 4)
