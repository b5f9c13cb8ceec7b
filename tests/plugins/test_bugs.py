"""A plug-in's bug costs only its own game: the service goes on, and starts again."""

import dataclasses
import logging
import sys
from itertools import count
from types import SimpleNamespace
from typing import Any

import coin_stack
import msgspec
import pytest
from coin_stack import CoinJudge, CoinLook, Coins

from tests.web.served import Served
from towerkeeper.games import Outputs, call, installed_games, registry
from towerkeeper.referee.commands import Play
from towerkeeper.rules import Fell, Placed, Refused, Settled
from towerkeeper.sim import Piece, Spot, VirtualTable
from towerkeeper.sim.mock.harness import Harness
from towerkeeper.store.calibration import Calibration, save_calibration
from towerkeeper.store.history import load_history
from towerkeeper.store.journal import Journal
from towerkeeper.web.static_files import file_routes


def fail(*_):
    raise KeyError("oops")


def with_judge(**members):
    return {"judge": type("Buggy", (CoinJudge,), members)}


def with_look(**members):
    return {"look": type("Buggy", (CoinLook,), members)()}


def placing(rule):
    table = {**CoinJudge.rules.table, ("place", Placed): rule}
    return with_judge(rules=dataclasses.replace(CoinJudge.rules, table=table))


def becoming(kind, **more):
    """The first coin turns the state into another kind."""
    return placing(lambda state, _: kind(**msgspec.structs.asdict(state.but(phase="settle")), **more))


def once_a_coin_is_on(then, otherwise):
    return lambda self, state: (then if state.phase == "settle" else otherwise)(self, state)


def showing(**outputs):
    return with_look(steady=once_a_coin_is_on(lambda *_: Outputs(**outputs), CoinLook.steady))


class Heightless(Coins, frozen=True, kw_only=True):
    height = property(fail)


class HalfHigh(Coins, frozen=True, kw_only=True):
    height = property(lambda _: 0.5)


class Laden(Coins, frozen=True, kw_only=True):
    load: Any


SERIALS = count()
ON_REPLAY = {
    "rule": placing(fail),
    "rule that returns nothing": placing(lambda *_: None),
    "rule that exits": placing(lambda *_: sys.exit(1)),
    "turn of a stranger": placing(lambda state, _: state.but(turn="Nobody")),
    "prompt": with_judge(prompt=once_a_coin_is_on(fail, CoinJudge.prompt)),
    "height": becoming(Heightless),
    "height that is no count": becoming(HalfHigh),
    "field that is no JSON": becoming(Laden, load=object()),
    "look": with_look(steady=once_a_coin_is_on(fail, CoinLook.steady)),
    "colour": showing(colour="mauve"),
    "display that is no text": showing(display=4),
}
IN_PLAY = ON_REPLAY | {
    "rule that is not pure": placing(lambda state, _: state.but(phase="settle", coins=next(SERIALS))),
    "weigh": with_judge(weigh=fail),
    "illegal call": with_judge(weigh=lambda *_: call(Settled())),
}
AT_SET_UP = {
    "constructor": with_judge(__init__=fail),
    "no variants": with_judge(variants={}),
    "page that is no path": {"page": "page"},
    "cautions": {"cautions": fail},
    "short name": with_look(short_name=None),
}


@pytest.fixture
def install(monkeypatch):
    monkeypatch.setattr(Harness, "strict", False)

    def install(bug):
        monkeypatch.setitem(installed_games(), "coin-stack", dataclasses.replace(coin_stack.GAME, **bug))

    return install


