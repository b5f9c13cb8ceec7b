"""The host: what it explains, what it leaves out, and what it finds worth a remark."""

import re
from dataclasses import replace

import pytest

from towerkeeper.config import Config, Speech
from towerkeeper.games import Host, Moment, installed_games
from towerkeeper.games.teeter_tower.rules import Pass
from towerkeeper.referee.call_log import Placement
from towerkeeper.referee.commands import Play, Reassign
from towerkeeper.rules import Fell, Placed, Removed, Roll, Settled, Undo
from towerkeeper.testing import Harness

TURN = (Roll(face="green"), Placed())


class Listener(Harness):
    """Its calls are made by hand, faster than the scale can dispute them."""

    def hear(self, *moves):
        lines = []
        for move in moves:
            self.said.clear()
            self.order(Play(move))
            lines.append(" ".join(self.said))
        return lines


@pytest.fixture
def rig(tmp_path, request):
    with Listener(tmp_path, Config(speech=Speech(level=getattr(request, "param", "normal")))) as rig:
        rig.start("tipsy-tower", "Ann", "Bob")
        yield rig


def test_a_step_is_explained_twice_and_then_only_to_someone_who_hesitates(rig):
    assert rig.hear(*TURN * 2, TURN[0]) == [
        "Ann rolled green. Ann, stand a pawn on the green ring.",
        "Ann placed a pawn. Bob, roll.",
        "Bob rolled green. Bob, stand a pawn on the green ring.",
        "Ann.",
        "Green ring.",
    ]

    rig.start("tipsy-tower", "Bob", "Ann")
    assert rig.said[-1] == "Tipsy Tower. Bob begins."
    rig.said.clear()
    rig.wait(10)
    assert list(rig.said) == []
    rig.wait(16)
    assert list(rig.said) == ["Bob, roll."]


def test_a_newcomer_and_a_correction_get_the_whole_explanation(rig):
    rig.hear(*(TURN[0], Undo()) * 2)
    assert rig.hear(TURN[0], Undo()) == ["Green ring.", "Taken back: Ann rolled green. Ann, roll."]

    rig.start("tipsy-tower", "Ann", "Cy")
    assert "press Undo" in rig.said[-1]
    assert "stand a pawn" in rig.hear(TURN[0])[0]


@pytest.mark.parametrize(
    ("rig", "first", "last"),
    [
        ("calls", "Green ring.", "Bob."),
        (
            "teaching",
            "Ann rolled green. Ann, stand a pawn on the green ring.",
            "Ann placed a pawn. Ann leads. Bob, roll.",
        ),
    ],
    indirect=["rig"],
)
def test_the_other_levels_say_only_the_calls_or_everything(rig, first, last):
    lines = rig.hear(*TURN * 17)

    assert (lines[0], lines[-1]) == (first, last)


def test_it_tells_of_a_new_leader_and_a_last_pawn_and_is_kind_at_the_end(rig):
    assert re.search("Bob (takes the lead|leads)", rig.hear(*TURN * 3, Fell())[-1])
    assert rig.hear(*TURN * 20)[-1] == "Bob, last pawn!"
    assert re.search(r"Bob wins! (Well played|Good game|Nicely done)", rig.hear(*TURN, Settled())[-1])


def test_the_series_is_told_from_its_second_game_on(rig):
    results = []
    for players in [("Ann", "Bob"), ("Bob", "Ann"), ("Bob", "Ann")]:
        rig.start("tipsy-tower", *players, pawns=2)
        results.append(rig.hear(*TURN, Settled())[-1])

    assert " of " not in results[0]
    assert results[1].endswith("You have each won 1 of 2.")
    assert results[2].endswith("Bob leads the series with 2.")


def test_with_own_dice_it_speaks_no_name_that_it_does_not_know(rig):
    rig.start("tower-of-power", "Ann", "Bob", die="box")
    rig.wait(2)
    rig.said.clear()
    for act in ["place"] * 7 + ["lift"] * 6:
        rig.do(act)
        rig.wait(1)

    assert len(rig.said) == 13
    assert not re.search("Ann|Bob", " ".join(rig.said))


def test_a_record_outlasts_a_restart_and_is_broken_once(rig):
    rig.hear(*TURN * 6)
    rig.restart()
    rig.wait(1.5)
    rig.start("tipsy-tower", "Ann", "Bob")

    lines = [line for line in rig.hear(*TURN * 8, Fell(count=3), *TURN * 3) if "record" in line]

    assert len(lines) == 2
    assert "A new record: 7 pawns!" in lines[1]


def test_only_the_closest_call_so_far_is_remarked_on(rig):
    rig.hear(*TURN * 2)
    remarked = []
    for share in (0.5, 0.8, 0.85, 0.99):
        rig.hear(TURN[0])
        log = rig.core.call_log
        log.placements[log.last.number + 1] = Placement(80, share * rig.core.tip_degrees)
        remarked.append("!" in rig.hear(Placed())[0])

    assert remarked == [False, True, False, True]


def test_tower_of_power_has_no_records_and_hurries_nobody_over_a_drink(rig):
    six = Roll(face=6)
    for levels in (5, 7):
        rig.start("tower-of-power", "Ann", "Bob")
        lines = rig.hear(*(six, Placed()) * levels)
    lines += rig.hear(six, Removed())

    assert [line for line in lines if re.search("record|lead", line)] == []
    assert installed_games()["tower-of-power"].host.patience_s(rig.view.state) == float("inf")


def test_the_wording_varies_but_not_for_one_moment():
    moments = [Moment(before=None, state=None, moves=(), text="", number=2 * turn) for turn in range(12)]

    assert {moment.pick("a", "b", "c") for moment in moments} == {"a", "b", "c"}
    assert len({moments[0].pick("a", "b", "c") for _ in range(12)}) == 1


def test_a_plug_in_adds_remarks_and_a_bug_in_them_costs_only_its_words(rig, monkeypatch):
    class Chatty(Host):
        def remarks(self, moment):
            yield f"{1 // moment.state.on_tower} up."

    monkeypatch.setitem(rig.core.games, "tipsy-tower", replace(rig.core.games["tipsy-tower"], host=Chatty()))
    rig.strict = False

    assert rig.hear(*TURN) == [
        "Ann rolled green. Ann, stand a pawn on the green ring.",
        "Ann placed a pawn. 1 up. Bob, roll.",
    ]
    assert len(rig.core.plugin_guard.bugs) == 1


def test_each_line_of_a_game_has_been_forecast(rig):
    forecasts = []
    rig.service.announcer._prepare = lambda lines: forecasts.append(list(lines))
    rig.hear(Roll())

    for move in (Placed(), Roll()) * 22:
        forecast = forecasts[-1]
        assert rig.hear(move)[0] in forecast


@pytest.mark.parametrize("rig", ["calls", "normal"], indirect=True)
def test_a_correction_is_spoken_though_it_ends_with_a_roll_that_is_kept(rig):
    rig.start("tipsy-tower", "Ann", "Bob", "Cy")
    rig.hear(*TURN * 3, TURN[0])
    rig.order(Reassign("Ann"))

    assert rig.said[-1].endswith("Ann's, not Cy's. It is Bob's turn. Bob, stand a pawn on the green ring.")


@pytest.mark.parametrize("rig", ["calls"], indirect=True)
def test_the_capstone_is_called_at_the_shortest_level(rig):
    rig.start("teeter-tower", "Ann", "Bob")
    lines = rig.hear(*(Placed(), Placed(), Pass()) * 12, Placed(), Placed())

    assert lines[-3:] == ["Ann, the capstone tile.", "Now its die.", "Hands off!"]
