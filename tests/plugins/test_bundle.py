"""What a bundle may leave out, and what else it may bring."""

import dataclasses

import pytest
from coin_stack import GAME, CoinJudge
from msgspec import Struct

from tests.web.served import Served
from towerkeeper.detect import Tower
from towerkeeper.games import Game, Look, installed_games
from towerkeeper.guided.fitness import fitness
from towerkeeper.sim import VirtualTable
from towerkeeper.store.calibration import Calibration
from towerkeeper.testing import Harness


class Stack(Struct):
    coins: int


def test_a_game_with_no_bots_and_no_table_is_played_by_hand(monkeypatch, towerkeeper, tmp_path):
    bare = Game(judge=CoinJudge, look=Look(), tower=Tower(), grams={"coin": 7.5})
    monkeypatch.setitem(installed_games(), "coin-stack", bare)

    with Harness(tmp_path / "evening") as table:
        table.start("coin-stack", "Red", "Blue")
        table.do("place")

    assert (bare.table, table.view.call.text) == (VirtualTable, "Red placed a coin.")
    for command in ("autoplay", "demo"):
        ran = towerkeeper(command, "coin-stack")
        assert (ran.status, ran.err) == (2, "The game coin-stack has no bots.\n")


def test_a_game_brings_its_own_routes(monkeypatch, tmp_path):
    routes = {
        "POST /api/coins/odds": lambda request: request.read(Stack).coins / 30,
        "GET /api/coins": lambda request: [request.folder.name, request.fields],
    }
    monkeypatch.setitem(installed_games(), "coin-stack", dataclasses.replace(GAME, routes=routes))
    served = Served(tmp_path).open()
    try:
        assert served.post("/api/coins/odds", {"coins": 15}).json == 0.5
        assert served.post("/api/coins/odds", {"coins": "many"}).status == 400
        assert served.get("/api/coins?kind=euro").json == [tmp_path.name, {"kind": "euro"}]
    finally:
        served.close()


@pytest.mark.parametrize("line", ["/api/coins", "PUT /api/coins", "GET /coins", "GET /api/{any}"])
def test_a_route_must_be_named_by_method_and_path(line):
    with pytest.raises(ValueError, match="A route is named like"):
        dataclasses.replace(GAME, routes={line: dict})


def test_calibration_holds_no_game_to_the_tolerances_of_another():
    game = dataclasses.replace(GAME, grams={"die": 3.6, "tile": 7.2})
    calibration = Calibration(counts_per_gram=1000, noise_grams=0.1, grams={"coin-stack": game.grams})
    careful = dataclasses.replace(game, cautions=lambda grams: [f"Mind the {grams['tile']} g tile."])

    assert [fitness(calibration, each).notes[1:] for each in (game, careful)] == [
        [],
        ["Mind the 7.2 g tile."],
    ]
