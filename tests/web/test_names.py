"""Which names may be given, and how an owner merges and forgets them in History."""

import pytest

from tests.store.games import entries, files_holding, tipsy
from tests.web.listener import Listener
from towerkeeper.rules import Placed, Refused, Roll, Settled, Start
from towerkeeper.rules.moves import Join
from towerkeeper.rules.names import check_new_names
from towerkeeper.store.disputes import dispute_ids
from towerkeeper.store.history import load_history, moves_of
from towerkeeper.store.journal import Journal
from towerkeeper.store.names import Hide, save_names

UNSEEN = [
    "\u200b",
    "\u2060\u00ad",
    "\u3164",
    "\u2800 ",
    "\u200d\ufe0f",
    "\u115f\u1160",
    "\U000e0041",
    "\u0301",
    "\u200f",
]
TURNING = ["\u202eAnn", "Ann\u202b", "\u2067Ann", "A\u202dnn\u202c"]
FINE = [
    "Zoë", "李雷", "שרה", "می\u200cشد", "क्\u200dष", "น้ำ",
    "👩\u200d👩\u200d👧", "❤\ufe0f", "1\ufe0f\u20e3", "🇳🇿", "\U0001fae8", "?",
    "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
]  # fmt: skip


@pytest.mark.parametrize("name", [*UNSEEN, *TURNING, "Bo\u200b", "B\u00ado"], ids=ascii)
def test_a_name_that_hides_or_turns_text_is_refused_when_it_is_given(name):
    for move in (Start("tipsy-tower", ("Bo", name)), Join(name)):
        with pytest.raises(Refused) as refusal:
            check_new_names(move, ("Bo",))
        assert str(refusal.value).isprintable()


def test_a_drink_is_held_to_the_same():
    with pytest.raises(Refused, match="backwards"):
        check_new_names(Placed("level", drink=TURNING[0]), ())


def test_any_script_and_emoji_are_fine_and_so_is_whoever_comes_back():
    assert check_new_names(Start("tipsy-tower", tuple(FINE)), FINE) is None
    assert check_new_names(Join(TURNING[0]), TURNING) is None


def won_by(*players):
    """The first puts on all of their pawns."""
    start = Start("tipsy-tower", players, players[0], 7, {"pawns": 2})
    return entries(start, Roll("green"), Placed("pawn"), Settled())


@pytest.fixture
def served(serving, tmp_path):
    journal = Journal(tmp_path / "state")
    for players in [("Ann", "Bo"), ("ann", "Bo"), ("Bo", "Ann"), *[("Player 1", "Player 2")] * 3]:
        journal.append(won_by(*players))
    return serving()


def test_a_stored_game_keeps_a_name_that_a_new_start_or_a_join_may_not_have(serving, tmp_path):
    Journal(tmp_path / "state").append(tipsy(0, (TURNING[0], UNSEEN[0])))
    served = serving()

    for move in (
        {"move": "start", "game": "tipsy-tower", "players": ["Bo", TURNING[0]]},
        {"move": "join", "player": UNSEEN[2]},
    ):
        assert served.post("/api/moves", move).status == 409
    assert served.move("join", player=FINE[6])["players"] == [TURNING[0], UNSEEN[0], FINE[6]]


def standings(served, which="players"):
    return [(each["name"], each["played"], each["won"]) for each in served.get("/api/history").json[which]]


def test_the_podium_leaves_out_unnamed_seats(served):
    assert standings(served)[0] == ("Player 1", 3, 3)
    assert standings(served, "podium") == [("ann", 1, 1), ("Ann", 2, 1), ("Bo", 3, 1)]


def test_merged_names_count_as_one_everywhere_but_in_the_moves(served, towerkeeper):
    answer = served.post("/api/names/merge", {"name": "ann", "into": "Ann"})

    assert answer.json["names"] == [{"name": "Ann", "games": 3}, {"name": "Bo", "games": 3}]
    assert standings(served, "podium") == [("Ann", 3, 2), ("Bo", 3, 1)]
    assert '"ann"' not in served.get("/api/history").body.decode() + towerkeeper("history", "--csv").out
    assert '"ann"' in moves_of(served.folder, 2)[0]


def test_a_forgotten_name_leaves_an_unnamed_seat_and_starts_afresh(served):
    served.post("/api/names/merge", {"name": "ann", "into": "Ann"})
    served.post("/api/names/forget", {"name": "Ann"})

    history = served.get("/api/history")
    assert "ann" not in history.body.decode().lower()
    assert [history.json["recent"][-1][side] for side in ("players", "winners")] == [
        ["Player 1", "Bo"],
        ["Player 1"],
    ]
    served.start("tipsy-tower", "Ann", "Bo", pawns=2)
    for move in ("roll", "placed", "settled"):
        served.move(move)
    assert standings(served, "podium") == [("Ann", 1, 1), ("Bo", 4, 1)]


