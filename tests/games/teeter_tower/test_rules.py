import pytest


def take_turns(story, *dice):
    for count in dice:
        story.play("placed", piece="tile")
        story.play("placed", piece="die", count=count)
        story.play("pass")


def build_up_to(story, phase):
    """With a die on the tower."""
    story.start("teeter-tower", "Red", "Blue")
    take_turns(story, *[1] * (1 if phase in ("tile", "dice") else 12))
    pieces = {
        "dice": ["tile"],
        "capstone-die": ["capstone-tile"],
        "settle": ["capstone-tile", "capstone-die"],
    }
    for piece in pieces.get(phase, ()):
        story.play("placed", piece=piece)
    story.shows(phase=phase)


@pytest.mark.parametrize(
    ("options", "goal", "twisted"),
    [
        ({}, 12, 0),
        ({"difficulty": "novice"}, 12, 0),
        ({"difficulty": "normal"}, 12, 3),
        ({"difficulty": "hard"}, 15, 6),
        ({"difficulty": "insane"}, 15, 15),
    ],
)
def test_the_difficulty_sets_how_many_tiles_come_before_the_capstone(story, options, goal, twisted):
    story.start("teeter-tower", "Red", **options)
    story.shows(bag=42, tiles_placed=0, tiles_goal=goal, twisted_tiles=twisted)
    take_turns(story, *[1] * (goal - 1))
    story.refuses("placed", piece="capstone-tile")
    take_turns(story, 1)
    story.shows(phase="capstone-tile", turn="Red")


def test_there_is_no_other_difficulty(story):
    story.refuses("start", game="teeter-tower", players=["Red"], options={"difficulty": "easy"})


def test_a_turn_is_one_tile_then_dice_and_then_the_bag_moves_on(story):
    story.start("teeter-tower", "Red", "Blue")
    story.refuses("placed", piece="die")
    story.refuses("placed", piece="tile", count=2)
    story.refuses("roll")
    story.play("placed", piece="tile")
    story.shows(phase="dice", turn="Red", tiles_placed=1, bag=42)
    story.refuses("placed", piece="tile")
    story.play("placed", piece="die", count=2)
    story.shows(phase="dice", turn="Red", bag=40)
    story.play("pass")
    story.shows(phase="tile", turn="Blue", bag=40)


def test_a_redraw_changes_nothing_and_comes_before_the_tile(story):
    story.start("teeter-tower", "Red", "Blue")
    before = story.state
    story.play("redraw")
    assert story.state == before
    story.play("placed", piece="tile")
    story.refuses("redraw")


def test_a_tile_takes_from_one_die_to_four_singly_or_at_once(story):
    story.start("teeter-tower", "Red", "Blue")
    take_turns(story, 4)
    story.play("placed", piece="tile")
    story.refuses("pass")
    story.refuses("placed", piece="die", count=5)
    story.play("placed", piece="die")
    story.play("placed", piece="die", count=3)
    story.refuses("placed", piece="die")
    story.shows(bag=34)


def test_only_the_dice_on_this_tile_may_go_back_to_the_bag(story):
    story.start("teeter-tower", "Red", "Blue")
    take_turns(story, 3)
    story.refuses("removed", piece="die")
    story.play("placed", piece="tile")
    story.play("placed", piece="die", count=2)
    story.refuses("removed", piece="die", count=3)
    story.refuses("removed", piece="tile")
    story.play("removed", piece="die", count=2)
    story.shows(phase="dice", bag=39)
    story.refuses("pass")


def test_running_out_of_dice_before_the_last_tile_loses(story):
    story.start("teeter-tower", "Red", "Blue")
    take_turns(story, *[4] * 10)
    story.play("placed", piece="tile")
    story.refuses("placed", piece="die", count=3)
    story.play("placed", piece="die", count=2)
    story.shows(bag=0, over=False)
    story.play("pass")
    story.shows(phase="over", turn="Red", winners=[], losers=["Red", "Blue"])


def test_emptying_the_bag_on_the_last_tile_is_no_loss(story):
    story.start("teeter-tower", "Red", "Blue")
    take_turns(story, *[4] * 10, 1, 1)
    story.shows(phase="capstone-tile", bag=0, over=False)
    story.play("placed", piece="capstone-tile")
    story.play("placed", piece="capstone-die")
    story.shows(phase="settle", bag=0)


def test_the_next_player_sets_the_capstone_and_all_win_once_it_stands(story):
    story.start("teeter-tower", "Red", "Blue", "Green", "Yellow", difficulty="hard")
    take_turns(story, *[2] * 15)
    story.shows(phase="capstone-tile", turn="Yellow")
    story.refuses("placed", piece="tile")
    story.refuses("placed", piece="capstone-die")
    story.play("placed", piece="capstone-tile")
    story.refuses("placed", piece="die")
    story.refuses("settled")
    story.play("placed", piece="capstone-die")
    story.shows(phase="settle", turn="Yellow", tiles_placed=15, bag=12, over=False)
    story.play("settled")
    story.shows(phase="over", winners=["Red", "Blue", "Green", "Yellow"], losers=[])
    assert story.match.state.height == 16


@pytest.mark.parametrize("fields", [{}, {"piece": "die"}])
@pytest.mark.parametrize("phase", ["tile", "dice", "capstone-tile", "capstone-die", "settle"])
def test_a_die_that_falls_at_any_time_loses_for_all(story, phase, fields):
    build_up_to(story, phase)
    story.play("fell", **fields)
    story.shows(phase="over", over=True, winners=[], losers=["Red", "Blue"])


def test_the_capstone_die_falling_loses_too(story):
    build_up_to(story, "settle")
    story.play("fell", piece="capstone-die")
    story.shows(losers=["Red", "Blue"])


def test_no_die_can_fall_from_a_tower_that_has_none(story):
    story.start("teeter-tower", "Red")
    story.refuses("fell")
    story.play("placed", piece="tile")
    story.refuses("fell", piece="die")
    story.play("fell", piece="tile")
    story.shows(phase="tile", tiles_placed=0)


@pytest.mark.parametrize("phase", ["dice", "capstone-die"])
def test_a_bare_tile_that_slides_off_is_simply_placed_again(story, phase):
    build_up_to(story, phase)
    story.play("undo")
    before = story.state
    story.play("placed")
    story.play("fell", piece="tile")
    assert story.state == before


@pytest.mark.parametrize("phase", ["tile", "dice", "capstone-tile", "settle"])
def test_a_tile_with_dice_on_it_cannot_fall_alone(story, phase):
    build_up_to(story, phase)
    if phase == "dice":
        story.play("placed", piece="die")
    story.refuses("fell", piece="tile")
