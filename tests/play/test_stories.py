import pytest

from benchmarks.stories import tell
from benchmarks.stories.story import Broken
from benchmarks.stories.tables import TABLES
from towerkeeper.referee.ledger import Ledger

each_game = pytest.mark.parametrize("game", TABLES)


@each_game
def test_the_game_and_a_sketched_table_never_differ_in_silence(game):
    tallies = [tell("sketched", game, seed) for seed in range(40)]

    assert sum(tally["differences"] for tally in tallies) > 30
    for reached in ("put right", "recounts", "played out"):
        assert sum(tally[reached] for tally in tallies) > 15


@pytest.mark.parametrize(
    ("game", "seed"), [("teeter-tower", 3223), ("teeter-tower", 5143), ("tower-of-power", 5213)]
)
def test_nor_do_they_in_the_rare_stories_that_once_broke(game, seed):
    assert tell("sketched", game, seed)["rests"]


@each_game
def test_nor_do_the_game_and_the_virtual_table(game):
    assert tell("whole", game, seed=1)["rests"]


@each_game
@pytest.mark.parametrize("method", ["promise", "drop_after"])
def test_a_referee_that_takes_the_table_as_it_stands_after_a_correction_is_caught(game, monkeypatch, method):
    right = getattr(Ledger, method)
    monkeypatch.setattr(Ledger, method, lambda ledger, *a, **k: (right(ledger, *a, **k), ledger.settle()))

    with pytest.raises(Broken):
        list(map(tell, ["sketched"] * 40, [game] * 40, range(40)))


@each_game
def test_a_referee_that_never_voids_a_tare_is_caught(game, monkeypatch):
    monkeypatch.setattr(Ledger, "void_tares", lambda *_: None)

    with pytest.raises(Broken, match="the true count was entered"):
        list(map(tell, ["sketched"] * 200, [game] * 200, range(200)))
