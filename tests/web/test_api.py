"""The routes, as a plain HTTP client meets them."""

import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.web.served import Served
from towerkeeper.config import Config
from towerkeeper.errors import UserError
from towerkeeper.web.limits import BODY_BYTES, NESTING

START = {"move": "start", "game": "tipsy-tower", "players": ["Red", "Blue"]}


def test_a_move_is_answered_with_the_state_that_it_made(served):
    assert served.get("/api/state").json == {"game": None}
    served.start("tipsy-tower", "Red", "Blue")

    state = served.move("roll", face="green")

    assert (state["phase"], state["moves"], state["question"], state["saved"]) == ("place", 2, None, True)
    assert served.get("/api/state").json == state


def test_an_illegal_move_is_refused_and_changes_nothing(served):
    assert served.post("/api/moves", {"move": "roll"}).status == 409
    before = served.start("tipsy-tower", "Red", "Blue")

    answer = served.post("/api/moves", {"move": "placed", "piece": "pawn"})

    assert (answer.status, list(answer.json)) == (409, ["refused"])
    assert served.get("/api/state").json == before


def test_of_many_who_saw_the_same_state_only_one_moves(served):
    served.start("tower-of-power", "Red", "Blue")
    roll = {"move": "roll", "face": 1, "after": 1}

    with ThreadPoolExecutor(8) as phones:
        answers = list(phones.map(lambda _: served.post("/api/moves", roll), range(8)))

    assert sorted(answer.status for answer in answers) == [200] + [409] * 7
    assert served.state["moves"] == 2


def test_whatever_is_no_move_gets_400_and_a_reason(served):
    served.start("tipsy-tower", "Red", "Blue")
    nested = json.loads("[" * NESTING + "]" * NESTING)
    bodies = [
        *(b"", b"{", b"[]", b"null", b"move=roll", b"\xff\xfe", b'{"move": "\xff"}', b"[" * 16000),
        *(b'{"move": "roll", "face": NaN}', b'{"move": "roll", "player": "\\ud800"}'),
        *({"move": "dance"}, {"move": 1}, {"move": "roll", "spin": 1}, {"move": "fell", "count": 0}),
        *({"move": "roll", "after": after} for after in ("1", True, -1, 1.5)),
        START | {"players": ["x" * 65, "Blue"]},
        START | {"options": {"deep": nested}},
    ]

    answers = [served.post("/api/moves", body) for body in bodies]

    assert [(answer.status, list(answer.json)) for answer in answers] == [(400, ["error"])] * len(bodies)
    assert served.state["moves"] == 1


def test_a_body_may_fill_the_limit_but_not_pass_it(served):
    body = b"\xef\xbb\xbf" + json.dumps(START).encode()

    assert served.post("/api/moves", body.ljust(BODY_BYTES - 1)).status == 200
    assert served.post("/api/moves", body.ljust(BODY_BYTES + 1)).status == 413
    assert served.post("/api/moves", iter([body.ljust(BODY_BYTES)] * 2)).status == 413


def test_the_longest_honest_start_fits(served):
    names = [chr(0x1F600 + seat) * 64 for seat in range(12)]

    assert served.start("tipsy-tower", *names)["players"] == names


def test_a_packed_body_is_not_unpacked(served):
    packed = gzip.compress(json.dumps(START).encode())

    assert served.post("/api/moves", packed, Content_Encoding="gzip").status == 400


def test_the_mock_routes_play_through_the_pins(served):
    served.start("tipsy-tower", "Red", "Blue")
    served.act("press", button="roll")
    served.until(lambda: served.state["phase"] == "place")
    served.wait(2)

    shown = served.get("/api/mock").json
    assert [shown["die"]["colour"]] == shown["rings"] == [served.state["face"]]

    served.act("place", piece="pawn")
    served.until(lambda: served.state["turn"] == "Blue")
    assert served.state["call"]["source"] == "sensor"
    assert served.post("/api/mock", {"do": "juggle"}).status == 400


def test_without_mock_there_are_no_mock_routes(tmp_path):
    served = Served(tmp_path)
    served.harness.service.simulation = None
    try:
        served.open()
        assert served.get("/api/mock").status == served.post("/api/mock", {"do": "bump"}).status == 404
        assert served.get("/api/health").json["imu"].keys() >= {"ok", "rate", "lost"}
    finally:
        served.close()


