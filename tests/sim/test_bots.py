import json

import pytest

from towerkeeper.games import call, yes_or_no
from towerkeeper.games.tipsy_tower.judge import TipsyJudge
from towerkeeper.referee.view import View
from towerkeeper.rules import Fell
from towerkeeper.sim import Bots, Venue, VirtualTable
from towerkeeper.sim.mock.autoplay import autoplay, opening
from towerkeeper.sim.mock.harness import Harness


@pytest.fixture
def harness(tmp_path):
    with Harness(tmp_path, seed=1) as harness:
        yield harness


def test_autoplay_plays_at_the_venue_and_its_last_line_counts_doubts(towerkeeper, monkeypatch):
    venues, sense = set(), VirtualTable.sense
    monkeypatch.setattr(VirtualTable, "sense", lambda table, at: venues.add(table.venue) or sense(table, at))

    ran = towerkeeper("autoplay", "tipsy-tower", "--option", "pawns=3", "--venue", 0, "--json")

    last = json.loads(ran.out.splitlines()[-1])
    assert venues == {Venue.draw(0)}
    assert (last["over"], last["doubts"]) == (True, len(last["doubted"]))


def test_asking_who_rolled_or_who_lost_is_no_doubt(harness):
    tally = autoplay(harness, opening("tower-of-power", 3, 1, {"die": "box"}))

    assert tally.questions
    assert tally.doubted == []


def test_a_question_about_the_table_is_a_doubt_and_is_listed_with_the_truth(harness, monkeypatch):
    weigh = TipsyJudge.weigh
    monkeypatch.setattr(TipsyJudge, "weigh", lambda *given: yes_or_no("Is it on?", weigh(*given), None))

    tally = autoplay(harness, opening("tipsy-tower", 2, 1, {"pawns": 2}))

    assert (tally.doubts, tally.wrong_calls) == (1, 0)
    assert "'move': 'placed'" in tally.doubted[0]
    assert tally.doubted[0].endswith("Is it on?")


@pytest.fixture
def slipping(monkeypatch):
    """The bots slip at their first three chances."""
    chances = iter([True] * 3)
    monkeypatch.setattr(Bots, "slips", lambda *_: next(chances, False))


@pytest.mark.parametrize(("game", "options"), [("tipsy-tower", {"pawns": 2}), ("teeter-tower", {"dice": 12})])
def test_a_slip_is_put_right_and_is_no_move(harness, slipping, game, options):
    mismatches = set()
    harness.core.subscribe(lambda view: mismatches.add(view.mismatch), View)

    tally = autoplay(harness, opening(game, 2, 1, options))

    assert mismatches - {None}
    assert (tally.misses, tally.doubted) == ([], [])


def test_a_slip_that_is_called_a_move_is_a_wrong_call(harness, monkeypatch):
    chances, weigh = iter([False, True]), TipsyJudge.weigh
    monkeypatch.setattr(Bots, "slips", lambda *_: next(chances, False))
    monkeypatch.setattr(
        TipsyJudge,
        "weigh",
        lambda judge, state, change: call(Fell()) if change.grams < -1 else weigh(judge, state, change),
    )

    tally = autoplay(harness, opening("tipsy-tower", 2, 1, {"pawns": 4}))

    assert (tally.wrong_calls, tally.false_falls) == (1, 1)
    assert "a pawn that was lifted and put back" in tally.misses[0].text
