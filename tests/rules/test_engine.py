"""What holds in every game."""

from collections import Counter

import pytest

from towerkeeper.games import advance
from towerkeeper.rules import Roll, Start, Undo

GAMES = ("tipsy-tower", "teeter-tower", "tower-of-power")


@pytest.mark.parametrize(("game", "phase"), [*zip(GAMES, ("roll", "tile", "roll"), strict=True)])
def test_a_game_starts_in_its_first_phase_with_no_result(story, game, phase):
    story.start(game, "Red", "Blue", first="Blue")
    story.shows(game=game, phase=phase, turn="Blue", over=False, winners=[], losers=[])


@pytest.mark.parametrize("game", GAMES[:2])
def test_seat_one_begins_unless_another_is_named(story, game):
    story.play("start", game=game, players=["Red", "Blue"])
    story.shows(turn="Red")


@pytest.mark.parametrize(("game", "fewest", "most"), [*zip(GAMES, (2, 1, 2), (12, 4, 12), strict=True)])
def test_each_game_seats_only_so_many(story, game, fewest, most):
    names = [f"Seat {number}" for number in range(most + 1)]
    for count in (fewest, most):
        story.start(game, *names[:count])
    for count in (fewest - 1, most + 1):
        assert f"{fewest} to {most} players" in story.refuses("start", game=game, players=names[:count])


@pytest.mark.parametrize(
    "players",
    [
        ["Red", "Red"],
        ["Red", "Red "],
        ["Ros\xe9", "Rose\u0301"],
        ["Red", ""],
        ["Red", "  "],
        ["Red", "Bl\nue"],
        ["Red", "\x1b[2J"],
        ["Red", "B" * 65],
        ["Red", 7],
    ],
)
def test_names_are_distinct_and_can_be_shown(story, players):
    story.refuses("start", game="tipsy-tower", players=players)


def test_a_name_may_be_any_other_text(story):
    names = ["赤", "=1+1", "<img onerror>", "[bold]", "👩‍👩‍👧", "red", "Red"]
    story.start("tipsy-tower", *names)
    story.shows(players=names)


def test_a_bad_start_says_what_there_is_and_leaves_the_game_running(story):
    story.start("tipsy-tower", "Red", "Blue")
    assert "teeter-tower" in story.refuses("start", game="jenga", players=["Red", "Blue"])
    why = story.refuses("start", game="teeter-tower", players=["Red"], options={"hard": 1})
    assert "difficulty (novice or normal or hard or insane)" in why
    assert "'Green'" in story.refuses("start", game="teeter-tower", players=["Red"], first="Green")
    story.play("roll")
    story.shows(game="tipsy-tower", phase="place")


def test_nothing_is_a_move_before_a_start(story):
    assert "start" in story.refuses("roll")
    assert "start" in story.refuses("undo")


def test_a_start_begins_a_new_game_at_any_point_and_is_never_undone(story):
    story.start("tipsy-tower", "Red", "Blue")
    story.play("roll")
    story.start("teeter-tower", "Green")
    story.refuses("undo")
    story.shows(game="teeter-tower", turn="Green")


def test_undo_takes_back_the_last_move_that_stands_again_and_again(story):
    story.start("tipsy-tower", "Red", "Blue")
    opening = story.state
    story.play("roll")
    rolled = story.state
    story.play("placed", piece="pawn")
    story.play("undo")
    story.play("placed", piece="pawn")
    story.refuses("settled")
    story.play("undo")
    assert story.state == rolled
    story.play("undo")
    assert story.state == opening
    story.refuses("undo")


def test_an_ending_takes_only_undo_and_start(story):
    story.start("teeter-tower", "Red")
    story.play("placed", piece="tile")
    story.play("placed", piece="die")
    story.play("fell")
    for move in ("roll", "placed", "removed", "fell", "settled", "pass", "redraw", "skip"):
        assert "over" in story.refuses(move)
    story.play("undo")
    story.shows(phase="dice", over=False, winners=[], losers=[])
    story.play("fell")
    story.start("teeter-tower", "Red")


@pytest.mark.parametrize("count", [0, -1, 1.5, "2", True, None])
def test_a_count_is_a_whole_number_from_one_up(story, count):
    story.start("teeter-tower", "Red")
    story.play("placed", piece="tile")
    assert "count" in story.refuses("placed", piece="die", count=count)


def faces(game, seed, rolls):
    """What the electronic die would show on each roll of one game."""
    match = advance(None, Start(game, ("Red", "Blue"), seed=seed))
    return [
        type(match)(match.rules, match.opening, match.state, n).resolve(Roll()).face for n in range(rolls)
    ]


def chi_square(drawn, kinds):
    counts = Counter(drawn)
    assert len(counts) == kinds
    expected = counts.total() / kinds
    return sum((count - expected) ** 2 / expected for count in counts.values())


# A fair die exceeds each limit once in a thousand times.
@pytest.mark.parametrize(("game", "sides", "limit"), [("tipsy-tower", 4, 16.3), ("tower-of-power", 6, 20.5)])
def test_the_die_is_uniform_within_a_game_and_across_seeds(game, sides, limit):
    assert chi_square(faces(game, 1, 12_000), sides) < limit
    assert chi_square([faces(game, seed, 1)[0] for seed in range(3000)], sides) < limit


def test_a_roll_does_not_tell_the_next():
    drawn = faces("tower-of-power", 2, 24_000)
    assert chi_square(zip(drawn[::2], drawn[1::2], strict=True), 36) < 66.6


def test_a_seed_fixes_the_die_and_without_one_no_two_games_agree():
    assert faces("tower-of-power", 0, 30) == faces("tower-of-power", 0, 30) != faces("tower-of-power", 1, 30)
    assert faces("tower-of-power", None, 30) != faces("tower-of-power", None, 30)


def test_undoing_a_roll_buys_no_other_face_even_without_a_seed():
    for _ in range(20):
        rolled = (
            advance(None, Start("tower-of-power", ("Red", "Blue"))).play(Roll()).play(Undo()).play(Roll())
        )
        assert rolled.play(Undo()).play(Roll()).state == rolled.state