def test_a_name_forgotten_in_mid_game_is_in_no_route_and_no_file_and_play_goes_on(serving):
    served = serving()
    served.start("tipsy-tower", "Quentin", "Zebedee")
    served.wait(2)
    for _ in range(2):
        served.move("roll")
        served.sensed("place", piece="pawn")
    served.sensed("knock", count=1)
    served.until(lambda: served.harness.service.fall_replay.last)
    assert served.post("/api/take-back").json["mismatch"]
    served.act("bots", seats=["Zebedee"])
    served.speed, before = 0, served.get("/api/state").body.decode()

    with Listener(served) as page:
        assert served.post("/api/names/forget", {"name": "Zebedee"}).json["last_change"] is None
        assert page.wait_for("state", 2)["state"]["players"] == ["Quentin", "Player 2"]

    assert served.get("/api/state").body.decode() == before.replace("Zebedee", "Player 2")
    assert served.get("/api/mock").json["bots"] == ["Player 2"]
    paths = [
        path for path, methods in served.get("/api/openapi.json").json["paths"].items() if "get" in methods
    ]
    assert [path for path in paths if b"Zebedee" in served.get(path).body] == []
    assert (files_holding(served.folder, "Zebedee"), len(dispute_ids(served.folder))) == ([], 1)
    assert served.move("fell", count=1)["piles"] == {"Quentin": 11, "Player 2": 12}
    assert load_history(served.folder).games == 1


def test_someone_who_left_before_a_rematch_is_erased_from_its_series(serving):
    served = serving()
    served.start("tipsy-tower", "Ann", "Bo", "Zebedee")
    served.move("leave", player="Zebedee")
    served.start("tipsy-tower", "Ann", "Bo")

    served.post("/api/names/forget", {"name": "Zebedee"})

    assert files_holding(served.folder, "Zebedee") == []


def test_a_name_that_is_only_in_an_undone_join_can_be_forgotten(serving):
    served = serving()
    served.start("tipsy-tower", "Ann", "Bo")
    served.move("join", player="Zebedee")
    served.move("undo")

    assert {"name": "Zebedee", "games": 1} in served.get("/api/names").json["names"]
    answer = served.post("/api/names/forget", {"name": "Zebedee"})

    assert [each["name"] for each in answer.json["names"]] == ["Ann", "Bo"]
    assert (files_holding(served.folder, "Zebedee"), b"Zebedee" in served.get("/api/state").body) == (
        [],
        False,
    )


def test_a_name_that_0_2_0_hid_can_be_shown_again(served):
    before = standings(served)
    save_names(served.folder, Hide("Bo"))
    assert b"Bo" not in served.get("/api/history").body

    served.post("/api/names/undo", {"name": served.get("/api/names").json["last_change"]["name"]})

    assert standings(served) == before


def test_the_last_fall_keeps_its_plot_and_loses_the_name(serving):
    served = serving()
    served.start("tipsy-tower", "Zebedee", "Quentin")
    served.speed = 0
    for move in ("roll", "placed", "fell"):
        served.move(move)
    fall = served.harness.service.fall_replay.last

    served.post("/api/names/forget", {"name": fall.player})

    with Listener(served) as page:
        shown = page.wait_for("hello")["fall"]
    assert (fall.player, shown["player"], shown["time"], shown["call"]) == (
        "Zebedee",
        "Player 1",
        fall.time,
        fall.call,
    )


def test_merges_are_taken_back_one_by_one(served):
    before = served.get("/api/history").json
    for name in ("ann", "Bo"):
        served.post("/api/names/merge", {"name": name, "into": "Ann"})

    answers = [served.post("/api/names/undo", {"name": name}) for name in ("Bo", "Bo", "ann", "ann")]

    assert [answer.status for answer in answers] == [200, 409, 200, 409]
    assert served.get("/api/history").json == before


def test_only_names_that_history_has_can_be_changed(served):
    for name, into in [("Ann", "Ann"), ("Ann", "Nobody"), ("Nobody", "Ann"), ("Player 1", "Ann")]:
        assert served.post("/api/names/merge", {"name": name, "into": into}).status == 409
    assert served.post("/api/names/forget", {"name": 5}).status == 400
    assert served.get("/api/names").json["last_change"] is None
