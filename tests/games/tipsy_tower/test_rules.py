import pytest

COLOURS = ["blue", "green", "purple", "yellow"]


def take_turns(story, turns):
    for _ in range(turns):
        story.play("roll")
        story.play("placed", piece="pawn")


@pytest.fixture
def last_pawn(story):
    """Red has just put on the last of eight."""
    story.start("tipsy-tower", "Red", "Blue", "Green")
    take_turns(story, 22)


@pytest.mark.parametrize(("players", "each"), [(2, 12), (3, 8), (5, 4), (7, 3), (9, 2), (12, 2)])
def test_the_pawns_are_shared_evenly_and_the_rest_stay_in_the_box(story, players, each):
    names = [f"Seat {number}" for number in range(players)]
    story.start("tipsy-tower", *names)
    story.shows(piles=dict.fromkeys(names, each), on_tower=0)


def test_a_turn_is_a_roll_and_then_one_pawn(story):
    story.start("tipsy-tower", "Red", "Blue")
    story.refuses("placed", piece="pawn")
    story.play("roll", face="green")
    story.shows(phase="place", turn="Red", face="green")
    story.refuses("roll")
    story.refuses("placed", piece="pawn", count=2)
    story.refuses("placed", piece="die")
    story.play("placed", piece="pawn")
    story.shows(phase="roll", turn="Blue", piles={"Red": 11, "Blue": 12}, on_tower=1)


def test_play_goes_clockwise_from_whoever_begins(story):
    story.start("tipsy-tower", "Red", "Blue", "Green", first="Blue")
    story.refuses("roll", player="Red")
    for player in ("Green", "Red", "Blue"):
        take_turns(story, 1)
        story.shows(turn=player)


def test_a_pawn_on_the_tower_is_never_taken_back(story):
    story.start("tipsy-tower", "Red", "Blue")
    take_turns(story, 1)
    story.refuses("removed", piece="pawn")


def test_what_falls_joins_the_rollers_pile_and_ends_the_turn(story):
    story.start("tipsy-tower", "Red", "Blue")
    take_turns(story, 3)
    story.play("roll")
    story.play("fell", count=2)
    story.shows(phase="roll", turn="Red", piles={"Red": 10, "Blue": 13}, on_tower=1)


def test_a_late_fall_goes_to_whoever_rolled_last_and_the_turn_stays(story):
    story.start("tipsy-tower", "Red", "Blue", "Green")
    take_turns(story, 2)
    story.play("fell")
    story.play("fell")
    story.shows(phase="roll", turn="Green", piles={"Red": 7, "Blue": 9, "Green": 8}, on_tower=0)


def test_a_second_tumble_goes_to_the_same_roller(story):
    story.start("tipsy-tower", "Red", "Blue")
    take_turns(story, 2)
    story.play("roll")
    story.play("fell")
    story.play("fell")
    story.shows(turn="Blue", piles={"Red": 13, "Blue": 11})


def test_a_pawn_that_comes_straight_down_is_placed_and_then_falls(story):
    story.start("tipsy-tower", "Red", "Blue")
    take_turns(story, 1)
    story.play("fell")
    story.shows(turn="Blue", piles={"Red": 12, "Blue": 12}, on_tower=0)


def test_no_more_can_fall_than_stand(story):
    story.start("tipsy-tower", "Red", "Blue")
    story.refuses("fell")
    take_turns(story, 2)
    assert "holds 2" in story.refuses("fell", count=3)
    story.refuses("fell", piece="tile")


@pytest.mark.usefixtures("last_pawn")
def test_the_last_pawn_wins_once_the_tower_has_settled(story):
    story.shows(phase="settle", turn="Red", over=False, winners=[])
    story.refuses("roll")
    story.play("settled")
    story.shows(phase="over", over=True, turn="Red", winners=["Red"], losers=["Blue", "Green"])


@pytest.mark.usefixtures("last_pawn")
def test_a_fall_after_the_last_pawn_costs_the_win(story):
    story.play("fell", count=5)
    story.shows(phase="roll", turn="Blue", over=False, piles={"Red": 5, "Blue": 1, "Green": 1})
    story.refuses("settled")
    take_turns(story, 1)
    story.play("settled")
    story.shows(winners=["Blue"], losers=["Red", "Green"])


@pytest.mark.parametrize("face", ["red", "Green", 3, "unknown"])
def test_the_die_shows_only_the_rings_colours(story, face):
    story.start("tipsy-tower", "Red", "Blue")
    assert ", ".join(COLOURS) in story.refuses("roll", face=face)


def test_an_owner_can_give_the_die_its_real_faces(story):
    story.start("tipsy-tower", "Red", "Blue", faces=["yellow"])
    story.refuses("roll", face="blue")
    story.play("roll")
    story.shows(face="yellow")
    for faces in ([], ["\n"]):
        story.refuses("start", game="tipsy-tower", players=["Red", "Blue"], options={"faces": faces})


def test_with_the_die_from_the_box_the_face_may_be_unknown(story):
    story.start("tipsy-tower", "Red", "Blue", die="box")
    story.play("roll", face="unknown")
    story.shows(phase="place")


def test_the_challenge_swaps_green_and_purple_and_needs_the_ball(story):
    story.start("tipsy-tower", "Red", "Blue")
    story.shows(rings=COLOURS)
    story.start("tipsy-tower", "Red", "Blue", rings="challenge")
    story.shows(rings=["blue", "purple", "green", "yellow"])
    options = {"rings": "challenge", "ball": False}
    assert "ball" in story.refuses("start", game="tipsy-tower", players=["Red", "Blue"], options=options)


def test_younger_players_leave_out_the_ball(story):
    story.start("tipsy-tower", "Red", "Blue", ball=False)
    assert story.state.options["ball"] is False
