import csv
import io
import json
from collections import Counter
from functools import reduce
from types import SimpleNamespace

import pytest

from tests.store.games import EVENING, entries, tipsy, whole_game
from towerkeeper.games import advance, registry
from towerkeeper.rules import Amend, Fell, Options, Placed, Roll, Rules, Settled, Start, State, Undo
from towerkeeper.store import history
from towerkeeper.store.history import every_game, load_history
from towerkeeper.store.journal import Entry, Journal
from towerkeeper.store.names import Merge, save_names


def won_by(*players):
    """The first of two puts on all twelve."""
    return [*tipsy(23, players), Entry(Settled(), 47, "referee", EVENING)]


@pytest.fixture
def journal(folder):
    return Journal(folder)


def test_before_any_game_history_says_so_and_makes_no_file(folder, towerkeeper):
    assert "No game has been played yet" in towerkeeper("history").out
    assert json.loads(towerkeeper("history", "--json").out)["games"] == 0
    assert not folder.exists()


def test_a_steadiness_of_zero_is_shown_and_an_unknown_one_is_not(journal, towerkeeper):
    journal.append(won_by("Red", "Blue"), steadiness=(0, None))

    rows = [line.split() for line in towerkeeper("history").out.splitlines()]

    assert ["Red", "1", "1", "0"] in rows
    assert ["Blue", "0", "1"] in rows


def test_wins_count_finished_games_and_records_count_all(journal, folder):
    for game in (won_by("Red", "Blue"), won_by("Blue", "Red"), won_by("Blue", "Green"), tipsy(2)):
        journal.append(game)
    found = load_history(folder, limit=2)
    assert (found.games, found.finished, [past.id for past in found.recent]) == (4, 3, [4, 3])
    assert [(each.name, each.won, each.played) for each in found.players] == [
        ("Blue", 2, 3),
        ("Red", 1, 2),
        ("Green", 0, 1),
    ]
    assert [(past.id, past.height) for past in found.by_game[0].tallest] == [(1, 23), (2, 23), (3, 23)]


def test_merged_seats_of_one_game_keep_their_results_and_unicode_forms_are_one(journal, folder, towerkeeper):
    journal.append(won_by("zoe", "Zo\xeb") + won_by("Zoe\u0308", "Bo"))
    save_names(folder, Merge("zoe", "Zo\xeb"))
    rows = csv.DictReader(io.StringIO(towerkeeper("history", "--csv").out))
    assert [(row["player"], row["result"]) for row in rows] == [
        *(("Zo\xeb", result) for result in ("won", "lost", "won")),
        ("Bo", "lost"),
    ]
    assert [(each.name, each.won) for each in load_history(folder).players] == [("Zo\xeb", 2), ("Bo", 0)]


def test_an_undone_win_is_no_win(journal, folder):
    journal.append(won_by("Red", "Blue"))
    journal.append([Entry(Undo(), 48, "button", EVENING)])
    assert (load_history(folder).finished, load_history(folder).players) == (0, ())


def test_a_tower_that_fell_keeps_its_record_and_one_that_was_undone_does_not(journal, folder):
    opening = [entry.move for entry in tipsy(3)]
    journal.append(entries(*opening, Fell(count=3)) + entries(*opening, Undo()))
    assert [past.height for past in every_game(folder)] == [3, 2]


def test_faces_count_the_rolls_that_stand_and_no_die_from_the_box(journal, folder):
    for entry in entries(
        tipsy()[0].move, Roll("blue"), Undo(), Roll("green"), Placed(), Roll("yellow"), Undo()
    ):
        journal.append([entry])
    journal.append(entries(Start("tipsy-tower", ("Red", "Blue"), "Red", 1, {"die": "box"}), Roll("unknown")))
    assert load_history(folder).by_game[0].faces == {"green": 1}


def test_no_more_calls_are_corrected_than_the_referee_made(journal, folder):
    journal.append(entries(tipsy()[0].move, Amend("Blue"), Amend("Red"), source="api"))
    assert (load_history(folder).calls, load_history(folder).corrected) == (0, 0)