def test_a_question_is_answered_once(served):
    served.start("teeter-tower", "Red")
    for act in ("place", "place", "drop"):
        served.act(act)
    served.until(lambda: served.state["question"])
    yes = {"question": served.state["question"]["id"], "choice": 0}

    assert served.post("/api/answers", yes | {"choice": 9}).status == 409
    assert served.post("/api/answers", yes).json["losers"] == ["Red"]
    assert served.post("/api/answers", yes).status == 409


def test_pause_resume_and_take_back_need_no_body(served):
    served.start("tipsy-tower", "Red", "Blue")
    served.move("roll")

    assert served.post("/api/pause").json["paused"] is True
    assert served.post("/api/resume").json["paused"] is False
    assert served.post("/api/take-back", {"after": 1}).status == 409
    assert served.post("/api/take-back").json["phase"] == "roll"


def test_set_up_steps_follow_the_options(served):
    steps = "/api/games/tipsy-tower/steps"

    assert "Leave the steel ball out." in served.get(steps + '?options={"ball":false}').json["steps"]
    assert "Leave the steel ball out." not in served.get(steps).json["steps"]
    assert served.get(steps + '?options={"ball":3}').status == 409
    assert served.get("/api/games/chess/steps").status == 404


def test_a_box_that_has_lost_pieces_is_the_default_of_the_form_the_steps_and_a_start(serving):
    served = serving(Config(boxes={"tipsy-tower": {"pawns": 22}}))

    assert served.get("/api/games").json["games"][0]["options"]["properties"]["pawns"]["default"] == 22
    assert "Share the 22 pawns" in " ".join(served.get("/api/games/tipsy-tower/steps").json["steps"])
    assert served.post("/api/moves", START | {"after": 0}).json["piles"] == {"Red": 11, "Blue": 11}


def test_history_is_as_long_as_asked(served):
    for game in ("tipsy-tower", "teeter-tower"):
        served.start(game, "Red", "Blue")

    assert [game["game"] for game in served.get("/api/history?limit=1").json["recent"]] == ["teeter-tower"]
    assert served.get("/api/history?limit=many").status == 400


def test_the_fit_query_names_each_place_that_a_die_may_stand(served):
    dice = [{"colour": "red", "number": 3}, {"colour": "blue", "number": 1}]

    answer = served.post("/api/tiles/fit", {"dice": dice, "spaces": [3, "red", 5]})

    assert answer.json == {"places": [[[3], ["red"], [3, "red"]], []], "may_redraw": False}
    assert served.post("/api/tiles/fit", {"dice": dice, "spaces": [7]}).status == 400


def test_a_redraw_is_allowed_only_if_no_die_fits_any_tile_on_offer(served):
    def ask(*others):
        dice = [{"colour": "blue", "number": 1}]
        return served.post("/api/tiles/fit", {"dice": dice, "spaces": [3], "others": others})

    assert ask([2], ["red"]).json == {"places": [[]], "may_redraw": True}
    assert ask([2], ["blue"]).json == {"places": [[]], "may_redraw": False}
    assert ask([2], [2], [2]).status == ask([]).status == 400


def test_only_the_page_is_served_from_its_folder(served):
    assert served.get("/static/main.js").headers.get_content_type() == "text/javascript"
    for path in ("../server.py", "%2e%2e%2fserver.py", "", "parts", "%00", "x" * 5000):
        assert served.get(f"/static/{path}").status == 404


def test_a_file_is_sent_again_only_if_the_browser_has_another(served):
    tag = served.get("/").headers["ETag"]

    assert served.get("/", If_None_Match=tag).status == 304
    assert served.get("/static/main.js", If_None_Match=tag).status == 200


def test_a_garbled_handshake_gets_400(served):
    sound = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec_WebSocket_Version": "13",
        "Sec_WebSocket_Key": "dG93ZXJrZWVwZXIgcGFnZQ==",
    }

    assert served.get("/api/live", **sound).status == 101
    assert served.get("/api/live").status == 400
    assert {served.get("/api/live", **sound | {name: "\xff"}).status for name in sound} == {400}