def complaints(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


def place_a_coin(harness):
    harness.start("coin-stack", "Red", "Blue")
    harness.wait(1.5)
    harness.simulation.do({"do": "place"})
    harness.wait(3)


def assert_another_game_plays(harness):
    harness.start("tipsy-tower", "Red", "Blue")
    harness.simulation.press("roll", 0.1)
    harness.wait(0.4)
    assert (harness.view.state.phase, harness.view.notice, harness.view.saved) == ("place", None, True)


@pytest.mark.parametrize("bug", IN_PLAY)
def test_a_bug_in_play_ends_that_game_and_is_logged_once(install, tmp_path, caplog, bug):
    install(IN_PLAY[bug])
    with Harness(tmp_path) as harness:
        place_a_coin(harness)
        place_a_coin(harness)

        assert harness.view.menu
        assert harness.view.as_json()["game"] is None
        assert "coin-stack has a bug" in harness.view.as_json()["notice"] == harness.core.health()["problem"]
        assert harness.simulation.outputs().display.strip() == "Err"
        assert ["coin-stack" in line for line in complaints(caplog)] == [True]

        harness.restart()
        assert (harness.view.state.game, harness.view.moves) == ("coin-stack", 1)
        assert_another_game_plays(harness)
    assert Journal(tmp_path).notice is None
    assert [game.moves for game in load_history(tmp_path, 5).recent] == [2, 1, 1]


@pytest.mark.parametrize("bug", [*ON_REPLAY, "constructor"])
def test_a_saved_game_that_no_longer_replays_stays_in_the_history(install, tmp_path, caplog, bug):
    install({})
    with Harness(tmp_path) as harness:
        harness.start("coin-stack", "Red", "Blue")
        harness.order(Play(Placed()))

        harness.restart(lambda: install((ON_REPLAY | AT_SET_UP)[bug]))

        assert (harness.view.state, "coin-stack" in harness.view.notice) == (None, True)
        assert ["coin-stack" in line for line in complaints(caplog)] == [True]
        assert_another_game_plays(harness)
    assert [game.moves for game in load_history(tmp_path, 5).recent] == [2, 2]


@pytest.mark.parametrize("bug", AT_SET_UP)
def test_a_game_that_cannot_be_set_up_is_left_out(install, tmp_path, caplog, bug):
    install(AT_SET_UP[bug])
    with Harness(tmp_path) as harness:
        assert "coin-stack has a bug" in harness.view.notice
        assert ["coin-stack" in line for line in complaints(caplog)] == [True]
        with pytest.raises(Refused, match="no game 'coin-stack'"):
            harness.start("coin-stack", "Red", "Blue")
        harness.restart()
        assert_another_game_plays(harness)


@pytest.mark.parametrize("grams", [{}, None, {"coin": 0}, {"coin": "7.5"}])
def test_a_game_without_weights_does_not_load(monkeypatch, caplog, grams):
    entry = SimpleNamespace(name="coin-stack", load=lambda: dataclasses.replace(coin_stack.GAME, grams=grams))
    monkeypatch.setattr(registry, "entry_points", lambda group: [entry])

    assert installed_games.__wrapped__() == {}
    assert "coin-stack does not load" in caplog.text


def test_a_start_that_fails_leaves_the_game_on_the_table_as_it_was(install, tmp_path):
    install(with_look(steady=fail))
    with Harness(tmp_path) as harness:
        assert_another_game_plays(harness)
        before = harness.view.state

        with pytest.raises(Refused, match="coin-stack has a bug"):
            harness.start("coin-stack", "Red", "Blue")

        assert harness.view.state == before
        harness.simulation.do({"do": "place"})
        harness.wait(4)
        assert harness.view.state.on_tower == 1


@pytest.mark.parametrize("charged", [fail, lambda *_: object()])
def test_a_bug_in_naming_whose_fall_it_was_costs_only_that_name(install, tmp_path, caplog, charged):
    install(with_judge(charged=classmethod(charged)))
    with Harness(tmp_path) as harness:
        place_a_coin(harness)
        harness.order(Play(Fell()))

        assert harness.view.state.over
        assert (harness.service.fall_replay.last.player, harness.service.fall_replay.last.count) == (None, 1)
        assert ["coin-stack" in line for line in complaints(caplog)] == [True]


@pytest.mark.parametrize("member", ["__init__", "feel"])
def test_a_virtual_table_that_fails_gives_way_to_the_plain_one(install, tmp_path, member):
    install({"table": type("Buggy", (VirtualTable,), {member: fail})})
    with Harness(tmp_path) as harness:
        place_a_coin(harness)
        assert harness.view.call.kind == "placed"


class Full(VirtualTable):
    def standing_in(self, state):
        return [Piece("coin", 7.5, Spot(0, 0), level) for level in range(12)]


def test_the_plain_table_takes_the_pieces_over_from_one_that_fails_in_play(install, tmp_path):
    install({"table": type("Buggy", (Full,), {"make": fail})})
    with Harness(tmp_path) as harness:
        place_a_coin(harness)
        assert len(harness.simulation.table.pieces) == 12
        assert (harness.view.moves, harness.view.question, harness.view.mismatch) == (1, None, None)


def test_a_drill_is_done_on_a_table_that_starts_full(install, towerkeeper, tmp_path):
    install({"table": type("Touchy", (Full,), {"toppling": lambda table: table.pieces})})
    assert towerkeeper("drill", "--mock", "--game", "coin-stack", "--state", tmp_path).status == 0


def test_a_page_folder_that_was_not_installed_is_named(tmp_path, caplog):
    file_routes({"coin-stack": dataclasses.replace(coin_stack.GAME, page=tmp_path / "page")})
    assert f"no look.js in {tmp_path / 'page'}" in caplog.text


def test_the_author_of_a_game_is_shown_its_bug(install, tmp_path, monkeypatch):
    install(IN_PLAY["weigh"])
    monkeypatch.setattr(Harness, "strict", True)
    with Harness(tmp_path) as harness, pytest.raises(KeyError, match="oops"):
        place_a_coin(harness)


def test_cautions_that_fail_on_the_real_weights_cost_only_that_games_finding(install, tmp_path):
    install({"cautions": lambda grams: [] if grams == coin_stack.GAME.grams else fail()})
    (tmp_path / "mock").mkdir()
    save_calibration(tmp_path / "mock", Calibration(counts_per_gram=1000, grams={"coin-stack": {"coin": 9}}))
    served = Served(tmp_path).open()
    try:
        found = served.get("/api/calibration").json["findings"]
        assert [each["game"] for each in found] == ["tipsy-tower", "teeter-tower", "tower-of-power"]
    finally:
        served.close()


def test_no_route_answers_500(install, tmp_path):
    routes = {"GET /api/coins": fail, "GET /api/state": fail, "GET /api/tiles": fail}
    judge = type("Buggy", (IN_PLAY["field that is no JSON"]["judge"],), {"setup_steps": fail})
    install({"judge": judge, "routes": routes})
    served = Served(tmp_path).open()
    try:
        served.start("coin-stack", "Red", "Blue")
        failing = [served.get("/api/coins"), served.get("/api/games/coin-stack/steps")]
        assert served.get("/api/state").json["game"] == "coin-stack"

        failing.append(served.post("/api/moves", {"move": "placed"}))

        assert {(answer.status, "has a bug" in answer.json["refused"]) for answer in failing} == {(409, True)}
        others = ("state", "health", "games", "history", "tiles", "calibration", "mock")
        assert {served.get(f"/api/{route}").status for route in others} == {200}
    finally:
        served.close()