def test_a_call_of_several_moves_is_corrected_once_and_a_call_by_hand_never(journal, folder):
    calls = [
        ("api", [tipsy()[0].move]),
        ("button", [Roll("green")]),
        ("sensor", [Placed(), Fell()]),
        ("button", [Undo(), Undo()]),
        ("api", [Placed()]),
        ("api", [Undo()]),
        ("sensor", [Placed()]),
    ]
    for number, (source, moves) in enumerate(calls):
        journal.append([Entry(move, number, source, EVENING) for move in moves])
    assert (load_history(folder).calls, load_history(folder).corrected) == (2, 1)


def test_the_totals_agree_with_a_replay_of_the_export(journal, towerkeeper, tmp_path):
    games = [whole_game(seed) for seed in range(3)]
    for game in games:
        for at in range(0, len(game), 25):
            journal.append(game[at : at + 25])
    ends = [reduce(advance, (entry.move for entry in game), None).state for game in games]
    (tmp_path / "all.jsonl").write_text(towerkeeper("history", "--export", "all").out)
    ran = towerkeeper("replay", tmp_path / "all.jsonl", "--json")
    states = [json.loads(line) for line in ran.out.splitlines()]
    assert (ran.status, len(states)) == (0, sum(map(len, games)))
    assert [state for state in states if state["over"]] == [json.loads(json.dumps(s.as_json())) for s in ends]
    found = json.loads(towerkeeper("history", "--json").out)
    wins = Counter(name for state in ends for name in state.winners)
    assert Counter({each["name"]: each["won"] for each in found["players"]}) == wins


@pytest.mark.parametrize(("which", "lines"), [("1", 3), ("last", 5), ("all", 8)])
def test_an_export_takes_a_number_or_last_or_all(journal, towerkeeper, which, lines):
    journal.append(tipsy(1) + tipsy(2))
    assert towerkeeper("history", "--export", which).out.count("\n") == lines


def test_a_slow_reader_of_an_export_does_not_hold_up_the_game(journal, folder, monkeypatch):
    monkeypatch.setattr(history, "GAMES_AT_A_TIME", 3)
    journal.append(tipsy(0) * 8)
    games = every_game(folder)
    next(games)
    assert journal.append(tipsy())
    assert [past.id for past in games] == list(range(2, 10))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1+1", "\uff1d1+1"])
def test_csv_keeps_a_formula_as_text(journal, towerkeeper, name):
    journal.append(won_by(name, 'Blue, "B"'))
    rows = csv.DictReader(io.StringIO(towerkeeper("history", "--csv").out))
    assert [(row["player"], row["result"]) for row in rows] == [(f"'{name}", "won"), ('Blue, "B"', "lost")]


def test_the_report_shows_names_as_they_were_typed(journal, towerkeeper):
    journal.append(won_by("[red]:smile:[/]", "\u202eBlue"))
    out = towerkeeper("history").out
    for shown in ("[red]:smile:[/] won", r"\u202eBlue", "23 pawns in game 1", "0 of the referee's 47 calls"):
        assert shown in out


@pytest.mark.parametrize(
    "arguments",
    [
        ("--export", "2"),
        ("--export", "9" * 30),
        ("--export", "x"),
        ("--csv", "--json"),
        ("--state", "nowhere"),
    ],
)
def test_a_mistake_gets_one_message(journal, towerkeeper, arguments):
    journal.append(tipsy())
    ran = towerkeeper("history", *arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)


class Stack(State, frozen=True, kw_only=True):
    blocks: int = 0
    height_unit = "blocks"

    @property
    def height(self):
        return self.blocks


def test_a_plug_in_game_has_records_too(folder, towerkeeper, monkeypatch):
    rules = Rules(
        name="stack",
        title="Stack",
        players=range(1, 2),
        options=Options,
        begin=lambda players, first, _: Stack(game="stack", players=players, phase="place", turn=first),
        table={("place", Placed): lambda state, move: state.but(blocks=state.blocks + move.count)},
    )
    games = {"stack": SimpleNamespace(rules=rules)}
    with monkeypatch.context() as patch:
        patch.setattr(registry, "installed_games", lambda: games)
        Journal(folder).append(entries(Start("stack", ("Red",), "Red", 1), Placed(count=5)))
    assert "5 blocks in game 1" in towerkeeper("history").out