def test_no_value_in_any_field_is_the_services_fault(served):
    odd = [None, True, -1, 1.5, 10**30, 1e308, "", "\0", "\ud800", "x" * 65, [], [[]], {"x": 1}]
    bodies = [
        ("/api/moves", START, "game players first seed options after"),
        ("/api/moves", {"move": "roll"}, "move face player"),
        ("/api/moves", {"move": "placed"}, "piece count drink"),
        ("/api/mock", {"do": "place"}, "do piece count spot ring grams self"),
        ("/api/mock", {"do": "press"}, "button seconds"),
        ("/api/mock", {"do": "bots"}, "seats"),
        ("/api/answers", {"question": 1, "choice": 0}, "question choice"),
    ]
    served.start("tipsy-tower", "Red", "Blue")

    statuses = {
        served.post(path, body | {field: value}).status
        for path, body, fields in bodies
        for field in fields.split()
        for value in odd
    }

    assert statuses == {200, 400, 409}


def test_a_script_on_loopback_may_poll_and_move_as_fast_as_it_can(served):
    served.start("tower-of-power", "Red", "Blue")

    def hurry(nth):
        return served.get("/api/state") if nth % 3 else served.post("/api/moves", {"move": "roll", "face": 1})

    with ThreadPoolExecutor(48) as script:
        assert {answer.status for answer in script.map(hurry, range(600))} == {200}
    assert served.state["moves"] == 201


def test_a_port_in_use_is_the_users_to_mend(tmp_path):
    served = Served(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as other:
        served.port = other.getsockname()[1]
        try:
            with pytest.raises(UserError, match=f"Port {served.port} is in use"):
                served.open()
        finally:
            served.close()


@pytest.mark.parametrize("body", [{"afer": 2}, {"after": "2"}, b"[]", b"{"])
def test_a_misspelt_order_gets_400_and_changes_nothing(served, body):
    served.start("tipsy-tower", "Red", "Blue")
    before = served.move("roll")
    calibration = (f"calibration/{action}" for action in ("start", "save", "cancel"))

    for route in ("take-back", "pause", "resume", "matches", "calls", "drill/cancel", *calibration):
        assert served.post(f"/api/{route}", body).status == 400, route
    assert served.get("/api/state").json == before


def test_a_stale_order_gets_409_and_changes_nothing(served):
    served.start("tipsy-tower", "Red", "Blue")
    before = served.move("roll")

    for route in ("take-back", "pause", "resume", "matches"):
        assert served.post(f"/api/{route}", {"after": 1}).status == 409, route
    assert served.get("/api/state").json == before


def test_the_moves_of_a_call_are_made_and_taken_back_together_or_not_at_all(served):
    served.start("tipsy-tower", "Red", "Blue")
    rolled = served.move("roll")
    [fumble] = [call["moves"] for call in rolled["by_hand"] if call["label"] == "The pawn in my hand fell"]
    assert served.post("/api/calls", {"moves": [*fumble, {"move": "placed"}]}).status == 409
    assert served.post("/api/calls", {"moves": [*fumble, {"move": "undo"}]}).status == 400

    assert served.post("/api/calls", {"moves": fumble, "after": 2}).json["turn"] == "Blue"
    undone = served.post("/api/take-back").json
    assert (undone["turn"], undone["phase"], undone["undoes"]) == ("Red", "place", rolled["call"]["text"])


def test_a_rematch_is_for_those_at_the_table_with_the_pieces_that_there_are(served):
    served.move("start", game="tipsy-tower", players=["Red", "Blue", "Green"], first="Blue")
    served.move("leave", player="Red")

    rematch = served.move("amend", piles={"Blue": 7}, pawns=23)["rematch"]

    assert rematch == START | {"players": ["Blue", "Green"], "first": "Green", "options": {"pawns": 23}}


def test_a_new_name_that_cannot_be_seen_is_refused(served):
    assert served.post("/api/moves", START | {"players": ["Red", "\u200b"]}).status == 409


def test_two_who_join_in_one_call_cannot_have_names_that_look_alike(served):
    served.post("/api/moves", START)
    moves = [{"move": "join", "player": name} for name in ("Gold", "Go\u200bld")]

    assert "Two players" in served.post("/api/calls", {"moves": moves}).json["refused"]


def test_while_a_calibration_is_under_way_the_state_says_so_and_no_game_starts(served):
    served.post("/api/calibration/start")
    assert served.state == {"game": None, "calibrating": True}
    assert "being calibrated" in served.post("/api/moves", START).json["refused"]

    served.act("press", button="undo", seconds=1.2)
    served.until(lambda: served.get("/api/calibration").json["run"] is None)
    assert served.post("/api/moves", START).status == 200
