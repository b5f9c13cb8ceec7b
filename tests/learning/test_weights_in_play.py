"""Play corrects the pieces' weights and nothing else, and no profile can stop a game."""

import json

import pytest

from towerkeeper.config import Config
from towerkeeper.detect import Profile
from towerkeeper.errors import UserError
from towerkeeper.games import find_game
from towerkeeper.referee.commands import Answer, TakeBack
from towerkeeper.rules import Fell
from towerkeeper.service.tuning import Tuning
from towerkeeper.store.calibration import Calibration
from towerkeeper.store.profiles import Profiles

TIPSY = "tipsy-tower"


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "mock" / "profiles" / f"{TIPSY}.json"


def profile(table):
    return table.service.learner.profiles.in_force[TIPSY]


def turns(table, count, grams=2.8):
    for _ in range(count):
        table.press("roll")
        table.do("place", grams=grams)
        table.wait(1)  # It takes longer over a weight that fits no piece.
        if question := table.view.question:
            table.order(Answer(question.id, question.choices.index("Yes")))


def correct_a_call(table):
    table.do("knock")
    table.order(TakeBack())


@pytest.mark.parametrize("grams", [2.8, 1.25])
def test_pawns_of_another_weight_are_counted_as_they_are_and_learnt_by_the_games_end(table, grams):
    table.start(TIPSY, "Red", "Blue", pawns=8)
    turns(table, 4, grams)
    table.do("knock", count=3)
    assert (table.view.call.moves, table.view.question) == ((Fell(piece="pawn", count=3),), None)

    turns(table, 3, grams)
    table.wait(4)
    assert table.state.over
    table.restart()

    assert table.core.tuning.grams(find_game(TIPSY))["pawn"] == pytest.approx(grams, rel=0.07)


def test_one_odd_pawn_changes_no_weight(table):
    table.start(TIPSY, "Red", "Blue")
    table.take_turns(2)
    turns(table, 1)

    correct_a_call(table)

    assert profile(table).grams == {}


def test_a_weight_that_is_calibrated_or_configured_later_beats_a_learnt_one():
    game = find_game(TIPSY)
    learnt = {TIPSY: Tuning(Config(), Calibration()).with_grams(game, Profile(game=TIPSY), {"pawn": 2.8})}

    assert Tuning(Config(), Calibration(), learnt).settings(game).piece_grams == 2.8
    assert Tuning(Config(), Calibration(grams={TIPSY: {"pawn": 2.2}}), learnt).grams(game) == {"pawn": 2.2}
    assert Tuning(Config(weights={TIPSY: {"pawn": 1.5}}), Calibration(), learnt).grams(game) == {"pawn": 1.5}


def test_undoing_right_falls_again_and_again_teaches_nothing(table, saved):
    table.start(TIPSY, "Red", "Blue")
    table.take_turns(1)
    for _ in range(5):
        table.do("knock")
        table.order(TakeBack())
        table.do("place")
    table.do("knock")

    assert (table.state.on_tower, table.view.question) == (0, None)
    assert not saved.exists()


def test_nothing_is_written_while_calls_stand_or_while_nothing_happens(table, tmp_path, saved):
    def written():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    table.start(TIPSY, "Red", "Blue")
    table.take_turns(3)
    assert not saved.parent.exists()

    correct_a_call(table)
    table.wait(5)
    before = written()
    table.wait(10)

    assert written() == before


@pytest.mark.parametrize(
    ("content", "cause", "stays"),
    [
        (b"", "damaged", False),
        (b'{"format": 1, "game": "tipsy-tower", "grams": {"pawn": -1}}', "grams", False),
        (b'{"format": 1, "game": "teeter-tower"}', "learnt for teeter-tower", False),
        (rb'{"format": 1, "game": "\ud800"}', r"learnt for \ud800", False),
        (b'{"format": 2, "game": "tipsy-tower"}', "Upgrade", True),
    ],
)
def test_a_bad_profile_stops_no_game_and_is_never_lost(set_up, saved, content, cause, stays):
    saved.parent.mkdir(parents=True)
    saved.write_bytes(content)
    table = set_up()
    assert cause in table.service.learner.profiles.problems[TIPSY]

    table.start(TIPSY, "Red", "Blue")
    turns(table, 3)
    correct_a_call(table)

    assert table.state.on_tower == 3
    assert profile(table).grams
    assert (saved if stays else saved.with_suffix(".damaged")).read_bytes() == content


def test_a_weight_from_another_box_is_not_used(set_up, saved):
    saved.parent.mkdir(parents=True)
    saved.write_text(json.dumps({"format": 1, "game": TIPSY, "grams": {"pawn": 900, "wheel": 1}}))
    table = set_up()

    table.start(TIPSY, "Red", "Blue")
    table.take_turns(1)

    assert table.state.on_tower == 1


def test_a_profile_that_cannot_be_saved_is_in_force_and_says_so(tmp_path):
    (tmp_path / "profiles").write_text("in the way")
    profiles = Profiles(tmp_path, [TIPSY])

    with pytest.raises(UserError, match="only until a restart"):
        profiles.keep(Profile(game=TIPSY, piece_grams=1))

    assert profiles.in_force[TIPSY].piece_grams == 1
